//! Converting arrays that have no children.

use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, GenericByteArray, Int64Array, make_array,
};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{CastOptions, cast, cast_with_options};
use arrow::datatypes::{
    ArrowNativeType, BinaryType, ByteArrayType, DataType, Float16Type, Float32Type, Int64Type,
    Utf8Type,
};

use crate::Result;
use crate::schema::{decimal_shape, ticks_per_second};

const MILLISECONDS_PER_DAY: i64 = 86_400_000;

pub(super) fn convert_scalars(array: &ArrayRef, declared: &DataType) -> Result<ArrayRef> {
    let actual = array.data_type();
    let array = if actual == declared {
        array.clone()
    } else {
        widen(array, declared).with_context(|| format!("cannot convert {actual} to {declared}"))?
    };
    // Every other layout is sliced by moving its pointers, which no host can see.
    match declared {
        DataType::Boolean => {
            let bits = BooleanBuffer::new(array.as_boolean().values().sliced(), 0, array.len());
            Ok(Arc::new(BooleanArray::new(bits, array.nulls().cloned())))
        }
        DataType::Utf8 => rebase::<Utf8Type>(array),
        DataType::Binary => rebase::<BinaryType>(array),
        _ => Ok(array),
    }
}

/// Arrow's own casts round and truncate, so those that could are done or checked here.
fn widen(array: &ArrayRef, declared: &DataType) -> Result<ArrayRef> {
    use DataType::*;
    match (array.data_type(), declared) {
        (Timestamp(from, _), Timestamp(to, _))
        | (Duration(from), Duration(to))
        | (Time32(from) | Time64(from), Time64(to)) => {
            let ticks = rescale(array, ticks_per_second(*from), ticks_per_second(*to))?;
            let data = ticks.into_data().into_builder().data_type(declared.clone());
            Ok(make_array(data.build()?))
        }
        (Time32(from) | Time64(from), Time32(to)) => {
            let ticks = rescale(array, ticks_per_second(*from), ticks_per_second(*to))?;
            checked_cast(&checked_cast(&ticks, &Int32)?, declared)
        }
        (Float32, Float16) => {
            let halves = cast(array, declared)?;
            let values = array.as_primitive::<Float32Type>().iter().flatten();
            for (value, half) in values.zip(halves.as_primitive::<Float16Type>().iter().flatten()) {
                let exact = half.to_f32() == value || value.is_nan();
                ensure!(exact, "the value {value} would be rounded");
            }
            Ok(halves)
        }
        (BinaryView, FixedSizeBinary(_)) => checked_cast(&cast(array, &LargeBinary)?, declared),
        (Date64, Date32) => {
            let days = checked_cast(&rescale(array, MILLISECONDS_PER_DAY, 1)?, &Int32)?;
            checked_cast(&days, declared)
        }
        (actual, Decimal128(_, scale) | Decimal256(_, scale)) => {
            let converted = checked_cast(array, declared)?;
            if decimal_shape(actual).is_some_and(|(_, from)| from > i32::from(*scale)) {
                ensure!(
                    &cast(&converted, actual)? == array,
                    "a value would be rounded"
                );
            }
            Ok(converted)
        }
        _ => checked_cast(array, declared),
    }
}

fn checked_cast(array: &dyn Array, to: &DataType) -> Result<ArrayRef> {
    let overflow_fails = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    Ok(cast_with_options(array, to, &overflow_fails)?)
}

/// Multiplies by `to / from`, where one of the two divides the other.
fn rescale(array: &ArrayRef, from: i64, to: i64) -> Result<Int64Array> {
    let ticks = cast(array, &DataType::Int64)?;
    let ticks = ticks.as_primitive::<Int64Type>();
    if from == to {
        Ok(ticks.clone())
    } else if from < to {
        let factor = to / from;
        ticks.try_unary(|value| {
            let product = value.checked_mul(factor);
            product.ok_or_else(|| anyhow!("the value {value} does not fit"))
        })
    } else {
        let divisor = from / to;
        ticks.try_unary(|value| {
            ensure!(value % divisor == 0, "the value {value} would be truncated");
            Ok(value / divisor)
        })
    }
}

/// Makes the first offset 0.
fn rebase<T: ByteArrayType<Offset = i32>>(array: ArrayRef) -> Result<ArrayRef> {
    let bytes = array.as_bytes::<T>();
    let (first, last) = (bytes.offsets().first(), bytes.offsets().last());
    if first == 0 {
        return Ok(array);
    }
    let offsets = bytes.offsets().clone().subtract(first);
    let values = bytes
        .values()
        .slice_with_length(first.as_usize(), (last - first).as_usize());
    Ok(Arc::new(GenericByteArray::<T>::try_new(
        offsets,
        values,
        bytes.nulls().cloned(),
    )?))
}
