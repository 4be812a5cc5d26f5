//! Write a data source in Rust that Java, Spark, Flink and Trino can read.
//!
//! Implement [`Source`], [`Scan`] and [`ReaderFactory`], call [`export!`], and build a `cdylib` named
//! `spark_datasource_<name>`.
//!
//! Coming in the next commits: `predicate::Filter::new(&[Expression], &Schema) -> Result<Filter>` with
//! `evaluate(&RecordBatch) -> Result<BooleanArray>` and `apply(&RecordBatch) -> Result<RecordBatch>`;
//! `schema::declared_type(&DataType) -> Option<DataType>`; `schema::convert(&ArrayRef, &DataType)`;
//! the C functions behind `export!`.
#![warn(missing_docs)]

mod options;
pub mod predicate;
mod read;
mod scan;
mod source;
mod task;

pub use anyhow::{self, Context, Error, Result, bail, ensure};
pub use {arrow, log};

pub use options::Options;
pub use read::{Batches, ReadRequest, ReaderFactory};
pub use scan::{Plan, PredicateUse, Scan, ScanRequest};
pub use source::{Capability, Operations, Source};
pub use task::TaskContext;

/// Defines the library's six C functions for one or more sources: `export!(First, Second);`
#[macro_export]
macro_rules! export {
    ($($source:ty),+ $(,)?) => {
        $(const _: $crate::Operations<$source> = <$source as $crate::Source>::OPERATIONS;)+
    };
}
