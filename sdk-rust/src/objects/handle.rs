//! An object with the extensions that are in force for it.

use anyhow::{Context, bail, ensure};
use prost::Message;

use super::Object;
use crate::Result;
use crate::metric::Counters;
use crate::wire::{self, Extension, ExtensionCall, ExtensionReply, Reply};

/// What the host's pointer stands for.
pub(crate) struct Handle {
    pub(crate) object: Box<dyn Object>,
    pub(super) extensions: Vec<Extension>,
    /// Those of a partition reader or a data writer.
    pub(super) counters: Option<Counters>,
}

impl Handle {
    /// Answers a `CallRequest` with the bytes of the reply.
    pub(crate) fn call(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let request = wire::CallRequest::decode(bytes).context("malformed CallRequest")?;
        let added = wire::CallRequestCompanion::decode(bytes).context("malformed CallRequest")?;
        let mut answer = wire::CallReply::default();
        let mut companion = wire::CallReplyCompanion::default();
        match (request.call, added.call) {
            (Some(call), None) => answer.reply = self.object.call(call)?,
            (None, Some(call)) => companion.reply = Some(self.extension_call(call)?),
            (None, None) => bail!("this library does not know the call"),
            (Some(_), Some(_)) => bail!("malformed CallRequest: it holds two calls"),
        }
        if matches!(answer.reply, Some(Reply::CommitDataWriter(_)))
            && self.extensions.contains(&Extension::Metrics)
        {
            companion.final_metrics = self.counters.as_ref().map(Counters::encode);
        }
        let mut bytes = answer.encode_to_vec();
        companion.encode(&mut bytes)?;
        Ok(bytes)
    }

    fn extension_call(&mut self, call: ExtensionCall) -> Result<ExtensionReply> {
        let extension = match call {
            ExtensionCall::EstimateStatistics(_) => Extension::Statistics,
            ExtensionCall::ReportMetrics(_) => Extension::Metrics,
            ExtensionCall::LimitRange(_) => Extension::AdmissionControl,
            ExtensionCall::InferFileSchema(_)
            | ExtensionCall::PlanFileReads(_)
            | ExtensionCall::PlanFileWrites(_) => Extension::FileFormat,
        };
        ensure!(
            self.extensions.contains(&extension),
            "the extension {extension:?} is not in force for this handle"
        );
        match (call, &self.counters) {
            (ExtensionCall::ReportMetrics(_), Some(counters)) => {
                Ok(ExtensionReply::ReportMetrics(counters.encode()))
            }
            (call, _) => self.object.extension_call(call),
        }
    }
}
