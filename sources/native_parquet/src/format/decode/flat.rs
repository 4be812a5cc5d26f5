//! A top-level column in the PLAIN and dictionary encodings, decoded straight into its final type.

use std::ops::Range;

use arrow::array::{ArrayRef, NullBufferBuilder};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{DataType, i256};
use bytes::Bytes;
use nativesource::{Context, Result, bail};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::bytes_values::BytesValues;
use super::fixed_values::FixedValues;
use super::hybrid::Hybrid;
use super::page_parts::PageParts;
use super::pages::TOO_FEW_ROWS;
use super::row_count;
use crate::format::schema::BoundLeaf;

/// Collects the values of a batch that are not null.
pub(super) trait Values: Send {
    fn set_dictionary(&mut self, plain: Bytes, entries: usize) -> Result<()>;
    fn set_plain_page(&mut self, plain: Bytes) -> Result<()>;
    fn start_batch(&mut self, rows: usize);
    fn append_plain(&mut self, count: usize) -> Result<()>;
    fn skip_plain(&mut self, count: usize) -> Result<()>;
    fn append_entries(&mut self, indices: &[u32]) -> Result<()>;
    /// Moves the values to the rows that are not null.
    fn finish_batch(&mut self, nulls: Option<NullBuffer>) -> Result<ArrayRef>;
}

pub(super) struct FlatColumn {
    pages: Box<dyn PageReader>,
    values: Box<dyn Values>,
    column: ColumnDescPtr,
    /// The rows of the current page, counted from the start of the row group.
    page: Range<usize>,
    next_row: usize,
    /// Which rows of the page hold a value, unless all do.
    validity: Option<BooleanBuffer>,
    /// Unless the page is plain.
    indices: Option<Hybrid>,
}

impl FlatColumn {
    /// Whether the column's type and encodings can do without the general reader.
    pub fn can_read(chunk: &ColumnChunkMetaData, leaf: &BoundLeaf) -> bool {
        let is_simple = match leaf.conversion.target().primitive_width() {
            Some(_) => leaf.column.width().is_some(),
            None => leaf.column.physical == Physical::BYTE_ARRAY,
        };
        is_simple && has_simple_encodings(chunk)
    }

    pub fn new(chunk: &ColumnChunkMetaData, leaf: &BoundLeaf, pages: Box<dyn PageReader>) -> Self {
        let target = leaf.conversion.target();
        let values: Box<dyn Values> = match target.primitive_width() {
            Some(1) => Box::new(FixedValues::<i8>::new(leaf)),
            Some(2) => Box::new(FixedValues::<i16>::new(leaf)),
            Some(4) => Box::new(FixedValues::<i32>::new(leaf)),
            Some(8) => Box::new(FixedValues::<i64>::new(leaf)),
            Some(16) => Box::new(FixedValues::<i128>::new(leaf)),
            Some(_) => Box::new(FixedValues::<i256>::new(leaf)),
            None => Box::new(BytesValues::new(*target == DataType::Utf8)),
        };
        Self {
            pages,
            values,
            column: chunk.column_descr_ptr(),
            page: 0..0,
            next_row: 0,
            validity: None,
            indices: None,
        }
    }

    /// Reads ascending runs of rows. Pages that no run touches are not decompressed.
    pub fn read(&mut self, runs: &[Range<usize>]) -> Result<ArrayRef> {
        let rows = row_count(runs);
        let mut nulls = NullBufferBuilder::new(rows);
        // Small enough to stay in the first-level cache between unpacking and use.
        let mut scratch = [0; 1024];
        self.values.start_batch(rows);
        for run in runs {
            let mut row = run.start;
            while row < run.end {
                self.seek(row)?;
                row = run.end.min(self.page.end);
                let (start, count) = (self.next_row - self.page.start, row - self.next_row);
                match &self.validity {
                    Some(valid) if count == 1 => nulls.append(valid.value(start)),
                    Some(valid) => nulls.append_buffer(&valid.slice(start, count).into()),
                    None => nulls.append_n_non_nulls(count),
                }
                let mut values = self.advance_to(row);
                let Some(indices) = &mut self.indices else {
                    self.values.append_plain(values)?;
                    continue;
                };
                while values > 0 {
                    let count = values.min(scratch.len());
                    indices.read(&mut scratch[..count])?;
                    self.values.append_entries(&scratch[..count])?;
                    values -= count;
                }
            }
        }
        self.values.finish_batch(nulls.finish())
    }

    fn seek(&mut self, row: usize) -> Result<()> {
        while row >= self.page.end {
            self.next_page(row)?;
        }
        match (self.advance_to(row), &mut self.indices) {
            (0, _) => Ok(()),
            (values, Some(indices)) => indices.skip(values),
            (values, None) => self.values.skip_plain(values),
        }
    }

    /// Moves on within the page, and returns how many values the rows on the way hold.
    fn advance_to(&mut self, row: usize) -> usize {
        let (start, rows) = (self.next_row - self.page.start, row - self.next_row);
        self.next_row = row;
        match &self.validity {
            Some(valid) => valid.inner().count_set_bits_offset(start, rows),
            None => rows,
        }
    }

    fn next_page(&mut self, wanted_row: usize) -> Result<()> {
        let start = self.page.end;
        let header = self.pages.peek_next_page()?.context(TOO_FEW_ROWS)?;
        if let Some(rows) = header.num_levels.filter(|_| !header.is_dict)
            && start.saturating_add(rows) <= wanted_row
        {
            self.page = start..start + rows;
            return Ok(self.pages.skip_next_page()?);
        }
        let page = self.pages.get_next_page()?.context(TOO_FEW_ROWS)?;
        let (count, encoding) = (page.num_values() as usize, page.encoding());
        if let Page::DictionaryPage { buf, .. } = page {
            return self.values.set_dictionary(buf, count);
        }
        let PageParts {
            definitions,
            values,
            ..
        } = PageParts::of(&page, &self.column)?;
        self.page = start..start + count;
        self.next_row = start;
        if let Some(levels) = definitions {
            self.validity = levels.into_bits(count)?;
        }
        self.indices = match encoding {
            Encoding::PLAIN => {
                self.values.set_plain_page(values)?;
                None
            }
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => Some(Hybrid::indices(values)?),
            other => bail!(
                "it is corrupt: a page has the encoding {other}, which the footer does not list"
            ),
        };
        Ok(())
    }
}

#[expect(deprecated, reason = "writers still list BIT_PACKED for levels")]
fn has_simple_encodings(chunk: &ColumnChunkMetaData) -> bool {
    use Encoding::*;
    let has = |wanted| chunk.encodings().any(|encoding| encoding == wanted);
    let mut encodings = chunk.encodings();
    encodings.all(|e| {
        matches!(
            e,
            PLAIN | PLAIN_DICTIONARY | RLE_DICTIONARY | RLE | BIT_PACKED
        )
    }) && (has(PLAIN) || has(PLAIN_DICTIONARY) || has(RLE_DICTIONARY))
}
