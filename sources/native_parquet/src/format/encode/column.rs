//! Gathering the levels and values of one leaf into pages.

use arrow::array::ArrayData;
use arrow::datatypes::{ArrowPrimitiveType, Float16Type, i256};
use nativesource::Result;
use parquet::basic::{LogicalType, Type as Physical};
use parquet::column::writer::ColumnCloseResult;
use parquet::schema::types::ColumnDescPtr;

use super::chunk::{Chunk, ChunkBytes, PageSummary};
use super::codec::Compressor;
use super::hybrid;
use super::levels::Levels;
use super::numbers::{Numbers, Plain};
use super::strings::{Kind, Strings};
use super::values::{Encoder, encoder};
use crate::settings::WriteSettings;

type Float16 = <Float16Type as ArrowPrimitiveType>::Native;

/// Lives for one row group.
pub(super) struct ColumnWriter {
    leaf: ColumnDescPtr,
    page_bytes: usize,
    encoder: Box<dyn Encoder>,
    chunk: Chunk,
    // The open page.
    definitions: Vec<u8>,
    repetitions: Vec<u8>,
    rows: usize,
}

impl ColumnWriter {
    pub fn new(leaf: &ColumnDescPtr, settings: &WriteSettings) -> Self {
        let limit = settings.dictionary_bytes;
        let encoder = match leaf.physical_type() {
            Physical::BOOLEAN => encoder(Numbers::<i8>::new(Plain::Bits), 0),
            Physical::INT32 => encoder(Numbers::<i32>::new(Plain::LittleEndian), limit),
            Physical::INT64 => encoder(Numbers::<i64>::new(Plain::LittleEndian), limit),
            Physical::INT96 => encoder(Numbers::<i64>::new(Plain::Int96), limit),
            Physical::FLOAT => encoder(Numbers::<f32>::new(Plain::LittleEndian), limit),
            Physical::DOUBLE => encoder(Numbers::<f64>::new(Plain::LittleEndian), limit),
            Physical::FIXED_LEN_BYTE_ARRAY => {
                match (leaf.logical_type_ref(), leaf.type_length() as usize) {
                    (Some(LogicalType::Decimal(_)), width @ ..=16) => {
                        encoder(Numbers::<i128>::new(Plain::BigEndian(width)), limit)
                    }
                    (Some(LogicalType::Decimal(_)), width) => {
                        encoder(Numbers::<i256>::new(Plain::BigEndian(width)), limit)
                    }
                    (Some(LogicalType::Float16), _) => {
                        encoder(Numbers::<Float16>::new(Plain::LittleEndian), limit)
                    }
                    _ => encoder(Strings::new(Kind::FixedLength), limit),
                }
            }
            Physical::BYTE_ARRAY => {
                let kind = match leaf.logical_type_ref() {
                    Some(LogicalType::String | LogicalType::Json) => Kind::Text,
                    Some(LogicalType::Geometry(_) | LogicalType::Geography(_)) => Kind::Unordered,
                    _ => Kind::Binary,
                };
                encoder(Strings::new(kind), limit)
            }
        };
        Self {
            leaf: leaf.clone(),
            page_bytes: settings.page_bytes,
            encoder,
            chunk: Chunk::new(leaf, settings.codec),
            definitions: Vec::new(),
            repetitions: Vec::new(),
            rows: 0,
        }
    }

    pub fn physical_type(&self) -> Physical {
        self.leaf.physical_type()
    }

    pub fn append(&mut self, rows: usize, levels: &Levels, values: &ArrayData) {
        self.rows += rows;
        self.definitions.extend_from_slice(&levels.definitions);
        self.repetitions.extend_from_slice(&levels.repetitions);
        self.encoder.append(values);
    }

    pub fn is_page_full(&self) -> bool {
        self.encoder.page_bytes() + self.level_bytes() >= self.page_bytes
            || self.encoder.is_dictionary_full()
    }

    pub fn memory(&self) -> usize {
        self.chunk.memory() + self.encoder.memory() + self.level_bytes()
    }

    pub fn finish_page(&mut self, compressor: &mut Compressor) -> Result<()> {
        let mut page = Vec::with_capacity(self.encoder.page_bytes() + 64);
        write_levels(&self.repetitions, self.leaf.max_rep_level(), &mut page);
        write_levels(&self.definitions, self.leaf.max_def_level(), &mut page);
        let summary = PageSummary {
            rows: self.rows,
            slots: self.definitions.len(),
            values: self.encoder.finish_page(&mut page),
        };
        self.definitions.clear();
        self.repetitions.clear();
        self.rows = 0;
        self.chunk.add_page(page, summary, compressor)
    }

    pub fn finish(
        mut self,
        compressor: &mut Compressor,
    ) -> Result<(ChunkBytes, ColumnCloseResult)> {
        if self.rows > 0 {
            self.finish_page(compressor)?;
        }
        self.chunk.finish(self.encoder.finish_chunk(), compressor)
    }

    fn level_bytes(&self) -> usize {
        self.definitions.len() + self.repetitions.len()
    }
}

fn write_levels(levels: &[u8], highest: i16, page: &mut Vec<u8>) {
    if highest > 0 {
        let start = page.len() + 4;
        page.resize(start, 0);
        hybrid::encode(levels, hybrid::width(highest as usize), page);
        let length = (page.len() - start) as u32;
        page[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }
}
