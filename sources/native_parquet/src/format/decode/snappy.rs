//! Snappy decompression, where a scan of ordinary files spends most of its time.
//!
//! Pages hold millions of elements of a few bytes each, and whether the next is a literal or a copy
//! cannot be predicted. The fast loop moves both kinds with the same instructions, so it has no such
//! branch. The `snap` crate has one, and the tests compare the two.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ptr;

/// The longest copy, and more than the longest literal whose length fits its tag.
const BLOCK: usize = 64;
/// How much input the fast loop looks at in one step. Any element that starts there ends before byte 256.
const WINDOW: usize = 192;
/// The densest element turns three bytes into a whole block.
const MAX_RATIO: usize = 22;
/// The most input that is decoded before [`close_numbers`] gets another try.
const MAX_PATIENCE: usize = 4093;

/// Appends the decompressed bytes to `prefix`. `None` if the input is not valid.
pub(super) fn decompress(prefix: &[u8], input: &[u8]) -> Option<Vec<u8>> {
    let header = input.iter().take(5).position(|&byte| byte < 0x80)? + 1;
    let (header, mut input) = input.split_at(header);
    let length = header
        .iter()
        .rfold(0, |n, &byte| n << 7 | usize::from(byte & 0x7f));
    if length > input.len() * MAX_RATIO {
        return None;
    }
    let (start, end) = (prefix.len(), prefix.len() + length);
    let mut output = Vec::with_capacity(end + BLOCK);
    output.extend_from_slice(prefix);
    let mut patience = 0;
    while !input.is_empty() && output.len() <= end {
        // Close numbers mostly go on after an element or two.
        if patience > 16 {
            input = common_elements(input, &mut output, start, patience);
        }
        input = any_element(input, &mut output, start)?;
        let before = input.len();
        input = close_numbers(input, &mut output, start);
        patience = match input.len() < before {
            true => 0,
            false => MAX_PATIENCE.min(2 * patience + 1),
        };
    }
    (input.is_empty() && output.len() == end).then_some(output)
}

/// What a tag says.
#[derive(Clone, Copy)]
struct Element {
    /// For an element that the fast loop leaves alone, more than any offset.
    length: u32,
    /// The bits of the offset that the tag holds. A literal gets an offset that passes the tests for copies.
    high_bits: u16,
    /// Those that the next two bytes hold.
    mask: u16,
}

static ELEMENTS: [Element; 256] = {
    let mut elements = [Element {
        length: u32::MAX,
        high_bits: 0,
        mask: 0,
    }; 256];
    let mut tag = 0;
    while tag < 256 {
        let (length, high_bits, mask) = match tag & 3 {
            0 if tag >> 2 < 60 => ((tag >> 2) + 1, BLOCK as u16, 0),
            1 => ((tag >> 2 & 7) + 4, (tag as u16) >> 5 << 8, 0xff),
            2 => ((tag >> 2) + 1, 0, 0xffff),
            _ => (u32::MAX, 0, 0),
        };
        elements[tag as usize] = Element {
            length,
            high_bits,
            mask,
        };
        tag += 1;
    }
    elements
};

/// Decodes short literals and copies that do not overlap themselves, until another kind comes or
/// either end is near, or `most` bytes are read. Some input is always left. Copies may reach back to `start`.
fn common_elements<'a>(
    input: &'a [u8],
    output: &mut Vec<u8>,
    start: usize,
    most: usize,
) -> &'a [u8] {
    let (mut read, mut written) = (0, output.len() - start);
    let read_limit = input.len().saturating_sub(BLOCK + 2).min(most);
    let write_limit = (output.capacity() - start).saturating_sub(BLOCK);
    let (to, mut ends) = (output.as_mut_ptr().wrapping_add(start), [0; WINDOW]);
    while read < read_limit {
        let (window, size) = (&input[read..], WINDOW.min(read_limit - read));
        find_ends(&window[..size.next_multiple_of(32)], &mut ends);
        let mut at = 0;
        while at < size {
            // SAFETY: within the limits, a tag and a block can be read, and a block can be written. A copy
            // is taken only if its source starts at `start` or later, and the `length` bytes that count
            // are all before `written`. The excess of a block is overwritten later, or lies beyond the
            // final length.
            unsafe {
                let from = window.as_ptr().add(at);
                let (tag, after) = (*from, from.add(1));
                let element = ELEMENTS[usize::from(tag)];
                let trailer = u16::from_le(after.cast::<u16>().read_unaligned());
                let offset = usize::from(trailer & element.mask | element.high_bits);
                let length = element.length as usize;
                if length > offset || offset > written || written >= write_limit {
                    break;
                }
                let source = select_unpredictable(tag & 3 == 0, after, to.add(written - offset));
                ptr::copy(source, to.add(written), 16);
                if length > 16 {
                    ptr::copy(source.add(16), to.add(written + 16), BLOCK - 16);
                }
                written += length;
            }
            at = ends[at].into();
        }
        read += at;
        if at < size {
            break;
        }
    }
    // SAFETY: all bytes up to there were written.
    unsafe { output.set_len(start + written) };
    &input[read..]
}

