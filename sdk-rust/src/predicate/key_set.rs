//! The keys that one side of a join has, as a filter for the other.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail, ensure};
use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, PrimitiveArray};
use arrow::array::{ArrowPrimitiveType, downcast_integer_array, downcast_temporal_array};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{DataType, Decimal128Type};

use crate::{Result, wire};

/// The values that a column must have. A null is never among them. Clones share the values.
#[derive(Clone, Debug)]
pub struct KeySet {
    column: Vec<String>,
    keys: Arc<Keys>,
    lookup: Arc<OnceLock<Lookup>>,
}

/// Distinct values in ascending order. With none, either variant stands for any type.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keys {
    /// Integers, days, timestamps in the column's unit, or unscaled decimals.
    Integers(Vec<i64>),
    /// Strings or binaries.
    Binaries(Vec<Vec<u8>>),
}

impl KeySet {
    /// The keys of a column, which has one name for each level of structs. They may be in any order.
    pub fn new(column: Vec<String>, mut keys: Keys) -> Self {
        fn arrange<T: Ord>(values: &mut Vec<T>) {
            values.sort_unstable();
            values.dedup();
        }
        match &mut keys {
            Keys::Integers(values) => arrange(values),
            Keys::Binaries(values) => arrange(values),
        }
        Self {
            column,
            keys: keys.into(),
            lookup: Arc::default(),
        }
    }

    pub(crate) fn decode(set: wire::KeySet) -> Result<Self> {
        let (integers, rest) = set.integers.as_chunks();
        ensure!(
            rest.is_empty() && (integers.is_empty() || set.binaries.is_empty()),
            "malformed KeySet"
        );
        let keys = match set.binaries.is_empty() {
            true => Keys::Integers(integers.iter().copied().map(i64::from_le_bytes).collect()),
            false => Keys::Binaries(set.binaries),
        };
        Ok(Self::new(set.column.unwrap_or_default().names, keys))
    }

    /// The column's path.
    pub fn column(&self) -> &[String] {
        &self.column
    }

    /// The values, to compare with the bounds of a block of rows.
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// Whether [`contains`](Self::contains) takes arrays of this plain type.
    pub(super) fn fits(&self, data_type: &DataType) -> bool {
        use DataType::{Binary, Date32, Decimal128, Timestamp, Utf8};
        match &*self.keys {
            Keys::Integers(values) if values.is_empty() => true,
            Keys::Integers(_) => {
                data_type.is_integer()
                    || matches!(data_type, Date32 | Timestamp(..) | Decimal128(..))
            }
            Keys::Binaries(values) => values.is_empty() || matches!(data_type, Utf8 | Binary),
        }
    }

    /// Tests values of the column's plain type. The result is null where a value is.
    pub(super) fn contains(&self, values: &ArrayRef) -> Result<BooleanArray> {
        let rows = values.len();
        let found = match self.lookup.get_or_init(|| Lookup::new(&self.keys)) {
            Lookup::Empty => BooleanBuffer::new_unset(rows),
            Lookup::Dense { least, words } => {
                let (least, words, last) = (*least, &words[..], words.len() as u64 - 1);
                test_integers(values, move |value| {
                    let offset = value.wrapping_sub(least) as u64;
                    (words[last.min(offset / 64) as usize] >> (offset % 64)) & 1 == 1
                })?
            }
            Lookup::Sparse(keys) => test_integers(values, |value| keys.contains(&value))?,
            Lookup::Binaries(keys) => {
                let test = |value: &[u8]| keys.contains(value);
                match values.as_string_opt::<i32>() {
                    Some(strings) => {
                        BooleanBuffer::collect_bool(rows, |row| test(strings.value(row).as_bytes()))
                    }
                    None => {
                        let binaries = values.as_binary_opt::<i32>().context("expected bytes")?;
                        BooleanBuffer::collect_bool(rows, |row| test(binaries.value(row)))
                    }
                }
            }
        };
        Ok(BooleanArray::new(found, values.logical_nulls()))
    }
}

#[derive(Debug)]
enum Lookup {
    Empty,
    /// One bit for each integer from the least key to the greatest. An empty last word stands for
    /// all other integers, which spares a branch that could not be predicted.
    Dense {
        least: i64,
        words: Vec<u64>,
    },
    Sparse(HashSet<i64, ahash::RandomState>),
    Binaries(HashSet<Vec<u8>, ahash::RandomState>),
}

impl Lookup {
    /// A bitmap may take 1 MiB, or as much memory for each key as a hash set would.
    const DENSE_BITS: u64 = 1 << 23;
    const DENSE_BITS_PER_KEY: u64 = 128;

    fn new(keys: &Keys) -> Self {
        match keys {
            Keys::Integers(values) => Self::of_integers(values),
            Keys::Binaries(values) if values.is_empty() => Self::Empty,
            Keys::Binaries(values) => Self::Binaries(values.iter().cloned().collect()),
        }
    }

    fn of_integers(values: &[i64]) -> Self {
        let (Some(&least), Some(&greatest)) = (values.first(), values.last()) else {
            return Self::Empty;
        };
        let span = greatest.abs_diff(least);
        if span >= Self::DENSE_BITS.max(Self::DENSE_BITS_PER_KEY * values.len() as u64) {
            return Self::Sparse(values.iter().copied().collect());
        }
        let mut words = vec![0; span as usize / 64 + 2];
        for value in values {
            let offset = value.abs_diff(least) as usize;
            words[offset / 64] |= 1 << (offset % 64);
        }
        Self::Dense { least, words }
    }
}

fn test_integers(values: &ArrayRef, test: impl Fn(i64) -> bool) -> Result<BooleanBuffer> {
    fn each<T>(array: &PrimitiveArray<T>, test: impl Fn(i64) -> bool) -> BooleanBuffer
    where
        T: ArrowPrimitiveType<Native: TryInto<i64>>,
    {
        let values = array.values();
        BooleanBuffer::collect_bool(values.len(), |row| values[row].try_into().is_ok_and(&test))
    }
    let values = values.as_ref();
    Ok(match values.data_type() {
        DataType::Decimal128(..) => each(values.as_primitive::<Decimal128Type>(), test),
        _ => downcast_integer_array!(
            values => each(values, test),
            _ => downcast_temporal_array!(
                values => each(values, test),
                other => bail!("expected integers but found {other}"),
            ),
        ),
    })
}
