//! Strings and binaries, kept in the PLAIN encoding.
//!
//! Short values are copied, hashed and compared as blocks of a constant size, where calls to `memcpy`
//! and `memcmp` would each cost a wrongly predicted branch.

use arrow::array::ArrayData;

use super::hash_table::{HashTable, SPREAD, mix, word};
use super::values::{Bounds, Values};

const COPY_BLOCK: usize = 64;
const HEAD_BYTES: usize = 24;
/// Longer bounds are cut short.
const BOUND_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Binary,
    /// A page holds the values without their lengths, and readers expect bounds of the full length.
    FixedLength,
    /// Geometries have no order, and so no bounds.
    Unordered,
}

pub(super) struct Strings {
    kind: Kind,
    /// Each value after its length.
    plain: Vec<u8>,
    /// Where each length is, and then the end.
    starts: Vec<usize>,
    /// Only in a dictionary.
    heads: Vec<Head>,
}

/// A value's first bytes, padded with zeros, and its length.
#[derive(Clone, Copy)]
struct Head([u64; 3], usize);

impl Head {
    /// `onwards` starts with the value.
    #[inline(always)]
    fn of(onwards: &[u8], length: usize) -> Self {
        static MASKS: [[u8; HEAD_BYTES]; 2] = [[0xff; HEAD_BYTES], [0; HEAD_BYTES]];
        let mask = &MASKS.as_flattened()[HEAD_BYTES - length.min(HEAD_BYTES)..][..HEAD_BYTES];
        let block: [u8; HEAD_BYTES] = first_bytes(onwards);
        let masked = |at: usize| word(&block[at..at + 8]) & word(&mask[at..at + 8]);
        Self([masked(0), masked(8), masked(16)], length)
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        let difference = |at: usize| self.0[at] ^ other.0[at];
        difference(0) | difference(1) | difference(2) | (self.1 ^ other.1) as u64 == 0
    }

    #[inline(always)]
    fn hash(&self, value: &[u8]) -> u64 {
        let head = mix(self.0[0], self.0[1]) ^ mix(self.1 as u64, self.0[2]);
        if value.len() <= HEAD_BYTES {
            return head;
        }
        let words = value[HEAD_BYTES..].chunks_exact(8);
        let words = words.chain([&value[value.len() - 8..]]);
        words.fold(head, |hash, bytes| mix(hash, word(bytes)))
    }
}

impl Strings {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            plain: Vec::new(),
            starts: vec![0],
            heads: Vec::new(),
        }
    }

    #[inline(always)]
    fn value(&self, at: usize) -> &[u8] {
        &self.plain[self.starts[at] + 4..self.starts[at + 1]]
    }

    fn push(&mut self, value: &[u8]) {
        self.plain.extend((value.len() as u32).to_le_bytes());
        self.plain.extend_from_slice(value);
        self.starts.push(self.plain.len());
    }

    /// Adds the value at the start of `onwards` to a dictionary, unless it is there.
    #[inline(always)]
    fn position(&mut self, table: &mut HashTable, onwards: &[u8], length: usize) -> u32 {
        let (head, value) = (Head::of(onwards, length), &onwards[..length]);
        let is_at = |at: usize| {
            self.heads[at].equals(&head) && (length <= HEAD_BYTES || self.value(at) == value)
        };
        table.find(head.hash(value), is_at).unwrap_or_else(|slot| {
            self.push(value);
            self.heads.push(head);
            table.insert(slot, |at| self.heads[at].hash(self.value(at)))
        })
    }

    #[cold]
    #[inline(never)]
    fn rare_position(&mut self, table: &mut HashTable, onwards: &[u8], length: usize) -> u32 {
        self.position(table, onwards, length)
    }

    /// The first eight bytes as a number, which orders values unless it is equal.
    #[inline(always)]
    fn rank(&self, at: usize) -> u64 {
        let (start, end) = (self.starts[at] + 4, self.starts[at + 1]);
        let excess = u64::MAX.unbounded_shr(8 * (end - start).min(8) as u32);
        u64::from_be_bytes(first_bytes(&self.plain[start..])) & !excess
    }

    fn lower_bound(&self, value: &[u8]) -> Vec<u8> {
        let prefix = &value[..value.len().min(BOUND_BYTES)];
        match prefix.utf8_chunks().next() {
            Some(chunk) if self.kind == Kind::Text => chunk.valid().into(),
            _ => prefix.into(),
        }
    }

    /// A prefix whose last unit is raised by one. Readers decode the bounds of text, so it stays text.
    fn upper_bound(&self, value: &[u8]) -> Option<Vec<u8>> {
        let mut prefix = self.lower_bound(value);
        if prefix.len() == value.len() {
            return Some(prefix);
        }
        if self.kind != Kind::Text {
            prefix.truncate(prefix.iter().rposition(|&byte| byte < u8::MAX)? + 1);
            *prefix.last_mut()? += 1;
            return Some(prefix);
        }
        let mut text = String::from_utf8(prefix).ok()?;
        loop {
            if let Some(next) = (text.pop()?..=char::MAX).nth(1) {
                text.push(next);
                return Some(text.into());
            }
        }
    }
}

