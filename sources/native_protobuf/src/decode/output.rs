//! From filled buffers to Arrow arrays, a column at a time.

use std::mem::take;
use std::sync::Arc;

use nativesource::arrow::array::{
    ArrayRef, ArrowPrimitiveType, AsArray, BinaryArray, BooleanArray, ListArray, MapArray,
    PrimitiveArray, StringArray, StructArray, new_null_array,
};
use nativesource::arrow::buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use nativesource::arrow::datatypes::TimeUnit::Nanosecond;
use nativesource::arrow::datatypes::{
    DataType, Decimal128Type, DurationMicrosecondType, DurationNanosecondType, Fields, Float32Type,
    Float64Type, Int32Type, Int64Type, TimestampMicrosecondType, TimestampNanosecondType,
};
use nativesource::{Context, Result, bail, ensure};

use super::columns::Cells;
use super::map_keys;
use crate::descriptor::{Constant, Enum, Number, unknown_name};
use crate::layout::{microseconds, nanoseconds};

/// How to make one array.
pub struct Output {
    pub column: usize,
    pub shape: Shape,
    pub absent: Absent,
    pub default: Constant,
    pub data_type: DataType,
    pub children: Vec<Output>,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Number(Number),
    EnumName(usize),
    Bytes,
    Time,
    Wrapper,
    Struct,
    /// A list or a map.
    Repeated,
    Null,
}

/// What becomes of a field without a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absent {
    Null,
    /// The field has no presence, so a zero is null too.
    NullLikeZero,
    Default,
}

/// The buffers of a batch.
pub struct Batch<'a> {
    pub cells: Vec<Cells>,
    pub enums: &'a [Enum],
}

impl Batch<'_> {
    /// The arrays of the records' fields. Unlike those of a struct, each has to be null by itself.
    pub fn columns(mut self, record: &Output, fields: &Fields) -> Result<Vec<ArrayRef>> {
        let Cells { present, .. } = take(&mut self.cells[record.column]);
        let bad = nulls(&present, |&present| present);
        let columns = record.children.iter().zip(fields).map(|(output, field)| {
            self.array(output, present.len(), bad.as_ref())
                .with_context(|| format!("column '{}'", field.name()))
        });
        columns.collect()
    }

    fn array(
        &mut self,
        output: &Output,
        rows: usize,
        mask: Option<&NullBuffer>,
    ) -> Result<ArrayRef> {
        if let Shape::Null = output.shape {
            return Ok(new_null_array(&output.data_type, rows));
        }
        let mut cells = self.decode(output);
        let own = match output.absent {
            Absent::Null => nulls(&cells.present, |&present| present),
            Absent::NullLikeZero => nulls(&cells.slots, |&slot| slot != 0),
            Absent::Default => None,
        };
        let nulls = NullBuffer::union(own.as_ref(), mask);
        Ok(match (output.shape, &output.data_type) {
            (Shape::Number(_), data_type) => numbers(cells.slots, nulls, data_type)?,
            (Shape::EnumName(index), data_type) => {
                name_values(
                    &mut cells,
                    &self.enums[index],
                    &output.default,
                    nulls.as_ref(),
                );
                strings(cells, nulls, data_type)?
            }
            (Shape::Bytes, data_type) => strings(cells, nulls, data_type)?,
            (Shape::Time, data_type) => {
                let seconds = self.decode(&output.children[0]).slots;
                let nanos = self.decode(&output.children[1]).slots;
                times(seconds, &nanos, nulls, data_type)?
            }
            (Shape::Wrapper, _) => self.array(&output.children[0], rows, nulls.as_ref())?,
            (Shape::Struct, DataType::Struct(fields)) => {
                let children = output
                    .children
                    .iter()
                    .map(|child| self.array(child, rows, None));
                let children = children.collect::<Result<_>>()?;
                Arc::new(StructArray::try_new_with_length(
                    fields.clone(),
                    children,
                    nulls,
                    rows,
                )?)
            }
            (Shape::Repeated, DataType::List(item) | DataType::Map(item, _)) => {
                let count = cells.slots.iter().sum::<u64>() as usize;
                let items = self.array(&output.children[0], count, None)?;
                if let DataType::List(_) = output.data_type {
                    let offsets = offsets(&cells.slots)?;
                    Arc::new(ListArray::try_new(item.clone(), offsets, items, nulls)?)
                } else {
                    let entries = map_keys::keep_last(items.as_struct(), &mut cells.slots)?;
                    let offsets = offsets(&cells.slots)?;
                    Arc::new(MapArray::try_new(
                        item.clone(),
                        offsets,
                        entries,
                        nulls,
                        false,
                    )?)
                }
            }
            (_, data_type) => bail!("cannot make a column of {data_type}"),
        })
    }

    /// Takes a column, with its numbers decoded and its defaults filled in.
    fn decode(&mut self, output: &Output) -> Cells {
        let mut cells = take(&mut self.cells[output.column]);
        match output.shape {
            Shape::Number(number) => number.decode(&mut cells.slots),
            Shape::EnumName(_) => Number::Int32.decode(&mut cells.slots),
            _ => {}
        }
        if output.absent == Absent::Default {
            match output.shape {
                Shape::Number(_) => fill_numbers(&mut cells, output.default.bits),
                Shape::Bytes => fill_bytes(&mut cells, &output.default.bytes),
                _ => {}
            }
        }
        cells
    }
}

