//! A map key that is sent twice has its last value.

use std::collections::HashSet;
use std::hash::Hash;

use nativesource::arrow::array::{AsArray, BooleanArray, StructArray};
use nativesource::arrow::compute::filter;
use nativesource::arrow::datatypes::{DataType, Decimal128Type, Int32Type, Int64Type};
use nativesource::{Result, bail};

/// Up to this many entries, comparing every pair is faster than hashing.
const FEW: usize = 16;

/// Removes each entry whose key comes again in its map, and shortens the maps' lengths to match.
pub fn keep_last(entries: &StructArray, lengths: &mut [u64]) -> Result<StructArray> {
    let keys = entries.column(0);
    let replaced = match keys.data_type() {
        DataType::Utf8 => {
            let keys = keys.as_string::<i32>();
            replaced(lengths, |entry| keys.value(entry))
        }
        DataType::Boolean => {
            let keys = keys.as_boolean();
            replaced(lengths, |entry| keys.value(entry))
        }
        DataType::Int32 => {
            let keys = keys.as_primitive::<Int32Type>();
            replaced(lengths, |entry| keys.value(entry))
        }
        DataType::Int64 => {
            let keys = keys.as_primitive::<Int64Type>();
            replaced(lengths, |entry| keys.value(entry))
        }
        DataType::Decimal128(..) => {
            let keys = keys.as_primitive::<Decimal128Type>();
            replaced(lengths, |entry| keys.value(entry))
        }
        other => bail!("a map cannot have keys of type {other}"),
    };
    if replaced.is_empty() {
        return Ok(entries.clone());
    }
    let mut kept = vec![true; keys.len()];
    replaced.into_iter().for_each(|entry| kept[entry] = false);
    let kept = filter(entries, &BooleanArray::from(kept))?;
    Ok(kept.as_struct().clone())
}

fn replaced<K: Eq + Hash>(lengths: &mut [u64], key: impl Fn(usize) -> K) -> Vec<usize> {
    let (mut replaced, mut start) = (Vec::new(), 0);
    for length in lengths {
        let (before, end) = (replaced.len(), start + *length as usize);
        if end - start <= FEW {
            let comes_again = |&entry: &usize| (entry + 1..end).any(|e| key(e) == key(entry));
            replaced.extend((start..end).filter(comes_again));
        } else {
            let mut later = HashSet::with_capacity(end - start);
            replaced.extend(
                (start..end)
                    .rev()
                    .filter(|&entry| !later.insert(key(entry))),
            );
        }
        *length -= (replaced.len() - before) as u64;
        start = end;
    }
    replaced
}
