//! The bytes that travel from a planner to its tasks.

use std::sync::Arc;

use anyhow::{Context, ensure};
use prost::Message;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::predicate::Expression;
use crate::schema::decode_schema;
use crate::{Result, ScanRequest, wire};

/// The first byte of every state and partition. Postcard follows it.
const FORMAT_VERSION: u8 = 1;

/// The reply to `Serialize`.
#[derive(Serialize, Deserialize)]
pub(super) struct ReaderState {
    /// The request that opens a partition names no source.
    pub source: String,
    pub terms: Terms,
    pub factory: Vec<u8>,
}

/// What was negotiated, in the forms that the host sent.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Terms {
    pub table_schema: Vec<u8>,
    pub projection: Option<Vec<usize>>,
    pub predicates: Vec<String>,
    pub limit: Option<usize>,
}

impl Terms {
    pub(super) fn request(&self) -> Result<ScanRequest> {
        let table_schema = wire::StructType::decode(self.table_schema.as_slice())?;
        let mut request = ScanRequest::new(decode_schema(&table_schema)?);
        if let Some(projection) = &self.projection {
            request.schema = Arc::new(request.table_schema.project(projection)?);
            request.projection.clone_from(projection);
        }
        let predicates = self
            .predicates
            .iter()
            .map(|json| Expression::from_json(json));
        request.predicates = predicates.collect::<Result<_>>()?;
        request.limit = self.limit;
        Ok(request)
    }
}

pub(super) fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    postcard::to_extend(value, vec![FORMAT_VERSION]).context("it cannot be serialized")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (&version, body) = bytes.split_first().context("it is empty")?;
    ensure!(
        version == FORMAT_VERSION,
        "expected format version {FORMAT_VERSION} but found {version}"
    );
    let (value, rest) = postcard::take_from_bytes(body).context("it cannot be deserialized")?;
    ensure!(
        rest.is_empty(),
        "it cannot be deserialized: {} bytes are left over",
        rest.len()
    );
    Ok(value)
}
