//! Slicing a batch that would swell when the host expands its dictionaries, runs and views.

use std::iter::from_fn;
use std::ops::Range;

use nativesource::arrow::array::*;
use nativesource::arrow::buffer::{OffsetBuffer, ScalarBuffer};
use nativesource::arrow::datatypes::{
    ArrowDictionaryKeyType, ArrowNativeType, DataType, RunEndIndexType,
};

const MAX_BYTES: u64 = 64 << 20;

/// If no entry of a dictionary is longer, each row counts as the longest, and no key is looked at.
const SHORT_ENTRY_BYTES: u64 = 64;

/// Stands for any type that is not measured, and for what a host allocates for a column of nulls.
const OTHER_BYTES: u64 = 8;

/// About how many bytes some rows of an array take once it is expanded.
type Measure = Box<dyn Fn(Range<usize>) -> u64 + Send>;

/// Halves the batch until its encoded columns, and `added_bytes` more for each row, fit in 64 MiB.
/// Nothing is copied.
pub fn slices(batch: RecordBatch, added_bytes: u64) -> impl Iterator<Item = RecordBatch> {
    let encoded = batch
        .columns()
        .iter()
        .filter(|column| is_encoded(column.data_type()));
    let bytes = total(encoded.map(measure).chain([fixed(added_bytes)]).collect());
    let mut pending = Vec::from_iter(Some(0..batch.num_rows()));
    from_fn(move || {
        let mut rows = pending.pop()?;
        while rows.len() > 1 && bytes(rows.clone()) > MAX_BYTES {
            let middle = rows.start.midpoint(rows.end);
            pending.push(middle..rows.end);
            rows.end = middle;
        }
        Some(match rows.len() == batch.num_rows() {
            true => batch.clone(),
            false => batch.slice(rows.start, rows.len()),
        })
    })
}

/// Whether an array of this type may stand for far more bytes than it holds.
fn is_encoded(data_type: &DataType) -> bool {
    use DataType::*;
    match data_type {
        Null | Dictionary(..) | RunEndEncoded(..) | Utf8View | BinaryView | ListView(_)
        | LargeListView(_) => true,
        List(child) | LargeList(child) | FixedSizeList(child, _) | Map(child, _) => {
            is_encoded(child.data_type())
        }
        Struct(fields) => fields.iter().any(|field| is_encoded(field.data_type())),
        _ => false,
    }
}

fn measure(array: &ArrayRef) -> Measure {
    use DataType::*;
    let array = array.as_ref();
    match array.data_type() {
        Utf8 => spans(array.as_string::<i32>().offsets(), fixed(1)),
        LargeUtf8 => spans(array.as_string::<i64>().offsets(), fixed(1)),
        Binary => spans(array.as_binary::<i32>().offsets(), fixed(1)),
        LargeBinary => spans(array.as_binary::<i64>().offsets(), fixed(1)),
        Utf8View => views(array.as_string_view().views().clone()),
        BinaryView => views(array.as_binary_view().views().clone()),
        FixedSizeBinary(width) => fixed(*width as u64),
        List(_) => list(array.as_list::<i32>()),
        LargeList(_) => list(array.as_list::<i64>()),
        ListView(_) => list_view(array.as_list_view::<i32>().clone()),
        LargeListView(_) => list_view(array.as_list_view::<i64>().clone()),
        FixedSizeList(_, length) => {
            let (length, values) = (
                *length as usize,
                measure(array.as_fixed_size_list().values()),
            );
            Box::new(move |rows| values(rows.start * length..rows.end * length))
        }
        Map(..) => spans(array.as_map().offsets(), fields(array.as_map().entries())),
        Struct(_) => fields(array.as_struct()),
        Dictionary(..) => {
            downcast_dictionary_array!(array => dictionary(array), _ => fixed(OTHER_BYTES))
        }
        RunEndEncoded(..) => downcast_run_array!(array => runs(array), _ => fixed(OTHER_BYTES)),
        other => fixed(
            other
                .primitive_width()
                .map_or(OTHER_BYTES, |width| width as u64),
        ),
    }
}

fn fixed(width: u64) -> Measure {
    Box::new(move |rows| width.saturating_mul(rows.len() as u64))
}

fn total(parts: Vec<Measure>) -> Measure {
    Box::new(move |rows| sum(parts.iter().map(|part| part(rows.clone()))))
}

fn fields(array: &StructArray) -> Measure {
    total(array.columns().iter().map(measure).collect())
}

/// Each row also counts its offset, so that many empty ones are not free.
fn spans<O: OffsetSizeTrait>(offsets: &OffsetBuffer<O>, values: Measure) -> Measure {
    let offsets = offsets.clone();
    Box::new(move |rows| {
        let span = offsets[rows.start].as_usize()..offsets[rows.end].as_usize();
        values(span).saturating_add(4 * rows.len() as u64)
    })
}

fn list<O: OffsetSizeTrait>(array: &GenericListArray<O>) -> Measure {
    spans(array.offsets(), measure(array.values()))
}

fn list_view<O: OffsetSizeTrait>(array: GenericListViewArray<O>) -> Measure {
    let values = measure(array.values());
    Box::new(move |rows| {
        sum(rows.map(|row| {
            let start = array.offsets()[row].as_usize();
            values(start..start + array.sizes()[row].as_usize())
        }))
    })
}

/// A view starts with its length.
fn views(views: ScalarBuffer<u128>) -> Measure {
    Box::new(move |rows| sum(views[rows].iter().map(|&view| u64::from(view as u32) + 4)))
}

fn dictionary<K: ArrowDictionaryKeyType>(array: &DictionaryArray<K>) -> Measure {
    let (keys, count, values) = (
        array.keys().values().clone(),
        array.values().len(),
        measure(array.values()),
    );
    // The key of a null may be anything.
    let entry = move |at| if at < count { values(at..at + 1) } else { 0 };
    if count <= keys.len()
        && let Some(longest @ ..=SHORT_ENTRY_BYTES) = (0..count).map(&entry).max()
    {
        return fixed(longest);
    }
    Box::new(move |rows| sum(keys[rows].iter().map(|key| entry(key.as_usize()))))
}

fn runs<R: RunEndIndexType>(array: &RunArray<R>) -> Measure {
    let (ends, values) = (array.run_ends().clone(), measure(array.values()));
    Box::new(move |rows| {
        let first = ends.get_physical_index(rows.start);
        let mut start = rows.start;
        sum((first..)
            .zip(&ends.values()[first..])
            .map_while(|(run, end)| {
                let end = end.as_usize().min(rows.end);
                let count = end - std::mem::replace(&mut start, end);
                (count > 0).then(|| values(run..run + 1).saturating_mul(count as u64))
            }))
    })
}

fn sum(bytes: impl Iterator<Item = u64>) -> u64 {
    bytes.fold(0, u64::saturating_add)
}
