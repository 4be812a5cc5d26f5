//! The buffers of a batch while it is being filled.
//!
//! Fields come in any order and any number of times, so values are stored by row and not appended. A
//! field that is absent costs nothing, a later value replaces an earlier one, and a message that comes
//! in pieces is merged by decoding each piece into the same row.

use std::mem::take;
use std::ops::Range;

use crate::wire::{Fault, Parsed};

/// The level of the records. The elements of each repeated field have a level of their own.
pub const RECORDS: usize = 0;

/// An empty message takes two bytes in a file, but a cell in each of its columns here.
const MAX_BYTES: usize = 1 << 30;

const CELL_BYTES: usize = size_of::<u64>() + size_of::<bool>();

#[derive(Clone, Copy)]
pub enum Role {
    /// A slot holds what the wire held. Messages use only `present`.
    Number,
    /// A slot holds the length of the row's bytes.
    Bytes,
    /// A slot holds how many rows of this level belong to the row.
    List(usize),
}

#[derive(Default)]
pub struct Cells {
    pub slots: Vec<u64>,
    pub present: Vec<bool>,
    pub bytes: Vec<u8>,
}

impl Cells {
    #[inline(always)]
    pub fn set_number(&mut self, row: usize, bits: u64) {
        self.slots[row] = bits;
        self.present[row] = true;
    }

    /// Only the last row that has bytes, or a later one, can be set.
    #[inline(always)]
    pub fn set_bytes(&mut self, row: usize, bytes: &[u8]) {
        // Loading the slot each time would wait for the cache. The flags are eight times as dense.
        if self.present[row] {
            self.drop_bytes(row);
        }
        self.set_number(row, bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    #[cold]
    fn drop_bytes(&mut self, row: usize) {
        let length = self.slots[row] as usize;
        self.bytes.truncate(self.bytes.len() - length);
    }

    pub fn append_bytes(&mut self, row: usize, bytes: &[u8]) {
        self.slots[row] += bytes.len() as u64;
        self.present[row] = true;
        self.bytes.extend_from_slice(bytes);
    }
}

#[derive(Default)]
struct Level {
    rows: usize,
    capacity: usize,
    /// The rows of the batch before, which the next is likely to have too.
    expected: usize,
    row_bytes: usize,
    columns: Vec<usize>,
}

/// Columns are numbered so that those inside a field follow the field's own.
pub struct Columns {
    pub cells: Vec<Cells>,
    roles: Vec<Role>,
    /// For each column, the first one that is not inside it.
    ends: Vec<usize>,
    levels: Vec<Level>,
    /// An estimate of the batch's size, without the strings that were copied from the file.
    pub size: usize,
}

impl Columns {
    pub fn new() -> Self {
        Self {
            cells: Vec::new(),
            roles: Vec::new(),
            ends: Vec::new(),
            levels: vec![Level::default()],
            size: 0,
        }
    }

    pub fn add_level(&mut self) -> usize {
        self.levels.push(Level::default());
        self.levels.len() - 1
    }

    pub fn add(&mut self, level: usize, role: Role) -> usize {
        let column = self.cells.len();
        self.cells.push(Cells::default());
        self.roles.push(role);
        self.ends.push(column + 1);
        self.levels[level].columns.push(column);
        self.weigh(level, CELL_BYTES);
        column
    }

    /// Counts bytes that each row of a level may take in the batch.
    pub fn weigh(&mut self, level: usize, bytes: usize) {
        self.levels[level].row_bytes += bytes;
    }

    /// Says that the columns that were added after this one are inside it.
    pub fn enclose(&mut self, column: usize) {
        self.ends[column] = self.cells.len();
    }

    pub fn rows(&self, level: usize) -> usize {
        self.levels[level].rows
    }

    /// Adds empty rows to a level, and returns the first.
    #[inline(always)]
    pub fn add_rows(&mut self, level: usize, count: usize) -> Parsed<usize> {
        let state = &mut self.levels[level];
        let first = state.rows;
        let bytes = count * state.row_bytes;
        if first + count > state.capacity {
            self.grow(level, count)?;
        }
        self.levels[level].rows = first + count;
        self.size += bytes;
        Ok(first)
    }

    #[cold]
    fn grow(&mut self, level: usize, count: usize) -> Parsed<()> {
        let level = &mut self.levels[level];
        let affordable = MAX_BYTES.saturating_sub(self.size) / level.row_bytes;
        if count > affordable {
            return Err(Fault::TooLarge);
        }
        let ample = (level.rows * 2).max(level.expected + level.expected / 8 + 8);
        level.capacity = ample.clamp(level.rows + count, level.rows + affordable);
        for &column in &level.columns {
            self.cells[column].slots.resize(level.capacity, 0);
            self.cells[column].present.resize(level.capacity, false);
        }
        Ok(())
    }

    /// Empties the last row of a column, and of those inside it.
    #[cold]
    pub fn clear(&mut self, column: usize, row: usize) {
        self.clear_all(column..self.ends[column], row);
    }

    /// Takes back the last record, with all that it has stored.
    #[cold]
    pub fn remove_record(&mut self) {
        self.remove_row(RECORDS, 0..self.cells.len());
    }

    fn remove_row(&mut self, level: usize, columns: Range<usize>) {
        self.levels[level].rows -= 1;
        self.size -= self.levels[level].row_bytes;
        self.clear_all(columns, self.levels[level].rows);
    }

    fn clear_all(&mut self, mut columns: Range<usize>, row: usize) {
        while let Some(column) = columns.next() {
            let cells = &mut self.cells[column];
            let length = take(&mut cells.slots[row]) as usize;
            cells.present[row] = false;
            match self.roles[column] {
                Role::Number => {}
                Role::Bytes => cells.bytes.truncate(cells.bytes.len() - length),
                Role::List(level) => {
                    columns.start = self.ends[column];
                    for _ in 0..length {
                        self.remove_row(level, column + 1..columns.start);
                    }
                }
            }
        }
    }

    /// Takes the rows of each column, and starts the next batch.
    pub fn take(&mut self) -> Vec<Cells> {
        for level in &mut self.levels {
            for &column in &level.columns {
                self.cells[column].slots.truncate(level.rows);
                self.cells[column].present.truncate(level.rows);
            }
            level.expected = take(&mut level.rows);
            level.capacity = 0;
        }
        self.size = 0;
        let renew = |cells: &mut Cells| {
            let full = take(cells);
            cells.bytes.reserve(full.bytes.len() + full.bytes.len() / 8);
            full
        };
        self.cells.iter_mut().map(renew).collect()
    }
}
