//! Parsing a footer, and checking that it agrees with itself.

pub(super) mod fetched;
mod field_types;
mod screening;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use nativesource::{Context, Result, ensure};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};

use super::failure::refusal;
pub(super) use screening::ENCRYPTED;

/// Every partition of a large file needs its footer, and comparing bytes is far cheaper than parsing
/// them. As the bytes are the key, a file that was replaced cannot get a stale answer.
pub(super) fn parse(bytes: Bytes) -> Result<Arc<ParquetMetaData>> {
    const KEPT: usize = 4;
    const WORTH_KEEPING: usize = 32 << 10;
    static RECENT: Mutex<VecDeque<(Bytes, Arc<ParquetMetaData>)>> = Mutex::new(VecDeque::new());
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);

    if let Some((_, metadata)) = recent().iter().find(|(known, _)| *known == bytes) {
        return Ok(metadata.clone());
    }
    // What is not Thrift at all is left for the crate to report.
    let well_typed = field_types::without_mistyped_fields(&bytes);
    let footer = well_typed.as_deref().unwrap_or(&bytes);
    screening::check(footer).map_err(refusal)?;
    let metadata = ParquetMetaDataReader::decode_metadata(footer);
    let metadata = Arc::new(metadata.context("its footer is corrupt")?);
    check_row_counts(&metadata).context("it is corrupt")?;
    if bytes.len() >= WORTH_KEEPING {
        let mut recent = recent();
        recent.truncate(KEPT - 1);
        recent.push_front((bytes, metadata.clone()));
    }
    Ok(metadata)
}

/// A scan without columns goes by these counts.
fn check_row_counts(metadata: &ParquetMetaData) -> Result<()> {
    let mut total = 0;
    for group in metadata.row_groups() {
        let rows = group.num_rows();
        ensure!(rows >= 0, "a row group claims {rows} rows");
        for chunk in group.columns() {
            ensure!(
                can_hold(chunk, rows),
                "a row group claims {rows} rows, which disagrees with the {} values of its column '{}'",
                chunk.num_values(),
                chunk.column_path().string()
            );
        }
        total += i128::from(rows);
    }
    let file = metadata.file_metadata();
    let claimed = file.num_rows();
    // The first releases of the Rust writer left the file's count at zero.
    let is_early_rust = |writer: &str| writer.starts_with("parquet-rs version 0.");
    ensure!(
        total == claimed.into() || (claimed == 0 && file.created_by().is_some_and(is_early_rust)),
        "its footer claims {claimed} rows, but its row groups have {total}"
    );
    Ok(())
}

/// Nulls and empty lists count as values.
fn can_hold(chunk: &ColumnChunkMetaData, rows: i64) -> bool {
    match recorded_rows(chunk) {
        Some(recorded) => recorded == rows,
        None => (1..=chunk.num_values()).contains(&rows),
    }
}

/// A chunk's own count of its rows. Lists have one only in the histogram that newer writers add, where
/// each row has one value of repetition level zero.
pub(super) fn recorded_rows(chunk: &ColumnChunkMetaData) -> Option<i64> {
    if chunk.column_descr().max_rep_level() == 0 || chunk.num_values() == 0 {
        return Some(chunk.num_values());
    }
    chunk
        .repetition_level_histogram()?
        .get(0)
        .filter(|&rows| rows > 0)
}
