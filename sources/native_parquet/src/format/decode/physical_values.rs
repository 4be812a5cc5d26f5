//! Values that are collected in their physical type, and converted by the batch.

use std::mem;
use std::sync::Arc;

use arrow::array::{ArrayData, ArrayRef, BooleanArray, BooleanBufferBuilder, make_array};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow::datatypes::DataType;
use arrow::util::bit_util::expand;
use bytes::Bytes;
use nativesource::{Result, bail, ensure};

use super::hybrid::bits_at;
use super::pages::{BAD_INDEX, PAGE_TOO_SHORT};
use super::values::{Values, check_indices};
use crate::format::schema::BoundLeaf;

pub(super) struct BooleanValues {
    plain: Bytes,
    /// How many of its bits have been used.
    used: usize,
    batch: BooleanBufferBuilder,
}

impl BooleanValues {
    pub fn new() -> Self {
        Self {
            plain: Bytes::new(),
            used: 0,
            batch: BooleanBufferBuilder::new(0),
        }
    }
}

impl Values for BooleanValues {
    fn set_dictionary(&mut self, _: Bytes, _: usize) -> Result<()> {
        bail!("it is corrupt: its booleans have a dictionary")
    }

    fn set_plain_page(&mut self, plain: Bytes) -> Result<()> {
        (self.plain, self.used) = (plain, 0);
        Ok(())
    }

    fn start_batch(&mut self, expected: usize) {
        self.batch.reserve(expected);
    }

    fn append_plain(&mut self, count: usize) -> Result<()> {
        self.skip_plain(count)?;
        let bits = self.used - count..self.used;
        self.batch.append_packed_range(bits, &self.plain);
        Ok(())
    }

    fn skip_plain(&mut self, count: usize) -> Result<()> {
        self.used += count;
        ensure!(self.used <= self.plain.len() * 8, PAGE_TOO_SHORT);
        Ok(())
    }

    fn append_entries(&mut self, _: &[u32]) -> Result<()> {
        bail!(BAD_INDEX)
    }

    fn finish_batch(&mut self, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let mut values = self.batch.finish();
        if let Some(nulls) = &nulls {
            let (mut used, mut spread) = (0, Vec::with_capacity(nulls.len() / 64 + 1));
            for valid in nulls.inner().bit_chunks().iter_padded() {
                let [low, high] = [used, used + 32].map(|bit| bits_at(values.values(), bit));
                spread.push(expand(low | high << 32, valid).to_le());
                used += valid.count_ones() as usize;
            }
            values = BooleanBuffer::new(spread.into(), 0, nulls.len());
        }
        Ok(Arc::new(BooleanArray::new(values, nulls)))
    }
}

/// Values of any fixed width.
pub(super) struct RawValues {
    data_type: DataType,
    width: usize,
    dictionary: Bytes,
    entries: usize,
    /// What is left of a plain page.
    plain: Bytes,
    batch: Vec<u8>,
    count: usize,
}

impl RawValues {
    pub fn new(leaf: &BoundLeaf) -> Self {
        Self {
            data_type: leaf.column.physical_type(),
            width: leaf.column.width().unwrap_or(0),
            dictionary: Bytes::new(),
            entries: 0,
            plain: Bytes::new(),
            batch: Vec::new(),
            count: 0,
        }
    }

    fn take_plain(&mut self, count: usize) -> Result<Bytes> {
        ensure!(count * self.width <= self.plain.len(), PAGE_TOO_SHORT);
        Ok(self.plain.split_to(count * self.width))
    }
}

impl Values for RawValues {
    fn set_dictionary(&mut self, plain: Bytes, entries: usize) -> Result<()> {
        ensure!(entries * self.width <= plain.len(), PAGE_TOO_SHORT);
        (self.dictionary, self.entries) = (plain, entries);
        Ok(())
    }

    fn set_plain_page(&mut self, plain: Bytes) -> Result<()> {
        self.plain = plain;
        Ok(())
    }

    fn start_batch(&mut self, expected: usize) {
        self.batch.reserve((expected * self.width).min(16 << 20));
        self.count = 0;
    }

    fn append_plain(&mut self, count: usize) -> Result<()> {
        let values = self.take_plain(count)?;
        self.batch.extend_from_slice(&values);
        self.count += count;
        Ok(())
    }

    fn skip_plain(&mut self, count: usize) -> Result<()> {
        self.take_plain(count).map(drop)
    }

    fn append_entries(&mut self, indices: &[u32]) -> Result<()> {
        check_indices(indices, self.entries)?;
        for &index in indices {
            let entry = &self.dictionary[index as usize * self.width..][..self.width];
            self.batch.extend_from_slice(entry);
        }
        self.count += indices.len();
        Ok(())
    }

    fn finish_batch(&mut self, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let mut values = mem::take(&mut self.batch);
        let length = nulls.as_ref().map_or(self.count, NullBuffer::len);
        if let Some(nulls) = &nulls {
            let (mut spread, mut used) = (vec![0; length * self.width], 0);
            for (start, end) in nulls.valid_slices() {
                let run = &mut spread[start * self.width..end * self.width];
                run.copy_from_slice(&values[used..][..run.len()]);
                used += run.len();
            }
            values = spread;
        }
        let data = ArrayData::builder(self.data_type.clone()).len(length);
        let data = data.add_buffer(Buffer::from_vec(values)).nulls(nulls);
        Ok(make_array(data.align_buffers(true).build()?))
    }
}
