//! The bytes that a scan needs of some row groups: chunks, or pages where the page index pays.

use std::collections::BTreeSet;
use std::ops::Range;

use nativesource::Result;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::page_index::index_reader::decode_offset_index;

use super::schedule::{self, WantedGroup};
use super::{Fetcher, blooms, dictionaries, length};
use crate::format::decode::chunk_to_count;
use crate::format::file::ParquetFile;
use crate::format::range::BoundFile;
use crate::format::schema::Binding;
use crate::format::statistics;
use crate::metrics::ReadCounters;

/// An index or a dictionary costs a round trip, in which a store could send more than this.
pub(super) const BYTES_WORTH_AN_INDEX: u64 = 256 << 10;
/// Either is fetched only if what it could save is that many times larger.
pub(super) const BYTES_FOR_EACH_INDEX_BYTE: u64 = 16;

/// A row group that its statistics do not rule out.
pub(super) struct Candidate<'a> {
    pub index: usize,
    pub group: &'a RowGroupMetaData,
    pub predicates: Vec<usize>,
    chunks: Vec<&'a ColumnChunkMetaData>,
    /// The share of its rows that the limit leaves.
    share: f64,
}

/// Gives the fetcher its schedule for the row groups, and removes those that dictionaries or bloom
/// filters rule out.
pub(in crate::format) fn plan(
    file: &BoundFile,
    fetcher: &Fetcher,
    row_groups: &mut Vec<usize>,
    counters: &ReadCounters,
) -> Result<()> {
    let mut candidates = candidates(file, row_groups);
    let mut remove = |candidates: &mut Vec<Candidate>, ruled_out: Vec<usize>| {
        row_groups.retain(|index| ruled_out.binary_search(index).is_err());
        let before = candidates.len();
        candidates.retain(|it| ruled_out.binary_search(&it.index).is_err());
        counters
            .row_groups_skipped
            .add((before - candidates.len()) as u64);
    };
    let by_dictionaries = dictionaries::ruled_out(file, fetcher, &candidates)?;
    remove(&mut candidates, by_dictionaries);
    let by_blooms = blooms::ruled_out(file, fetcher, &candidates)?;
    counters.bloom_filter_skips.add(by_blooms.len() as u64);
    remove(&mut candidates, by_blooms);
    let rows = candidate_rows(file, fetcher, &candidates)?;
    let groups = candidates.iter().zip(rows).map(|(candidate, rows)| {
        let chunks = candidate.chunks.iter();
        let chunks = chunks.map(|chunk| wanted_ranges(&file.file, candidate.group, chunk, &rows));
        let mut chunks = Vec::from_iter(chunks.filter(|ranges| !ranges.is_empty()));
        chunks.sort_by_key(|ranges| ranges[0].start);
        WantedGroup {
            index: candidate.index,
            share: candidate.share,
            chunks,
        }
    });
    let requests = schedule::requests(groups.collect());
    fetcher.state().window.follow(requests);
    Ok(())
}

fn candidates<'a>(file: &'a BoundFile, row_groups: &[usize]) -> Vec<Candidate<'a>> {
    let output_leaves = leaves_of(file.columns[..file.decoder.output.fields().len()].iter());
    let (mut candidates, mut room) = (Vec::new(), file.file.input.size);
    let mut limit = file.decoder.limit;
    for &index in row_groups {
        let group = file.file.metadata.row_group(index);
        let Some(predicates) = statistics::undecided_predicates(file, group) else {
            continue;
        };
        let mut leaves = &output_leaves | &predicate_leaves(file, &predicates);
        if output_leaves.is_empty() {
            leaves.extend(chunk_to_count(group));
        }
        let mut candidate = Candidate {
            index,
            group,
            chunks: leaves.iter().map(|&leaf| group.column(leaf)).collect(),
            predicates,
            share: 1.0,
        };
        // The chunks of a damaged footer may claim the file many times over.
        match room.checked_sub(candidate.bytes(&file.file)) {
            Some(rest) if limit > 0 => room = rest,
            _ => break,
        }
        if candidate.predicates.is_empty() {
            candidate.share = (limit as f64 / group.num_rows() as f64).min(1.0);
            limit = limit.saturating_sub(group.num_rows() as usize);
        }
        candidates.push(candidate);
    }
    candidates
}

