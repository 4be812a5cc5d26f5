//! Finding a value's position in a dictionary.
//!
//! Nearly every lookup is a hit, and its cost is that of a wrongly predicted branch whenever the first
//! slot is not the one. So the table stays sparse, and a multiplicative hash spreads the dense integers
//! of real columns almost without collisions.

const EMPTY: u32 = u32::MAX;
const SLOTS_PER_ENTRY: usize = 4;
const FIRST_SLOTS: usize = 512;
/// 2^64 divided by the golden ratio.
pub(super) const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// Holds positions only. The values are the caller's.
pub(super) struct HashTable {
    /// As many as a power of two.
    slots: Vec<u32>,
    entries: usize,
}

impl HashTable {
    pub fn new() -> Self {
        Self {
            slots: vec![EMPTY; FIRST_SLOTS],
            entries: 0,
        }
    }

    /// Without the first slots, which would crowd the values out of a small block.
    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[FIRST_SLOTS..])
    }

    /// The position of the value, or else the slot to insert it at.
    #[inline(always)]
    pub fn find(&self, hash: u64, is_at: impl Fn(usize) -> bool) -> Result<u32, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = (hash.wrapping_mul(SPREAD) >> (mask as u64).leading_zeros()) as usize;
        loop {
            match self.slots[slot] {
                EMPTY => return Err(slot),
                position if is_at(position as usize) => return Ok(position),
                _ => slot = (slot + 1) & mask,
            }
        }
    }

    /// Records the value that the caller has just appended, and returns its position.
    #[inline(always)]
    pub fn insert(&mut self, slot: usize, hash_at: impl Fn(usize) -> u64) -> u32 {
        let position = self.entries as u32;
        self.slots[slot] = position;
        self.entries += 1;
        if self.entries * SLOTS_PER_ENTRY > self.slots.len() {
            self.grow(&hash_at);
        }
        position
    }

    #[cold]
    fn grow(&mut self, hash_at: &dyn Fn(usize) -> u64) {
        self.slots = vec![EMPTY; self.slots.len() * 2];
        for position in 0..self.entries {
            if let Err(slot) = self.find(hash_at(position), |_| false) {
                self.slots[slot] = position as u32;
            }
        }
    }
}

/// Every bit of either word affects the result.
#[inline(always)]
pub(super) fn mix(left: u64, right: u64) -> u64 {
    let product = u128::from(left ^ 0x243f_6a88_85a3_08d3) * u128::from(right ^ SPREAD);
    product as u64 ^ (product >> 64) as u64
}

/// Up to eight bytes.
#[inline(always)]
pub(super) fn word(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}
