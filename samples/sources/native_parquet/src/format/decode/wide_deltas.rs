//! DuckDB's `DELTA_BINARY_PACKED` pages of 32-bit columns.
//!
//! DuckDB does their arithmetic in 64 bits, so first values and deltas can exceed 32 bits. Spark
//! reads such pages, but the `parquet` crate refuses them, so it gets them as plain pages.

use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;

use crate::format::file::ParquetFile;

/// The number of level runs that start a version 1 page of the chunk, if it may have wide deltas.
pub(super) fn level_runs(file: &ParquetFile, chunk: &ColumnChunkMetaData) -> Option<usize> {
    let writer = file.metadata.file_metadata().created_by()?;
    let column = chunk.column_descr();
    let levels = [column.max_rep_level(), column.max_def_level()];
    (writer.starts_with("DuckDB") && chunk.column_type() == Type::INT32)
        .then(|| levels.iter().filter(|&&level| level > 0).count())
}

/// DuckDB writes only version 1 pages. Other pages, and other encodings, stay as they are.
pub(super) fn make_plain(mut page: Page, level_runs: usize) -> Result<Page> {
    if let Page::DataPage {
        buf,
        num_values,
        encoding: encoding @ Encoding::DELTA_BINARY_PACKED,
        ..
    } = &mut page
    {
        let corrupt = || ParquetError::General("a page holds corrupt deltas".into());
        let plain = decode(buf, level_runs, *num_values as usize).ok_or_else(corrupt)?;
        *buf = plain.into();
        *encoding = Encoding::PLAIN;
    }
    Ok(page)
}

/// The levels as they are, then the values. Only the low 32 bits of any sum matter.
fn decode(page: &[u8], level_runs: usize, most_values: usize) -> Option<Vec<u8>> {
    let mut input = page;
    for _ in 0..level_runs {
        let (length, rest) = input.split_first_chunk()?;
        input = rest.get(u32::from_le_bytes(*length) as usize..)?;
    }
    let mut plain = page[..page.len() - input.len()].to_vec();
    let block_values = varint(&mut input)? as usize;
    let miniblocks = varint(&mut input)? as usize;
    let miniblock_values = block_values.checked_div(miniblocks).filter(|&n| n > 0)?;
    let mut left = Some(varint(&mut input)? as usize).filter(|&n| n <= most_values)?;
    let mut value = zigzag(&mut input)?;
    if left > 0 {
        plain.extend(value.to_le_bytes());
        left -= 1;
    }
    while left > 0 {
        let min_delta = zigzag(&mut input)?;
        for &width in input.split_off(..miniblocks)? {
            let count = left.min(miniblock_values);
            if count == 0 {
                break;
            }
            let width = usize::from(width);
            let packed = input.split_off(..miniblock_values.checked_mul(width)?.div_ceil(8))?;
            let mask = (1_u64 << width.min(32)) - 1;
            for bit in (0..count).map(|at| at * width) {
                let bytes = packed[bit / 8..].iter().take(5).rev();
                let word = bytes.fold(0, |word, &byte| word << 8 | u64::from(byte));
                let delta = (word >> (bit % 8) & mask) as u32;
                value = value.wrapping_add(min_delta).wrapping_add(delta);
                plain.extend(value.to_le_bytes());
            }
            left -= count;
        }
    }
    Some(plain)
}

fn varint(input: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *input.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn zigzag(input: &mut &[u8]) -> Option<u32> {
    varint(input).map(|value| (value >> 1 ^ (value & 1).wrapping_neg()) as u32)
}
