//! The statistics of one column chunk, as far as they can be trusted.

use arrow::datatypes::DataType;
use parquet::basic::{ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::page_index::column_index::{ColumnIndexMetaData, PrimitiveColumnIndex};
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};

use crate::format::file::ParquetFile;
use crate::format::schema::{BoundLeaf, Stored};
use crate::pruning::{Value, Zone};

pub(super) struct LeafStatistics<'a> {
    file: &'a ParquetFile,
    chunk: &'a ColumnChunkMetaData,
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

    fn zone(&self, recorded: Recorded) -> Zone {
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
                is_modern && !metadata.created_by().is_some_and(misorders_decimals)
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
            DataType::Boolean => Some(Value::Integer((*plain.first()? != 0).into())),
            _ if Some(plain.len()) != self.leaf.column.width() => None,
            _ => {
                let array = self.leaf.column.plain_array(plain).ok()?;
                Value::of_array(&self.leaf.conversion.apply(&array).ok()?, 0)
            }
        }
    }
}

/// Arrow C++ compared the bytes of decimals as signed until version 4.
fn misorders_decimals(writer: &str) -> bool {
    let version = writer.strip_prefix("parquet-cpp-arrow version ");
    let major = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    writer.starts_with("parquet-cpp") && major.is_none_or(|major| major < 4)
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
