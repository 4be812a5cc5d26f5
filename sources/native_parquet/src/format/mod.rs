//! One file: decoding a byte range of it with a given schema, or encoding it.

mod calendar;
mod decode;
mod encode;
mod failure;
mod fetch;
mod file;
mod footer;
mod inference;
mod input;
mod leaders;
mod opener;
mod paths;
mod predicates;
mod range;
mod schema;
mod stand_in;
mod statistics;
mod summary;
mod thrift;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{Fields, Schema, SchemaRef};
use file_listing::InputFile;
use nativesource::predicate::{Expression, RuntimeFilters};
use nativesource::{Error, Result, ScanRequest, ensure};

use crate::allocator;
use crate::metrics::ReadCounters;
use crate::pruning::{Standing, Zone};
use crate::settings::ReadSettings;
pub(crate) use encode::{Codec, FileWriter, Layout, WriteStandIn};
pub(crate) use failure::is_host_failure;
use failure::{in_file, refusal, skip_corrupt};
use file::ParquetFile;
pub(crate) use inference::{infer_as_spark, infer_fields};
use input::Input;
use leaders::Leaders;
pub(crate) use leaders::can_lead;
pub(crate) use opener::{FileRef, Opener, map_files};
pub(crate) use paths::{can_prune, comparable_paths, is_ordered};
pub(crate) use predicates::can_evaluate;
use predicates::{Predicate, Role};
use range::BoundFile;
pub(crate) use range::{Estimate, RangeReader};
pub(crate) use schema::{FieldIds, are_alike};
pub(crate) use stand_in::check_scan;
use summary::Summary;
pub(crate) use summary::can_summarize;

/// Arrays of one value, by position in the schema, for columns that do not come from the file.
pub(crate) type Constants = HashMap<usize, ArrayRef>;

/// A byte range of a file.
pub(crate) struct Piece {
    pub range: Range<u64>,
    /// The work of reading it, in bytes.
    pub weight: u64,
    pub rows: Option<u64>,
    pub standing: Standing,
}

impl Piece {
    pub fn whole_file(size: u64) -> Self {
        Self {
            range: 0..u64::MAX,
            weight: size,
            rows: None,
            standing: Standing::UNKNOWN,
        }
    }
}

/// What a decoder owes its predicates.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filtering {
    /// No other rows come.
    Exact,
    /// The caller applies them again, so rows are removed only where that saves it work.
    Hints,
}

/// A schema and predicates, prepared once for any number of files.
#[derive(Clone)]
pub(crate) struct Decoder {
    /// The columns of the batches, or those that a summary reads.
    output: SchemaRef,
    /// Those, and then the columns and fields that only predicates read.
    schema: SchemaRef,
    /// The exact ones come first.
    predicates: Vec<Arc<Predicate>>,
    /// They outlast a file, so a decoder with an order serves one partition.
    leaders: Option<Arc<Leaders>>,
    summary: Option<Arc<Summary>>,
    settings: Arc<ReadSettings>,
    /// How many may decode the columns of one row group.
    threads: usize,
    /// The most rows that will be asked of a file.
    limit: usize,
}

