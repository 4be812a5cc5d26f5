//! The finished pages of a column chunk, with what the footer and the page index say about them.

use std::collections::VecDeque;
use std::io::{self, Read};

use bytes::{Buf, Bytes};
use nativesource::{Context, Result};
use parquet::basic::{Encoding, LogicalType, PageType, Type as Physical};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, ColumnIndexBuilder, OffsetIndexBuilder, PageEncodingStats,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescPtr;

use super::codec::{Codec, Compressor};
use super::page_header::{self, Contents};
use super::values::{Bounds, ChunkValues, PageValues};

pub(super) struct PageSummary {
    pub rows: usize,
    /// Values, nulls and empty lists.
    pub slots: usize,
    pub values: PageValues,
}

pub(super) struct Chunk {
    leaf: ColumnDescPtr,
    codec: Codec,
    /// Data pages, each with its header.
    pages: Vec<(Bytes, PageSummary)>,
    stored_bytes: usize,
    uncompressed_bytes: usize,
}

impl Chunk {
    pub fn new(leaf: &ColumnDescPtr, codec: Codec) -> Self {
        Self {
            leaf: leaf.clone(),
            codec,
            pages: Vec::new(),
            stored_bytes: 0,
            uncompressed_bytes: 0,
        }
    }

    pub fn memory(&self) -> usize {
        self.stored_bytes + size_of_val(&self.pages[..])
    }

    pub fn add_page(
        &mut self,
        page: Vec<u8>,
        summary: PageSummary,
        compressor: &mut Compressor,
    ) -> Result<()> {
        let contents = Contents::Data {
            slots: summary.slots.try_into().context(TOO_LARGE)?,
            encoding: summary.values.encoding,
        };
        let stored = self.store(page, contents, compressor)?;
        self.pages.push((stored, summary));
        Ok(())
    }

    /// Offsets count from the start of the chunk.
    pub fn finish(
        mut self,
        values: ChunkValues,
        compressor: &mut Compressor,
    ) -> Result<(ChunkBytes, ColumnCloseResult)> {
        let dictionary = values.dictionary.map(|(page, entries)| {
            let entries = entries as i32;
            self.store(page, Contents::Dictionary { entries }, compressor)
        });
        let dictionary = dictionary.transpose()?;
        let first_page = dictionary.as_ref().map_or(0, Bytes::len) as i64;

        let page_counts = self.page_counts(dictionary.is_some());
        let encodings = page_counts.iter().map(|count| count.encoding);
        let is_bytes = self.leaf.physical_type() == Physical::BYTE_ARRAY;
        let value_bytes = || self.sum(|page| page.values.plain_bytes - 4 * page.values.count);
        let nulls = self.sum(|page| page.slots - page.values.count) as u64;
        let metadata = ColumnChunkMetaData::builder(self.leaf.clone())
            .set_compression(self.codec.compression())
            .set_encodings(encodings.chain([Encoding::RLE]).collect())
            .set_page_encoding_stats(page_counts)
            .set_total_compressed_size(self.stored_bytes as i64)
            .set_total_uncompressed_size(self.uncompressed_bytes as i64)
            .set_num_values(self.sum(|page| page.slots))
            .set_unencoded_byte_array_data_bytes(is_bytes.then(value_bytes))
            .set_dictionary_page_offset(dictionary.as_ref().map(|_| 0))
            .set_data_page_offset(first_page)
            .set_statistics(self.statistics(values.bounds, nulls));

        let (column_index, offset_index) = self.indexes(first_page);
        let close = ColumnCloseResult {
            bytes_written: self.stored_bytes as u64,
            rows_written: self.sum(|page| page.rows) as u64,
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: column_index.map(ColumnIndexBuilder::build).transpose()?,
            offset_index: Some(offset_index.build()),
        };
        let pages = self.pages.into_iter().map(|(stored, _)| stored);
        Ok((
            ChunkBytes(dictionary.into_iter().chain(pages).collect()),
            close,
        ))
    }

    fn store(
        &mut self,
        plain: Vec<u8>,
        contents: Contents,
        compressor: &mut Compressor,
    ) -> Result<Bytes> {
        let plain_bytes = plain.len();
        let body = compressor.compress(plain)?;
        let stored = page_header::prepend(contents, plain_bytes, &body).context(TOO_LARGE)?;
        self.stored_bytes += stored.len();
        self.uncompressed_bytes += stored.len() - body.len() + plain_bytes;
        Ok(stored.into())
    }

    fn sum(&self, amount: impl Fn(&PageSummary) -> usize) -> i64 {
        self.pages.iter().map(|(_, page)| amount(page) as i64).sum()
    }

