//! The encoding DELTA_BINARY_PACKED, which holds integers and the lengths of byte arrays.
//!
//! The arithmetic has 64 bits for any column, since DuckDB's deltas of 32-bit values can exceed 32 bits.

use std::ops::Range;

use bytes::Bytes;
use nativesource::{Context, Result};
use parquet::basic::Encoding;

use super::hybrid::bits_at;
use crate::format::thrift::Reader;

const INVALID: &str = "it is corrupt: a page holds invalid deltas";

#[derive(Clone, Default)]
pub(super) struct Deltas {
    data: Bytes,
    /// Where the next block or miniblock starts.
    next: usize,
    miniblocks: usize,
    miniblock_values: usize,
    /// How many values come after the current miniblock.
    later: usize,
    /// The positions of the widths of the block's other miniblocks.
    widths: Range<usize>,
    min_delta: u64,
    /// The current miniblock: the width of its deltas, the bit of the next one, and how many are left.
    width: usize,
    bit: usize,
    left: usize,
    value: u64,
}

impl Deltas {
    pub fn new(data: Bytes) -> Result<Self> {
        match data.is_empty() {
            // A page of nulls may lack even the header.
            true => Ok(Self::default()),
            false => Self::read_header(data).context(INVALID),
        }
    }

    /// The first value counts as a miniblock of one delta, which is zero.
    fn read_header(data: Bytes) -> Option<Self> {
        // The integers of the headers are written as Thrift's are.
        let mut header = Reader(&data);
        let mut count = || Some(u32::try_from(header.varint()?).ok()? as usize);
        let (block_values, miniblocks, total) = (count()?, count()?, count()?);
        let miniblock_values = block_values.checked_div(miniblocks)?;
        let is_valid = miniblock_values > 0 && block_values.is_multiple_of(8 * miniblocks);
        is_valid.then_some(Self {
            value: header.integer()? as u64,
            next: data.len() - header.0.len(),
            miniblocks,
            miniblock_values,
            later: total.saturating_sub(1),
            left: total.min(1),
            data: data.clone(),
            ..Self::default()
        })
    }

    /// The deltas at the start of the data, and what follows them.
    fn split(data: Bytes) -> Result<(Self, Bytes)> {
        let deltas = Self::new(data)?;
        let mut end = deltas.clone();
        while end.later > 0 {
            end.next_miniblock().context(INVALID)?;
        }
        Ok((deltas, end.data.slice(end.next..)))
    }

    pub fn read(&mut self, count: usize) -> Result<Vec<u64>> {
        let mut values = Vec::with_capacity(count);
        while values.len() < count {
            if self.left == 0 {
                self.next_miniblock().context(INVALID)?;
            }
            let (now, data) = (self.left.min(count - values.len()), &self.data[..]);
            let (width, min_delta, mut value) = (self.width, self.min_delta, self.value);
            let mask = ((1_u128 << width) - 1) as u64;
            values.extend((0..now).map(|at| self.bit + at * width).map(|bit| {
                let high = if width > 32 {
                    bits_at(data, bit + 32)
                } else {
                    0
                };
                let delta = (bits_at(data, bit) | high << 32) & mask;
                value = value.wrapping_add(min_delta).wrapping_add(delta);
                value
            }));
            (self.value, self.bit, self.left) = (value, self.bit + now * width, self.left - now);
        }
        Ok(values)
    }

    fn next_miniblock(&mut self) -> Option<()> {
        self.left = Some(self.miniblock_values.min(self.later)).filter(|&left| left > 0)?;
        self.later -= self.left;
        if self.widths.is_empty() {
            let mut header = Reader(&self.data[self.next..]);
            self.min_delta = header.integer()? as u64;
            let start = self.data.len() - header.0.len();
            self.next = start + self.miniblocks;
            self.widths = start..self.next;
        }
        self.width = usize::from(*self.data.get(self.widths.next()?)?);
        self.bit = self.next * 8;
        // Some writers leave out the padding of the last miniblock.
        let padded = self.next + self.miniblock_values / 8 * self.width;
        self.next = padded.min(self.data.len());
        (self.width <= 64 && self.bit + self.left * self.width <= self.next * 8).then_some(())
    }
}

/// Each byte array is a prefix of the one before it, and a suffix of its own.
pub(super) struct DeltaLengths {
    /// DELTA_LENGTH_BYTE_ARRAY has none.
    prefixes: Option<Deltas>,
    suffixes: Deltas,
}

impl DeltaLengths {
    /// The lengths, and the bytes of the suffixes.
    pub fn split(encoding: Encoding, mut values: Bytes) -> Result<(Self, Bytes)> {
        let mut prefixes = None;
        if encoding == Encoding::DELTA_BYTE_ARRAY {
            let (lengths, rest) = Deltas::split(values)?;
            (prefixes, values) = (Some(lengths), rest);
        }
        let (suffixes, bytes) = Deltas::split(values)?;
        Ok((Self { prefixes, suffixes }, bytes))
    }

    /// The lengths of the next prefixes and suffixes.
    pub fn read(&mut self, count: usize) -> Result<impl Iterator<Item = (u32, u32)> + use<>> {
        let prefixes = match &mut self.prefixes {
            Some(prefixes) => prefixes.read(count)?,
            None => vec![0; count],
        };
        let pairs = prefixes.into_iter().zip(self.suffixes.read(count)?);
        Ok(pairs.map(|(prefix, suffix)| (prefix as u32, suffix as u32)))
    }
}