impl Decoder {
    pub fn new(scan: &ScanRequest, filtering: Filtering, settings: ReadSettings) -> Result<Self> {
        allocator::keep_freed_memory_longer();
        let widen = |selected: &Fields, paths: Vec<&[String]>| {
            let fields = paths::widen(selected, scan.table_schema.fields(), &paths, &settings);
            Arc::new(Schema::new(fields))
        };
        let aggregation = scan.aggregation.as_ref();
        let output = match aggregation {
            Some(aggregation) => widen(&Fields::empty(), aggregation.columns().collect()),
            None => scan.schema.clone(),
        };
        let keys = scan.top_n.iter().flat_map(|top_n| &top_n.order);
        let tested = scan.predicates.iter().flat_map(Expression::columns);
        let schema = widen(
            output.fields(),
            tested.chain(keys.map(|key| &key.column[..])).collect(),
        );
        let role = match filtering {
            Filtering::Exact => Role::Exact,
            Filtering::Hints => Role::Hint,
        };
        let predicates = predicates::prepare(&scan.predicates, &schema, role);
        ensure!(
            filtering == Filtering::Hints || predicates.len() == scan.predicates.len(),
            "a predicate that was not accepted is part of the scan"
        );
        let leaders = scan.top_n.as_ref().map(|it| Leaders::new(it, &schema));
        let summary = aggregation.map(|it| Summary::new(it, &output, scan.schema.clone()));
        Ok(Self {
            leaders: leaders.transpose()?.map(Arc::new),
            summary: summary.transpose()?.map(Arc::new),
            output,
            schema,
            predicates: predicates.into_iter().map(Arc::new).collect(),
            settings: settings.into(),
            threads: 1,
            limit: (scan.limit.filter(|_| filtering == Filtering::Exact)).unwrap_or(usize::MAX),
        })
    }

    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub fn with_runtime_filters(mut self, filters: &RuntimeFilters) -> Self {
        let predicates = predicates::prepare(&filters.predicates, &self.schema, Role::RuntimeHint);
        let keys = predicates::prepare_keys(&filters.key_sets, &self.schema);
        self.predicates
            .extend(predicates.into_iter().chain(keys).map(Arc::new));
        self
    }

    pub fn without_predicates(self) -> Self {
        let predicates = Vec::new();
        Self { predicates, ..self }
    }

    /// The columns that are decoded. [`Constants`] are numbered as they are.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether a file with these constants may hold a matching row.
    pub fn may_match(&self, constants: &Constants) -> bool {
        constants.is_empty()
            || self.predicates.iter().all(|predicate| {
                let outcomes = predicate.outcomes(|path| match constants.get(&path[0]) {
                    Some(value) => Zone::constant(value),
                    None => Zone::UNKNOWN,
                });
                outcomes.may_be_true
            })
    }

    /// Ascending pieces that together hold every matching row, and the checksum of the footer.
    pub fn pieces(
        &self,
        opener: &Opener,
        file: FileRef,
        constants: &Constants,
    ) -> Result<(Vec<Piece>, u32)> {
        in_file(file.path, || {
            let bound = self.bind(opener, file, constants)?;
            Ok((bound.pieces(), bound.file.footer_checksum()))
        })
    }

    /// The rows of the row groups that may match, and their size in memory.
    pub fn estimate(
        &self,
        opener: &Opener,
        file: FileRef,
        constants: &Constants,
    ) -> Result<Estimate> {
        in_file(file.path, || self.bind(opener, file, constants)?.estimate())
    }

    /// Reads the row groups whose middle byte is in `range`, which is Hadoop's rule for splits.
    /// `None` if the file is skipped as corrupt. A range from [`Self::pieces`] holds only for its footer.
    pub fn open(
        &self,
        path: &Path,
        input: &InputFile,
        footer_checksum: Option<u32>,
        range: Range<u64>,
        constants: &Constants,
        counters: &ReadCounters,
    ) -> Result<Option<RangeReader>> {
        let reader = in_file(path, || {
            let (input, verifies) = (Input::of(input)?, self.settings.hadoop_checksums());
            let file = ParquetFile::new(input, path, verifies, footer_checksum)?;
            ensure!(
                footer_checksum.is_none_or(|planned| planned == file.footer_checksum()),
                refusal(Error::msg(
                    "it changed after the scan was planned: it has another footer"
                ))
            );
            let file = BoundFile::new(file, self, constants)?;
            RangeReader::new(path, file, range, counters.clone())
        });
        let reader = skip_corrupt(reader, self.settings.ignore_corrupt_files)?;
        counters.corrupt_files.add(reader.is_none().into());
        Ok(reader)
    }

    fn bind(&self, opener: &Opener, file: FileRef, constants: &Constants) -> Result<BoundFile> {
        let file = opener.open(file, self.settings.hadoop_checksums())?;
        BoundFile::new(file, self, constants)
    }
}
