//! The bytes that travel between a planner or a writer and its tasks.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use arrow::datatypes::SchemaRef;
use prost::Message;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::predicate::Expression;
use crate::schema::{decode_arrow_schema, decode_schema};
use crate::{
    Aggregation, Layout, Plan, ReaderFactory, Result, ScanRequest, TopN, WriteMode, WriteRequest,
    wire,
};

/// The first byte of every state, partition and commit message. Postcard follows it.
const FORMAT_VERSION: u8 = 1;

/// A plan as the host gets it.
pub(super) struct SerializedPlan {
    pub state: Vec<u8>,
    pub partitions: Vec<Vec<u8>>,
    pub layout: Layout,
}

impl SerializedPlan {
    pub(super) fn new<R: ReaderFactory>(
        source: &str,
        kind: ReadKind,
        terms: Terms,
        plan: Plan<R>,
    ) -> Result<Self> {
        let partitions = plan.partitions.iter().map(encode);
        Ok(Self {
            state: ReaderState::encode(source, kind, terms, &plan.reader)?,
            partitions: partitions.collect::<Result<_>>().context("a partition")?,
            layout: plan.layout,
        })
    }
}

/// A source's scans, streams and files may have different types of factory.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum ReadKind {
    Scan,
    Stream,
    File,
}

/// The reply to a reader's `Serialize`, or to `PlanFileReads`.
#[derive(Serialize, Deserialize)]
pub(super) struct ReaderState {
    /// The request that opens a partition names no source.
    pub source: String,
    pub kind: ReadKind,
    pub terms: Terms,
    pub factory: Vec<u8>,
}

impl ReaderState {
    pub(super) fn encode(
        source: &str,
        kind: ReadKind,
        terms: Terms,
        factory: &impl Serialize,
    ) -> Result<Vec<u8>> {
        encode(&Self {
            source: source.to_owned(),
            kind,
            terms,
            factory: encode(factory).context("the reader factory")?,
        })
    }
}

/// The columns that the host asked for. The bytes are a `StructType`, and after it, as on the wire, a
/// companion with the `ArrowSchema` and the partition columns if there were any.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct HostSchema(Vec<u8>);

impl HostSchema {
    pub(super) fn new(
        basic: Option<wire::StructType>,
        arrow_schema: Option<wire::ArrowSchema>,
    ) -> Self {
        let companion = wire::OpenRequestCompanion {
            arrow_schema,
            ..Default::default()
        };
        Self(
            [
                basic.unwrap_or_default().encode_to_vec(),
                companion.encode_to_vec(),
            ]
            .concat(),
        )
    }

    pub(super) fn partitioned_by(mut self, partition_columns: Vec<String>) -> Self {
        let companion = wire::OpenRequestCompanion {
            partition_columns,
            ..Default::default()
        };
        self.0.extend(companion.encode_to_vec());
        self
    }

    pub(super) fn decode(&self) -> Result<SchemaRef> {
        match wire::OpenRequestCompanion::decode(&*self.0)?.arrow_schema {
            Some(schema) => decode_arrow_schema(&schema),
            None => decode_schema(&wire::StructType::decode(&*self.0)?),
        }
    }
}

/// What was negotiated, in the forms that the host sent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Terms {
    pub table_schema: HostSchema,
    pub projection: Option<Vec<usize>>,
    pub predicates: Vec<String>,
    pub limit: Option<usize>,
    /// The projected columns, if their structs are pruned.
    pub fields: Option<HostSchema>,
    pub aggregation: Option<Aggregation>,
    pub top_n: Option<TopN>,
}

impl Terms {
    pub(super) fn request(&self) -> Result<ScanRequest> {
        let mut request = ScanRequest::new(self.table_schema.decode()?);
        if let Some(projection) = &self.projection {
            request.schema = Arc::new(request.table_schema.project(projection)?);
            request.projection.clone_from(projection);
        }
        if let Some(fields) = &self.fields {
            request.schema = fields.decode()?;
        }
        let predicates = self
            .predicates
            .iter()
            .map(|json| Expression::from_json(json));
        request.predicates = predicates.collect::<Result<_>>()?;
        request.limit = self.limit;
        request.top_n.clone_from(&self.top_n);
        match &self.aggregation {
            Some(aggregation) => request.aggregated(aggregation.clone()),
            None => Ok(request),
        }
    }

    /// Whether dropping a matching row changes nothing but that row.
    pub(super) fn wants_all_rows(&self) -> bool {
        self.limit.is_none() && self.top_n.is_none() && self.aggregation.is_none()
    }
}

/// A source's sink and files may have different types of factory.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum WriteKind {
    Sink,
    File,
}

/// The reply to a writer's `Serialize`, or to `PlanFileWrites`.
#[derive(Serialize, Deserialize)]
pub(super) struct WriterState {
    /// The request that opens a data writer names no source.
    pub source: String,
    pub kind: WriteKind,
    pub terms: WriteTerms,
    pub factory: Vec<u8>,
}

impl WriterState {
    pub(super) fn encode(
        source: &str,
        kind: WriteKind,
        terms: WriteTerms,
        factory: &impl Serialize,
    ) -> Result<Vec<u8>> {
        encode(&Self {
            source: source.to_owned(),
            kind,
            terms,
            factory: encode(factory).context("the writer factory")?,
        })
    }
}

/// What a writer was opened with.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WriteTerms {
    pub schema: HostSchema,
    pub truncate: bool,
    pub query_id: Option<String>,
}

impl WriteTerms {
    pub(super) fn new(writer: &wire::Writer, schema: HostSchema) -> Result<Self> {
        // Prost's accessor would take a mode from a later host for an append.
        let Ok(mode) = wire::WriteMode::try_from(writer.mode) else {
            bail!("this library does not know write mode {}", writer.mode);
        };
        Ok(Self {
            schema,
            truncate: mode == wire::WriteMode::Truncate,
            query_id: Some(writer.query_id.clone()).filter(|id| !id.is_empty()),
        })
    }

    pub(super) fn request(&self) -> Result<WriteRequest> {
        Ok(WriteRequest {
            schema: self.schema.decode()?,
            mode: if self.truncate {
                WriteMode::Truncate
            } else {
                WriteMode::Append
            },
            query_id: self.query_id.clone(),
            partition_by: wire::OpenRequestCompanion::decode(&*self.schema.0)?.partition_columns,
        })
    }

    /// A sink can rely on an epoch and a query coming together.
    pub(super) fn epoch(&self, id: i64) -> Result<Option<i64>> {
        match (&self.query_id, id) {
            (None, -1) => Ok(None),
            (None, _) => bail!("expected epoch -1 for a batch write but found {id}"),
            (Some(_), 0..) => Ok(Some(id)),
            (Some(_), _) => bail!("expected the epoch of a streaming write but found {id}"),
        }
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
