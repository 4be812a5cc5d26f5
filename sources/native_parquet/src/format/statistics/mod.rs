//! Skipping row groups and pages by their statistics.

pub(super) mod bloom;
mod leaf;
mod writers;

use std::collections::HashMap;
use std::ops::Range;

use arrow::array::{ArrayRef, new_null_array};
use arrow::datatypes::DataType;
use parquet::file::metadata::RowGroupMetaData;

use super::range::BoundFile;
use super::schema::{Binding, BoundLeaf};
use crate::pruning::{ColumnPath, Standing, Zone};
use leaf::LeafStatistics;

#[derive(Clone, Copy)]
pub(super) enum Extreme {
    Min,
    Max,
}

/// The positions of the predicates that the row group's rows must still be tested with, or `None` if
/// no row matches or none can be among the first of the order.
pub(super) fn undecided_predicates(
    file: &BoundFile,
    group: &RowGroupMetaData,
) -> Option<Vec<usize>> {
    if let Some(leaders) = &file.decoder.leaders
        && leaders.are_ahead_of(&standing(file, group, false).best)
    {
        return None;
    }
    let mut undecided = Vec::new();
    for (at, predicate) in file.decoder.predicates.iter().enumerate() {
        match predicate.outcomes(|path| chunk_zone(file, group, path)) {
            outcomes if !outcomes.may_be_true => return None,
            outcomes if outcomes.is_always_true() => {}
            _ => undecided.push(at),
        }
    }
    Some(undecided)
}

/// The ascending runs of rows that the page index does not rule out, and how many pages of the
/// predicates' columns hold none of them.
pub(super) fn candidate_rows(
    file: &BoundFile,
    group: &RowGroupMetaData,
    predicates: &[usize],
) -> (Vec<Range<usize>>, u64) {
    let rows = group.num_rows() as usize;
    let mut excluded = Vec::new();
    let mut page_edges = HashMap::new();
    for &at in predicates {
        let condition = file.decoder.predicates[at].condition();
        // Columns start their pages at different rows, so zones change one at a time.
        let mut zones = Vec::new();
        let mut changes = Vec::new();
        for (slot, path) in condition.columns.iter().enumerate() {
            zones.push(chunk_zone(file, group, path));
            if let Some(Binding::Leaf(leaf)) = binding(file, path)
                && let Some(pages) = LeafStatistics::new(&file.file, group, leaf).page_zones()
            {
                let edges = pages.iter().map(|(row, _)| *row).chain([rows]);
                page_edges.insert(leaf.column.index, Vec::from_iter(edges));
                changes.extend(pages.into_iter().map(|(row, zone)| (row, slot, zone)));
            }
        }
        changes.sort_by_key(|(row, ..)| *row);
        let mut changes = changes.into_iter().peekable();
        while let Some((start, slot, zone)) = changes.next() {
            zones[slot] = zone;
            let end = changes.peek().map_or(rows, |(row, ..)| *row);
            if start < end && !condition.evaluate(&zones).may_be_true {
                excluded.push(start..end);
            }
        }
    }
    if let Some(leaders) = &file.decoder.leaders
        && let Some(Binding::Leaf(leaf)) = binding(file, &leaders.first_column)
        && let Some(pages) = LeafStatistics::new(&file.file, group, leaf).page_zones()
    {
        let edges = Vec::from_iter(pages.iter().map(|(row, _)| *row).chain([rows]));
        let runs = || edges.windows(2).map(|page| page[0]..page[1]);
        let standing = |(run, (_, zone)): (Range<usize>, _)| {
            Standing::of(
                leaders.first_key(),
                zone,
                run.len() as u64,
                predicates.is_empty(),
            )
        };
        let standings = Vec::from_iter(runs().zip(pages).map(standing));
        let cutoff = Standing::cutoff(standings.iter(), leaders.limit());
        let is_late = |page: &Standing| page.best > cutoff || leaders.are_ahead_of(&page.best);
        excluded.extend(
            runs()
                .zip(&standings)
                .filter(|(_, page)| is_late(page))
                .map(|(run, _)| run),
        );
        page_edges.insert(leaf.column.index, edges);
    }
    let kept = complement(excluded, rows);
    let pages = page_edges.values().flat_map(|edges| edges.windows(2));
    let skipped = pages.filter(|page| {
        let next = kept.partition_point(|run| run.end <= page[0]);
        kept.get(next).is_none_or(|run| run.start >= page[1])
    });
    let skipped = skipped.count() as u64;
    (kept, skipped)
}

/// Where the row group's rows fall in the scan's order. `all_match` says that no filter removes any.
pub(super) fn standing(file: &BoundFile, group: &RowGroupMetaData, all_match: bool) -> Standing {
    let Some(leaders) = &file.decoder.leaders else {
        return Standing::UNKNOWN;
    };
    let zone = chunk_zone(file, group, &leaders.first_column);
    Standing::of(
        leaders.first_key(),
        zone,
        group.num_rows() as u64,
        all_match,
    )
}

/// The least or the greatest value of a column, as an array of one, if the footer proves it.
pub(super) fn exact_bound(
    file: &BoundFile,
    group: &RowGroupMetaData,
    path: &ColumnPath,
    data_type: &DataType,
    extreme: Extreme,
) -> Option<ArrayRef> {
    match binding(file, path)? {
        _ if !chunk_zone(file, group, path).may_have_value => Some(new_null_array(data_type, 1)),
        Binding::Constant(value) => Some(value.clone()),
        Binding::Leaf(leaf) => LeafStatistics::new(&file.file, group, leaf).exact_bound(extreme),
        _ => None,
    }
}

/// Whether the statistics show that the least and the greatest value of the chunk can be converted.
pub(super) fn bounds_convert(file: &BoundFile, group: &RowGroupMetaData, leaf: &BoundLeaf) -> bool {
    let zone = LeafStatistics::new(&file.file, group, leaf).chunk_zone();
    zone.bounds.is_some() || !zone.may_have_value
}

fn complement(mut excluded: Vec<Range<usize>>, rows: usize) -> Vec<Range<usize>> {
    excluded.push(rows..rows);
    excluded.sort_unstable_by_key(|range| range.start);
    let (mut kept, mut next) = (Vec::new(), 0);
    for range in excluded {
        if next < range.start {
            kept.push(next..range.start);
        }
        next = next.max(range.end);
    }
    kept
}

pub(super) fn chunk_zone(file: &BoundFile, group: &RowGroupMetaData, path: &ColumnPath) -> Zone {
    match binding(file, path) {
        Some(Binding::Leaf(leaf)) => LeafStatistics::new(&file.file, group, leaf).chunk_zone(),
        Some(Binding::Constant(value)) => Zone::constant(value),
        Some(Binding::Missing(_)) => Zone::ALL_NULL,
        _ => Zone::UNKNOWN,
    }
}

pub(super) fn binding<'a>(file: &'a BoundFile, path: &ColumnPath) -> Option<&'a Binding> {
    let mut fields = path[1..].iter();
    fields.try_fold(&file.columns[path[0]], |parent, &at| match parent {
        Binding::Struct { children, .. } => Some(&children[at]),
        Binding::Missing(_) => Some(parent),
        _ => None,
    })
}
