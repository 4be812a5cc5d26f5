//! The encoding DELTA_BINARY_PACKED, of which only the low 32 bits of each value are kept.

use nativesource::{Context, Result};

use super::hybrid::unpack;
use crate::format::thrift::Reader;

/// Takes up to `most_values` values off the front of `input`.
pub(super) fn decode(input: &mut &[u8], most_values: usize) -> Result<Vec<u32>> {
    // The integers of the headers are written as Thrift's are.
    let mut reader = Reader(input);
    let values = read(&mut reader, most_values);
    *input = reader.0;
    values.context("it is corrupt: a page holds invalid deltas")
}

fn read(input: &mut Reader, most_values: usize) -> Option<Vec<u32>> {
    // A page of nulls may lack even the header.
    if input.0.is_empty() {
        return Some(Vec::new());
    }
    let block_values = input.varint()? as usize;
    let miniblocks = input.varint()? as usize;
    let miniblock_values = block_values.checked_div(miniblocks).filter(|&n| n > 0)?;
    let total = Some(input.varint()? as usize).filter(|&n| n <= most_values)?;
    let mut value = input.integer()? as u32;
    let mut values = vec![value; total.min(1)];
    while values.len() < total {
        let min_delta = input.integer()? as u32;
        for &width in input.0.split_off(..miniblocks)? {
            let (start, width) = (values.len(), usize::from(width));
            if start == total {
                break;
            }
            let onwards = input.0;
            let length = miniblock_values.checked_mul(width)?.div_ceil(8);
            values.resize(start + miniblock_values.min(total - start), 0);
            let deltas = &mut values[start..];
            // Some writers leave out the padding of the last miniblock.
            onwards.get(..(deltas.len() * width).div_ceil(8))?;
            input.0 = onwards.get(length..).unwrap_or_default();
            match width {
                ..=32 => unpack(onwards, 0, width, deltas),
                _ => (deltas.chunks_mut(1).zip(0..))
                    .for_each(|(delta, at)| unpack(onwards, at * width, 32, delta)),
            }
            for delta in deltas {
                value = value.wrapping_add(min_delta).wrapping_add(*delta);
                *delta = value;
            }
        }
    }
    Some(values)
}
