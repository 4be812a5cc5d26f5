//! The offsets and the ranges of one stream.

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Object;
use super::partition_reader;
use super::planner::ReadOperation;
use super::state::{HostSchema, ReadKind, SerializedPlan, Terms};
use crate::wire::{self, Call, ExtensionCall, ExtensionReply, Reply};
use crate::{AdmissionControl, MicroBatchStream, RangeRequest, Result};

impl<S: MicroBatchStream> ReadOperation<S> {
    pub(crate) const fn stream() -> Self {
        Self {
            open_planner: StreamPlanner::open,
            open_partition: partition_reader::open::<S::Reader>,
        }
    }
}

struct StreamPlanner<S> {
    source: S,
    terms: Terms,
    /// The last range, if it could be planned. Spark asks for each range several times.
    planned: Option<(wire::PlanStreamPartitions, SerializedPlan)>,
}

impl<S: MicroBatchStream> StreamPlanner<S> {
    fn open(source: S, schema: HostSchema) -> Result<Box<dyn Object>> {
        schema.decode()?;
        Ok(Box::new(Self {
            source,
            terms: Terms {
                table_schema: schema,
                ..Terms::default()
            },
            planned: None,
        }))
    }

    fn plan(&mut self, range: wire::PlanStreamPartitions) -> Result<&SerializedPlan> {
        let plan = match self.planned.take() {
            Some((last, plan)) if last == range => plan,
            _ => {
                let plan = self.source.plan_range(&RangeRequest::new(
                    self.terms.request()?,
                    decode_offset(&range.start_json)?,
                    decode_offset(&range.end_json)?,
                ))?;
                SerializedPlan::new(S::NAME, ReadKind::Stream, self.terms.clone(), plan)?
            }
        };
        Ok(&self.planned.insert((range, plan)).1)
    }
}

impl<S: MicroBatchStream> Object for StreamPlanner<S> {
    fn call(&mut self, call: Call) -> Result<Option<Reply>> {
        Ok(Some(match call {
            Call::InitialOffset(_) => {
                Reply::InitialOffset(encode_offset(&self.source.initial_offset()?)?)
            }
            Call::LatestOffset(_) => {
                Reply::LatestOffset(encode_offset(&self.source.latest_offset()?)?)
            }
            Call::PlanStreamPartitions(range) => {
                Reply::PlanStreamPartitions(wire::PlanPartitionsReply {
                    partitions: self.plan(range)?.partitions.clone(),
                })
            }
            Call::Serialize(_) => {
                let (_, plan) = self.planned.as_ref().context("no range is planned")?;
                Reply::Serialize(wire::SerializeReply {
                    state: plan.state.clone(),
                })
            }
            Call::CommitOffset(request) => {
                let end = decode_offset(&request.end_json)?;
                return self.source.commit_offset(end).map(|()| None);
            }
            _ => bail!("a stream reader does not take this call"),
        }))
    }

    fn extension_call(&mut self, call: ExtensionCall) -> Result<ExtensionReply> {
        match (call, S::OPERATIONS.limit_range) {
            (ExtensionCall::LimitRange(range), Some(limit)) => {
                limit(&mut self.source, &range).map(ExtensionReply::LimitRange)
            }
            _ => bail!("a stream reader does not take this call"),
        }
    }
}

/// [`limit_range`] for one type of source.
pub(crate) type LimitRange<S> = fn(&mut S, &wire::LimitRange) -> Result<wire::OffsetReply>;

pub(crate) fn limit_range<S: AdmissionControl>(
    source: &mut S,
    range: &wire::LimitRange,
) -> Result<wire::OffsetReply> {
    ensure!(
        range.max_rows > 0,
        "expected a limit of 1 row or more but found {}",
        range.max_rows
    );
    let (start, end) = (
        decode_offset(&range.start_json)?,
        decode_offset(&range.end_json)?,
    );
    encode_offset(&source.limit_range(start, end, range.max_rows.unsigned_abs())?)
}

fn encode_offset<O: Serialize + DeserializeOwned>(offset: &O) -> Result<wire::OffsetReply> {
    let mut json = serde_json::to_value(offset).context("the offset cannot be serialized")?;
    // Keys are in order already, unless another crate has turned on serde_json's `preserve_order`.
    json.sort_all_objects();
    let offset_json = json.to_string();
    // An offset that cannot come back, such as NaN, would stay in a checkpoint and block its query.
    decode_offset::<O>(&offset_json)?;
    Ok(wire::OffsetReply { offset_json })
}

fn decode_offset<O: DeserializeOwned>(json: &str) -> Result<O> {
    serde_json::from_str(json).context("the offset cannot be deserialized")
}
