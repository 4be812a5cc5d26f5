//! Write a data source in Rust that Java, Spark, Flink and Trino can read.
//!
//! Implement [`Source`], [`Scan`] and [`ReaderFactory`], call [`export!`], and build a `cdylib` named
//! `spark_datasource_<name>`. Add [`MicroBatchStream`] for streams, [`Sink`] for writes, [`Catalog`] for
//! several tables, and [`FileFormat`] for files that the host lists and commits. The module [`files`] reaches local files
//! and those of the host's stores.
//!
//! The crate re-exports the `arrow` that it was built with, and `log`, whose records go to the host.
//! Errors are those of `anyhow`. A panic becomes an error too.
//!
//! ```
#![doc = include_str!("../examples/squares.rs")]
//! # fn main() {}
//! ```
#![warn(missing_docs)]
#![deny(unsafe_code)]

#[expect(unsafe_code, missing_docs)]
mod abi;
mod batch;
mod catalog;
mod file;
pub mod files;
mod layout;
mod metric;
mod objects;
mod options;
pub mod predicate;
mod push;
mod pushdown;
mod read;
mod scan;
pub mod schema;
mod sink;
mod source;
mod stream;
mod task;
#[doc(hidden)]
pub mod wire;
mod write;

pub use anyhow::{self, Context, Error, Result, bail, ensure};
pub use {arrow, log};

pub use catalog::Catalog;
pub use file::{FileFormat, FileRange, FileRead, FileWrite, FileWriterFactory};
pub use layout::{Layout, PartitionAttributes};
pub use metric::{Counter, Metric};
pub use options::Options;
pub use push::BatchSender;
pub use pushdown::{Aggregate, Aggregation, SortKey, TopN};
pub use read::{Batches, ReadRequest, ReaderFactory};
pub use scan::{Plan, PredicateUse, Scan, ScanRequest, Statistics};
pub use sink::{CommitRequest, Sink, WriteMode, WriteRequest};
pub use source::{Capability, Operations, Source};
pub use stream::{AdmissionControl, MicroBatchStream, RangeRequest};
pub use task::TaskContext;
pub use write::{TaskRequest, TaskWriter, WriterFactory};

/// What [`export!`] expands to, and what the crates beside this one need. It is not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::abi::{ABI_VERSION, Host, Sink, call, close, last_error, open, stream};
    pub use crate::abi::{Buffer, FileFunction, connect, read_local_ranges};
    pub use crate::objects::{Registration, check_names};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust-pushdown.md")]
struct PushdownManual;
