//! Dictionary positions by plain indexing, for integers that lie close together, such as dates.

const ABSENT: u32 = u32::MAX;
const MAX_SLOTS: u64 = 1 << 16;
const MAX_SLOTS_PER_ENTRY: u64 = 128;

/// Knows some of a dictionary's entries, and perhaps none.
#[derive(Default)]
pub(super) struct DenseWindow {
    first: i64,
    positions: Vec<u32>,
    /// The size of the dictionary when the window was placed.
    entries: usize,
}

impl DenseWindow {
    /// Covers the entries anew whenever they have doubled, unless they are too far apart.
    pub fn follow(&mut self, entries: impl ExactSizeIterator<Item = Option<i64>> + Clone) {
        if entries.len() <= 2 * self.entries {
            return;
        }
        self.entries = entries.len();
        self.positions.clear();
        let integers = entries.clone().flatten();
        if let Some((first, last)) = integers.clone().min().zip(integers.max())
            && last.abs_diff(first) < MAX_SLOTS.min(MAX_SLOTS_PER_ENTRY * self.entries as u64)
        {
            self.first = first;
            self.positions.resize((last - first) as usize + 1, ABSENT);
        }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.positions[..])
    }

    /// Calls `find` unless the position is known from an earlier call.
    #[inline(always)]
    pub fn position(&mut self, value: Option<i64>, find: impl FnOnce() -> u32) -> u32 {
        let slot = value.map(|value| value.wrapping_sub(self.first) as usize);
        match slot.and_then(|slot| self.positions.get_mut(slot)) {
            Some(&mut known) if known != ABSENT => known,
            slot => {
                let position = find();
                if let Some(slot) = slot {
                    *slot = position;
                }
                position
            }
        }
    }
}
