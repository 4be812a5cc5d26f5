//! A source with its options.

use anyhow::{Context, bail, ensure};
use arrow::datatypes::SchemaRef;

use super::state::{HostSchema, WriteTerms};
use super::{Object, file_format};
use crate::files::Files;
use crate::wire::{self, Extension, ExtensionCall, ExtensionReply};
use crate::{Capability, Options, Result, Source};

/// An open source. It is a handle itself, or turns into the handle of one operation.
pub(super) trait Instance: Object {
    fn capabilities(&self) -> Vec<i32>;

    /// The extensions that depend on the instance.
    fn extensions(&self) -> Vec<Extension>;

    fn file_format(&self) -> Option<wire::FileFormat>;

    fn scan(self: Box<Self>, schema: HostSchema) -> Result<Box<dyn Object>>;

    fn stream(self: Box<Self>, schema: HostSchema) -> Result<Box<dyn Object>>;

    fn writer(self: Box<Self>, terms: WriteTerms) -> Result<Box<dyn Object>>;
}

pub(super) fn open<S: Source>(options: &Options) -> Result<Box<dyn Instance>> {
    Ok(Box::new(DataSource(
        S::open(options)?,
        options.files().clone(),
    )))
}

struct DataSource<S>(S, Files);

impl<S: Source> DataSource<S> {
    fn has(&self, capability: Capability) -> bool {
        let writes = || self.has(Capability::BatchWrite) || self.has(Capability::StreamingWrite);
        let scans = || self.has(Capability::Scan);
        let declared = match capability {
            Capability::Scan => S::OPERATIONS.scan.is_some(),
            Capability::Stream => S::OPERATIONS.stream.is_some(),
            Capability::BatchWrite => S::OPERATIONS.batch_write.is_some(),
            Capability::StreamingWrite => S::OPERATIONS.streaming_write.is_some(),
            Capability::Truncate => S::OPERATIONS.truncate && writes(),
            Capability::PartitionedWrite => S::OPERATIONS.partitioned_write && writes(),
            Capability::ExactFilters => S::OPERATIONS.exact_filters && scans(),
            Capability::NestedFields => S::OPERATIONS.nested_fields && scans(),
            Capability::Aggregates => S::OPERATIONS.aggregates && scans(),
            Capability::TopN => S::OPERATIONS.top_n && scans(),
            Capability::PartitionAttributes => S::OPERATIONS.partition_attributes && scans(),
            Capability::RuntimeFilters => {
                S::OPERATIONS.runtime_filters && (scans() || self.has(Capability::FileRead))
            }
            Capability::Catalog => S::OPERATIONS.catalog.is_some(),
            Capability::AdmissionControl => {
                S::OPERATIONS.limit_range.is_some() && self.has(Capability::Stream)
            }
            Capability::FileRead => S::OPERATIONS.file_read.is_some(),
            Capability::FileWrite => S::OPERATIONS.file_write.is_some(),
        };
        declared && self.0.supports(capability)
    }
}

impl<S: Source> Instance for DataSource<S> {
    fn capabilities(&self) -> Vec<i32> {
        let all = [
            (Capability::Scan, wire::Capability::BatchRead),
            (Capability::Stream, wire::Capability::MicroBatchRead),
            (Capability::BatchWrite, wire::Capability::BatchWrite),
            (Capability::StreamingWrite, wire::Capability::StreamingWrite),
            (Capability::Truncate, wire::Capability::Truncate),
        ];
        all.into_iter()
            .filter_map(|(capability, number)| self.has(capability).then_some(number.into()))
            .collect()
    }

