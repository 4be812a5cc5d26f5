//! `native_parquet`: Parquet files, with the types and values of Spark's built-in reader and writer,
//! and Arrow's types for what Spark lacks.
//!
//! `format` decodes or encodes one file, and knows nothing of listing. Three parts build on it: `table`
//! finds files and divides them among tasks, `sink` publishes a write all at once, and `file_format`
//! serves a host that does both of those itself. `pruning` says what a predicate can do with rows of
//! which only bounds are known.

mod allocator;
mod file_format;
mod format;
mod metrics;
mod pruning;
mod settings;
mod sink;
mod table;

use std::cell::OnceCell;

use arrow::datatypes::{Schema, SchemaRef};
use file_listing::Finder;
use nativesource::predicate::Expression;
use nativesource::{
    Aggregation, Metric, Operations, Options, Plan, PredicateUse, Result, Scan, ScanRequest,
    Source, Statistics, TopN,
};

use settings::ReadSettings;
use table::Table;
pub use table::TableReader;

nativesource::export!(NativeParquet);

/// The source. Each operation checks the options that it uses, so that a session's settings for
/// writes cannot fail a read.
pub struct NativeParquet {
    options: Options,
    table: OnceCell<Table>,
    staging: Option<sink::Staging>,
}

impl NativeParquet {
    /// The files are listed once, for the schema, the statistics and the plan.
    fn table(&self) -> Result<&Table> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        self.refuse_unknown_options()?;
        let table = Table::list(&self.options)?;
        Ok(self.table.get_or_init(|| table))
    }

    /// A file format never does this, since its host passes on options of its own.
    fn refuse_unknown_options(&self) -> Result<()> {
        let supplied = settings::SPARK_SETTINGS.iter().map(|(option, _)| option);
        let supplied = supplied.filter(|option| !settings::STAND_IN_OPTIONS.contains(option));
        let own = table::OPTIONS.iter().chain(settings::OWN_OPTIONS);
        Finder::refuse_unknown(&self.options, own.chain(supplied).copied())
    }
}

impl Source for NativeParquet {
    const NAME: &str = "native_parquet";
    const OPERATIONS: Operations<Self> = Operations::new()
        .arrow_types()
        .host_files()
        .scan()
        .exact_filters()
        .runtime_filters()
        .aggregates()
        .top_n()
        .nested_fields()
        .partition_attributes()
        .batch_write()
        .truncate()
        .partitioned_write()
        .file_read()
        .file_write();
    const METRICS: &[Metric] = metrics::ALL;

    fn open(options: &Options) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            table: OnceCell::new(),
            staging: None,
        })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        self.table()?.schema().map(Some)
    }
}

impl Scan for NativeParquet {
    type Reader = TableReader;

    fn accept_predicate(&self, predicate: &Expression, schema: &Schema) -> PredicateUse {
        match format::can_evaluate(predicate, schema) {
            true => PredicateUse::Complete,
            false => PredicateUse::Unused,
        }
    }

    fn accept_aggregation(&self, aggregation: &Aggregation, request: &ScanRequest) -> Result<bool> {
        Ok(self.table()?.can_aggregate(aggregation, request))
    }

    fn accept_top_n(&self, top_n: &TopN, request: &ScanRequest) -> Result<bool> {
        Ok(self.table()?.can_order(top_n, request))
    }

    fn accept_limit(&self, _: usize) -> bool {
        true
    }

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn accept_fields(&self, columns: &Schema) -> bool {
        let settings = ReadSettings::parse(&self.options);
        settings.is_ok_and(|settings| format::can_prune(columns.fields(), &settings))
    }

    fn runtime_filter_columns(&self, schema: &Schema) -> Vec<Vec<String>> {
        format::comparable_paths(schema.fields())
    }

    fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        self.table()?.statistics(request)
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<TableReader>> {
        table::plan(self.table()?, request)
    }
}
