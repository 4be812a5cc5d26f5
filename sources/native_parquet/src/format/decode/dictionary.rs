//! A dictionary by itself.

use arrow::array::ArrayRef;
use arrow::buffer::NullBuffer;
use bytes::Bytes;
use nativesource::{Result, bail, ensure};
use parquet::column::page::Page;
use parquet::file::metadata::ColumnChunkMetaData;

use super::batch_size::TARGET_BYTES;
use super::page_header::PageHeader;
use super::{pages, values};
use crate::format::schema::BoundLeaf;
use crate::format::thrift::Reader;

/// The entries of a dictionary page, which starts with its header, and a null if the column allows one.
pub(in crate::format) fn possible_values(
    leaf: &BoundLeaf,
    chunk: &ColumnChunkMetaData,
    page: Bytes,
) -> Result<ArrayRef> {
    let mut input = Reader(&page);
    let header = PageHeader::read(&mut input).filter(|it| it.stored_bytes == input.0.len());
    let header = header.filter(|it| it.plain_bytes as u64 <= TARGET_BYTES);
    let unpack = |header| pages::unpack(header, page.slice_ref(input.0), chunk.compression());
    let page = header.map(unpack).transpose()?.flatten();
    let Some(Page::DictionaryPage {
        buf, num_values, ..
    }) = page
    else {
        bail!("there is no small dictionary");
    };
    let entries = num_values as usize;
    ensure!(entries <= buf.len(), pages::PAGE_TOO_SHORT);
    let (mut values, is_physical) = values::for_leaf(leaf);
    values.set_dictionary(buf, entries)?;
    values.start_batch(entries + 1);
    values.append_entries(&Vec::from_iter(0..num_values))?;
    let is_optional = chunk.column_descr().max_def_level() > 0;
    let nulls = is_optional.then(|| NullBuffer::from_iter((0..=entries).map(|at| at < entries)));
    let array = values.finish_batch(nulls)?;
    match is_physical {
        true => leaf.conversion.apply(&array),
        false => Ok(array),
    }
}
