//! Moving the values of a batch apart, to make room for its nulls.

use std::array;
use std::mem::MaybeUninit;

use arrow::buffer::NullBuffer;
use arrow::datatypes::ArrowNativeType;

/// The room that [`spread`] uses after the values.
pub(super) const SPREAD_PADDING: usize = 8;

/// Takes the values, and gives each item the first that no valid item before it has used. So a null gets
/// the value that follows it, which takes no branch, and is the right offset for a string.
pub(super) fn spread<T: ArrowNativeType>(values: &mut Vec<T>, nulls: &NullBuffer) -> Vec<T> {
    #[cfg(target_arch = "x86_64")]
    if matches!(size_of::<T>(), 4 | 8) && is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::spread(values, nulls) };
    }
    by_eights(values, nulls, |next, valid| {
        array::from_fn(|bit| next[usize::from(RANKS[valid][bit] % 8)])
    })
}

/// `place` spreads the first of eight values by a byte of the bitmap.
#[inline(always)]
fn by_eights<T: ArrowNativeType>(
    values: &mut Vec<T>,
    nulls: &NullBuffer,
    place: impl Fn(&[T; 8], usize) -> [T; 8],
) -> Vec<T> {
    values.resize(values.len() + SPREAD_PADDING, T::default());
    let mut spread = Vec::with_capacity(nulls.len() + SPREAD_PADDING);
    let (bitmap, mut rest) = (nulls.inner().sliced(), &values[..]);
    let eights = spread.spare_capacity_mut().as_chunks_mut().0;
    for (eight, &valid) in eights.iter_mut().zip(&bitmap[..nulls.len().div_ceil(8)]) {
        let next = rest.first_chunk().expect("a value for each valid item");
        *eight = place(next, valid.into()).map(MaybeUninit::new);
        rest = &rest[usize::from(RANKS[usize::from(valid)][8])..];
    }
    // SAFETY: there was room for the eight of each byte, and they were written.
    unsafe { spread.set_len(nulls.len()) };
    values.clear();
    spread
}

/// For each byte, how many of its bits are set below each position.
static RANKS: [[u8; 9]; 256] = {
    let (mut ranks, mut at) = ([[0; 9]; 256], 0);
    while at < 256 * 9 {
        let (byte, bit) = (at / 9, at % 9);
        ranks[byte][bit] = (byte & ((1 << bit) - 1)).count_ones() as u8;
        at += 1;
    }
    ranks
};

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{ArrowNativeType, NullBuffer, RANKS, by_eights};

    /// For values of four or eight bytes.
    #[target_feature(enable = "avx2")]
    pub fn spread<T: ArrowNativeType>(values: &mut Vec<T>, nulls: &NullBuffer) -> Vec<T> {
        by_eights(values, nulls, |next, valid| {
            let mut eight = [T::default(); 8];
            let mut permute = |from: u8, to: usize, lanes: &[u8]| {
                // SAFETY: 32 bytes of values follow both positions, and there are eight lanes.
                unsafe {
                    let lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64(lanes.as_ptr().cast()));
                    let values = _mm256_loadu_si256(next.as_ptr().add(from.into()).cast());
                    let values = _mm256_permutevar8x32_epi32(values, lanes);
                    _mm256_storeu_si256(eight.as_mut_ptr().add(to).cast(), values);
                }
            };
            if size_of::<T>() == 4 {
                permute(0, 0, &RANKS[valid]);
            } else {
                permute(0, 0, &HALVES[valid % 16]);
                permute(RANKS[valid][4], 4, &HALVES[valid / 16]);
            }
            eight
        })
    }

    /// For four bits, the positions of both halves of each value.
    static HALVES: [[u8; 8]; 16] = {
        let (mut halves, mut at) = ([[0; 8]; 16], 0);
        while at < 16 * 8 {
            halves[at / 8][at % 8] = 2 * RANKS[at / 8][at % 8 / 2] + at as u8 % 2;
            at += 1;
        }
        halves
    };
}
