//! The memory that a row group would take, from its metadata.

use nativesource::Result;
use parquet::basic::Type as Physical;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

use super::batch_size::TARGET_BYTES;
use super::pages;
use crate::format::file::ParquetFile;
use crate::format::schema::Binding;

/// About how much memory a row of these columns takes.
pub(in crate::format) fn row_bytes(
    file: &ParquetFile,
    columns: &[Binding],
    group: &RowGroupMetaData,
) -> Result<u64> {
    let mut leaves = Vec::new();
    for binding in columns {
        binding.collect_leaves(&mut leaves);
    }
    let mut bytes = 0_u64;
    for leaf in leaves {
        let chunk = group.column(leaf.column.index);
        let width = leaf.value_bytes();
        bytes = bytes.saturating_add(width.saturating_mul(chunk.num_values() as u64));
        if leaf.column.physical == Physical::BYTE_ARRAY {
            bytes = bytes.saturating_add(value_bytes(file, chunk)?);
        }
    }
    let absent = columns.iter().filter(|c| !c.is_in_file()).count() as u64;
    Ok((bytes / group.num_rows() as u64).saturating_add(8 * absent))
}

/// About how long all the strings of a chunk are together. The chunk's own size says little when a
/// dictionary stands for them.
fn value_bytes(file: &ParquetFile, chunk: &ColumnChunkMetaData) -> Result<u64> {
    if let Some(recorded) = chunk.unencoded_byte_array_data_bytes() {
        return Ok(recorded as u64);
    }
    let (stored, values) = (chunk.uncompressed_size() as u64, chunk.num_values() as u64);
    // Even if one entry filled the chunk, and every value used it, they would be small.
    if stored.saturating_mul(values) < TARGET_BYTES {
        return Ok(stored);
    }
    Ok(match pages::dictionary_size(file, chunk)? {
        Some((bytes, entries)) => stored.max((bytes / entries.max(1)).saturating_mul(values)),
        None => stored,
    })
}