fn fill_numbers(cells: &mut Cells, default: u64) {
    if default != 0 {
        let rows = cells.slots.iter_mut().zip(&cells.present);
        rows.for_each(|(slot, &present)| *slot = if present { *slot } else { default });
    }
}

fn fill_bytes(cells: &mut Cells, default: &[u8]) {
    if default.is_empty() {
        return;
    }
    let (mut filled, mut start) = (Vec::with_capacity(cells.bytes.len()), 0);
    for (length, &present) in cells.slots.iter_mut().zip(&cells.present) {
        let own = &cells.bytes[start..][..*length as usize];
        start += own.len();
        let value = if present { own } else { default };
        filled.extend_from_slice(value);
        *length = value.len() as u64;
    }
    cells.bytes = filled;
}

/// Turns a column of enum numbers into one of strings.
fn name_values(
    cells: &mut Cells,
    enumeration: &Enum,
    default: &Constant,
    nulls: Option<&NullBuffer>,
) {
    for (row, (slot, &present)) in cells.slots.iter_mut().zip(&cells.present).enumerate() {
        let (number, start) = (*slot as i32, cells.bytes.len());
        match enumeration.name_of(number) {
            _ if nulls.is_some_and(|nulls| nulls.is_null(row)) => {}
            _ if !present => cells.bytes.extend_from_slice(&default.bytes),
            Some(name) => cells.bytes.extend_from_slice(name.as_bytes()),
            None => cells
                .bytes
                .extend(unknown_name(&enumeration.name, number).bytes()),
        }
        *slot = (cells.bytes.len() - start) as u64;
    }
}

