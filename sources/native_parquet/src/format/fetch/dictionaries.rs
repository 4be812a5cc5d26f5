//! Ruling out row groups whose dictionaries lack what a predicate looks for.
//!
//! On a disk, a filter's column is read first and spares the others. From a store, they all come at once.

use std::ops::Range;

use bytes::Bytes;
use nativesource::Result;
use parquet::basic::Encoding;
use parquet::file::metadata::ColumnChunkMetaData;

use super::wanted::{BYTES_FOR_EACH_INDEX_BYTE, BYTES_WORTH_AN_INDEX, Candidate};
use super::{Fetcher, length};
use crate::format::decode::possible_values;
use crate::format::predicates::Predicate;
use crate::format::range::BoundFile;
use crate::format::schema::{Binding, BoundLeaf};

const MAX_DICTIONARY_BYTES: u64 = 256 << 10;
const DICTIONARIES_AT_ONCE: usize = 64;

struct Probe<'a> {
    row_group: usize,
    predicate: &'a Predicate,
    leaf: &'a BoundLeaf,
    chunk: &'a ColumnChunkMetaData,
    dictionary: Range<u64>,
}

/// The positions in the file of the candidates that have no matching row, in ascending order.
pub(super) fn ruled_out(
    file: &BoundFile,
    fetcher: &Fetcher,
    candidates: &[Candidate],
) -> Result<Vec<usize>> {
    let (mut probes, mut bytes_at_stake) = (Vec::new(), 0);
    for candidate in candidates {
        let (bytes, before) = (candidate.bytes(&file.file), probes.len());
        let most = MAX_DICTIONARY_BYTES.min(bytes / BYTES_FOR_EACH_INDEX_BYTE);
        let own = candidate.predicates.iter();
        let own = own.filter_map(|&at| Probe::new(file, candidate, &file.decoder.predicates[at]));
        probes.extend(own.filter(|probe| length(&probe.dictionary) <= most));
        bytes_at_stake += if probes.len() > before { bytes } else { 0 };
    }
    let mut ruled_out = Vec::new();
    if bytes_at_stake < BYTES_WORTH_AN_INDEX {
        return Ok(ruled_out);
    }
    for probes in probes.chunks(DICTIONARIES_AT_ONCE) {
        let ranges = Vec::from_iter(probes.iter().map(|probe| probe.dictionary.clone()));
        let pages = fetcher.attempt(|state| state.window.fetch_now(&ranges))?;
        for (probe, page) in probes.iter().zip(pages) {
            // A failure is for the decoder to report, if it gets to that value.
            if probe.may_match(page).is_ok_and(|may_match| !may_match) {
                ruled_out.push(probe.row_group);
            }
        }
    }
    Ok(ruled_out)
}

impl<'a> Probe<'a> {
    fn new(
        file: &'a BoundFile,
        candidate: &Candidate<'a>,
        predicate: &'a Predicate,
    ) -> Option<Self> {
        let (true, &[input]) = (predicate.is_lookup, &predicate.inputs[..]) else {
            return None;
        };
        let Binding::Leaf(leaf) = &file.columns[input] else {
            return None;
        };
        let chunk = candidate.group.column(leaf.column.index);
        let start = u64::try_from(chunk.dictionary_page_offset()?).ok()?;
        let end = u64::try_from(chunk.data_page_offset()).ok()?;
        let is_usable = start < end && end <= file.file.input.size && has_only_indices(chunk);
        is_usable.then_some(Self {
            row_group: candidate.index,
            predicate,
            leaf,
            chunk,
            dictionary: start..end,
        })
    }

    fn may_match(&self, page: Bytes) -> Result<bool> {
        let values = possible_values(self.leaf, self.chunk, page)?;
        let rows = values.len();
        Ok(self.predicate.matches(vec![values], rows)?.count_set_bits() > 0)
    }
}

/// A writer turns to other encodings once its dictionary is full.
fn has_only_indices(chunk: &ColumnChunkMetaData) -> bool {
    use Encoding::{PLAIN_DICTIONARY, RLE, RLE_DICTIONARY};
    match chunk.page_encoding_stats_mask() {
        Some(pages) => pages.is_only(PLAIN_DICTIONARY) || pages.is_only(RLE_DICTIONARY),
        // This list has the encodings of the levels and of the dictionary too. Beside `RLE_DICTIONARY`,
        // that is `PLAIN`, which hides any plain values.
        None => (chunk.encodings().filter(|&it| it != RLE)).eq([PLAIN_DICTIONARY]),
    }
}
