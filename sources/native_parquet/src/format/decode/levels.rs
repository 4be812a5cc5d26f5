//! Repetition and definition levels, held as one bitmap for each level.
//!
//! A *slot* is a value, a null or an empty list. With a bit for each, the nulls and the offsets at any
//! depth follow from operations on whole words.

use std::ops::Range;

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow::util::bit_util::compress;
use nativesource::{Error, Result, ensure};
use parquet::schema::types::ColumnDescriptor;

use super::hybrid::Hybrid;
use crate::format::failure::refusal;

/// A few bytes of a page can stand for any number of slots, so only this many are decoded at once.
const BLOCK: usize = 32 << 10;

/// Where an array lies in a column. Its *items* are the rows, or the elements of the closest list.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// How many lists enclose it.
    pub depth: usize,
    /// The definition level from which the closest of them has an element.
    pub definition: usize,
}

impl Place {
    pub const ROW: Self = Self {
        depth: 0,
        definition: 0,
    };
}

/// A bit for each slot. `None` stands for all ones.
type Mask = Option<BooleanBuffer>;

#[derive(Default)]
pub(super) struct Levels {
    slots: usize,
    /// For each repetition level but the highest, the slots that have at most that level.
    starts: Vec<BooleanBuffer>,
    /// For each definition level but zero, the slots that have at least that level.
    defined: Vec<Mask>,
}

impl Levels {
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// The slots from `slot` up to the start of a row, passing that many `rows` if the levels have them.
    /// Also how many rows start in those slots.
    pub fn pass_rows(&self, slot: usize, rows: usize) -> (Range<usize>, usize) {
        let left = self.slots - slot;
        let Some(starts) = self.starts.first() else {
            return (slot..slot + rows.min(left), rows.min(left));
        };
        let (words, mut passed) = (starts.inner().bit_chunks(slot, left), 0);
        for (word, first) in words.iter_padded().zip((slot..).step_by(64)) {
            let count = word.count_ones() as usize;
            if passed + count > rows {
                let rest = (passed..rows).fold(word, |word, _| word & (word - 1));
                return (slot..first + rest.trailing_zeros() as usize, rows);
            }
            passed += count;
        }
        (slot..self.slots, passed)
    }

    /// How many of the slots hold a value.
    pub fn values(&self, slots: &Range<usize>) -> usize {
        match self.defined(self.defined.len()) {
            Some(bits) => bits.inner().count_set_bits_offset(slots.start, slots.len()),
            None => slots.len(),
        }
    }

    /// How many items there are at a place.
    pub fn count(&self, place: Place) -> usize {
        let items = self.items(place);
        items.map_or(self.slots, |items| items.count_set_bits())
    }

    /// The items at a place that have a lower level than `definition`.
    pub fn nulls(&self, place: Place, definition: usize) -> Option<NullBuffer> {
        let valid = self.defined(definition);
        let valid = valid.filter(|_| valid != self.defined(place.definition))?;
        let nulls = NullBuffer::new(select(valid, self.items(place).as_ref()));
        (nulls.null_count() > 0).then_some(nulls)
    }

    /// Where each of the items at `lists` starts among those at `elements`, which is one list deeper.
    pub fn offsets(&self, lists: Place, elements: Place) -> Result<OffsetBuffer<i32>> {
        self.check_repetitions(elements)?;
        let mut offsets = Vec::with_capacity(self.count(lists) + 1);
        let [lists, elements] = [lists, elements].map(|place| self.filled(self.items(place)));
        let (lists, elements) = (lists.bit_chunks(), elements.bit_chunks());
        let mut total = 0;
        for (mut lists, elements) in lists.iter_padded().zip(elements.iter_padded()) {
            offsets.extend((0..lists.count_ones()).map(|_| {
                let below = (lists - 1) & !lists;
                lists &= lists - 1;
                total + (elements & below).count_ones() as i32
            }));
            total += elements.count_ones() as i32;
        }
        offsets.push(total);
        // SAFETY: they count bits from zero up, of which a batch has no more than an `i32` holds.
        Ok(unsafe { OffsetBuffer::new_unchecked(offsets.into()) })
    }

    /// A slot that goes on with a list is an element of it, and so is the slot before. Or else neither is:
    /// DuckDB pads a null array of a fixed size with slots that stand for nothing.
    fn check_repetitions(&self, elements: Place) -> Result<()> {
        let starts = self.starts[elements.depth - 1].bit_chunks();
        let inside = self.filled(self.defined(elements.definition).cloned());
        let (mut before, mut changes) = (0, 0);
        let words = starts.iter_padded().zip(inside.bit_chunks().iter_padded());
        for ((starts, inside), first) in words.zip((0..self.slots).step_by(64)) {
            let slots = u64::MAX >> (first + 64).saturating_sub(self.slots);
            changes |= !starts & slots & (inside ^ (inside << 1 | before >> 63));
            before = inside;
        }
        ensure!(
            changes == 0,
            "it is corrupt: its levels go on with a list that is empty or null"
        );
        Ok(())
    }

