//! Rebuilding an array in its declared type, with no slice or encoding at any level.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, FixedSizeListArray, ListArray, MapArray,
    OffsetSizeTrait, StructArray, UInt64Array, downcast_run_array, new_null_array,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::{nullif, take};
use arrow::datatypes::{ArrowNativeType, DataType, Field, FieldRef, Fields};

use super::nulls::{breaks_nullability, may_break_nullability};
use super::scalars::convert_scalars;
use crate::Result;
use crate::schema::fit;

/// Converts an array to a plain type or a basic form. A value that does not fit, or would be truncated, is an
/// error. Buffers that are already right are shared, not copied.
pub fn convert(array: &ArrayRef, declared: &DataType) -> Result<ArrayRef> {
    let actual = array.data_type();
    ensure!(
        fit(actual, declared).is_some(),
        "expected {declared} but found {actual}"
    );
    convert_values(array, declared)
}

/// Like [`convert`], and checks nullability. `parent` holds the nulls of the enclosing struct
/// or fixed-size list.
pub(super) fn convert_field(
    array: &ArrayRef,
    field: &Field,
    parent: Option<&NullBuffer>,
) -> Result<ArrayRef> {
    ensure!(
        !breaks_nullability(array, field, parent),
        "expected no nulls, since it is not nullable, but found one"
    );
    // What lies beneath a null struct is arbitrary, and must not fail a check.
    let can_fail =
        || array.data_type() != field.data_type() || may_break_nullability(array, field, None);
    match parent {
        Some(parent) if can_fail() => convert_values(&mask(array, parent)?, field.data_type()),
        _ => convert_values(array, field.data_type()),
    }
}

fn convert_values(array: &ArrayRef, declared: &DataType) -> Result<ArrayRef> {
    let array = decode(array)?;
    let nulls = array.nulls().cloned();
    Ok(match declared {
        _ if array.data_type().is_null() => new_null_array(declared, array.len()),
        DataType::Struct(fields) => Arc::new(convert_struct(array.as_struct(), fields)?),
        DataType::List(element) => {
            let (offsets, values) = compact(&array)?;
            let values = convert_field(&values, element, None).context("an element")?;
            Arc::new(ListArray::try_new(element.clone(), offsets, values, nulls)?)
        }
        DataType::FixedSizeList(element, size) => {
            Arc::new(convert_fixed_size_list(&array, element, *size)?)
        }
        DataType::Map(field, sorted) => {
            let (offsets, entries) = compact(&array)?;
            let entries = convert_field(&entries, field, None)?.as_struct().clone();
            Arc::new(MapArray::try_new(
                field.clone(),
                offsets,
                entries,
                nulls,
                *sorted,
            )?)
        }
        _ => convert_scalars(&array, declared)?,
    })
}

fn convert_struct(array: &StructArray, fields: &Fields) -> Result<StructArray> {
    let children = array.columns().iter().zip(fields).map(|(child, field)| {
        convert_field(child, field, array.nulls())
            .with_context(|| format!("field '{}'", field.name()))
    });
    let children = children.collect::<Result<_>>()?;
    let nulls = array.nulls().cloned();
    Ok(StructArray::try_new_with_length(
        fields.clone(),
        children,
        nulls,
        array.len(),
    )?)
}

fn convert_fixed_size_list(
    array: &ArrayRef,
    element: &FieldRef,
    size: i32,
) -> Result<FixedSizeListArray> {
    let (nulls, width) = (array.nulls().cloned(), size.as_usize());
    let values = match array.as_fixed_size_list_opt() {
        Some(lists) => lists.values().clone(),
        None => spread(array, width)?,
    };
    let slots = nulls.as_ref().map(|nulls| nulls.expand(width));
    let values = convert_field(&values, element, slots.as_ref()).context("an element")?;
    Ok(FixedSizeListArray::try_new_with_length(
        element.clone(),
        size,
        values,
        nulls,
        array.len(),
    )?)
}

/// The values of lists of `width` elements each, with as many nulls in the place of a null list.
fn spread(array: &ArrayRef, width: usize) -> Result<ArrayRef> {
    let (offsets, values) = compact(array)?;
    for (row, length) in offsets.lengths().enumerate() {
        ensure!(
            length == width || array.is_null(row),
            "expected a list of {width} elements but found one of {length}"
        );
    }
    let values = decode(&values)?;
    Ok(match array.nulls() {
        _ if values.is_empty() => new_null_array(values.data_type(), array.len() * width),
        Some(nulls) if nulls.null_count() > 0 => {
            let mut positions = 0..;
            let slots = nulls.expand(width);
            let indices = slots.iter().map(|valid| valid.then(|| positions.next())?);
            take(&values, &indices.collect::<UInt64Array>(), None)?
        }
        _ => values,
    })
}

