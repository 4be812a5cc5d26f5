//! A source with its options.

use anyhow::{Context, bail};

use super::Object;
use super::planner::ScanOperation;
use crate::schema::encode_schema;
use crate::{Capability, Options, Result, Source, wire};

/// An open source. It is a handle itself, or turns into the handle of one operation.
pub(super) trait Instance: Object {
    fn capabilities(&self) -> Vec<i32>;

    fn scan(self: Box<Self>, schema: wire::StructType) -> Result<Box<dyn Object>>;
}

pub(super) fn open<S: Source>(options: &Options) -> Result<Box<dyn Instance>> {
    Ok(Box::new(DataSource(S::open(options)?)))
}

struct DataSource<S>(S);

impl<S: Source> DataSource<S> {
    fn scan_operation(&self) -> Option<ScanOperation<S>> {
        S::OPERATIONS
            .scan
            .filter(|_| self.0.supports(Capability::Scan))
    }
}

impl<S: Source> Instance for DataSource<S> {
    fn capabilities(&self) -> Vec<i32> {
        let scan = self.scan_operation().map(|_| wire::Capability::BatchRead);
        scan.into_iter().map(i32::from).collect()
    }

    fn scan(self: Box<Self>, schema: wire::StructType) -> Result<Box<dyn Object>> {
        let operation = self
            .scan_operation()
            .with_context(|| format!("{} cannot be scanned", S::NAME))?;
        (operation.open_planner)(self.0, schema)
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
