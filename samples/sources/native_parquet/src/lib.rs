//! `native_parquet`: Parquet files, with the types and values of Spark's built-in reader.
//!
//! `table` finds the files and divides them among tasks. `format` decodes a byte range of one file
//! with a given schema, and knows nothing of listing. `pruning` says what a predicate can do with
//! rows of which only bounds are known.

mod format;
mod pruning;
mod table;

use arrow::datatypes::{Schema, SchemaRef};
use nativesource::predicate::Expression;
use nativesource::{Operations, Options, Plan, PredicateUse, Result, Scan, ScanRequest, Source};

pub use table::TableReader;
use table::{Settings, Table};

// The system's allocator returns batch-sized buffers to the kernel, and then faults them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

nativesource::export!(NativeParquet);

/// The source.
pub struct NativeParquet(Settings);

impl Source for NativeParquet {
    const NAME: &str = "native_parquet";
    const OPERATIONS: Operations<Self> = Operations::new().scan();

    fn open(options: &Options) -> Result<Self> {
        Settings::parse(options).map(Self)
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Table::list(&self.0)?.schema().map(Some)
    }
}

impl Scan for NativeParquet {
    type Reader = TableReader;

    /// Rows are filtered one by one, except where a file's statistics claim that all of them match.
    fn accept_predicate(&self, _: &Expression, _: &Schema) -> PredicateUse {
        PredicateUse::Partial
    }

    fn accept_limit(&self, _: usize) -> bool {
        true
    }

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<TableReader>> {
        table::plan(Table::list(&self.0)?, &self.0, request)
    }
}
