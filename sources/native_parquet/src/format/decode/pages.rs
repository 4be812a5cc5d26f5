//! The pages of a column chunk, read and decompressed one at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use nativesource::{Context, Error, Result, ensure};
use parquet::basic::Compression;
use parquet::column::page::Page;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::page_index::index_reader::decode_offset_index;
use parquet::schema::types::ColumnDescPtr;

use super::page_header::PageHeader;
use super::{codec, page_parts};
use crate::format::failure::refusal;
use crate::format::fetch::{UnwantedPages, unwanted_pages};
use crate::format::file::ParquetFile;
use crate::format::input::Input;
use crate::format::thrift::Reader;

pub(super) const TOO_FEW_ROWS: &str = "it is corrupt: it has fewer rows than its row group";
pub(super) const PAGE_TOO_SHORT: &str = "it is corrupt: a page ends before its last value";
pub(super) const BAD_INDEX: &str = "it is corrupt: an index is beyond the dictionary";

/// Few page headers are longer.
const HEADER_BYTES: u64 = 256;

pub(super) struct Pages {
    input: Arc<Input>,
    column: ColumnDescPtr,
    codec: Compression,
    /// The bytes of the file that are left of the chunk.
    rest: Range<u64>,
    /// The first of them, which came with an earlier read.
    ahead: Bytes,
    /// If `rest` starts after its header.
    next: Option<NextPage>,
    /// Whether the chunk has an offset index. Without one, a list may go on in the next page even if that is
    /// of the second version: the format forbids it, but pyarrow 11 wrote such pages.
    has_whole_rows: bool,
    /// From the offset index: where each data page starts, in the file and among the rows.
    locations: Vec<(u64, u64)>,
    /// The pages still to come that a store is not asked for.
    unwanted: VecDeque<UnwantedPages>,
    /// Whether any were, so that the numbers of the rows rest on the offset index.
    relies_on_index: bool,
}

struct NextPage {
    header: PageHeader,
    rows: Option<usize>,
}

impl NextPage {
    /// These can only be skipped.
    fn standing_for(pages: UnwantedPages) -> Self {
        let header = PageHeader {
            plain_bytes: 0,
            stored_bytes: (pages.bytes.end - pages.bytes.start) as usize,
            checksum: None,
            page: None,
        };
        let rows = Some(pages.rows);
        Self { header, rows }
    }
}

impl Pages {
    pub fn open(file: &ParquetFile, chunk: &ColumnChunkMetaData) -> Result<Self> {
        ensure!(
            chunk.compression() != Compression::LZO,
            refusal(Error::msg(
                "it is compressed with LZO, which is not supported"
            ))
        );
        let (start, length) = chunk.byte_range();
        Ok(Self {
            input: file.input_of(chunk)?,
            column: chunk.column_descr_ptr(),
            codec: chunk.compression(),
            rest: start..start + length,
            ahead: Bytes::new(),
            next: None,
            has_whole_rows: chunk.offset_index_range().is_some(),
            locations: Vec::new(),
            unwanted: VecDeque::new(),
            relies_on_index: false,
        })
    }

    /// Prepares to pass over the pages that have none of these rows. Their headers tell most of those.
    /// But only the offset index says how many rows a page of the first version holds of a list, and
    /// where the wanted pages of a remote file are.
    pub fn narrow_to(
        &mut self,
        file: &ParquetFile,
        group: &RowGroupMetaData,
        chunk: &ColumnChunkMetaData,
        rows: &[Range<usize>],
    ) {
        self.unwanted = unwanted_pages(file, group, chunk, rows).into();
        self.relies_on_index = !self.unwanted.is_empty();
        if !self.relies_on_index && self.column.max_rep_level() == 0 {
            return;
        }
        let index = chunk.offset_index_range();
        let index = index.and_then(|range| file.input.index(range));
        if let Some(index) = index.and_then(|index| decode_offset_index(&index).ok()) {
            let pages = index.page_locations().iter();
            let starts = pages.map(|page| (page.offset as u64, page.first_row_index as u64));
            let end = (self.rest.end, group.num_rows() as u64);
            self.locations = starts.chain(self.relies_on_index.then_some(end)).collect();
        }
    }

    /// `None` at the end. Otherwise the rows of the next page, if it is known to hold whole rows.
    pub fn peek_rows(&mut self) -> Result<Option<Option<usize>>> {
        while self.next.is_none() && !self.rest.is_empty() {
            let start = self.rest.start;
            if start == self.wanted_end() {
                self.next = self.unwanted.pop_front().map(NextPage::standing_for);
                break;
            }
            let header = self.read_header()?;
            let rows = match &header.page {
                None => {
                    self.pass(header.stored_bytes);
                    continue;
                }
                Some(Page::DictionaryPage { .. }) => None,
                Some(page) if self.column.max_rep_level() == 0 => Some(page.num_values() as usize),
                Some(Page::DataPageV2 { num_rows, .. }) => {
                    self.has_whole_rows.then_some(*num_rows as usize)
                }
                Some(Page::DataPage { .. }) => self.indexed_rows(start),
            };
            ensure!(
                !self.relies_on_index || rows == self.indexed_rows(start),
                "it is corrupt: its offset index disagrees with its pages"
            );
            self.next = Some(NextPage { header, rows });
        }
        Ok(self.next.as_ref().map(|next| next.rows))
    }

