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
