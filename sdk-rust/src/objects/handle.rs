//! An object with the extensions that are in force for it.

use anyhow::{Context, bail, ensure};
use arrow::datatypes::SchemaRef;
use prost::Message;

use super::Object;
use super::secrets::{self, Secrets};
use crate::Result;
use crate::metric::Counters;
use crate::schema::{encode_arrow_schema, encode_schema};
use crate::wire::{self, Call, Extension, ExtensionCall, ExtensionReply, Reply};

/// What the host's pointer stands for.
pub(crate) struct Handle {
    pub(crate) object: Box<dyn Object>,
    pub(super) extensions: Vec<Extension>,
    /// Those of a partition reader or a data writer.
    pub(super) counters: Option<Counters>,
    /// What its states must bring to the tasks, because the host will not.
    pub(super) carried: Secrets,
}

impl Handle {
    /// Answers a `CallRequest` with the bytes of the reply.
    pub(crate) fn call(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let request = wire::CallRequest::decode(bytes).context("malformed CallRequest")?;
        let added = wire::CallRequestCompanion::decode(bytes).context("malformed CallRequest")?;
        let mut answer = wire::CallReply::default();
        let mut companion = wire::CallReplyCompanion::default();
        match (request.call, added.call) {
            (Some(Call::InferSchema(_)), None) => {
                let reply = self.describe(self.object.schema()?, &mut companion)?;
                answer.reply = Some(Reply::InferSchema(reply));
            }
            (Some(call), None) => answer.reply = self.object.call(call)?,
            (None, Some(call)) => {
                companion.reply = Some(self.extension_call(call, &mut companion)?)
            }
            (None, None) => bail!("this library does not know the call"),
            (Some(_), Some(_)) => bail!("malformed CallRequest: it holds two calls"),
        }
        if matches!(answer.reply, Some(Reply::CommitDataWriter(_)))
            && self.extensions.contains(&Extension::Metrics)
        {
            companion.final_metrics = self.counters.as_ref().map(Counters::encode);
        }
        if matches!(answer.reply, Some(Reply::PlanPartitions(_)))
            && self.extensions.contains(&Extension::PartitionAttributes)
        {
            companion.layout = self.object.layout()?;
        }
        if let (Some(Reply::Serialize(reply)), _)
        | (
            _,
            Some(ExtensionReply::PlanFileReads(reply) | ExtensionReply::PlanFileWrites(reply)),
        ) = (&mut answer.reply, &mut companion.reply)
        {
            secrets::wrap(&self.carried, &mut reply.state)?;
        }
        let mut bytes = answer.encode_to_vec();
        companion.encode(&mut bytes)?;
        Ok(bytes)
    }

    /// The schema in its basic form, and in the companion with Arrow's types if those are in force.
    fn describe(
        &self,
        schema: Option<SchemaRef>,
        companion: &mut wire::CallReplyCompanion,
    ) -> Result<wire::InferSchemaReply> {
        let schema = schema.as_deref();
        if self.extensions.contains(&Extension::ArrowTypes) {
            companion.arrow_schema = schema.map(encode_arrow_schema).transpose()?;
        }
        Ok(wire::InferSchemaReply {
            schema: schema.map(encode_schema).transpose()?,
        })
    }

    fn extension_call(
        &mut self,
        mut call: ExtensionCall,
        companion: &mut wire::CallReplyCompanion,
    ) -> Result<ExtensionReply> {
        let extension = match call {
            ExtensionCall::EstimateStatistics(_) => Extension::Statistics,
            ExtensionCall::ReportMetrics(_) => Extension::Metrics,
            ExtensionCall::LimitRange(_) => Extension::AdmissionControl,
            ExtensionCall::InferFileSchema(_)
            | ExtensionCall::PlanFileReads(_)
            | ExtensionCall::PlanFileWrites(_) => Extension::FileFormat,
            ExtensionCall::ListNamespaces(_)
            | ExtensionCall::ListTables(_)
            | ExtensionCall::FindTable(_) => Extension::Catalog,
            ExtensionCall::PruneFields(_) => Extension::NestedFields,
            ExtensionCall::PushAggregates(_) => Extension::Aggregates,
            ExtensionCall::PushTopN(_) => Extension::TopN,
            ExtensionCall::ListRuntimeFilterColumns(_) => Extension::RuntimeFilters,
        };
        ensure!(
            self.extensions.contains(&extension),
            "the extension {extension:?} is not in force for this handle"
        );
        if let ExtensionCall::PlanFileReads(wire::PlanFileReads { arrow_schema, .. })
        | ExtensionCall::PruneFields(wire::PruneFields { arrow_schema, .. })
        | ExtensionCall::PlanFileWrites(wire::PlanFileWrites { arrow_schema, .. }) = &mut call
            && !self.extensions.contains(&Extension::ArrowTypes)
        {
            *arrow_schema = None;
        }
        match (call, &self.counters) {
            (ExtensionCall::InferFileSchema(request), _) => {
                let schema = self.object.file_schema(&request.paths)?;
                self.describe(schema, companion)
                    .map(ExtensionReply::InferFileSchema)
            }
            (ExtensionCall::ReportMetrics(_), Some(counters)) => {
                Ok(ExtensionReply::ReportMetrics(counters.encode()))
            }
            (call, _) => self.object.extension_call(call),
        }
    }
}
