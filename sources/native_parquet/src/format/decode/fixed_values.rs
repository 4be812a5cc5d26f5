//! Numbers and other values whose final type is primitive. A dictionary is converted once, before it is
//! used.

use std::mem;

use arrow::array::{ArrayData, ArrayRef, make_array};
use arrow::buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow::datatypes::ArrowNativeType;
use bytes::Bytes;
use nativesource::{Context, Result, ensure};

use super::pages::PAGE_TOO_SHORT;
use super::spread::{SPREAD_PADDING, spread};
use super::values::{Values, check_indices};
use crate::format::schema::BoundLeaf;

/// `T` is any integer as wide as the final type.
pub(super) struct FixedValues<T: ArrowNativeType> {
    leaf: BoundLeaf,
    dictionary: ScalarBuffer<T>,
    /// What is left of a plain page, in the final type and at any alignment.
    plain: Buffer,
    batch: Vec<T>,
}

impl<T: ArrowNativeType> FixedValues<T> {
    pub fn new(leaf: &BoundLeaf) -> Self {
        Self {
            leaf: leaf.clone(),
            dictionary: Vec::new().into(),
            plain: Buffer::default(),
            batch: Vec::new(),
        }
    }

    fn convert(&self, plain: Bytes) -> Result<Buffer> {
        if self.leaf.conversion.keeps_bytes() {
            return Ok(plain.into());
        }
        let array = self.leaf.column.plain_array(plain)?;
        Ok(self.leaf.conversion.apply(&array)?.to_data().buffers()[0].clone())
    }
}

impl<T: ArrowNativeType> Values for FixedValues<T> {
    fn set_dictionary(&mut self, plain: Bytes, entries: usize) -> Result<()> {
        let mut values = self.convert(plain)?;
        ensure!(entries * size_of::<T>() <= values.len(), PAGE_TOO_SHORT);
        if !values.as_ptr().cast::<T>().is_aligned() {
            values = Buffer::from_slice_ref(values.as_slice());
        }
        self.dictionary = ScalarBuffer::new(values, 0, entries);
        Ok(())
    }

    fn set_plain_page(&mut self, plain: Bytes) -> Result<()> {
        self.plain = self.convert(plain)?;
        Ok(())
    }

    fn start_batch(&mut self, expected: usize) {
        self.batch.reserve(expected + SPREAD_PADDING);
    }

    fn append_plain(&mut self, count: usize) -> Result<()> {
        append(&mut self.batch, &self.plain, count)?;
        self.skip_plain(count)
    }

    fn skip_plain(&mut self, count: usize) -> Result<()> {
        ensure!(count * size_of::<T>() <= self.plain.len(), PAGE_TOO_SHORT);
        self.plain.advance(count * size_of::<T>());
        Ok(())
    }

    fn append_entries(&mut self, indices: &[u32]) -> Result<()> {
        let dictionary = &self.dictionary[..];
        check_indices(indices, dictionary.len())?;
        // SAFETY: each index was just checked.
        let entry = |&index: &u32| unsafe { *dictionary.get_unchecked(index as usize) };
        self.batch.extend(indices.iter().map(entry));
        Ok(())
    }

    fn finish_batch(&mut self, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let values = match &nulls {
            Some(nulls) => spread(&mut self.batch, nulls),
            None => mem::take(&mut self.batch),
        };
        let data = ArrayData::builder(self.leaf.conversion.target().clone()).len(values.len());
        let data = data.add_buffer(Buffer::from_vec(values)).nulls(nulls);
        Ok(make_array(data.build()?))
    }
}

fn append<T: ArrowNativeType>(values: &mut Vec<T>, bytes: &[u8], count: usize) -> Result<()> {
    let bytes = bytes
        .get(..count * size_of::<T>())
        .context(PAGE_TOO_SHORT)?;
    // SAFETY: each chunk is as long as a `T`, and any bytes are a valid `ArrowNativeType`.
    let value = |chunk: &[u8]| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() };
    values.extend(bytes.chunks_exact(size_of::<T>()).map(value));
    Ok(())
}
