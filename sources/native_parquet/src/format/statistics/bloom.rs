//! Ruling out row groups whose bloom filters lack what a predicate looks for.

use std::ops::Range;

use parquet::bloom_filter::Sbbf;
use parquet::file::metadata::RowGroupMetaData;

use super::leaf::LeafStatistics;
use super::{binding, chunk_zone};
use crate::format::range::BoundFile;
use crate::format::schema::Binding;
use crate::format::thrift;
use crate::pruning::{Condition, Value, Zone};

const MAX_BYTES: u64 = 16 << 20;
const MAX_HEADER_BYTES: u64 = 32;
const BLOCK_BYTES: usize = 32;
/// What follows the size in a header that says: split blocks, xxHash, no compression.
const KNOWN_KIND: &[u8] = b"\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0\0";

/// A bloom filter that could rule out its row group.
pub(in crate::format) struct BloomProbe<'a> {
    condition: &'a Condition,
    zones: Vec<Zone>,
    /// Which of the condition's columns has the filter.
    slot: usize,
    leaf: LeafStatistics<'a>,
    /// From the start of the filter to the end of the file.
    room: Range<u64>,
}

/// Whether the filters of a local file show that no row of the group matches.
pub(in crate::format) fn rules_out(
    file: &BoundFile,
    group: &RowGroupMetaData,
    predicates: &[usize],
) -> bool {
    let read = |range| file.file.input.read(range).ok();
    BloomProbe::all(file, group, predicates)
        .iter()
        .any(|probe| {
            let header = probe.header().and_then(read);
            let filter = probe.extent(header.as_deref()).and_then(read);
            filter.is_some_and(|filter| probe.rules_out(&filter))
        })
}

impl<'a> BloomProbe<'a> {
    pub fn all(
        file: &'a BoundFile,
        group: &'a RowGroupMetaData,
        predicates: &[usize],
    ) -> Vec<Self> {
        let conditions = predicates
            .iter()
            .map(|&at| file.decoder.predicates[at].condition());
        let slots = conditions.flat_map(|it| (0..it.columns.len()).map(move |slot| (it, slot)));
        let probes = slots.filter_map(|(condition, slot)| Self::new(file, group, condition, slot));
        probes.filter(|probe| !probe.may_match(|_| false)).collect()
    }

    fn new(
        file: &'a BoundFile,
        group: &'a RowGroupMetaData,
        condition: &'a Condition,
        slot: usize,
    ) -> Option<Self> {
        let Binding::Leaf(leaf) = binding(file, &condition.columns[slot])? else {
            return None;
        };
        let leaf = LeafStatistics::new(&file.file, group, leaf);
        let room = u64::try_from(leaf.chunk.bloom_filter_offset()?).ok()?..file.file.input.size;
        let paths = condition.columns.iter();
        (!room.is_empty()).then(|| Self {
            zones: paths.map(|path| chunk_zone(file, group, path)).collect(),
            condition,
            slot,
            leaf,
            room,
        })
    }

    /// What must be read to learn the filter's size, if the footer lacks that.
    pub fn header(&self) -> Option<Range<u64>> {
        let Range { start, end } = self.room;
        let is_needed = self.leaf.chunk.bloom_filter_length().is_none();
        is_needed.then(|| start..end.min(start + MAX_HEADER_BYTES))
    }

    /// The filter with its header, unless it is too large or does not lie in the file.
    pub fn extent(&self, header: Option<&[u8]>) -> Option<Range<u64>> {
        let length = match self.leaf.chunk.bloom_filter_length() {
            Some(length) => u64::try_from(length).ok()?,
            None => bits_of(header?)?.end as u64,
        };
        let extent = self.room.start..self.room.start + length;
        ((1..=MAX_BYTES).contains(&length) && extent.end <= self.room.end).then_some(extent)
    }

    /// A filter of another size or kind than is expected rules out nothing. Nor does one without any
    /// bit, which is what a hole in a file looks like.
    pub fn rules_out(&self, filter: &[u8]) -> bool {
        let bits = bits_of(filter).filter(|bits| bits.end == filter.len());
        let bits = bits.map(|bits| &filter[bits]);
        let Some(bits) = bits.filter(|bits| bits.iter().any(|&byte| byte != 0)) else {
            return false;
        };
        let filter = Sbbf::new(bits);
        !self.may_match(|stored| filter.check(stored))
    }

    fn may_match(&self, contains: impl Fn(&[u8]) -> bool) -> bool {
        let may_hold = |slot, value: &Value| {
            slot != self.slot || self.leaf.stored(value).is_none_or(|it| contains(&it))
        };
        self.condition.probe(&self.zones, &may_hold).may_be_true
    }
}

/// Where the bits lie in a filter that starts with these bytes.
fn bits_of(filter: &[u8]) -> Option<Range<usize>> {
    const SIZE_FIELD: i64 = 1;
    let mut header = thrift::Reader(filter);
    header
        .find(SIZE_FIELD)
        .filter(|&kind| kind == thrift::I32)?;
    let length = u32::try_from(header.integer()?).ok()? as usize;
    let start = filter.len() - header.0.strip_prefix(KNOWN_KIND)?.len();
    length
        .is_multiple_of(BLOCK_BYTES)
        .then_some(start..start + length)
}
