//! Consecutive numbers, as a batch scan or as a stream. README.md describes the options.

mod ids;
mod pace;

use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::predicate::Expression;
use nativesource::*;
use serde::{Deserialize, Serialize};

use ids::{IdReader, Ids};
use pace::Pace;

export!(RustRange);

const MAX_PARTITIONS: i64 = 1_000_000;

pub struct RustRange {
    start: i64,
    end: Option<i64>,
    partitions: i64,
    pace: Option<Pace>,
    /// The furthest offset that this instance has given or seen, in case the clock is set back.
    reached: i64,
}

impl Source for RustRange {
    const NAME: &str = "rust_range";
    const OPERATIONS: Operations<Self> = Operations::new()
        .scan()
        .exact_filters()
        .stream()
        .admission_control();
    const METRICS: &[Metric] = &[ids::ROWS_GENERATED];

    fn open(options: &Options) -> Result<Self> {
        let known = [
            "start",
            "end",
            "partitions",
            "rows_per_second",
            "start_time",
            // Spark passes a location for every table in its catalog.
            "path",
        ];
        options.refuse_unknown(&known)?;
        let start = options.parse("start")?.unwrap_or(0);
        let partitions = options.parse("partitions")?.unwrap_or(1);
        ensure!(
            (1..=MAX_PARTITIONS).contains(&partitions),
            "the option 'partitions' must be from 1 to {MAX_PARTITIONS}"
        );
        Ok(Self {
            start,
            end: options.parse("end")?,
            partitions,
            pace: Pace::from_options(options)?,
            reached: start,
        })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(Some(ids::schema()))
    }
}

impl RustRange {
    fn scanned(&self, request: &ScanRequest) -> Result<Ids> {
        let end = self
            .end
            .context("the option 'end' is required for a batch scan")?;
        let wanted = request.predicates.iter().filter_map(Ids::matching);
        let ids = wanted.fold(Ids::new(self.start, end), Ids::intersect);
        Ok(request.limit.map_or(ids, |limit| ids.first(limit as u64)))
    }
}

impl Scan for RustRange {
    type Reader = IdReader;

    fn accept_predicate(&self, predicate: &Expression, _: &Schema) -> PredicateUse {
        match Ids::matching(predicate) {
            Some(_) => PredicateUse::Complete,
            None => PredicateUse::Unused,
        }
    }

    fn accept_limit(&self, _: usize) -> bool {
        true
    }

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        let rows = self.scanned(request)?.count();
        let row_bytes = request.projection.len() * size_of::<i64>();
        Ok(Statistics {
            rows: Some(rows),
            bytes: Some(rows.saturating_mul(row_bytes as u64)),
        })
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<IdReader>> {
        let partitions = self.scanned(request)?.split(self.partitions);
        Ok(Plan::new(IdReader, partitions))
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offset {
    /// The first id that has not been read.
    pub next: i64,
}

impl RustRange {
    /// Depends on no earlier call, so that a restarted reader agrees with the one before it.
    fn available(&self) -> Result<i64> {
        match (&self.pace, self.end) {
            (Some(pace), end) => Ok(pace.reach(self.start)?.min(end.unwrap_or(i64::MAX))),
            (None, Some(end)) => Ok(end),
            (None, None) => bail!("a stream needs the option 'end' or 'rows_per_second'"),
        }
    }
}

impl MicroBatchStream for RustRange {
    type Offset = Offset;
    type Reader = IdReader;

    fn initial_offset(&mut self) -> Result<Offset> {
        // A stream that could never advance fails before its host writes a checkpoint.
        self.available()?;
        Ok(Offset { next: self.start })
    }

    fn latest_offset(&mut self) -> Result<Offset> {
        self.reached = self.reached.max(self.available()?);
        Ok(Offset { next: self.reached })
    }

    fn plan_range(&mut self, request: &RangeRequest<Offset>) -> Result<Plan<IdReader>> {
        let ids = between(&request.start, &request.end)?;
        self.reached = self.reached.max(ids.end());
        Ok(Plan::new(IdReader, ids.split(self.partitions)))
    }
}

impl AdmissionControl for RustRange {
    fn limit_range(&mut self, start: Offset, end: Offset, max_rows: u64) -> Result<Offset> {
        let next = between(&start, &end)?.first(max_rows).end();
        Ok(Offset { next })
    }
}

fn between(start: &Offset, end: &Offset) -> Result<Ids> {
    let (start, end) = (start.next, end.next);
    // After an empty batch the host would go on from `end`, and read those ids again.
    ensure!(
        start <= end,
        "the stream cannot go back from {start} to {end}: its options have changed, or the clock \
         was set back"
    );
    Ok(Ids::new(start, end))
}
