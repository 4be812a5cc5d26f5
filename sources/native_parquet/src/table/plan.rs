//! Dividing files among tasks.

use std::num::NonZero;
use std::thread::available_parallelism;

use file_listing::DataFile;
use nativesource::{Layout, Plan, Result, ScanRequest};

use super::reader::{Split, TableReader};
use super::{Table, layout};
use crate::format::{Constants, Decoder, Filtering, Piece, is_host_failure, map_files};
use crate::pruning::{Rank, Standing};

/// Opening a file counts as much as reading this many bytes.
const OPEN_COST: u64 = 64 << 10;
const MIN_PARTITION_BYTES: u64 = 4 << 20;
const MAX_PARTITION_BYTES: u64 = 128 << 20;
/// With several partitions for each core, no core waits long for the last one.
const PARTITIONS_PER_CORE: u64 = 12;
/// Under an order, each partition must find its own first rows before it can skip any.
const ORDERED_PARTITIONS_PER_CORE: u64 = 2;
/// Up to this many files, aggregates and orders are planned from all footers.
const MAX_SURVEYED_FILES: usize = 256;

/// A piece of a file, of which partitions are made.
pub(super) struct Part<'a> {
    /// The position of its file in the scan, which may have a file twice.
    position: usize,
    pub file: &'a DataFile,
    pub constants: &'a Constants,
    footer_checksum: Option<u32>,
    pub piece: Piece,
}

/// Packs small files together and cuts large ones between row groups, keeping the order of the rows.
pub(crate) fn plan(table: &Table, request: &ScanRequest) -> Result<Plan<TableReader>> {
    let decoder = Decoder::new(request, Filtering::Exact, table.settings.clone())?;
    let files = table.matching_files(request, &decoder)?;
    let total = files.iter().map(|(file, _)| file.size + OPEN_COST).sum();
    let target = table.partition_bytes.map(|bytes| bytes as u64);
    let target = target.unwrap_or_else(|| default_partition_bytes(total, request));

    // Footers can show that a file is no work at all. Otherwise only those of large files are read.
    let is_reduced = request.aggregation.is_some() || request.top_n.is_some();
    let surveys_all = is_reduced && files.len() <= MAX_SURVEYED_FILES;
    let mut parts = parts(table, &decoder, &files, |file| {
        surveys_all || file.size > target
    })?;
    if let Some(top_n) = &request.top_n {
        let standings = parts.iter().map(|part| &part.piece.standing);
        let cutoff = Standing::cutoff(standings, top_n.limit);
        parts.retain(|part| part.piece.standing.best <= cutoff);
    }
    let packed = pack(&parts, target);
    let (partitions, layout) = match is_reduced {
        true => (packed, Layout::default()),
        false => layout::describe(table, decoder.schema(), &parts, packed, target),
    };
    let reader = TableReader {
        keys: table.listing.keys.clone(),
        settings: table.settings.clone(),
    };
    Ok(Plan::new(reader, partitions.into_iter().map(splits)).with_layout(layout))
}

/// The row groups that may match, for the files whose footers are to be read, and the other files whole.
fn parts<'a>(
    table: &Table,
    decoder: &Decoder,
    files: &'a [(&DataFile, Constants)],
    reads_footer: impl Fn(&DataFile) -> bool,
) -> Result<Vec<Part<'a>>> {
    let surveyed = Vec::from_iter(files.iter().filter(|(file, _)| reads_footer(file)));
    let mut surveys = map_files(
        &surveyed,
        |(file, _)| &file.path,
        |(file, constants)| decoder.pieces(&table.opener, (*file).into(), constants),
    );
    let skips = |error: &_| table.settings.ignore_corrupt_files && !is_host_failure(error);
    let mut parts = Vec::new();
    for (position, (file, constants)) in files.iter().enumerate() {
        let (pieces, footer_checksum) = match reads_footer(file).then(|| surveys.next()).flatten() {
            Some(Ok((pieces, checksum))) => (pieces, Some(checksum)),
            Some(Err(error)) if !skips(&error) => return Err(error),
            // The task skips a corrupt file, and counts it.
            _ => (
                vec![Piece::whole_file(file.size + OPEN_COST)],
                table.opener.footer_checksum(&file.path),
            ),
        };
        parts.extend(pieces.into_iter().map(|piece| Part {
            position,
            file,
            constants,
            footer_checksum,
            piece,
        }));
    }
    Ok(parts)
}

/// Ends each partition once it weighs as much as the target.
pub(super) fn pack<'a, 'b>(parts: &'a [Part<'b>], target: u64) -> Vec<&'a [Part<'b>]> {
    let (mut partitions, mut start, mut room) = (Vec::new(), 0, target);
    for (at, part) in parts.iter().enumerate() {
        room = room.saturating_sub(part.piece.weight);
        if room == 0 || at + 1 == parts.len() {
            partitions.push(&parts[start..=at]);
            (start, room) = (at + 1, target);
        }
    }
    partitions
}

/// One for each file. Under an order, the most promising ones come first and spare the others.
fn splits(parts: &[Part]) -> Vec<Split> {
    let files = parts.chunk_by(|a, b| a.position == b.position);
    let mut splits = Vec::from_iter(files.map(|parts| {
        let (first, last) = (&parts[0], &parts[parts.len() - 1]);
        let ranks = parts.iter().map(|part| &part.piece.standing.best);
        let split = Split {
            file: first.file.clone(),
            range: first.piece.range.start..last.piece.range.end,
            footer_checksum: first.footer_checksum,
        };
        (
            ranks
                .min_by(|a, b| a.compare(b))
                .unwrap_or(&Rank::NullFirst),
            split,
        )
    }));
    splits.sort_by(|a, b| a.0.compare(b.0));
    splits.into_iter().map(|(_, split)| split).collect()
}

fn default_partition_bytes(total: u64, request: &ScanRequest) -> u64 {
    let cores = available_parallelism().map_or(1, NonZero::get) as u64;
    let per_core = match request.top_n {
        Some(_) => ORDERED_PARTITIONS_PER_CORE,
        None => PARTITIONS_PER_CORE,
    };
    (total / (cores * per_core)).clamp(MIN_PARTITION_BYTES, MAX_PARTITION_BYTES)
}