    fn extensions(&self) -> Vec<Extension> {
        let all = [
            (Capability::Scan, Extension::Statistics),
            (Capability::ExactFilters, Extension::ExactFilters),
            (Capability::AdmissionControl, Extension::AdmissionControl),
            (Capability::FileRead, Extension::FileFormat),
            (Capability::FileWrite, Extension::FileFormat),
            (Capability::PartitionedWrite, Extension::PartitionedWrites),
            (Capability::Catalog, Extension::Catalog),
            (Capability::NestedFields, Extension::NestedFields),
            (Capability::Aggregates, Extension::Aggregates),
            (Capability::TopN, Extension::TopN),
            (Capability::RuntimeFilters, Extension::RuntimeFilters),
            (
                Capability::PartitionAttributes,
                Extension::PartitionAttributes,
            ),
        ];
        all.into_iter()
            .filter_map(|(capability, extension)| self.has(capability).then_some(extension))
            .collect()
    }

    fn file_format(&self) -> Option<wire::FileFormat> {
        Some(wire::FileFormat {
            readable: self.has(Capability::FileRead),
            writable: self.has(Capability::FileWrite),
            ..(S::OPERATIONS.file_format?.describe)(&self.0)
        })
    }

    fn scan(self: Box<Self>, schema: HostSchema) -> Result<Box<dyn Object>> {
        let operation = S::OPERATIONS
            .scan
            .filter(|_| self.has(Capability::Scan))
            .with_context(|| format!("{} cannot be scanned", S::NAME))?;
        (operation.open_planner)(self.0, schema)
    }

    fn stream(self: Box<Self>, schema: HostSchema) -> Result<Box<dyn Object>> {
        let operation = S::OPERATIONS
            .stream
            .filter(|_| self.has(Capability::Stream))
            .with_context(|| format!("{} cannot be read as a stream", S::NAME))?;
        (operation.open_planner)(self.0, schema)
    }

    fn writer(self: Box<Self>, terms: WriteTerms) -> Result<Box<dyn Object>> {
        let (operation, capability, kind) = match terms.query_id {
            None => (S::OPERATIONS.batch_write, Capability::BatchWrite, "batch"),
            Some(_) => (
                S::OPERATIONS.streaming_write,
                Capability::StreamingWrite,
                "stream",
            ),
        };
        let operation = operation
            .filter(|_| self.has(capability))
            .with_context(|| format!("{} cannot be written to as a {kind}", S::NAME))?;
        ensure!(
            !terms.truncate || self.has(Capability::Truncate),
            "{} cannot be truncated",
            S::NAME
        );
        (operation.open_writer)(self.0, terms)
    }
}

impl<S: Source> Object for DataSource<S> {
    fn call(&mut self, _call: wire::Call) -> Result<Option<wire::Reply>> {
        bail!("a data source does not take this call")
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        self.0.schema()
    }

    fn file_schema(&self, paths: &[String]) -> Result<Option<SchemaRef>> {
        let format = S::OPERATIONS
            .file_format
            .context("a data source does not take this call")?;
        let paths = paths
            .iter()
            .map(|path| file_format::absolute(&self.1, path));
        (format.infer_schema)(&self.0, &paths.collect::<Result<Vec<_>>>()?)
    }

    fn extension_call(&mut self, call: ExtensionCall) -> Result<ExtensionReply> {
        Ok(match call {
            ExtensionCall::PlanFileReads(request) => {
                let operation = S::OPERATIONS
                    .file_read
                    .filter(|_| self.has(Capability::FileRead))
                    .with_context(|| format!("{} cannot read files", S::NAME))?;
                let schema = HostSchema::new(request.schema, request.arrow_schema);
                let state = (operation.plan)(&self.0, schema, request.predicates_json)?;
                ExtensionReply::PlanFileReads(wire::SerializeReply { state })
            }
            ExtensionCall::PlanFileWrites(request) => {
                let operation = S::OPERATIONS
                    .file_write
                    .filter(|_| self.has(Capability::FileWrite))
                    .with_context(|| format!("{} cannot write files", S::NAME))?;
                let schema = HostSchema::new(request.schema, request.arrow_schema);
                let state = (operation.plan)(&self.0, schema)?;
                ExtensionReply::PlanFileWrites(wire::SerializeReply { state })
            }
            call => {
                let answer = S::OPERATIONS.catalog;
                answer.context("a data source does not take this call")?(&self.0, call)?
            }
        })
    }
}
