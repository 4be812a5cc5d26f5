//! Fetching the bloom filters that could spare row groups.

use nativesource::Result;

use super::wanted::{BYTES_WORTH_AN_INDEX, Candidate};
use super::{Fetcher, length};
use crate::format::range::BoundFile;
use crate::format::statistics::bloom::BloomProbe;

const BYTES_AT_ONCE: u64 = 16 << 20;
/// A filter is fetched only if what it could save is that many times larger.
const BYTES_FOR_EACH_FILTER_BYTE: u64 = 2;

/// The positions in the file of the candidates that have no matching row, in ascending order.
pub(super) fn ruled_out(
    file: &BoundFile,
    fetcher: &Fetcher,
    candidates: &[Candidate],
) -> Result<Vec<usize>> {
    let (mut probes, mut bytes_at_stake) = (Vec::new(), 0);
    for candidate in candidates {
        let own = BloomProbe::all(file, candidate.group, &candidate.predicates);
        bytes_at_stake += if own.is_empty() {
            0
        } else {
            candidate.bytes(&file.file)
        };
        probes.extend(own.into_iter().map(|probe| (candidate, probe)));
    }
    let mut ruled_out = Vec::new();
    if bytes_at_stake < BYTES_WORTH_AN_INDEX {
        return Ok(ruled_out);
    }
    let fetch = |ranges: Vec<_>| fetcher.attempt(|state| state.window.fetch_now(&ranges));
    let headers = probes.iter().filter_map(|(_, probe)| probe.header());
    let mut headers = fetch(headers.collect())?.into_iter();
    let filters = Vec::from_iter(probes.iter().filter_map(|(candidate, probe)| {
        let header = probe.header().and_then(|_| headers.next());
        let extent = probe.extent(header.as_deref())?;
        let pays = length(&extent) <= candidate.bytes(&file.file) / BYTES_FOR_EACH_FILTER_BYTE;
        pays.then_some((candidate.index, probe, extent))
    }));
    let largest = filters.iter().map(|(.., extent)| length(extent)).max();
    for filters in filters.chunks((BYTES_AT_ONCE / largest.unwrap_or(1)).max(1) as usize) {
        let fetched = fetch(filters.iter().map(|(.., extent)| extent.clone()).collect())?;
        let lacking = filters
            .iter()
            .zip(fetched)
            .filter(|((_, probe, _), bytes)| probe.rules_out(bytes));
        ruled_out.extend(lacking.map(|((index, ..), _)| *index));
    }
    ruled_out.dedup();
    Ok(ruled_out)
}