/// Where the element would end if each byte were a tag. Vector instructions find that for all at once, and
/// each element then waits for just one load from the one before.
#[inline(always)]
fn find_ends(window: &[u8], ends: &mut [u8; WINDOW]) {
    for ((end, tag), at) in ends.iter_mut().zip(window).zip(0_usize..) {
        let size = if tag & 3 == 0 {
            (tag >> 2) + 2
        } else {
            (tag & 3) + 1
        };
        *end = size.wrapping_add(at as u8);
    }
}

/// Ids and timestamps are numbers of eight bytes that differ from the one before in their low bytes. Each
/// is a literal of those and a copy of the others. A copy from memory would wait for the stores before
/// it, so the number stays in a register for as long as the same two elements come.
fn close_numbers<'a>(mut input: &'a [u8], output: &mut Vec<u8>, start: usize) -> &'a [u8] {
    let (Some(&tag @ (0 | 4 | 8 | 12)), Some(last)) = (input.first(), output[start..].last_chunk())
    else {
        return input;
    };
    let literal = usize::from(tag >> 2) + 1;
    let low = (1 << (8 * literal)) - 1;
    let copy = 8 << 8 | (4 - literal as u64) << 2 | 1;
    let (pattern, mask) = (
        copy << (8 * literal + 8) | u64::from(tag),
        !(low << 8) & (low << 24 | 0xff_ffff),
    );
    let (high, mut written) = (u64::from_le_bytes(*last) & !low, 0);
    for number in output.spare_capacity_mut().as_chunks_mut::<8>().0 {
        let word = input.first_chunk().map(|word| u64::from_le_bytes(*word));
        let Some(word) = word.filter(|word| word & mask == pattern) else {
            break;
        };
        *number = (high | word >> 8 & low).to_le_bytes().map(MaybeUninit::new);
        (input, written) = (&input[literal + 3..], written + 8);
    }
    // SAFETY: that many bytes were just written.
    unsafe { output.set_len(output.len() + written) };
    input
}

fn any_element<'a>(input: &'a [u8], output: &mut Vec<u8>, start: usize) -> Option<&'a [u8]> {
    let (&tag, input) = input.split_first()?;
    let upper = usize::from(tag >> 2);
    let number = |bytes| {
        let (number, rest) = input.split_at_checked(bytes)?;
        Some((
            number
                .iter()
                .rfold(0, |n, &byte| n << 8 | usize::from(byte)),
            rest,
        ))
    };
    let (mut length, (offset, rest)) = match tag & 3 {
        0 => {
            let (last, input) = if upper < 60 {
                (upper, input)
            } else {
                number(upper - 59)?
            };
            let (literal, rest) = input.split_at_checked(last + 1)?;
            output.extend_from_slice(literal);
            return Some(rest);
        }
        1 => (
            (upper & 7) + 4,
            number(1).map(|(low, rest)| (upper >> 3 << 8 | low, rest))?,
        ),
        2 => (upper + 1, number(2)?),
        _ => (upper + 1, number(4)?),
    };
    if offset == 0 || offset > output.len() - start {
        return None;
    }
    // A copy that overlaps itself repeats a pattern, of which each round has twice as much.
    let source = output.len() - offset;
    if offset == 1 {
        let end = output.len() + length;
        output.extend_from_slice(&[output[source]; BLOCK]);
        output.truncate(end);
        return Some(rest);
    }
    while length > 0 {
        let count = length.min(output.len() - source);
        output.extend_from_within(source..source + count);
        length -= count;
    }
    Some(rest)
}

#[cfg(test)]
mod tests {
    use super::decompress;

    /// Noise, runs, ascending numbers, and repeats from near and far.
    fn sample(random: &mut fastrand::Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..random.usize(..300) {
            if random.u8(..8) == 0 {
                let (first, step) = (random.u64(..), random.u64(1..256) << (8 * random.u8(..5)));
                let numbers = (0..random.u64(..300)).map(|n| first.wrapping_add(n * step));
                bytes.extend(numbers.flat_map(u64::to_le_bytes));
            }
            let longest = random.choice([4, 20, 90, 400]).unwrap();
            let reach = random
                .choice([0, 3, 20, 70, usize::MAX])
                .unwrap()
                .min(bytes.len());
            let offset = random.usize(..=reach);
            for _ in 0..random.usize(..longest) {
                let repeated = bytes.get(bytes.len() - offset).copied();
                bytes.push(repeated.unwrap_or_else(|| random.u8(..)));
            }
        }
        bytes
    }

    #[test]
    fn agrees_with_the_snap_crate_on_whole_and_damaged_input() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let plain = sample(&mut random);
            let mut packed = snap::raw::Encoder::new().compress_vec(&plain).unwrap();
            assert_eq!(decompress(b"", &packed), Some(plain));
            for _ in 0..5 {
                let at = random.usize(..packed.len());
                match random.u8(..8) {
                    0 => packed.truncate(at + 1),
                    _ => packed[at] = random.u8(..),
                }
                let expected = snap::raw::Decoder::new().decompress_vec(&packed).ok();
                let expected = expected.map(|plain| [b"levels", &plain[..]].concat());
                assert_eq!(decompress(b"levels", &packed), expected);
            }
        }
    }

    #[test]
    fn reads_four_byte_offsets() {
        let packed = [5, 1 << 2, b'a', b'b', 2 << 2 | 3, 2, 0, 0, 0];
        assert_eq!(decompress(b"", &packed).unwrap(), b"ababa");
    }
}
