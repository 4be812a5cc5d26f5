//! The objects behind handles. Each answers the contract's messages by calling an author's traits.

mod catalog;
mod data_source;
mod data_writer;
mod file_format;
mod handle;
mod open;
mod partition_reader;
mod planner;
mod registration;
mod secrets;
mod state;
mod stream_planner;
mod writer;

use anyhow::bail;
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;

use crate::{Result, wire};
pub(crate) use catalog::{CatalogCall, catalog_call};
pub(crate) use file_format::{FileReadOperation, FileWriteOperation, FormatOperation};
pub(crate) use handle::Handle;
pub(crate) use open::open;
pub(crate) use partition_reader::PartitionBatches;
pub(crate) use planner::ReadOperation;
pub use registration::{Registration, check_names};
pub(crate) use secrets::redact;
pub(crate) use stream_planner::{LimitRange, limit_range};
pub(crate) use writer::WriteOperation;

/// The input of a `Write`, in the host's own types.
pub(crate) type HostBatches<'host> = dyn Iterator<Item = Result<RecordBatch>> + 'host;

/// One of the contract's objects.
pub(crate) trait Object: Send {
    /// Answers a call of version 1 other than `InferSchema`.
    fn call(&mut self, _call: wire::Call) -> Result<Option<wire::Reply>> {
        bail!("this handle takes no calls")
    }

    /// Answers `InferSchema`.
    fn schema(&self) -> Result<Option<SchemaRef>> {
        bail!("this handle does not take this call")
    }

    /// Answers `InferFileSchema`.
    fn file_schema(&self, _paths: &[String]) -> Result<Option<SchemaRef>> {
        bail!("this handle does not take this call")
    }

    /// Answers any other call of an extension that is in force.
    fn extension_call(&mut self, _call: wire::ExtensionCall) -> Result<wire::ExtensionReply> {
        bail!("this handle does not take this call")
    }

    /// What comes with the reply to `PlanPartitions`.
    fn layout(&mut self) -> Result<Option<wire::ScanLayout>> {
        Ok(None)
    }

    /// Answers `Read`.
    fn read(&mut self) -> Result<PartitionBatches> {
        bail!("only a partition reader can be read")
    }

    /// Answers `Write`.
    fn write(&mut self, _batches: &mut HostBatches) -> Result<()> {
        bail!("only a data writer can be written to")
    }
}
