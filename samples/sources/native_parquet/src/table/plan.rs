//! Dividing files among tasks.

use std::num::NonZero;
use std::ops::Range;
use std::thread::available_parallelism;

use nativesource::{Plan, Result, ScanRequest};

use super::directories::DirectoryColumns;
use super::reader::{Split, TableReader};
use super::{Settings, Table};
use crate::format::Decoder;

/// Opening a file counts as much as reading this many bytes.
const OPEN_COST: u64 = 64 << 10;
const MIN_PARTITION_BYTES: u64 = 4 << 20;
const MAX_PARTITION_BYTES: u64 = 128 << 20;
/// With several partitions for each core, no core waits long for the last one.
const PARTITIONS_PER_CORE: u64 = 12;

/// Packs small files together and cuts large ones between row groups, keeping the order of the rows.
/// Only the footers of the large files are read here.
pub(crate) fn plan(
    table: Table,
    settings: &Settings,
    request: &ScanRequest,
) -> Result<Plan<TableReader>> {
    let decoder = Decoder::new(request.schema.clone(), &request.predicates);
    // Tasks on other machines must read directory names in the zone that pruned them here.
    let system_zone = || {
        jiff::tz::TimeZone::try_system()
            .ok()?
            .iana_name()
            .map(str::to_owned)
    };
    let time_zone = settings.time_zone.clone().or_else(system_zone);
    let directories = DirectoryColumns::new(&table.keys, &request.schema, time_zone.as_deref())?;

    let mut files = Vec::new();
    for file in table.files {
        let constants = directories.constants(&file)?;
        if decoder.may_match(&constants) {
            files.push((file, constants));
        }
    }
    let total = files.iter().map(|(file, _)| file.size + OPEN_COST).sum();
    let target = settings.partition_bytes.map(NonZero::get);
    let target = target.unwrap_or_else(|| default_partition_bytes(total));

    let mut partitions: Vec<Vec<Split>> = Vec::new();
    let mut room = 0;
    for (file, constants) in files {
        let pieces = if file.size > target {
            decoder.pieces(&file.path, &constants)?
        } else {
            vec![(WHOLE_FILE, file.size + OPEN_COST)]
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
                }),
            }
        }
    }
    let keys = table.keys;
    Ok(Plan::new(TableReader { keys, time_zone }, partitions))
}

const WHOLE_FILE: Range<u64> = 0..u64::MAX;

fn default_partition_bytes(total: u64) -> u64 {
    let cores = available_parallelism().map_or(1, NonZero::get) as u64;
    (total / (cores * PARTITIONS_PER_CORE)).clamp(MIN_PARTITION_BYTES, MAX_PARTITION_BYTES)
}
