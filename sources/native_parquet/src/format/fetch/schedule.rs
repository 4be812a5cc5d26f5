//! Making requests of the wanted bytes: small neighbours are merged, and large chunks are cut.
//!
//! A decoder is at one place in each column. So a row group that is too large to hold is fetched in
//! slices, each of which has the same share of every chunk.

use std::ops::Range;

use super::length;

/// About how much of a row group is in use at one time.
const SLICE_BYTES: u64 = 32 << 20;
/// A limit makes the slices smaller, down to this.
const MIN_SLICE_BYTES: u64 = 1 << 20;
/// However many columns there are, their pieces are no smaller.
const MIN_PIECE_BYTES: u64 = 32 << 10;
const MAX_PIECE_BYTES: u64 = 16 << 20;

/// Within a row group, this many unwanted bytes cost less than another request.
const NEARBY: Merging = Merging {
    gap_bytes: 64 << 10,
    request_bytes: 8 << 20,
};
/// A gap between row groups holds all the other columns, and would recur throughout the file.
const ACROSS_ROW_GROUPS: Merging = Merging {
    gap_bytes: 1 << 10,
    request_bytes: 2 << 20,
};

struct Merging {
    gap_bytes: u64,
    request_bytes: u64,
}

/// What a scan needs of a row group.
pub(super) struct WantedGroup {
    pub index: usize,
    /// The share of its rows after which the scan reaches its limit, or 1.
    pub share: f64,
    /// The ascending ranges of each chunk, in the order of the file. None is empty.
    pub chunks: Vec<Vec<Range<u64>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub range: Range<u64>,
    /// The first and the last row group of which it has bytes.
    pub groups: (usize, usize),
    /// The share of its chunk that comes before it.
    pub progress: f64,
    /// Whether a scan with a limit probably ends before it.
    pub is_beyond_limit: bool,
    /// Whether it has whole chunks. Otherwise it is done with once its chunk has been read past it.
    pub is_whole: bool,
}

/// The requests, in the order of the file and without overlap.
pub(super) fn requests(groups: Vec<WantedGroup>) -> Vec<Request> {
    let mut requests = Vec::new();
    for group in groups {
        add_group(&mut requests, group);
    }
    requests.sort_by_key(|request| request.range.start);
    // Only the chunks of a damaged file overlap.
    requests.dedup_by(|next, earlier| next.range.start < earlier.range.end);
    requests
}

fn add_group(requests: &mut Vec<Request>, group: WantedGroup) {
    let bytes_of = |chunk: &[Range<u64>]| chunk.iter().map(length).sum::<u64>();
    // Small chunks and gaps together add at most half a slice.
    let allowance = SLICE_BYTES / 4 / group.chunks.len().max(1) as u64;
    let gap_bytes = NEARBY.gap_bytes.min(allowance);
    let chunks = group.chunks.into_iter();
    let chunks = Vec::from_iter(chunks.map(|chunk| merged(chunk.into_iter(), gap_bytes)));
    let total: u64 = chunks.iter().map(|chunk| bytes_of(chunk)).sum();
    let slice_bytes = match group.share < 1.0 {
        true => ((total as f64 * group.share) as u64).clamp(MIN_SLICE_BYTES, SLICE_BYTES),
        false => SLICE_BYTES,
    };
    let slices = total.div_ceil(slice_bytes).max(1);
    let least = MIN_PIECE_BYTES.max(allowance * slice_bytes / SLICE_BYTES);
    for chunk in chunks {
        let (bytes, mut before) = (bytes_of(&chunk), 0);
        let most = bytes.div_ceil(slices).max(least).min(MAX_PIECE_BYTES);
        for range in chunk.iter().flat_map(|range| cut(range, most)) {
            let progress = before as f64 / bytes as f64;
            before += length(&range);
            let request = Request {
                is_whole: length(&range) == bytes,
                range,
                groups: (group.index, group.index),
                progress,
                is_beyond_limit: progress > group.share,
            };
            match requests.last_mut() {
                Some(last) if last.can_take(&request, gap_bytes) => {
                    (last.range.end, last.groups.1) = (request.range.end, group.index);
                }
                _ => requests.push(request),
            }
        }
    }
}

impl Request {
    fn can_take(&self, next: &Self, most_gap_bytes: u64) -> bool {
        let rule = match self.groups.0 == next.groups.0 {
            true => NEARBY,
            false => ACROSS_ROW_GROUPS,
        };
        let gap = next.range.start.checked_sub(self.range.end);
        (self.is_whole && next.is_whole)
            && gap.is_some_and(|gap| gap <= rule.gap_bytes.min(most_gap_bytes))
            && next.range.end - self.range.start <= rule.request_bytes
    }
}

/// Joins ranges that come in the order of their starts, where the gaps are small.
pub(super) fn merged(ranges: impl Iterator<Item = Range<u64>>, gap_bytes: u64) -> Vec<Range<u64>> {
    let mut merged: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end + gap_bytes => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Equal pieces of at most that many bytes.
fn cut(range: &Range<u64>, most: u64) -> impl Iterator<Item = Range<u64>> {
    let step = length(range).div_ceil(length(range).div_ceil(most));
    let starts = range.clone().step_by(step as usize);
    starts.map(move |start| start..range.end.min(start + step))
}