    /// What the levels say of a struct at this depth and level, and of all that encloses it. Each of its
    /// fields must say the same.
    pub fn outline(&self, depth: usize, definition: usize) -> Vec<BooleanBuffer> {
        let defined = self.defined[..definition].iter().cloned();
        let starts = self.starts[..depth].iter().cloned();
        let masks = starts.chain(defined.map(|mask| self.filled(mask)));
        Vec::from_iter(masks.map(|mask| select(&mask, self.starts.get(depth))))
    }

    fn items(&self, place: Place) -> Mask {
        match (self.starts.get(place.depth), self.defined(place.definition)) {
            (Some(starts), Some(defined)) => Some(starts & defined),
            (starts, defined) => starts.or(defined).cloned(),
        }
    }

    fn defined(&self, definition: usize) -> Option<&BooleanBuffer> {
        self.defined[definition.checked_sub(1)?].as_ref()
    }

    fn filled(&self, mask: Mask) -> BooleanBuffer {
        mask.unwrap_or_else(|| BooleanBuffer::new_set(self.slots))
    }
}

fn select(bits: &BooleanBuffer, wanted: Option<&BooleanBuffer>) -> BooleanBuffer {
    let Some(wanted) = wanted else {
        return bits.clone();
    };
    let mut selected = BooleanBufferBuilder::new(bits.len());
    let (bits, wanted) = (bits.bit_chunks(), wanted.bit_chunks());
    for (word, wanted) in bits.iter_padded().zip(wanted.iter_padded()) {
        selected.append_word(compress(word, wanted), wanted.count_ones() as usize);
    }
    selected.build()
}

/// What is left of the levels of a page. A column whose highest level is zero has none of that kind.
#[derive(Default)]
pub(super) struct LevelReader {
    pub repetitions: Option<Hybrid>,
    pub definitions: Option<Hybrid>,
    pub slots: usize,
}

impl LevelReader {
    pub fn next_block(&mut self, column: &ColumnDescriptor) -> Result<Option<Levels>> {
        let slots = self.slots.min(BLOCK);
        if slots == 0 {
            return Ok(None);
        }
        self.slots -= slots;
        let masks = |levels: &mut Option<Hybrid>, highest| match levels {
            Some(levels) => levels.read_masks(slots, highest as u8),
            None => Ok(Vec::new()),
        };
        let repeats = masks(&mut self.repetitions, column.max_rep_level())?.into_iter();
        let negated = |mask: Mask| mask.map_or_else(|| BooleanBuffer::new_unset(slots), |m| !&m);
        Ok(Some(Levels {
            slots,
            starts: repeats.map(negated).collect(),
            defined: masks(&mut self.definitions, column.max_def_level())?,
        }))
    }

    /// The slots that start a row, in blocks.
    pub fn row_starts(
        mut self,
        column: &ColumnDescriptor,
    ) -> impl Iterator<Item = Result<BooleanBuffer>> {
        self.definitions = None;
        let first = |mut block: Levels| block.starts.swap_remove(0);
        std::iter::from_fn(move || Some(self.next_block(column).transpose()?.map(first)))
    }
}

/// The levels of a batch so far.
pub(super) struct LevelsBuilder {
    slots: usize,
    starts: Vec<BooleanBufferBuilder>,
    /// Each lacks the ones at its end.
    defined: Vec<BooleanBufferBuilder>,
    expected: usize,
}

impl LevelsBuilder {
    pub fn new(column: &ColumnDescriptor, expected: usize) -> Self {
        let builders = |n, bits| (0..n).map(|_| BooleanBufferBuilder::new(bits)).collect();
        Self {
            slots: 0,
            starts: builders(column.max_rep_level(), expected),
            defined: builders(column.max_def_level(), 0),
            expected,
        }
    }

    pub fn append(&mut self, block: &Levels, slots: Range<usize>) -> Result<()> {
        ensure!(
            i32::try_from(self.slots + slots.len()).is_ok(),
            refusal(Error::msg("a row has more elements than a batch can hold"))
        );
        for (all, starts) in self.starts.iter_mut().zip(&block.starts) {
            all.append_packed_range(slots.clone(), starts.values());
        }
        for (all, defined) in self.defined.iter_mut().zip(&block.defined) {
            if let Some(defined) = defined {
                all.reserve(self.expected.saturating_sub(all.len()));
                all.append_n(self.slots - all.len(), true);
                all.append_packed_range(slots.clone(), defined.values());
            }
        }
        self.slots += slots.len();
        Ok(())
    }

    pub fn finish(self) -> Levels {
        let mask = |mut bits: BooleanBufferBuilder| {
            (!bits.is_empty()).then(|| {
                bits.append_n(self.slots - bits.len(), true);
                bits.build()
            })
        };
        Levels {
            slots: self.slots,
            starts: self.starts.into_iter().map(|bits| bits.build()).collect(),
            defined: self.defined.into_iter().map(mask).collect(),
        }
    }
}