/// Expands dictionaries and runs at the top level.
pub(crate) fn decode(array: &ArrayRef) -> Result<ArrayRef> {
    let encoded = array.as_ref();
    let values = downcast_run_array!(
        encoded => {
            let mut indices = Vec::with_capacity(encoded.len());
            for (run, end) in encoded.run_ends().sliced_values().enumerate() {
                indices.resize(end.as_usize(), run as u64);
            }
            take(&encoded.values_slice(), &UInt64Array::from(indices), None)?
        },
        _ => match encoded.as_any_dictionary_opt() {
            None => return Ok(array.clone()),
            Some(dictionary) if dictionary.values().is_empty() => {
                new_null_array(dictionary.values().data_type(), array.len())
            }
            // Runs cannot be taken at null keys, so the values are expanded first.
            Some(dictionary) => take(&decode(dictionary.values())?, dictionary.keys(), None)?,
        }
    );
    decode(&values)
}

/// A struct's child, with a null wherever the struct has one.
pub(crate) fn mask(child: &ArrayRef, parent: &NullBuffer) -> Result<ArrayRef> {
    let child = decode(child)?;
    if child.data_type().is_null() {
        return Ok(child);
    }
    Ok(nullif(&child, &BooleanArray::new(!parent.inner(), None))?)
}

/// Offsets from 0 for a list or a map, and just the values that its non-null rows refer to.
fn compact(array: &ArrayRef) -> Result<(OffsetBuffer<i32>, ArrayRef)> {
    let (mut ranges, values) = rows(array)?;
    if let Some(nulls) = array.nulls() {
        (!nulls.inner())
            .set_indices()
            .for_each(|row| ranges[row] = 0..0);
    }
    let offsets = OffsetBuffer::<i32>::try_from_lengths(ranges.iter().map(Range::len))
        .ok()
        .context("its lists have more than 2^31 elements in one batch")?;
    ranges.retain(|range| !range.is_empty());
    if ranges.windows(2).all(|pair| pair[0].end == pair[1].start) {
        let start = ranges.first().map_or(0, |range| range.start);
        let values = values.slice(start, offsets.last().as_usize());
        return Ok((offsets, values));
    }
    let indices =
        UInt64Array::from_iter_values(ranges.into_iter().flatten().map(|index| index as u64));
    Ok((offsets, take(&values, &indices, None)?))
}

/// The values of a list or a map, and the range of them that each row covers.
fn rows(array: &ArrayRef) -> Result<(Vec<Range<usize>>, ArrayRef)> {
    fn between<O: OffsetSizeTrait>(offsets: &[O]) -> Vec<Range<usize>> {
        let range = |pair: &[O]| pair[0].as_usize()..pair[1].as_usize();
        offsets.windows(2).map(range).collect()
    }
    fn list<O: OffsetSizeTrait>(array: &ArrayRef) -> (Vec<Range<usize>>, ArrayRef) {
        let list = array.as_list::<O>();
        (between(list.offsets()), list.values().clone())
    }
    fn view<O: OffsetSizeTrait>(array: &ArrayRef) -> (Vec<Range<usize>>, ArrayRef) {
        let list = array.as_list_view::<O>();
        let range = |(start, size): (&O, &O)| start.as_usize()..start.as_usize() + size.as_usize();
        let ranges = list.offsets().iter().zip(list.sizes()).map(range);
        (ranges.collect(), list.values().clone())
    }
    Ok(match array.data_type() {
        DataType::List(_) => list::<i32>(array),
        DataType::LargeList(_) => list::<i64>(array),
        DataType::ListView(_) => view::<i32>(array),
        DataType::LargeListView(_) => view::<i64>(array),
        DataType::FixedSizeList(_, size) => {
            let size = size.as_usize();
            let ranges = (0..array.len()).map(|row| row * size..(row + 1) * size);
            (
                ranges.collect(),
                array.as_fixed_size_list().values().clone(),
            )
        }
        DataType::Map(..) => {
            let map = array.as_map();
            (between(map.offsets()), Arc::new(map.entries().clone()))
        }
        other => bail!("expected a list but found {other}"),
    })
}
