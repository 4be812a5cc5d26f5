//! Writing Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indices.

use crate::format::thrift::varint;

/// Values are packed in groups of this many, which fill whole bytes at any width.
const GROUP: usize = 8;
/// A repeated run interrupts a packed one, which pays only if it saves about this many bits.
const MIN_REPEATED_BITS: usize = 32;

/// The bits that values up to `highest` need.
pub(super) fn width(highest: usize) -> usize {
    highest.max(1).ilog2() as usize + 1
}

pub(in crate::format) fn encode<T: Copy + Into<u32>>(
    values: &[T],
    width: usize,
    out: &mut Vec<u8>,
) {
    let (mut written, mut at) = (0, 0);
    while at + GROUP <= values.len() {
        let repeats = repeats(&values[at..]);
        if repeats * width < MIN_REPEATED_BITS {
            at += GROUP;
            continue;
        }
        pack(&values[written..at], width, out);
        varint((repeats as u64) << 1, out);
        out.extend(&values[at].into().to_le_bytes()[..width.div_ceil(8)]);
        at += repeats;
        written = at;
    }
    pack(&values[written..], width, out);
}

/// How many values equal the first, or zero if that is less than a group.
#[inline(always)]
fn repeats<T: Copy + Into<u32>>(values: &[T]) -> usize {
    let first = values[0].into();
    let is_uniform =
        |group: &&[T; GROUP]| group.iter().fold(0, |bits, &v| bits | v.into() ^ first) == 0;
    match values.as_chunks().0.iter().take_while(is_uniform).count() * GROUP {
        0 => 0,
        whole => {
            whole
                + values[whole..]
                    .iter()
                    .take_while(|&&v| v.into() == first)
                    .count()
        }
    }
}

/// A last group that is not full is padded, so it must also be the page's last.
fn pack<T: Copy + Into<u32>>(values: &[T], width: usize, out: &mut Vec<u8>) {
    if values.is_empty() {
        return;
    }
    let groups = values.len().div_ceil(GROUP);
    varint((groups as u64) << 1 | 1, out);
    let start = out.len();
    out.resize(start + groups * width + 32, 0);
    let (whole, rest) = values.as_chunks::<GROUP>();
    let mut room = &mut out[start..];
    for group in whole {
        pack_group(group.map(Into::into), width, room);
        room = &mut room[width..];
    }
    let last = std::array::from_fn(|at| rest.get(at).map_or(0, |&value| value.into()));
    pack_group(last, width, room);
    out.truncate(start + groups * width);
}

/// Writes `width` bytes, and then zeros.
#[inline(always)]
fn pack_group(group: [u32; GROUP], width: usize, room: &mut [u8]) {
    let pair = |at: usize| u64::from(group[at]) | u64::from(group[at + 1]) << width;
    if width <= 16 {
        let half = |at| u128::from(pair(at) | pair(at + 2) << (2 * width));
        room[..16].copy_from_slice(&(half(0) | half(4) << (4 * width)).to_le_bytes());
    } else {
        let half = |at| u128::from(pair(at)) | u128::from(pair(at + 2)) << (2 * width);
        let low = half(0) | half(4).unbounded_shl(4 * width as u32);
        room[..16].copy_from_slice(&low.to_le_bytes());
        room[16..32].copy_from_slice(&(half(4) >> (128 - 4 * width)).to_le_bytes());
    }
}