    /// Passes over the page that was peeked at.
    pub fn skip(&mut self) {
        if let Some(next) = self.next.take() {
            self.pass(next.header.stored_bytes);
        }
    }

    pub fn read(&mut self) -> Result<Option<Page>> {
        self.peek_rows()?;
        let Some(NextPage { header, .. }) = self.next.take() else {
            return Ok(None);
        };
        if self.ahead.len() < header.stored_bytes {
            self.read_ahead(header.stored_bytes as u64 + HEADER_BYTES)?;
        }
        let stored = self.ahead.slice(..header.stored_bytes);
        self.pass(stored.len());
        // A slice would keep the whole page in memory.
        self.ahead = Bytes::copy_from_slice(&self.ahead);
        let mut page = unpack(header, stored, self.codec)?;
        if let Some(page) = &mut page {
            page_parts::replace_bit_packed_levels(page, &self.column)?;
        }
        Ok(page)
    }

    fn read_header(&mut self) -> Result<PageHeader> {
        loop {
            let (mut input, left) = (Reader(&self.ahead), self.wanted_end() - self.rest.start);
            if let Some(header) = PageHeader::read(&mut input) {
                let length = self.ahead.len() - input.0.len();
                ensure!(
                    (length + header.stored_bytes) as u64 <= left,
                    "it is corrupt: a page ends after its column chunk"
                );
                self.pass(length);
                return Ok(header);
            }
            let tried = self.ahead.len() as u64;
            ensure!(tried < left, "it is corrupt: a page has an invalid header");
            self.read_ahead(HEADER_BYTES.max(8 * tried))?;
        }
    }

    fn read_ahead(&mut self, bytes: u64) -> Result<()> {
        let (start, end) = (self.rest.start, self.wanted_end());
        self.ahead = self.input.read(start..end.min(start + bytes))?;
        Ok(())
    }

    /// Where the chunk ends, or the next pages start that are not fetched.
    fn wanted_end(&self) -> u64 {
        let unwanted = self.unwanted.front();
        unwanted.map_or(self.rest.end, |pages| pages.bytes.start)
    }

    fn pass(&mut self, bytes: usize) {
        self.rest.start += bytes as u64;
        self.ahead.advance(bytes.min(self.ahead.len()));
    }

    fn indexed_rows(&self, start: u64) -> Option<usize> {
        let at = self
            .locations
            .binary_search_by_key(&start, |page| page.0)
            .ok()?;
        let rows = self
            .locations
            .get(at + 1)?
            .1
            .checked_sub(self.locations[at].1)?;
        Some(rows as usize)
    }
}

/// Verifies and decompresses the bytes that follow a header.
pub(super) fn unpack(
    header: PageHeader,
    stored: Bytes,
    codec: Compression,
) -> Result<Option<Page>> {
    ensure!(
        header
            .checksum
            .is_none_or(|sum| sum == crc32fast::hash(&stored)),
        "it is corrupt: a page has a checksum mismatch"
    );
    let mut page = header.page;
    if let Some(page) = &mut page {
        let filled = fill(page, stored, codec, header.plain_bytes);
        filled.context("it is corrupt: a page holds invalid compressed data")?;
    }
    Ok(page)
}

/// Gives the page its bytes, of which there are `length` if they were compressed.
fn fill(page: &mut Page, stored: Bytes, codec: Compression, length: usize) -> Option<()> {
    let (buffer, is_compressed, level_bytes) = match page {
        Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, true, 0),
        Page::DataPageV2 {
            buf,
            is_compressed,
            rep_levels_byte_len,
            def_levels_byte_len,
            ..
        } => (
            buf,
            *is_compressed,
            *rep_levels_byte_len as usize + *def_levels_byte_len as usize,
        ),
    };
    if !is_compressed || codec == Compression::UNCOMPRESSED {
        *buffer = stored;
        return Some(());
    }
    let (levels, values) = stored.split_at_checked(level_bytes)?;
    *buffer = match length.checked_sub(level_bytes)? {
        // A page of nulls may have nothing after its levels.
        0 => stored.slice(..level_bytes),
        length => codec::decompress(codec, levels, values, length)?.into(),
    };
    Some(())
}

/// What [`dictionary_size`] reads.
pub(super) fn first_header(file: &ParquetFile, chunk: &ColumnChunkMetaData) -> Range<u64> {
    let (start, length) = chunk.byte_range();
    start..file.input.size.min(start + length.min(HEADER_BYTES))
}

/// The bytes and the entries of the chunk's dictionary.
pub(super) fn dictionary_size(
    file: &ParquetFile,
    chunk: &ColumnChunkMetaData,
) -> Result<Option<(u64, u64)>> {
    let mut pages = Pages::open(file, chunk)?;
    pages.peek_rows()?;
    Ok(pages.next.and_then(|NextPage { header, .. }| {
        let entries = header.page.filter(Page::is_dictionary_page)?.num_values();
        Some((header.plain_bytes as u64, entries.into()))
    }))
}
