//! Choosing between a dictionary and plain values, by the rules of Spark's writer.
//!
//! A chunk starts with a dictionary. It drops that if its first page gains nothing by it, and stops
//! using it once it is full.

use std::mem;

use arrow::array::ArrayData;
use parquet::basic::Encoding;

use super::hash_table::HashTable;
use super::hybrid;

/// A list of values of one physical type: a page, a dictionary, or just a least and a greatest one.
pub(super) trait Values: Send + Sized + 'static {
    /// A list of the same type.
    fn empty(&self) -> Self;
    fn len(&self) -> usize;
    /// The size in the PLAIN encoding.
    fn plain_bytes(&self) -> usize;
    fn plain_bytes_of(&self, array: &ArrayData) -> usize;
    fn memory(&self) -> usize;
    fn append(&mut self, array: &ArrayData);
    fn append_from(&mut self, other: &Self, positions: impl Iterator<Item = usize>);
    /// Appends the values that `table` lacks, and gives the position of each of the array's.
    fn intern(&mut self, table: &mut HashTable, array: &ArrayData, positions: &mut [u32]);
    /// The least and the greatest of some values, or none of none.
    fn extremes(&self, positions: impl Iterator<Item = usize>) -> Self;
    /// For a list of two extremes. `None` if readers could not rely on any.
    fn bounds(&self) -> Option<Bounds>;
    /// Adds entries that no page uses, for readers that test a filter against the dictionary.
    fn complete_dictionary(&mut self) {}
    /// Leaves the list empty.
    fn drain_plain(&mut self, out: &mut Vec<u8>);
}

/// As statistics hold them.
pub(super) struct Bounds {
    pub min: Vec<u8>,
    pub max: Vec<u8>,
    pub are_exact: bool,
}

pub(super) struct PageValues {
    pub count: usize,
    pub plain_bytes: usize,
    pub encoding: Encoding,
    pub bounds: Option<Bounds>,
}

pub(super) struct ChunkValues {
    /// The page, and the number of its entries.
    pub dictionary: Option<(Vec<u8>, usize)>,
    pub bounds: Option<Bounds>,
}

pub(super) trait Encoder: Send {
    fn append(&mut self, array: &ArrayData);
    /// An upper estimate for the open page.
    fn page_bytes(&self) -> usize;
    fn is_dictionary_full(&self) -> bool;
    fn memory(&self) -> usize;
    fn finish_page(&mut self, out: &mut Vec<u8>) -> PageValues;
    fn finish_chunk(&mut self) -> ChunkValues;
}

/// With a limit of zero there is no dictionary.
pub(super) fn encoder(empty: impl Values, dictionary_limit: usize) -> Box<dyn Encoder> {
    Box::new(Chooser {
        dictionary: empty.empty(),
        dictionary_limit,
        table: (dictionary_limit > 0).then(HashTable::new),
        indices: Vec::new(),
        plain: empty.empty(),
        plain_bytes: 0,
        extremes: empty,
    })
}

struct Chooser<V> {
    dictionary: V,
    dictionary_limit: usize,
    /// While pages use the dictionary.
    table: Option<HashTable>,
    /// The open page is in this or in `plain`.
    indices: Vec<u32>,
    plain: V,
    /// What the open page would take without the dictionary.
    plain_bytes: usize,
    /// Those of the finished pages.
    extremes: V,
}

impl<V: Values> Chooser<V> {
    /// Returns the page's extremes, or `None` if the dictionary is dropped and its values are now plain.
    fn write_indices(&mut self, out: &mut Vec<u8>) -> Option<V> {
        let (start, entries) = (out.len(), self.dictionary.len());
        let width = hybrid::width(entries.saturating_sub(1));
        out.push(width as u8);
        hybrid::encode(&self.indices, width, out);
        let positions = self.indices.iter().map(|&index| index as usize);

        let is_first = self.extremes.len() == 0;
        if is_first && out.len() - start + self.dictionary.plain_bytes() >= self.plain_bytes {
            out.truncate(start);
            self.plain.append_from(&self.dictionary, positions);
            (self.dictionary, self.table) = (self.plain.empty(), None);
            return None;
        }
        if self.is_dictionary_full() {
            self.table = None;
        }
        if entries > self.indices.len() / 4 {
            return Some(self.dictionary.extremes(positions));
        }
        let mut is_used = vec![false; entries];
        positions.for_each(|at| is_used[at] = true);
        Some(
            self.dictionary
                .extremes((0..entries).filter(|&at| is_used[at])),
        )
    }
}

impl<V: Values> Encoder for Chooser<V> {
    fn append(&mut self, array: &ArrayData) {
        self.plain_bytes += self.plain.plain_bytes_of(array);
        let Some(table) = &mut self.table else {
            return self.plain.append(array);
        };
        let start = self.indices.len();
        self.indices.resize(start + array.len(), 0);
        self.dictionary
            .intern(table, array, &mut self.indices[start..]);
    }

    fn page_bytes(&self) -> usize {
        size_of_val(&self.indices[..]) + self.plain.plain_bytes()
    }

    fn is_dictionary_full(&self) -> bool {
        self.table.is_some() && self.dictionary.plain_bytes() > self.dictionary_limit
    }

    fn memory(&self) -> usize {
        let lists = [&self.dictionary, &self.plain, &self.extremes];
        let table = self.table.as_ref().map_or(0, HashTable::memory);
        lists.map(V::memory).iter().sum::<usize>() + table + size_of_val(&self.indices[..])
    }

    fn finish_page(&mut self, out: &mut Vec<u8>) -> PageValues {
        let count = self.indices.len() + self.plain.len();
        let indexed = self.table.is_some().then(|| self.write_indices(out));
        let (extremes, encoding) = match indexed.flatten() {
            Some(extremes) => (extremes, Encoding::RLE_DICTIONARY),
            None => {
                let extremes = self.plain.extremes(0..count);
                self.plain.drain_plain(out);
                (extremes, Encoding::PLAIN)
            }
        };
        self.indices.clear();
        self.extremes.append_from(&extremes, 0..extremes.len());
        self.extremes = self.extremes.extremes(0..self.extremes.len());
        PageValues {
            count,
            plain_bytes: mem::take(&mut self.plain_bytes),
            encoding,
            bounds: extremes.bounds(),
        }
    }

    fn finish_chunk(&mut self) -> ChunkValues {
        self.dictionary.complete_dictionary();
        let (mut page, entries) = (Vec::new(), self.dictionary.len());
        self.dictionary.drain_plain(&mut page);
        ChunkValues {
            dictionary: (entries > 0).then_some((page, entries)),
            bounds: self.extremes.bounds(),
        }
    }
}
