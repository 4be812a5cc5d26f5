//! DuckDB's `DELTA_BINARY_PACKED` pages of 32-bit columns.
//!
//! DuckDB does their arithmetic in 64 bits, so first values and deltas can exceed 32 bits. Spark
//! reads such pages, but the `parquet` crate refuses them, so it gets them as plain pages.

use nativesource::Result;
use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescriptor;

use super::deltas;
use super::page_parts::PageParts;
use crate::format::file::ParquetFile;

pub(super) fn may_occur(file: &ParquetFile, chunk: &ColumnChunkMetaData) -> bool {
    let writer = file.metadata.file_metadata().created_by();
    chunk.column_type() == Type::INT32 && writer.is_some_and(|name| name.starts_with("DuckDB"))
}

/// Pages in other encodings stay as they are.
pub(super) fn make_plain(mut page: Page, column: &ColumnDescriptor) -> Result<Page> {
    if page.encoding() != Encoding::DELTA_BINARY_PACKED {
        return Ok(page);
    }
    let encoded = PageParts::of(&page, column)?.values;
    let values = deltas::decode(&mut &encoded[..], page.num_values() as usize)?;
    if let Page::DataPage { buf, encoding, .. } | Page::DataPageV2 { buf, encoding, .. } = &mut page
    {
        let mut plain = buf[..buf.len() - encoded.len()].to_vec();
        plain.extend(values.into_iter().flat_map(u32::to_le_bytes));
        (*buf, *encoding) = (plain.into(), Encoding::PLAIN);
    }
    Ok(page)
}
