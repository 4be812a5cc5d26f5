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
    let strings = leaves
        .iter()
        .filter(|leaf| leaf.column.physical == Physical::BYTE_ARRAY);
    let strings = Vec::from_iter(strings.map(|leaf| group.column(leaf.column.index)));
    let mut bytes = 0_u64;
    for more in value_bytes(file, &strings)? {
        bytes = bytes.saturating_add(more);
    }
    for leaf in leaves {
        let chunk = group.column(leaf.column.index);
        let width = leaf.value_bytes();
        bytes = bytes.saturating_add(width.saturating_mul(chunk.num_values() as u64));
    }
    let absent = columns.iter().filter(|c| !c.is_in_file()).count() as u64;
    Ok((bytes / group.num_rows() as u64).saturating_add(8 * absent))
}

/// About how long all the strings of each chunk are together. The chunk's own size says little when a
/// dictionary stands for them.
fn value_bytes(file: &ParquetFile, chunks: &[&ColumnChunkMetaData]) -> Result<Vec<u64>> {
    if let Some(fetcher) = file.input.fetcher() {
        let unknown = chunks.iter().filter(|it| without_dictionary(it).is_none());
        fetcher.keep(unknown.map(|it| pages::first_header(file, it)).collect())?;
    }
    let bytes_of = |chunk: &&ColumnChunkMetaData| {
        if let Some(bytes) = without_dictionary(chunk) {
            return Ok(bytes);
        }
        let (stored, values) = (chunk.uncompressed_size() as u64, chunk.num_values() as u64);
        Ok(match pages::dictionary_size(file, chunk)? {
            Some((bytes, entries)) => stored.max((bytes / entries.max(1)).saturating_mul(values)),
            None => stored,
        })
    };
    chunks.iter().map(bytes_of).collect()
}

/// The bytes of a chunk's strings, if the footer says enough.
fn without_dictionary(chunk: &ColumnChunkMetaData) -> Option<u64> {
    if let Some(recorded) = chunk.unencoded_byte_array_data_bytes() {
        return Some(recorded as u64);
    }
    let (stored, values) = (chunk.uncompressed_size() as u64, chunk.num_values() as u64);
    // Even if one entry filled the chunk, and every value used it, they would be small.
    (stored.saturating_mul(values) < TARGET_BYTES).then_some(stored)
}
