//! A source with its options.

use anyhow::{Context, bail, ensure};

use super::Object;
use super::state::WriteTerms;
use crate::schema::encode_schema;
use crate::{Capability, Options, Result, Source, wire};

/// An open source. It is a handle itself, or turns into the handle of one operation.
pub(super) trait Instance: Object {
    fn capabilities(&self) -> Vec<i32>;

    fn scan(self: Box<Self>, schema: wire::StructType) -> Result<Box<dyn Object>>;

    fn stream(self: Box<Self>, schema: wire::StructType) -> Result<Box<dyn Object>>;

    fn writer(self: Box<Self>, terms: WriteTerms) -> Result<Box<dyn Object>>;
}

pub(super) fn open<S: Source>(options: &Options) -> Result<Box<dyn Instance>> {
    Ok(Box::new(DataSource(S::open(options)?)))
}

struct DataSource<S>(S);

impl<S: Source> DataSource<S> {
    fn has(&self, capability: Capability) -> bool {
        let declared = match capability {
            Capability::Scan => S::OPERATIONS.scan.is_some(),
            Capability::Stream => S::OPERATIONS.stream.is_some(),
            Capability::BatchWrite => S::OPERATIONS.batch_write.is_some(),
            Capability::StreamingWrite => S::OPERATIONS.streaming_write.is_some(),
            Capability::Truncate => {
                S::OPERATIONS.truncate
                    && (self.has(Capability::BatchWrite) || self.has(Capability::StreamingWrite))
            }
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

    fn scan(self: Box<Self>, schema: wire::StructType) -> Result<Box<dyn Object>> {
        let operation = S::OPERATIONS
            .scan
            .filter(|_| self.has(Capability::Scan))
            .with_context(|| format!("{} cannot be scanned", S::NAME))?;
        (operation.open_planner)(self.0, schema)
    }

    fn stream(self: Box<Self>, schema: wire::StructType) -> Result<Box<dyn Object>> {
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
    fn call(&mut self, call: wire::Call) -> Result<Option<wire::Reply>> {
        let wire::Call::InferSchema(_) = call else {
            bail!("a data source takes no call but InferSchema");
        };
        let schema = self.0.schema()?.as_deref().map(encode_schema).transpose()?;
        Ok(Some(wire::Reply::InferSchema(wire::InferSchemaReply {
            schema,
        })))
    }
}
