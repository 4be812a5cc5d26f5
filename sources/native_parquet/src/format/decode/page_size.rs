//! How much memory the rows of a data page take once they are decoded.
//!
//! A page's rows are counted from zero here, and the first may be the rest of a row that an earlier page
//! began.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use arrow::buffer::BooleanBuffer;
use bytes::{Buf, Bytes};
use nativesource::{Context, Result, bail};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescPtr;

use super::bytes_values::next_value;
use super::deltas::DeltaLengths;
use super::hybrid::Hybrid;
use super::levels::LevelReader;
use super::page_parts::PageParts;
use super::pages::{BAD_INDEX, PAGE_TOO_SHORT};

/// How many slots are looked at in one step.
const BLOCK: usize = 1024;
/// Among this many, the blocks at either end make little difference.
const MANY_BLOCKS: usize = 16;
/// Entries up to this length are not worth telling apart.
const SHORT_ENTRY: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Accuracy {
    /// An upper bound, which costs no pass over the values.
    Bound,
    Exact,
}

/// What is known of all pages of a column chunk.
pub(super) struct ChunkSize {
    column: ColumnDescPtr,
    /// Without the contents of a byte array.
    slot_bytes: u64,
    entry_lengths: Arc<[u32]>,
    longest_entry: u64,
}

pub(super) struct PageSize {
    /// Whether it goes on with an earlier page's row.
    pub continues: bool,
    /// How many rows start in it.
    pub new_rows: usize,
    /// In a list, how many of its rows have begun by the end of each block.
    rows_by_block: Vec<u32>,
    slots: usize,
    /// The bound is this for each slot, and `shared_bytes` once.
    most_bytes: u64,
    shared_bytes: u64,
    meter: Meter,
}

/// Goes through the slots of a page, as far as it is asked to.
struct Meter {
    levels: LevelReader,
    max_definition: u32,
    lengths: Lengths,
    slot_bytes: u64,
    /// The bytes of the slots so far.
    total: u64,
    /// The total before each row, from `first_row` on.
    starts: VecDeque<u64>,
    first_row: usize,
}

/// The lengths of the values that are left.
enum Lengths {
    /// The slots account for them.
    Fixed,
    Plain(Bytes),
    Dictionary(Hybrid, Arc<[u32]>),
    Deltas(Box<DeltaLengths>),
}

impl ChunkSize {
    pub fn new(column: ColumnDescPtr, value_bytes: u64) -> Self {
        Self {
            // Each slot may start a list at each depth.
            slot_bytes: value_bytes + 4 * column.max_rep_level() as u64,
            column,
            entry_lengths: Arc::default(),
            longest_entry: 0,
        }
    }

    pub fn is_repeated(&self) -> bool {
        self.column.max_rep_level() > 0
    }

    pub fn set_dictionary(&mut self, page: &Page) {
        if self.column.physical_type() == Physical::BYTE_ARRAY {
            let mut rest = &page.buffer()[..];
            let entries = (0..page.num_values()).map_while(|_| next_value(&mut rest));
            self.entry_lengths = entries.map(|entry| entry.len() as u32).collect();
            self.longest_entry = self.entry_lengths.iter().copied().max().unwrap_or(0).into();
        }
    }

    pub fn page(&self, page: &Page) -> Result<PageSize> {
        let PageParts { levels, values } = PageParts::of(page, &self.column)?;
        let (lengths, longest, contents) = self.lengths(page.encoding(), values)?;
        let mut size = PageSize {
            continues: false,
            new_rows: levels.slots,
            rows_by_block: Vec::new(),
            slots: levels.slots,
            most_bytes: self.slot_bytes + longest,
            shared_bytes: contents,
            meter: Meter {
                levels,
                max_definition: self.column.max_def_level() as u32,
                lengths,
                slot_bytes: self.slot_bytes,
                total: 0,
                starts: VecDeque::new(),
                first_row: 0,
            },
        };
        if self.is_repeated() {
            size.new_rows = 0;
            let levels = PageParts::of(page, &self.column)?.levels;
            for starts in levels.row_starts(&self.column) {
                size.count_rows(&starts?);
            }
        }
        Ok(size)
    }

    /// The lengths, and a bound on them in two parts: one for each value, and one for all together.
    fn lengths(&self, encoding: Encoding, values: Bytes) -> Result<(Lengths, u64, u64)> {
        let stored = values.len() as u64;
        let deltas = |values| DeltaLengths::split(encoding, values).map(|parts| parts.0.into());
        Ok(match encoding {
            _ if self.column.physical_type() != Physical::BYTE_ARRAY => (Lengths::Fixed, 0, 0),
            Encoding::PLAIN => (Lengths::Plain(values), 0, stored),
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                let lengths =
                    Lengths::Dictionary(Hybrid::indices(values)?, self.entry_lengths.clone());
                (lengths, self.longest_entry, 0)
            }
            Encoding::DELTA_LENGTH_BYTE_ARRAY => (Lengths::Deltas(deltas(values)?), 0, stored),
            // Any value may repeat all that came before it.
            Encoding::DELTA_BYTE_ARRAY => (Lengths::Deltas(deltas(values)?), stored, 0),
            other => bail!("it is corrupt: a page has byte arrays in the encoding {other}"),
        })
    }
}

