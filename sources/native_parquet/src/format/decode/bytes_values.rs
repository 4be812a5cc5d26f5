//! Strings and binaries.
//!
//! A short value is copied as one block of constant size, which costs a few instructions where
//! `memcpy` costs a call and a mispredicted branch. The next value overwrites the excess.

use std::sync::Arc;
use std::{mem, ptr};

use arrow::array::{ArrayRef, BinaryArray, StringArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use bytes::{Buf, Bytes};
use nativesource::{Context, Result, ensure};

use super::pages::PAGE_TOO_SHORT;
use super::spread::{SPREAD_PADDING, spread};
use super::values::{Values, check_indices, check_size};
use crate::format::schema::not_utf8;

const MAX_BLOCK: usize = 64;

#[derive(Default)]
pub(super) struct BytesValues {
    is_text: bool,
    dictionary: Dictionary,
    /// What is left of a plain page.
    plain: Bytes,
    /// Ascending from zero. They wrap if the data passes 2 GiB, and the batch is then refused.
    offsets: Vec<i32>,
    data: Vec<u8>,
    /// Whether the batch holds a value that is not known to be UTF-8.
    is_unchecked: bool,
    /// The mean length in the last batch, rounded up.
    expected_length: usize,
}

#[derive(Default)]
struct Dictionary {
    /// The page, followed by `MAX_BLOCK` bytes of padding.
    data: Vec<u8>,
    /// The start and the length of each entry.
    entries: Vec<(u32, u32)>,
    longest: usize,
    has_empty: bool,
    is_utf8: bool,
}

impl BytesValues {
    pub fn new(is_text: bool) -> Self {
        Self {
            is_text,
            ..Self::default()
        }
    }

    /// # Safety
    /// The indices are within the dictionary, no entry is longer than `BLOCK`, and that is at most
    /// `MAX_BLOCK`.
    unsafe fn append_short_entries<const BLOCK: usize>(&mut self, indices: &[u32]) {
        let dictionary = &self.dictionary;
        self.data
            .reserve(indices.len() * dictionary.longest + BLOCK);
        self.offsets.reserve(indices.len());
        let (from, entries) = (dictionary.data.as_ptr(), dictionary.entries.as_ptr());
        let (to, mut end) = (self.data.as_mut_ptr(), self.data.len());
        // SAFETY: the dictionary's padding and the reserved room both cover the excess of a block.
        unsafe {
            for (&index, offset) in indices.iter().zip(self.offsets.spare_capacity_mut()) {
                let (start, length) = *entries.add(index as usize);
                ptr::copy_nonoverlapping(from.add(start as usize), to.add(end), BLOCK);
                end += length as usize;
                offset.write(end as i32);
            }
            self.data.set_len(end);
            self.offsets.set_len(self.offsets.len() + indices.len());
        }
    }

    /// Entries of one byte each lie five bytes apart, and their offsets just count.
    fn append_flags(&mut self, indices: &[u32]) {
        let (entries, start) = (&self.dictionary.data[4..], self.data.len());
        self.data
            .extend(indices.iter().map(|&index| entries[index as usize * 5]));
        self.offsets
            .extend((start..self.data.len()).map(|at| (at + 1) as i32));
    }
}

impl Values for BytesValues {
    fn set_dictionary(&mut self, plain: Bytes, count: usize) -> Result<()> {
        ensure!(count <= plain.len() / 4, PAGE_TOO_SHORT);
        let mut entries = Vec::with_capacity(count);
        let (mut rest, mut longest) = (&plain[..], 0);
        for _ in 0..count {
            let start = plain.len() - rest.len() + 4;
            let length = next_value(&mut rest).context(PAGE_TOO_SHORT)?.len();
            entries.push((start as u32, length as u32));
            longest = longest.max(length);
        }
        let is_utf8 = |&(start, length): &(u32, u32)| {
            simdutf8::basic::from_utf8(&plain[start as usize..][..length as usize]).is_ok()
        };
        self.dictionary = Dictionary {
            is_utf8: self.is_text && (plain.is_ascii() || entries.iter().all(is_utf8)),
            has_empty: entries.iter().any(|&(_, length)| length == 0),
            data: [&plain[..], &[0; MAX_BLOCK]].concat(),
            entries,
            longest,
        };
        Ok(())
    }

    fn set_plain_page(&mut self, plain: Bytes) -> Result<()> {
        self.plain = plain;
        Ok(())
    }

    fn start_batch(&mut self, expected: usize) {
        self.offsets = Vec::with_capacity(expected + 1 + SPREAD_PADDING);
        self.offsets.push(0);
        let bytes = expected * self.expected_length;
        self.data = Vec::with_capacity((bytes + bytes / 16).min(16 << 20) + MAX_BLOCK);
        self.is_unchecked = false;
    }

    fn append_plain(&mut self, count: usize) -> Result<()> {
        // Local vectors stay in registers, where fields would be reloaded after each copy.
        let (mut data, mut offsets) = (mem::take(&mut self.data), mem::take(&mut self.offsets));
        let mut rest = &self.plain[..];
        for _ in 0..count {
            let onwards = rest.get(4..).unwrap_or_default();
            let length = next_value(&mut rest).context(PAGE_TOO_SHORT)?.len();
            append_prefix(&mut data, onwards, length);
            offsets.push(data.len() as i32);
        }
        self.plain.advance(self.plain.len() - rest.len());
        (self.data, self.offsets, self.is_unchecked) = (data, offsets, true);
        check_size(&self.data)
    }

    fn skip_plain(&mut self, count: usize) -> Result<()> {
        let mut rest = &self.plain[..];
        for _ in 0..count {
            next_value(&mut rest).context(PAGE_TOO_SHORT)?;
        }
        self.plain.advance(self.plain.len() - rest.len());
        Ok(())
    }

    fn append_entries(&mut self, indices: &[u32]) -> Result<()> {
        check_indices(indices, self.dictionary.entries.len())?;
        self.is_unchecked |= !self.dictionary.is_utf8;
        match self.dictionary.longest {
            1 if !self.dictionary.has_empty => self.append_flags(indices),
            // SAFETY, for these three: the indices were just checked, and the block is long enough.
            ..=16 => unsafe { self.append_short_entries::<16>(indices) },
            17..=32 => unsafe { self.append_short_entries::<32>(indices) },
            33..=MAX_BLOCK => unsafe { self.append_short_entries::<MAX_BLOCK>(indices) },
            _ => {
                for &index in indices {
                    let (start, length) = self.dictionary.entries[index as usize];
                    let onwards = &self.dictionary.data[start as usize..];
                    append_prefix(&mut self.data, onwards, length as usize);
                    self.offsets.push(self.data.len() as i32);
                    check_size(&self.data)?;
                }
            }
        }
        check_size(&self.data)
    }

    fn finish_batch(&mut self, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let (data, mut offsets) = (mem::take(&mut self.data), mem::take(&mut self.offsets));
        if self.is_text && self.is_unchecked && !data.is_ascii() {
            let text = simdutf8::basic::from_utf8(&data).map_err(|_| not_utf8())?;
            let is_whole = offsets.iter().all(|&at| text.is_char_boundary(at as usize));
            ensure!(is_whole, not_utf8());
        }
        if let Some(nulls) = &nulls {
            offsets = spread(&mut offsets, nulls);
            offsets.push(data.len() as i32);
        }
        self.expected_length = data.len() / offsets.len() + 2;
        // SAFETY: the offsets ascend from zero to the length of the data, there is one for each item
        // and one more, and text was checked above or in its dictionary.
        unsafe {
            let offsets = OffsetBuffer::new_unchecked(offsets.into());
            Ok(match self.is_text {
                true => Arc::new(StringArray::new_unchecked(offsets, data.into(), nulls)),
                false => Arc::new(BinaryArray::new_unchecked(offsets, data.into(), nulls)),
            })
        }
    }
}

/// Takes one value, with the length before it, off the front of a plain page.
#[inline]
pub(super) fn next_value<'a>(page: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = page.split_first_chunk()?;
    let (value, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *page = rest;
    Some(value)
}

#[inline(always)]
fn append_prefix(data: &mut Vec<u8>, onwards: &[u8], length: usize) {
    match onwards.first_chunk::<MAX_BLOCK>() {
        Some(block) if length <= MAX_BLOCK => {
            let end = data.len() + length;
            data.extend_from_slice(block);
            data.truncate(end);
        }
        _ => data.extend_from_slice(&onwards[..length]),
    }
}
