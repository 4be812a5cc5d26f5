//! The size of a scan, from the footers of a few of its files.

use nativesource::{Result, ScanRequest, Statistics};

use super::Table;
use crate::format::{Decoder, Estimate, Filtering, is_host_failure, map_files};

const SAMPLED_FILES: usize = 16;

/// Counts the row groups that statistics do not rule out. Files beyond the sample count by their size.
pub(super) fn estimate(table: &Table, request: &ScanRequest) -> Result<Statistics> {
    let decoder = Decoder::new(request, Filtering::Exact, table.settings.clone())?;
    let mut files = table.matching_files(request, &decoder)?;
    let size: u64 = files.iter().map(|(file, _)| file.size).sum();
    // A filter may rule out all of a sample and still match in the other files.
    let decoder = match files.len() > SAMPLED_FILES {
        true => decoder.without_predicates(),
        false => decoder,
    };
    // The largest comes first, so that many small files cannot hide it.
    files.sort_by_key(|(file, _)| u64::MAX - file.size);
    let (mut sample, mut sample_size) = (Estimate::default(), 0);
    let stride = files.len().div_ceil(SAMPLED_FILES).max(1);
    let sampled = Vec::from_iter(files.iter().step_by(stride));
    let estimates = map_files(
        &sampled,
        |(file, _)| &file.path,
        |(file, constants)| decoder.estimate(&table.opener, (*file).into(), constants),
    );
    for ((file, _), estimate) in sampled.iter().zip(estimates) {
        let estimate = match estimate {
            Ok(estimate) => estimate,
            Err(error) if is_host_failure(&error) => return Err(error),
            // A bad file is for the scan to report.
            Err(_) => return Ok(Statistics::default()),
        };
        sample.rows = sample.rows.saturating_add(estimate.rows);
        sample.bytes = sample.bytes.saturating_add(estimate.bytes);
        sample_size += file.size;
    }
    let rows = scale(sample.rows, size, sample_size);
    let rows = request.limit.map_or(rows, |limit| rows.min(limit as u64));
    Ok(Statistics {
        rows: Some(rows),
        bytes: Some(scale(sample.bytes, rows, sample.rows)),
    })
}

pub(super) fn scale(amount: u64, numerator: u64, denominator: u64) -> u64 {
    let scaled = u128::from(amount) * u128::from(numerator) / u128::from(denominator.max(1));
    scaled.try_into().unwrap_or(u64::MAX)
}
