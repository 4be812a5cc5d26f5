//! Dividing files among tasks.

use std::num::NonZero;
use std::ops::Range;
use std::thread::available_parallelism;

use nativesource::{Plan, Result, ScanRequest};

use super::Table;
use super::reader::{Split, TableReader};
use crate::format::{Decoder, Filtering, is_host_failure, map_files};

/// Opening a file counts as much as reading this many bytes.
const OPEN_COST: u64 = 64 << 10;
const MIN_PARTITION_BYTES: u64 = 4 << 20;
const MAX_PARTITION_BYTES: u64 = 128 << 20;
/// With several partitions for each core, no core waits long for the last one.
const PARTITIONS_PER_CORE: u64 = 12;

/// Packs small files together and cuts large ones between row groups, keeping the order of the rows.
/// Only the footers of the large files are read here.
pub(crate) fn plan(table: &Table, request: &ScanRequest) -> Result<Plan<TableReader>> {
    let decoder = Decoder::new(request, Filtering::Exact, table.settings.clone())?;
    let files = table.matching_files(request, &decoder)?;
    let total = files.iter().map(|(file, _)| file.size + OPEN_COST).sum();
    let target = table.partition_bytes.map(|bytes| bytes as u64);
    let target = target.unwrap_or_else(|| default_partition_bytes(total));

    let large = Vec::from_iter(files.iter().filter(|(file, _)| file.size > target));
    let mut pieces_of_large = map_files(
        &large,
        |(file, _)| &file.path,
        |(file, constants)| decoder.pieces(&table.opener, (*file).into(), constants),
    );
    let skips = |error: &_| table.settings.ignore_corrupt_files && !is_host_failure(error);
    let mut partitions: Vec<Vec<Split>> = Vec::new();
    let mut room = 0;
    for &(file, _) in &files {
        let pieces = (file.size > target).then(|| pieces_of_large.next());
        let (pieces, footer_checksum) = match pieces.flatten() {
            Some(Ok((pieces, checksum))) => (pieces, Some(checksum)),
            Some(Err(error)) if !skips(&error) => return Err(error),
            // The task skips a corrupt file, and counts it.
            _ => (
                vec![(WHOLE_FILE, file.size + OPEN_COST)],
                table.opener.footer_checksum(&file.path),
            ),
        };
        for (at, (range, bytes)) in pieces.into_iter().enumerate() {
            if partitions.is_empty() || room == 0 {
                partitions.push(Vec::new());
                room = target;
            }
            room = room.saturating_sub(bytes);
            let splits = partitions.last_mut().expect("one was just added");
            match splits.last_mut() {
                Some(split) if at > 0 => split.range.end = range.end,
                _ => splits.push(Split {
                    file: file.clone(),
                    range,
                    footer_checksum,
                }),
            }
        }
    }
    let reader = TableReader {
        keys: table.listing.keys.clone(),
        settings: table.settings.clone(),
    };
    Ok(Plan::new(reader, partitions))
}

const WHOLE_FILE: Range<u64> = 0..u64::MAX;

fn default_partition_bytes(total: u64) -> u64 {
    let cores = available_parallelism().map_or(1, NonZero::get) as u64;
    (total / (cores * PARTITIONS_PER_CORE)).clamp(MIN_PARTITION_BYTES, MAX_PARTITION_BYTES)
}
