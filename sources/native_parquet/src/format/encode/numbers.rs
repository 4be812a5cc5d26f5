//! Values of a fixed width. Floats are told apart and ordered by their bits.

use std::mem;

use arrow::array::{ArrayData, ArrowNativeTypeOp};
use arrow::datatypes::ToByteSlice;

use super::hash_table::{HashTable, mix, word};
use super::values::{Bounds, Values};
use super::window::DenseWindow;
use crate::format::calendar::{JULIAN_DAY_OF_EPOCH, MICROS_PER_DAY};

/// How a value is stored in the PLAIN encoding.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Plain {
    LittleEndian,
    /// Only the lowest so many bytes.
    BigEndian(usize),
    Bits,
    /// From microseconds.
    Int96,
}

pub(super) struct Numbers<T> {
    values: Vec<T>,
    plain: Plain,
    /// Only in a dictionary.
    window: DenseWindow,
}

impl<T: ArrowNativeTypeOp> Numbers<T> {
    pub fn new(plain: Plain) -> Self {
        Self {
            values: Vec::new(),
            plain,
            window: DenseWindow::default(),
        }
    }

    fn plain_bytes_for(&self, count: usize) -> usize {
        match self.plain {
            Plain::LittleEndian => count * size_of::<T>(),
            Plain::BigEndian(width) => count * width,
            Plain::Bits => count.div_ceil(8),
            Plain::Int96 => count * 12,
        }
    }

    fn write(&self, values: &[T], out: &mut Vec<u8>) {
        out.reserve(self.plain_bytes_for(values.len()));
        match self.plain {
            Plain::LittleEndian => out.extend_from_slice(values.to_byte_slice()),
            Plain::BigEndian(width) => {
                for value in values {
                    out.extend(value.to_byte_slice()[..width].iter().rev());
                }
            }
            Plain::Bits => out.extend(values.chunks(8).map(|bits| {
                let bits = bits.iter();
                bits.rfold(0, |byte, bit| byte << 1 | bit.as_usize() as u8)
            })),
            Plain::Int96 => {
                for micros in values {
                    // The most distant timestamps wrap as in Spark, and readers wrap them back.
                    let micros = word(micros.to_byte_slice()) as i64;
                    let julian = micros.wrapping_add(JULIAN_DAY_OF_EPOCH * MICROS_PER_DAY);
                    out.extend((julian % MICROS_PER_DAY * 1000).to_le_bytes());
                    out.extend(((julian / MICROS_PER_DAY) as i32).to_le_bytes());
                }
            }
        }
    }
}

impl<T: ArrowNativeTypeOp> Values for Numbers<T> {
    fn empty(&self) -> Self {
        Self::new(self.plain)
    }

    fn len(&self) -> usize {
        self.values.len()
    }

    fn plain_bytes(&self) -> usize {
        self.plain_bytes_for(self.len())
    }

    fn plain_bytes_of(&self, array: &ArrayData) -> usize {
        self.plain_bytes_for(array.len())
    }

    fn memory(&self) -> usize {
        size_of_val(&self.values[..]) + self.window.memory()
    }

    fn append(&mut self, array: &ArrayData) {
        self.values
            .extend_from_slice(&array.buffer(0)[..array.len()]);
    }

    fn append_from(&mut self, other: &Self, positions: impl Iterator<Item = usize>) {
        self.values.extend(positions.map(|at| other.values[at]));
    }

    fn intern(&mut self, table: &mut HashTable, array: &ArrayData, positions: &mut [u32]) {
        // A local window stays in registers.
        let (entries, mut window) = (&mut self.values, mem::take(&mut self.window));
        window.follow(entries.iter().map(|entry| entry.to_i64()));
        for (position, &value) in positions.iter_mut().zip(array.buffer::<T>(0)) {
            *position = window.position(value.to_i64(), || {
                let found = table.find(hash(value), |at| entries[at].is_eq(value));
                found.unwrap_or_else(|slot| {
                    entries.push(value);
                    table.insert(slot, |at| hash(entries[at]))
                })
            });
        }
        self.window = window;
    }

    fn extremes(&self, positions: impl Iterator<Item = usize>) -> Self {
        let extremes = positions
            .map(|at| [self.values[at]; 2])
            .reduce(|[min, max], [value, _]| {
                [
                    if value.is_lt(min) { value } else { min },
                    if value.is_gt(max) { value } else { max },
                ]
            });
        Self {
            values: extremes.map_or_else(Vec::new, Vec::from),
            ..self.empty()
        }
    }

    /// Spark takes NaN for the greatest value and Parquet leaves it out of bounds, so any would lose
    /// rows. In the order of bits a NaN is always an extreme. The two zeros bound each other.
    fn bounds(&self) -> Option<Bounds> {
        let &[min, max] = &self.values[..] else {
            return None;
        };
        let plain = |value: T, zero: T| {
            let mut bytes = Vec::new();
            self.write(&[if value == T::ZERO { zero } else { value }], &mut bytes);
            bytes
        };
        (min <= max && self.plain != Plain::Int96).then(|| Bounds {
            min: plain(min, T::ZERO.neg_wrapping()),
            max: plain(max, T::ZERO),
            are_exact: true,
        })
    }

    /// Spark would skip a chunk for `x = 0` if its dictionary had only the other zero.
    fn complete_dictionary(&mut self) {
        let mut zeros = self.values.iter().filter(|&&value| value == T::ZERO);
        if let (Some(&zero), None) = (zeros.next(), zeros.next())
            && zero.neg_wrapping().is_ne(zero)
        {
            self.values.push(zero.neg_wrapping());
        }
    }

    fn drain_plain(&mut self, out: &mut Vec<u8>) {
        self.write(&self.values, out);
        self.values.clear();
    }
}

/// Integers go in as they are. The bits of floats and of wide decimals are too regular for that.
#[inline(always)]
fn hash<T: ArrowNativeTypeOp>(value: T) -> u64 {
    match value.to_i64() {
        Some(integer) => integer as u64,
        None => value.to_byte_slice().chunks(16).fold(0, |hash, bytes| {
            let (low, high) = bytes.split_at(bytes.len().min(8));
            mix(hash ^ word(low), word(high))
        }),
    }
}