fn bits<T>(values: &[T], test: impl Fn(&T) -> bool) -> BooleanBuffer {
    // A product gathers eight flags at once, each from the lowest bit of its byte.
    let byte = |values: &[T]| {
        let mut flags = [0; 8];
        for (flag, value) in flags.iter_mut().zip(values) {
            *flag = test(value).into();
        }
        (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    let (whole, rest) = values.as_chunks::<8>();
    let mut bytes = Vec::with_capacity(whole.len() + 1);
    bytes.extend(whole.iter().map(|eight| byte(eight)));
    bytes.push(byte(rest));
    BooleanBuffer::new(bytes.into(), 0, values.len())
}

fn nulls<T>(values: &[T], is_valid: impl Fn(&T) -> bool) -> Option<NullBuffer> {
    Some(NullBuffer::new(bits(values, is_valid))).filter(|nulls| nulls.null_count() > 0)
}

fn offsets(lengths: &[u64]) -> Result<OffsetBuffer<i32>> {
    let mut total = 0;
    let ends = lengths.iter().map(|length| {
        total += length;
        total as i32
    });
    let mut offsets = Vec::with_capacity(lengths.len() + 1);
    offsets.push(0);
    offsets.extend(ends);
    ensure!(
        total <= i32::MAX as u64,
        "out of memory: a column would have more than 2 GiB"
    );
    Ok(OffsetBuffer::new(offsets.into()))
}

fn strings(cells: Cells, nulls: Option<NullBuffer>, data_type: &DataType) -> Result<ArrayRef> {
    let (offsets, bytes) = (offsets(&cells.slots)?, cells.bytes.into());
    Ok(match data_type {
        DataType::Utf8 => Arc::new(StringArray::try_new(offsets, bytes, nulls)?),
        _ => Arc::new(BinaryArray::try_new(offsets, bytes, nulls)?),
    })
}

fn times(
    mut slots: Vec<u64>,
    nanos: &[u64],
    nulls: Option<NullBuffer>,
    data_type: &DataType,
) -> Result<ArrayRef> {
    let in_nanos = matches!(
        data_type,
        DataType::Timestamp(Nanosecond, _) | DataType::Duration(Nanosecond)
    );
    let ticks = if in_nanos { nanoseconds } else { microseconds };
    for (row, (slot, &nanos)) in slots.iter_mut().zip(nanos).enumerate() {
        *slot = match ticks(*slot, nanos) {
            Some(ticks) => ticks as u64,
            // The record is sound, so this must not pass for a bad one and become null.
            None if in_nanos && nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) => bail!(
                "{} seconds do not fit in 64 bits as nanoseconds: \
                 set the option 'times.as.nanos' to false to read microseconds",
                *slot as i64
            ),
            // A record in which microseconds overflow is bad, so that row is null.
            None => 0,
        };
    }
    numbers(slots, nulls, data_type)
}

fn numbers(slots: Vec<u64>, nulls: Option<NullBuffer>, data_type: &DataType) -> Result<ArrayRef> {
    /// Values of 64 bits stay in the buffer that they were decoded into.
    fn array<T: ArrowPrimitiveType>(
        (slots, nulls, data_type): (Vec<u64>, Option<NullBuffer>, &DataType),
        convert: impl Fn(u64) -> T::Native,
    ) -> ArrayRef {
        let values: Vec<_> = slots.into_iter().map(convert).collect();
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(data_type.clone()))
    }
    let parts = (slots, nulls, data_type);
    Ok(match data_type {
        DataType::Boolean => Arc::new(BooleanArray::new(
            bits(&parts.0, |&slot| slot != 0),
            parts.1,
        )),
        DataType::Int32 => array::<Int32Type>(parts, |slot| slot as i32),
        DataType::Int64 => array::<Int64Type>(parts, |slot| slot as i64),
        DataType::Float32 => array::<Float32Type>(parts, |slot| f32::from_bits(slot as u32)),
        DataType::Float64 => array::<Float64Type>(parts, f64::from_bits),
        DataType::Decimal128(..) => array::<Decimal128Type>(parts, i128::from),
        DataType::Timestamp(Nanosecond, _) => {
            array::<TimestampNanosecondType>(parts, |slot| slot as i64)
        }
        DataType::Timestamp(..) => array::<TimestampMicrosecondType>(parts, |slot| slot as i64),
        DataType::Duration(Nanosecond) => {
            array::<DurationNanosecondType>(parts, |slot| slot as i64)
        }
        DataType::Duration(_) => array::<DurationMicrosecondType>(parts, |slot| slot as i64),
        _ => bail!("cannot make a column of {data_type}"),
    })
}