    fn page_counts(&self, has_dictionary: bool) -> Vec<PageEncodingStats> {
        let data_pages = [Encoding::RLE_DICTIONARY, Encoding::PLAIN].map(|encoding| {
            let count = self.sum(|page| (page.values.encoding == encoding).into());
            (PageType::DATA_PAGE, encoding, count as i32)
        });
        let dictionary = (
            PageType::DICTIONARY_PAGE,
            Encoding::PLAIN,
            has_dictionary.into(),
        );
        let counts = [dictionary].into_iter().chain(data_pages);
        let counts = counts.map(|(page_type, encoding, count)| PageEncodingStats {
            page_type,
            encoding,
            count,
        });
        counts.filter(|pages| pages.count > 0).collect()
    }

    /// A column index needs bounds for every page that has values.
    fn indexes(&self, mut offset: i64) -> (Option<ColumnIndexBuilder>, OffsetIndexBuilder) {
        let mut column_index = ColumnIndexBuilder::new(self.leaf.physical_type());
        let mut offset_index = OffsetIndexBuilder::new();
        for (stored, page) in &self.pages {
            offset_index.append_row_count(page.rows as i64);
            offset_index.append_offset_and_size(offset, stored.len() as i32);
            offset += stored.len() as i64;
            let (nulls, nans) = (
                (page.slots - page.values.count) as i64,
                self.is_float().then_some(0),
            );
            match &page.values.bounds {
                Some(Bounds { min, max, .. }) => {
                    column_index.append(false, min.clone(), max.clone(), nulls, nans);
                }
                None if page.values.count == 0 => {
                    column_index.append(true, vec![], vec![], nulls, nans)
                }
                None => column_index.to_invalid(),
            }
        }
        (
            Some(column_index).filter(ColumnIndexBuilder::valid),
            offset_index,
        )
    }

    fn statistics(&self, bounds: Option<Bounds>, nulls: u64) -> Statistics {
        fn typed<T>(
            bounds: Option<Bounds>,
            nulls: u64,
            value: fn(Vec<u8>) -> T,
        ) -> ValueStatistics<T> {
            let are_exact = bounds.as_ref().is_some_and(|bounds| bounds.are_exact);
            let (min, max) = bounds.map(|b| (value(b.min), value(b.max))).unzip();
            ValueStatistics::new(min, max, None, Some(nulls), false)
                .with_min_is_exact(are_exact)
                .with_max_is_exact(are_exact)
        }
        // Floats have bounds only if none is NaN.
        let nans = (self.is_float() && bounds.is_some()).then_some(0);
        match self.leaf.physical_type() {
            Physical::BOOLEAN => Statistics::Boolean(typed(bounds, nulls, |b| b[0] != 0)),
            Physical::INT32 => Statistics::Int32(typed(bounds, nulls, |b| (&b[..]).get_i32_le())),
            Physical::INT64 => Statistics::Int64(typed(bounds, nulls, |b| (&b[..]).get_i64_le())),
            Physical::INT96 => Statistics::int96(None, None, None, Some(nulls), false),
            Physical::FLOAT => Statistics::Float(
                typed(bounds, nulls, |b| (&b[..]).get_f32_le()).with_nan_count(nans),
            ),
            Physical::DOUBLE => Statistics::Double(
                typed(bounds, nulls, |b| (&b[..]).get_f64_le()).with_nan_count(nans),
            ),
            Physical::BYTE_ARRAY => Statistics::ByteArray(typed(bounds, nulls, Into::into)),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                Statistics::FixedLenByteArray(typed(bounds, nulls, Into::into).with_nan_count(nans))
            }
        }
    }

    fn is_float(&self) -> bool {
        matches!(
            self.leaf.physical_type(),
            Physical::FLOAT | Physical::DOUBLE
        ) || self.leaf.logical_type_ref() == Some(&LogicalType::Float16)
    }
}

const TOO_LARGE: &str = "its values would make a page of more than 2 GiB";

/// The bytes of a chunk, in the form in which the crate's file writer takes them.
#[derive(Clone)]
pub(super) struct ChunkBytes(VecDeque<Bytes>);

impl Length for ChunkBytes {
    fn len(&self) -> u64 {
        self.0.iter().map(|page| page.len() as u64).sum()
    }
}

impl ChunkReader for ChunkBytes {
    type T = Self;

    fn get_read(&self, start: u64) -> Result<Self, ParquetError> {
        let mut pages = self.clone();
        io::copy(&mut pages.by_ref().take(start), &mut io::sink())?;
        Ok(pages)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Read for ChunkBytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.front().is_some_and(Bytes::is_empty) {
            self.0.pop_front();
        }
        self.0
            .front_mut()
            .map_or(Ok(0), |page| page.reader().read(buffer))
    }
}
