//! A top-level column in the PLAIN and dictionary encodings, decoded straight into its final type.

use std::ops::Range;

use arrow::array::{ArrayRef, NullBufferBuilder};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::DataType;
use bytes::Bytes;
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::{Encoding, Repetition, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

use super::bytes_values::BytesValues;
use super::fixed_values::FixedValues;
use super::hybrid::Hybrid;
use super::pages::{self, PAGE_TOO_SHORT, TOO_FEW_ROWS};
use super::row_count;
use crate::format::file::ParquetFile;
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
    is_optional: bool,
    /// The rows of the current page, counted from the start of the row group.
    page: Range<usize>,
    next_row: usize,
    /// Which rows of the page hold a value, unless all do.
    validity: Option<BooleanBuffer>,
    /// Unless the page is plain.
    indices: Option<Hybrid>,
}

impl FlatColumn {
    /// `None` if the column's type or encodings need the general reader.
    pub fn new(
        file: &ParquetFile,
        group: &RowGroupMetaData,
        leaf: &BoundLeaf,
    ) -> Result<Option<Self>> {
        let chunk = group.column(leaf.column.index);
        let is_optional = leaf.repetition == Repetition::OPTIONAL;
        if !has_simple_encodings(chunk, is_optional) {
            return Ok(None);
        }
        let target = leaf.conversion.target();
        let values: Box<dyn Values> = match (leaf.column.width(), target.primitive_width()) {
            (Some(_), Some(1)) => Box::new(FixedValues::<i8>::new(leaf)),
            (Some(_), Some(2)) => Box::new(FixedValues::<i16>::new(leaf)),
            (Some(_), Some(4)) => Box::new(FixedValues::<i32>::new(leaf)),
            (Some(_), Some(8)) => Box::new(FixedValues::<i64>::new(leaf)),
            (Some(_), Some(16)) => Box::new(FixedValues::<i128>::new(leaf)),
            (_, None) if leaf.column.physical == Physical::BYTE_ARRAY => {
                Box::new(BytesValues::new(*target == DataType::Utf8))
            }
            _ => return Ok(None),
        };
        Ok(Some(Self {
            pages: pages::open(file, group, chunk, None)?,
            values,
            is_optional,
            page: 0..0,
            next_row: 0,
            validity: None,
            indices: None,
        }))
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
        let (levels, values) = match page {
            Page::DictionaryPage { buf, .. } => return self.values.set_dictionary(buf, count),
            Page::DataPage { buf, .. } if !self.is_optional => (Bytes::new(), buf),
            Page::DataPage {
                buf,
                def_level_encoding,
                ..
            } => {
                ensure!(
                    def_level_encoding == Encoding::RLE,
                    unlisted(def_level_encoding)
                );
                let length = u32::from_le_bytes(*buf.first_chunk().context(PAGE_TOO_SHORT)?);
                split(buf, 4, length)?
            }
            Page::DataPageV2 {
                buf,
                rep_levels_byte_len,
                def_levels_byte_len,
                ..
            } => split(buf, rep_levels_byte_len, def_levels_byte_len)?,
        };
        self.page = start..start + count;
        self.next_row = start;
        if self.is_optional {
            self.validity = Hybrid::new(levels, 1)?.into_bits(count)?;
        }
        self.indices = match encoding {
            Encoding::PLAIN => {
                self.values.set_plain_page(values)?;
                None
            }
            // A page of nulls may lack even the width of its indices.
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => Some(match values.first() {
                Some(&width) => Hybrid::new(values.slice(1..), width)?,
                None => Hybrid::new(values, 0)?,
            }),
            other => bail!(unlisted(other)),
        };
        Ok(())
    }
}

#[expect(
    deprecated,
    reason = "writers still list BIT_PACKED for levels that take no bits"
)]
fn has_simple_encodings(chunk: &ColumnChunkMetaData, is_optional: bool) -> bool {
    use Encoding::*;
    let has = |wanted| chunk.encodings().any(|encoding| encoding == wanted);
    let mut encodings = chunk.encodings();
    encodings.all(|e| {
        matches!(
            e,
            PLAIN | PLAIN_DICTIONARY | RLE_DICTIONARY | RLE | BIT_PACKED
        )
    }) && (has(PLAIN) || has(PLAIN_DICTIONARY) || has(RLE_DICTIONARY))
        && (!is_optional || has(RLE) || !has(BIT_PACKED))
}

fn unlisted(encoding: Encoding) -> String {
    format!("it is corrupt: a page has the encoding {encoding}, which the footer does not list")
}

/// The levels of a page, and the values after them.
fn split(page: Bytes, start: u32, length: u32) -> Result<(Bytes, Bytes)> {
    let (start, end) = (start as usize, start as usize + length as usize);
    ensure!(end <= page.len(), PAGE_TOO_SHORT);
    Ok((page.slice(start..end), page.slice(end..)))
}