/// The rows of each candidate that the page index leaves. The indexes of the predicates' columns come
/// first, and the other columns' only where those have ruled out rows.
fn candidate_rows(
    file: &BoundFile,
    fetcher: &Fetcher,
    candidates: &[Candidate],
) -> Result<Vec<Vec<Range<usize>>>> {
    let is_in_file = |part: &Range<u64>| part.end <= file.file.input.size;
    let (mut parts, mut bytes_at_stake) = (Vec::new(), 0);
    for candidate in candidates {
        let mut leaves = predicate_leaves(file, &candidate.predicates);
        let leaders = file.decoder.leaders.iter();
        leaves.extend(leaves_of(
            leaders.filter_map(|it| statistics::binding(file, &it.first_column)),
        ));
        let chunks = leaves.into_iter().map(|leaf| candidate.group.column(leaf));
        let pairs =
            chunks.filter_map(|it| Some([it.column_index_range()?, it.offset_index_range()?]));
        let own = Vec::from_iter(pairs.flatten().filter(is_in_file));
        let bytes = candidate.bytes(&file.file);
        if (1..=bytes / BYTES_FOR_EACH_INDEX_BYTE).contains(&own.iter().map(length).sum()) {
            bytes_at_stake += bytes;
            parts.extend(own);
        }
    }
    if bytes_at_stake >= BYTES_WORTH_AN_INDEX {
        fetcher.keep(parts)?;
    }

    let (mut all_rows, mut parts) = (Vec::new(), Vec::new());
    for candidate in candidates {
        let (rows, _) = statistics::candidate_rows(file, candidate.group, &candidate.predicates);
        let count: usize = rows.iter().map(Range::len).sum();
        if (1..candidate.group.num_rows() as usize).contains(&count) {
            let chunks = candidate.chunks.iter();
            let own = chunks.filter_map(|chunk| {
                let part = chunk.offset_index_range().filter(is_in_file)?;
                let bytes = length(&chunk_range(&file.file, chunk)?);
                (length(&part) <= bytes / BYTES_FOR_EACH_INDEX_BYTE).then_some(part)
            });
            parts.extend(own);
        }
        all_rows.push(rows);
    }
    fetcher.keep(parts)?;
    Ok(all_rows)
}

impl Candidate<'_> {
    pub fn bytes(&self, file: &ParquetFile) -> u64 {
        let ranges = self.chunks.iter().filter_map(|it| chunk_range(file, it));
        ranges.map(|range| length(&range)).sum()
    }
}

fn predicate_leaves(file: &BoundFile, predicates: &[usize]) -> BTreeSet<usize> {
    let inputs = predicates.iter();
    let inputs = inputs.flat_map(|&at| &file.decoder.predicates[at].inputs);
    leaves_of(inputs.map(|&at| &file.columns[at]))
}

/// Their positions among the chunks of a row group.
fn leaves_of<'a>(columns: impl Iterator<Item = &'a Binding>) -> BTreeSet<usize> {
    let mut leaves = Vec::new();
    columns.for_each(|column| column.collect_leaves(&mut leaves));
    leaves.iter().map(|leaf| leaf.column.index).collect()
}

/// As far as it lies in the file. The decoder reports a chunk that does not.
fn chunk_range(file: &ParquetFile, chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    let start = chunk.dictionary_page_offset();
    let start = u64::try_from(start.unwrap_or(chunk.data_page_offset())).ok()?;
    let end = start + u64::try_from(chunk.compressed_size()).ok()?;
    Some(start..end.min(file.input.size)).filter(|range| !range.is_empty())
}

fn wanted_ranges(
    file: &ParquetFile,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
    rows: &[Range<usize>],
) -> Vec<Range<u64>> {
    let Some(mut rest) = chunk_range(file, chunk).filter(|_| !rows.is_empty()) else {
        return Vec::new();
    };
    let mut ranges = Vec::new();
    for unwanted in unwanted_pages(file, group, chunk, rows) {
        ranges.push(rest.start..unwanted.bytes.start);
        rest.start = unwanted.bytes.end;
    }
    ranges.push(rest);
    ranges.retain(|range| !range.is_empty());
    ranges
}

/// Neighbouring pages that are not fetched, not even their headers.
pub(in crate::format) struct UnwantedPages {
    pub bytes: Range<u64>,
    pub rows: usize,
}

/// The pages of a remote chunk that have none of the ascending rows. There are none unless its offset
/// index has been fetched and accounts for all of its bytes and rows.
pub(in crate::format) fn unwanted_pages(
    file: &ParquetFile,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
    rows: &[Range<usize>],
) -> Vec<UnwantedPages> {
    let mut unwanted: Vec<UnwantedPages> = Vec::new();
    for (bytes, own) in indexed_pages(file, group, chunk).unwrap_or_default() {
        let next = rows.get(rows.partition_point(|run| run.end <= own.start));
        if next.is_some_and(|run| run.start < own.end) {
            continue;
        }
        match unwanted.last_mut() {
            Some(last) if last.bytes.end == bytes.start => {
                (last.bytes.end, last.rows) = (bytes.end, last.rows + own.len());
            }
            _ => unwanted.push(UnwantedPages {
                bytes,
                rows: own.len(),
            }),
        }
    }
    unwanted
}

/// The bytes and the rows of each data page.
fn indexed_pages(
    file: &ParquetFile,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
) -> Option<Vec<(Range<u64>, Range<usize>)>> {
    let index = file.input.fetcher()?.kept(&chunk.offset_index_range()?)?;
    let (index, chunk) = (decode_offset_index(&index).ok()?, chunk_range(file, chunk)?);
    let (mut pages, mut end, mut end_row) = (Vec::new(), chunk.end, group.num_rows() as usize);
    for page in index.page_locations().iter().rev() {
        let bytes = page.offset as u64..end;
        let rows = page.first_row_index as usize..end_row;
        let is_sound = (chunk.start..end).contains(&bytes.start)
            && length(&bytes) == page.compressed_page_size as u64
            && !rows.is_empty();
        (end, end_row) = is_sound.then_some((bytes.start, rows.start))?;
        pages.push((bytes, rows));
    }
    pages.reverse();
    (end_row == 0).then_some(pages)
}
