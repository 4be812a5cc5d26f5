//! The statistics of one column chunk, as far as they can be trusted.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, BooleanArray};
use arrow::datatypes::DataType;
use parquet::basic::{ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::page_index::column_index::{ColumnIndexMetaData, PrimitiveColumnIndex};
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};

use super::{Extreme, writers};
use crate::format::file::ParquetFile;
use crate::format::schema::{BoundLeaf, Stored};
use crate::pruning::{Value, Zone};

pub(super) struct LeafStatistics<'a> {
    file: &'a ParquetFile,
    pub chunk: &'a ColumnChunkMetaData,
    leaf: &'a BoundLeaf,
    rows: u64,
}

/// What a writer recorded about a chunk or a page.
struct Recorded<'a> {
    rows: u64,
    nulls: Option<u64>,
    nans: Option<u64>,
    bounds: Option<(&'a [u8], &'a [u8])>,
    /// The bounds are in the fields that old writers filled by signed comparison, whatever the type.
    is_legacy: bool,
}

impl<'a> LeafStatistics<'a> {
    pub fn new(file: &'a ParquetFile, group: &'a RowGroupMetaData, leaf: &'a BoundLeaf) -> Self {
        Self {
            file,
            chunk: group.column(leaf.column.index),
            leaf,
            rows: group.num_rows() as u64,
        }
    }

    pub fn chunk_zone(&self) -> Zone {
        let statistics = self.chunk.statistics();
        self.zone(Recorded {
            rows: self.rows,
            nulls: statistics.and_then(|s| s.null_count_opt()),
            nans: statistics.and_then(|s| s.nan_count_opt()),
            bounds: statistics.and_then(|s| s.min_bytes_opt().zip(s.max_bytes_opt())),
            is_legacy: statistics.is_some_and(|s| s.is_min_max_deprecated()),
        })
    }

    /// The least or the greatest value, as an array of one, if the bound is sure to occur.
    pub fn exact_bound(&self, extreme: Extreme) -> Option<ArrayRef> {
        let (zone, statistics) = (self.chunk_zone(), self.chunk.statistics()?);
        let (min, max) = zone.bounds?;
        let (bound, plain, is_flagged) = match extreme {
            Extreme::Min => (&min, statistics.min_bytes_opt()?, statistics.min_is_exact()),
            Extreme::Max if zone.may_have_nan => return None,
            Extreme::Max => (&max, statistics.max_bytes_opt()?, statistics.max_is_exact()),
        };
        let is_exact = match (bound, self.leaf.column.physical) {
            // Either zero stands for both, and some writers leave the greatest finite number in
            // the place of an infinity.
            (Value::Float(number), _) => ![0.0, f32::MAX.into(), f64::MAX].contains(&number.abs()),
            (_, Physical::BYTE_ARRAY) => {
                min == max || (is_flagged && writers::flags_exact_bounds(self.writer()))
            }
            _ => true,
        };
        self.array(plain).filter(|_| is_exact)
    }