impl PageSize {
    /// No call may start at an earlier row than the call before it.
    pub fn bytes(&mut self, rows: Range<usize>, accuracy: Accuracy) -> Result<u64> {
        let block = |row| self.rows_by_block.partition_point(|&n| n as usize <= row);
        let (slots, are_close) = match block(rows.end) + 1 - block(rows.start) {
            _ if self.rows_by_block.is_empty() => (rows.len(), true),
            blocks => (self.slots.min(blocks * BLOCK), blocks >= MANY_BLOCKS),
        };
        let is_close = are_close
            && self.shared_bytes == 0
            && self.most_bytes <= self.meter.slot_bytes + SHORT_ENTRY;
        if accuracy == Accuracy::Bound || is_close {
            return Ok(self.most_bytes * slots as u64 + self.shared_bytes);
        }
        self.meter.bytes(rows)
    }

    /// `starts` has a bit for each of the next slots, in whole blocks unless they are the last.
    fn count_rows(&mut self, starts: &BooleanBuffer) {
        self.continues |= self.rows_by_block.is_empty() && !starts.value(0);
        for slot in (0..starts.len()).step_by(BLOCK) {
            let block = starts.slice(slot, BLOCK.min(starts.len() - slot));
            self.new_rows += block.count_set_bits();
            self.rows_by_block
                .push(self.new_rows as u32 + u32::from(self.continues));
        }
    }
}

impl Meter {
    fn bytes(&mut self, rows: Range<usize>) -> Result<u64> {
        loop {
            let passed = self.starts.len().min(rows.start - self.first_row);
            self.starts.drain(..passed);
            self.first_row += passed;
            if self.levels.slots == 0 || self.first_row + self.starts.len() > rows.end {
                break;
            }
            self.measure_block()?;
        }
        let before = |row: usize| *self.starts.get(row - self.first_row).unwrap_or(&self.total);
        Ok(before(rows.end) - before(rows.start))
    }

    fn measure_block(&mut self) -> Result<()> {
        let count = self.levels.slots.min(BLOCK);
        self.levels.slots -= count;
        let [mut repetitions, mut definitions, mut lengths] = [[0; BLOCK]; 3];
        let (repetitions, definitions) = (&mut repetitions[..count], &mut definitions[..count]);
        if let Some(levels) = &mut self.levels.repetitions {
            levels.read(repetitions)?;
        }
        if let Some(levels) = &mut self.levels.definitions {
            levels.read(definitions)?;
        }
        let is_value = |level: u32| level == self.max_definition;
        let mut values = definitions.iter().filter(|&&level| is_value(level)).count();
        self.lengths.read(&mut lengths[..values])?;
        if values < count {
            for (slot, &level) in definitions.iter().enumerate().rev() {
                values -= usize::from(is_value(level));
                lengths[slot] = lengths[values] * u32::from(is_value(level));
            }
        }
        if self.total == 0 {
            repetitions[0] = 0;
        }
        // Without branches: a row's start is overwritten until a slot that starts a row keeps it.
        let (mut starts, mut rows, mut total) = ([0; BLOCK], 0, self.total);
        for (&repetition, length) in repetitions.iter().zip(lengths) {
            starts[rows] = total;
            rows += usize::from(repetition == 0);
            total += self.slot_bytes + u64::from(length);
        }
        self.starts.extend(&starts[..rows]);
        self.total = total;
        Ok(())
    }
}

impl Lengths {
    fn read(&mut self, out: &mut [u32]) -> Result<()> {
        match self {
            Self::Fixed => {}
            Self::Plain(page) => {
                let mut rest = &page[..];
                for length in out {
                    *length = next_value(&mut rest).context(PAGE_TOO_SHORT)?.len() as u32;
                }
                page.advance(page.len() - rest.len());
            }
            Self::Dictionary(indices, entries) => {
                indices.read(out)?;
                for index in out {
                    *index = *entries.get(*index as usize).context(BAD_INDEX)?;
                }
            }
            Self::Deltas(lengths) => {
                let lengths = lengths.read(out.len())?;
                for (length, (prefix, suffix)) in out.iter_mut().zip(lengths) {
                    *length = prefix.saturating_add(suffix);
                }
            }
        }
        Ok(())
    }
}
