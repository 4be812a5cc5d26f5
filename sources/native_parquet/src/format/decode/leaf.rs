//! One column chunk, decoded into its levels and an array of its values.

use std::ops::Range;

use arrow::array::ArrayRef;
use nativesource::{Result, ensure};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescPtr;

use super::hybrid::Hybrid;
use super::levels::{LevelReader, Levels, LevelsBuilder, Place};
use super::lookahead::Lookahead;
use super::page_parts::PageParts;
use super::page_size::Accuracy;
use super::pages::TOO_FEW_ROWS;
use super::row_count;
use super::transcode::{self, Transcoder};
use super::values::{self, Values};
use crate::format::schema::{BoundLeaf, Conversion};

/// The most values that a batch gets room for before it is known to have them.
const MAX_EXPECTED_VALUES: usize = 1 << 20;

pub(super) struct LeafColumn {
    column: ColumnDescPtr,
    pages: Lookahead,
    values: Box<dyn Values>,
    /// Unless `values` gives the final type.
    conversion: Option<Conversion>,
    /// The memory of each row, unless it depends on the pages.
    row_bytes: Option<u64>,
    /// In the last batch.
    slots_per_row: f64,
    /// The row after the last of which the current page holds a part.
    page_end: usize,
    encoded: Encoded,
    levels: LevelReader,
    /// The levels that were last taken from the page, and the position among them.
    block: Levels,
    slot: usize,
    /// The first row that starts there or later, counted from the start of the row group.
    next_row: usize,
}

/// What is left of the values of a page.
enum Encoded {
    /// `values` holds them.
    Plain,
    Indices(Hybrid),
    Other(Box<dyn Transcoder>),
}

impl LeafColumn {
    pub fn new(column: ColumnDescPtr, leaf: &BoundLeaf, pages: Lookahead) -> Self {
        let is_fixed = column.max_rep_level() == 0 && leaf.column.physical != Physical::BYTE_ARRAY;
        let (values, is_physical) = values::for_leaf(leaf);
        Self {
            column,
            pages,
            values,
            conversion: is_physical.then(|| leaf.conversion.clone()),
            row_bytes: is_fixed.then(|| leaf.value_bytes()),
            slots_per_row: 1.0,
            page_end: 0,
            encoded: Encoded::Plain,
            levels: LevelReader::default(),
            block: Levels::default(),
            slot: 0,
            next_row: 0,
        }
    }

    /// The decoded size of the runs, as [`Lookahead::bytes`] gives it.
    pub fn bytes(&self, runs: &[Range<usize>], accuracy: Accuracy, budget: u64) -> Result<u64> {
        match self.row_bytes {
            Some(bytes) => Ok(bytes.saturating_mul(row_count(runs) as u64)),
            None => self.pages.bytes(runs, accuracy, budget),
        }
    }

    /// Reads ascending runs of rows. The array has a value or a null for each item at `place`.
    pub fn read(&mut self, runs: &[Range<usize>], place: Place) -> Result<(ArrayRef, Levels)> {
        let rows = row_count(runs);
        let expected = match self.column.max_rep_level() {
            0 => rows,
            _ => MAX_EXPECTED_VALUES.min((rows as f64 * self.slots_per_row * 1.1) as usize),
        };
        self.values.start_batch(expected);
        let mut batch = LevelsBuilder::new(&self.column, expected);
        for run in runs {
            self.read_run(run, &mut batch)?;
        }
        let levels = batch.finish();
        ensure!(levels.count(Place::ROW) == rows, TOO_FEW_ROWS);
        self.slots_per_row = levels.slots() as f64 / rows as f64;
        let nulls = levels.nulls(place, self.column.max_def_level() as usize);
        let array = self.values.finish_batch(nulls)?;
        match &self.conversion {
            Some(conversion) => Ok((conversion.apply(&array)?, levels)),
            None => Ok((array, levels)),
        }
    }

    fn read_run(&mut self, run: &Range<usize>, batch: &mut LevelsBuilder) -> Result<()> {
        loop {
            if run.start < self.page_end {
                if self.next_row <= run.start {
                    self.advance(run.start, None)?;
                }
                self.advance(run.end, Some(batch))?;
            }
            if run.end < self.page_end {
                return Ok(());
            }
            match self.pages.next_page(run)? {
                Some((
                    Page::DictionaryPage {
                        buf, num_values, ..
                    },
                    _,
                )) => {
                    self.values.set_dictionary(buf, num_values as usize)?;
                }
                Some((page, new_rows)) => self.open(&page, new_rows)?,
                None => return Ok(()),
            }
        }
    }

    /// Goes on until `row` starts or the page ends. What lies on the way is added to the batch, if any.
    fn advance(&mut self, row: usize, mut batch: Option<&mut LevelsBuilder>) -> Result<()> {
        loop {
            let (slots, rows) = self.block.pass_rows(self.slot, row - self.next_row);
            (self.slot, self.next_row) = (slots.end, self.next_row + rows);
            let values = self.block.values(&slots);
            match &mut batch {
                Some(batch) => {
                    batch.append(&self.block, slots)?;
                    self.append_values(values)?;
                }
                None => self.skip_values(values)?,
            }
            if self.slot < self.block.slots() {
                return Ok(());
            }
            match self.levels.next_block(&self.column)? {
                Some(block) => (self.block, self.slot) = (block, 0),
                None => return Ok(()),
            }
        }
    }

    fn append_values(&mut self, count: usize) -> Result<()> {
        match &mut self.encoded {
            _ if count == 0 => Ok(()),
            Encoded::Plain => self.values.append_plain(count),
            // Few enough to stay in the first-level cache between unpacking and use.
            Encoded::Indices(indices) if count > 16 => {
                append_entries(indices, count, &mut [0; 1024], &mut *self.values)
            }
            Encoded::Indices(indices) => {
                append_entries(indices, count, &mut [0; 16], &mut *self.values)
            }
            Encoded::Other(transcoder) => {
                self.values.set_plain_page(transcoder.read(count)?.into())?;
                self.values.append_plain(count)
            }
        }
    }

    fn skip_values(&mut self, count: usize) -> Result<()> {
        match &mut self.encoded {
            _ if count == 0 => Ok(()),
            Encoded::Plain => self.values.skip_plain(count),
            Encoded::Indices(indices) => indices.skip(count),
            Encoded::Other(transcoder) => transcoder.skip(count),
        }
    }

    /// `new_rows` are those that start in the page.
    fn open(&mut self, page: &Page, new_rows: Range<usize>) -> Result<()> {
        let PageParts { levels, values } = PageParts::of(page, &self.column)?;
        (self.next_row, self.page_end) = (new_rows.start, new_rows.end);
        (self.levels, self.block, self.slot) = (levels, Levels::default(), 0);
        self.encoded = match page.encoding() {
            Encoding::PLAIN => {
                self.values.set_plain_page(values)?;
                Encoded::Plain
            }
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                Encoded::Indices(Hybrid::indices(values)?)
            }
            other => Encoded::Other(transcode::open(
                other,
                &self.column,
                values,
                page.num_values(),
            )?),
        };
        Ok(())
    }
}

fn append_entries(
    indices: &mut Hybrid,
    count: usize,
    scratch: &mut [u32],
    values: &mut dyn Values,
) -> Result<()> {
    let step = scratch.len();
    for start in (0..count).step_by(step) {
        let scratch = &mut scratch[..step.min(count - start)];
        indices.read(scratch)?;
        values.append_entries(scratch)?;
    }
    Ok(())
}