impl Values for Strings {
    fn empty(&self) -> Self {
        Self::new(self.kind)
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn plain_bytes(&self) -> usize {
        self.plain.len()
    }

    fn plain_bytes_of(&self, array: &ArrayData) -> usize {
        let (offsets, _) = parts(array);
        (offsets[array.len()] - offsets[0]) as usize + 4 * array.len()
    }

    fn memory(&self) -> usize {
        self.plain.len() + size_of_val(&self.starts[..]) + size_of_val(&self.heads[..])
    }

    fn append(&mut self, array: &ArrayData) {
        let (offsets, data) = parts(array);
        let mut end = self.plain.len();
        self.plain
            .resize(end + self.plain_bytes_of(array) + COPY_BLOCK, 0);
        let plain = &mut self.plain[..];
        self.starts.extend(offsets.windows(2).map(|pair| {
            let (onwards, length) = (&data[pair[0] as usize..], (pair[1] - pair[0]) as usize);
            let (prefix, room) = plain[end..].split_at_mut(4);
            prefix.copy_from_slice(&(length as u32).to_le_bytes());
            // The next value overwrites the excess of a block.
            match onwards
                .first_chunk::<COPY_BLOCK>()
                .zip(room.first_chunk_mut())
            {
                Some((block, room)) if length <= COPY_BLOCK => *room = *block,
                _ => room[..length].copy_from_slice(&onwards[..length]),
            }
            end += 4 + length;
            end
        }));
        self.plain.truncate(end);
    }

    fn append_from(&mut self, other: &Self, positions: impl Iterator<Item = usize>) {
        positions.for_each(|at| self.push(other.value(at)));
    }

    fn intern(&mut self, table: &mut HashTable, array: &ArrayData, positions: &mut [u32]) {
        let (offsets, data) = parts(array);
        let pairs = positions.iter_mut().zip(offsets.windows(2));
        let values = pairs.map(|(position, pair)| {
            (
                position,
                &data[pair[0] as usize..],
                (pair[1] - pair[0]) as usize,
            )
        });
        let lengths = offsets
            .iter()
            .zip(&offsets[1..])
            .map(|(start, end)| end - start);
        if lengths.fold(0, |bits, length| bits | length) >= 8 {
            for (position, onwards, length) in values {
                *position = self.position(table, onwards, length);
            }
            return;
        }
        // Flags and codes fit in one word with their length, and are mostly few.
        let mut recent = [(u64::MAX, 0); 256];
        for (position, onwards, length) in values {
            let bytes = u64::from_le_bytes(first_bytes(onwards)) & ((1 << (8 * length)) - 1);
            let key = bytes << 8 | length as u64;
            let slot = &mut recent[(key.wrapping_mul(SPREAD) >> 56) as usize];
            if slot.0 != key {
                *slot = (key, self.rare_position(table, onwards, length));
            }
            *position = slot.1;
        }
    }

    fn extremes(&self, mut positions: impl Iterator<Item = usize>) -> Self {
        let mut extremes = self.empty();
        let Some(first) = positions.next() else {
            return extremes;
        };
        let [mut min, mut max] = [(self.rank(first), self.value(first)); 2];
        for at in positions {
            let rank = self.rank(at);
            if rank <= min.0 || rank >= max.0 {
                let ranked = (rank, self.value(at));
                (min, max) = (min.min(ranked), max.max(ranked));
            }
        }
        extremes.push(min.1);
        extremes.push(max.1);
        extremes
    }

    fn bounds(&self) -> Option<Bounds> {
        let (min, max) = (self.len() == 2).then(|| (self.value(0), self.value(1)))?;
        let (lower, upper) = (self.lower_bound(min), self.upper_bound(max)?);
        let are_exact = lower == min && upper == max;
        if self.kind == Kind::Unordered || (self.kind == Kind::FixedLength && !are_exact) {
            return None;
        }
        Some(Bounds {
            min: lower,
            max: upper,
            are_exact,
        })
    }

    fn drain_plain(&mut self, out: &mut Vec<u8>) {
        match self.kind {
            Kind::FixedLength => {
                (0..self.len()).for_each(|at| out.extend_from_slice(self.value(at)))
            }
            _ => out.extend_from_slice(&self.plain),
        }
        self.plain.clear();
        self.starts.truncate(1);
        self.heads.clear();
    }
}

fn parts(array: &ArrayData) -> (&[i32], &[u8]) {
    (&array.buffer(0)[..=array.len()], &array.buffers()[1])
}

/// Padded with zeros if there are too few.
#[inline(always)]
fn first_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; N];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}
