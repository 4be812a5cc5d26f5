//! Collecting the values of a batch, whatever their type.

use arrow::array::ArrayRef;
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, i256};
use bytes::Bytes;
use nativesource::{Error, Result, ensure};
use parquet::basic::Type as Physical;

use super::bytes_values::BytesValues;
use super::fixed_values::FixedValues;
use super::pages::BAD_INDEX;
use super::physical_values::{BooleanValues, RawValues};
use crate::format::failure::refusal;
use crate::format::schema::BoundLeaf;

/// The room that [`spread`] uses after the values.
pub(super) const SPREAD_PADDING: usize = 64;

/// Collects the values of a batch that are not null.
pub(super) trait Values: Send {
    fn set_dictionary(&mut self, plain: Bytes, entries: usize) -> Result<()>;
    fn set_plain_page(&mut self, plain: Bytes) -> Result<()>;
    fn start_batch(&mut self, expected: usize);
    fn append_plain(&mut self, count: usize) -> Result<()>;
    fn skip_plain(&mut self, count: usize) -> Result<()>;
    fn append_entries(&mut self, indices: &[u32]) -> Result<()>;
    /// Moves the values to the items that are not null.
    fn finish_batch(&mut self, nulls: Option<NullBuffer>) -> Result<ArrayRef>;
}

/// The collector for a leaf, and whether its arrays have the physical type instead of the final one.
pub(super) fn for_leaf(leaf: &BoundLeaf) -> (Box<dyn Values>, bool) {
    let target = match leaf.column.is_untyped {
        true => &DataType::Null,
        false => leaf.conversion.target(),
    };
    let width = leaf.column.width().and(target.primitive_width());
    let is_text = *target == DataType::Utf8;
    let values: Box<dyn Values> = match (width, leaf.column.physical) {
        (Some(1), _) => Box::new(FixedValues::<i8>::new(leaf)),
        (Some(2), _) => Box::new(FixedValues::<i16>::new(leaf)),
        (Some(4), _) => Box::new(FixedValues::<i32>::new(leaf)),
        (Some(8), _) => Box::new(FixedValues::<i64>::new(leaf)),
        (Some(16), _) => Box::new(FixedValues::<i128>::new(leaf)),
        (Some(_), _) => Box::new(FixedValues::<i256>::new(leaf)),
        (None, Physical::BYTE_ARRAY) => Box::new(BytesValues::new(is_text)),
        (None, Physical::BOOLEAN) => Box::new(BooleanValues::new()),
        (None, _) => Box::new(RawValues::new(leaf)),
    };
    let is_final = width.is_some() || is_text || *target == leaf.column.physical_type();
    (values, !is_final)
}

/// One pass without branches, which the compiler vectorizes.
pub(super) fn check_indices(indices: &[u32], entries: usize) -> Result<()> {
    let entries = u32::try_from(entries).unwrap_or(u32::MAX);
    let beyond = indices.iter().fold(false, |any, &i| any | (i >= entries));
    ensure!(!beyond, BAD_INDEX);
    Ok(())
}

pub(super) fn check_size(bytes: &[u8]) -> Result<()> {
    ensure!(
        i32::try_from(bytes.len()).is_ok(),
        refusal(Error::msg("the values of one batch take more than 2 GiB"))
    );
    Ok(())
}

/// Takes the values, and gives each item the first that no valid item before it has used. So a null gets
/// the value that follows it, which takes no branch, and is the right offset for a string.
pub(super) fn spread<T: Copy + Default>(values: &mut Vec<T>, nulls: &NullBuffer) -> Vec<T> {
    values.resize(values.len() + SPREAD_PADDING, T::default());
    let mut spread = Vec::with_capacity(nulls.len() + SPREAD_PADDING);
    let mut rest = &values[..];
    for word in nulls.inner().bit_chunks().iter_padded() {
        let (next, mut used) = (&rest[..64], 0);
        for byte in word.to_le_bytes() {
            let ranks = &RANKS[usize::from(byte)];
            spread.extend((0..8).map(|bit| next[(used + usize::from(ranks[bit])) % 64]));
            used += usize::from(ranks[8]);
        }
        rest = &rest[used..];
    }
    spread.truncate(nulls.len());
    values.clear();
    spread
}

/// For each byte, how many of its bits are set below each position.
static RANKS: [[u8; 9]; 256] = {
    let (mut ranks, mut at) = ([[0; 9]; 256], 0);
    while at < 256 * 9 {
        let (byte, bit) = (at / 9, at % 9);
        ranks[byte][bit] = (byte & ((1 << bit) - 1)).count_ones() as u8;
        at += 1;
    }
    ranks
};