    /// The PLAIN encoding of the only stored value that is read as this one.
    pub fn stored(&self, value: &Value) -> Option<Vec<u8>> {
        let plain = match (value, self.leaf.column.physical) {
            (&Value::Integer(number), Physical::INT32) => (number as i32).as_bytes().to_vec(),
            (&Value::Integer(number), Physical::INT64) => (number as i64).as_bytes().to_vec(),
            (&Value::Float(0.0), _) => return None,
            (&Value::Float(number), Physical::FLOAT) => (number as f32).as_bytes().to_vec(),
            (&Value::Float(number), Physical::DOUBLE) => number.as_bytes().to_vec(),
            (Value::Bytes(bytes), Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => {
                bytes.clone()
            }
            _ => return None,
        };
        let is_only = self.leaf.conversion.is_one_to_one() && self.value(&plain)? == *value;
        is_only.then_some(plain)
    }

    /// The first row and the zone of each page. An index that is absent or damaged gives none.
    pub fn page_zones(&self) -> Option<Vec<(usize, Zone)>> {
        let input = &self.file.input;
        let index = input.index(self.chunk.column_index_range()?)?;
        let index = decode_column_index(&index, self.chunk.column_type()).ok()?;
        let offsets = input.index(self.chunk.offset_index_range()?)?;
        let offsets = decode_offset_index(&offsets).ok()?;

        let pages = offsets.page_locations().iter();
        let starts = pages.map(|page| page.first_row_index as u64);
        let edges: Vec<_> = starts.chain([self.rows]).collect();
        if edges[0] != 0 || !edges.is_sorted() || edges.len() as u64 != index.num_pages() + 1 {
            return None;
        }
        let count = |counts: Option<&Vec<i64>>, page: usize| (*counts?.get(page)?).try_into().ok();
        let zones = edges.windows(2).enumerate().map(|(page, edges)| {
            let rows = edges[1] - edges[0];
            // Some writers flag a page as all null when they merely have no bounds for it.
            let nulls = count(index.null_counts(), page);
            let zone = self.zone(Recorded {
                rows,
                nulls: nulls.filter(|&nulls| index.is_null_page(page) == (nulls == rows)),
                nans: count(index.nan_counts(), page),
                bounds: page_bounds(&index, page),
                is_legacy: false,
            });
            (edges[0] as usize, zone)
        });
        Some(zones.collect())
    }

    fn zone(&self, mut recorded: Recorded) -> Zone {
        if self.leaf.column.physical == Physical::BYTE_ARRAY && writers::misses_nulls(self.writer())
        {
            recorded.nulls = recorded.nulls.filter(|&nulls| nulls == recorded.rows);
        }
        let is_optional = self.chunk.column_descr().max_def_level() > 0;
        if is_optional && recorded.nulls == Some(recorded.rows) && recorded.bounds.is_none() {
            return Zone::ALL_NULL;
        }
        let is_float = matches!(self.chunk.column_type(), Physical::FLOAT | Physical::DOUBLE);
        let bounds = recorded
            .bounds
            .filter(|_| self.is_ordered(recorded.is_legacy));
        let bounds = bounds.and_then(|(min, max)| self.value(min).zip(self.value(max)));
        Zone {
            may_have_null: is_optional && recorded.nulls != Some(0),
            may_have_value: true,
            may_have_nan: is_float && recorded.nans != Some(0),
            bounds: bounds.filter(|(min, max)| min <= max && self.leaf.conversion.keeps_order(min)),
            nulls: recorded.nulls,
        }
    }

    /// Whether the writer compared values as Spark does.
    fn is_ordered(&self, is_legacy: bool) -> bool {
        let metadata = self.file.metadata.file_metadata();
        let column = &self.leaf.column;
        let is_modern = match metadata.column_order(column.index) {
            ColumnOrder::UNKNOWN => return false,
            order => !is_legacy && order != ColumnOrder::UNDEFINED,
        };
        match (column.physical, &column.stored) {
            (Physical::INT96, _)
            | (_, Stored::Other(_) | Stored::Unknown | Stored::Wkb | Stored::Float16) => false,
            // Several writers have compared decimals of unequal length as plain bytes.
            (Physical::BYTE_ARRAY, Stored::Decimal { .. }) => false,
            (Physical::FIXED_LEN_BYTE_ARRAY, Stored::Decimal { .. }) => {
                is_modern && !writers::misorders_decimals(self.writer())
            }
            (Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, _)
            | (_, Stored::Unsigned(_)) => is_modern,
            _ => true,
        }
    }

    fn value(&self, plain: &[u8]) -> Option<Value> {
        match self.leaf.conversion.target() {
            // A truncated bound may end inside a character.
            DataType::Utf8 | DataType::Binary | DataType::FixedSizeBinary(_) => {
                Some(Value::Bytes(plain.to_vec()))
            }
            _ => Value::of_array(&self.array(plain)?, 0),
        }
    }

    fn array(&self, plain: &[u8]) -> Option<ArrayRef> {
        let stored: ArrayRef = match self.leaf.column.physical {
            Physical::BOOLEAN => Arc::new(BooleanArray::from(vec![*plain.first()? != 0])),
            Physical::BYTE_ARRAY => Arc::new(BinaryArray::from_vec(vec![plain])),
            _ if Some(plain.len()) != self.leaf.column.width() => return None,
            _ => self.leaf.column.plain_array(plain).ok()?,
        };
        self.leaf.conversion.apply(&stored).ok()
    }

    fn writer(&self) -> &str {
        self.file
            .metadata
            .file_metadata()
            .created_by()
            .unwrap_or_default()
    }
}

fn page_bounds(index: &ColumnIndexMetaData, page: usize) -> Option<(&[u8], &[u8])> {
    fn plain<T: AsBytes>(index: &PrimitiveColumnIndex<T>, page: usize) -> Option<(&[u8], &[u8])> {
        let (min, max) = index.min_value(page).zip(index.max_value(page))?;
        Some((min.as_bytes(), max.as_bytes()))
    }
    match index {
        ColumnIndexMetaData::BOOLEAN(index) => plain(index, page),
        ColumnIndexMetaData::INT32(index) => plain(index, page),
        ColumnIndexMetaData::INT64(index) => plain(index, page),
        ColumnIndexMetaData::FLOAT(index) => plain(index, page),
        ColumnIndexMetaData::DOUBLE(index) => plain(index, page),
        ColumnIndexMetaData::BYTE_ARRAY(index)
        | ColumnIndexMetaData::FIXED_LEN_BYTE_ARRAY(index) => {
            index.min_value(page).zip(index.max_value(page))
        }
        ColumnIndexMetaData::INT96(_) => None,
    }
}
