//! The objects behind handles. Each answers the contract's messages by calling an author's traits.

mod data_source;
mod data_writer;
mod partition_reader;
mod planner;
mod registration;
mod state;
mod stream_planner;
mod writer;

use anyhow::{Context, bail, ensure};
use arrow::array::RecordBatch;
use prost::Message;

use crate::batch::Encodings;
use crate::{Result, TaskContext, TaskRequest, wire};
pub(crate) use partition_reader::PartitionBatches;
pub(crate) use planner::ReadOperation;
use registration::find;
pub use registration::{Registration, check_names};
use state::{ReaderState, WriteTerms, WriterState};
pub(crate) use writer::WriteOperation;

const PROTOCOL_VERSION: i32 = 1;

/// The input of a `Write`, in the host's own types.
pub(crate) type HostBatches<'host> = dyn Iterator<Item = Result<RecordBatch>> + 'host;

/// What a handle stands for.
pub(crate) trait Object: Send {
    /// Answers `spark_ds_call`.
    fn call(&mut self, _call: wire::Call) -> Result<Option<wire::Reply>> {
        bail!("this handle takes no calls")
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

/// Answers an `OpenRequest` with an object and the bytes of the reply.
pub(crate) fn open(
    sources: &[Registration],
    ask_host: Option<extern "C" fn(i64) -> bool>,
    bytes: &[u8],
) -> Result<(Box<dyn Object>, Vec<u8>)> {
    let request = wire::OpenRequest::decode(bytes).context("malformed OpenRequest")?;
    let offer = wire::OpenRequestCompanion::decode(bytes).context("malformed OpenRequest")?;
    ensure!(
        request.protocol_version == PROTOCOL_VERSION,
        "expected protocol version {PROTOCOL_VERSION} but found {}",
        request.protocol_version
    );
    let mut reply = wire::OpenReply::default();
    let mut taken = wire::OpenReplyCompanion::default();
    let mut encodings = Encodings::Declared;
    if offer
        .extensions()
        .any(|extension| extension == wire::Extension::Encodings)
    {
        taken.push_extensions(wire::Extension::Encodings);
        encodings = Encodings::Any;
    }

    let object = match request
        .object
        .context("this library does not know the kind of object")?
    {
        wire::Object::DataSource(source) => {
            let instance = find(sources, &source.name)?.open(source)?;
            reply.capabilities = instance.capabilities();
            instance
        }
        wire::Object::BatchReader(reader) => {
            let source = reader.data_source.unwrap_or_default();
            let instance = find(sources, &source.name)?.open(source)?;
            instance.scan(reader.schema.unwrap_or_default())?
        }
        wire::Object::PartitionReader(reader) => {
            let state: ReaderState =
                state::decode(&reader.reader_state).context("the reader's state")?;
            let request =
                crate::ReadRequest::new(state.terms.request()?, task(reader.task, ask_host));
            let open = find(sources, &state.source)?.partition_opener(state.kind)?;
            open(&state.factory, &reader.partition, request, encodings)?
        }
        wire::Object::StreamReader(reader) => {
            let source = reader.data_source.unwrap_or_default();
            let instance = find(sources, &source.name)?.open(source)?;
            instance.stream(reader.schema.unwrap_or_default())?
        }
        wire::Object::Writer(writer) => {
            let terms = WriteTerms::new(&writer)?;
            let source = writer.data_source.unwrap_or_default();
            find(sources, &source.name)?.open(source)?.writer(terms)?
        }
        wire::Object::DataWriter(writer) => {
            let state: WriterState =
                state::decode(&writer.writer_state).context("the writer's state")?;
            let request = TaskRequest {
                write: state.terms.request()?,
                epoch: state.terms.epoch(writer.epoch_id)?,
                task: task(writer.task, ask_host),
            };
            let open = find(sources, &state.source)?.task_opener()?;
            open(&state.factory, request)?
        }
    };
    Ok((
        object,
        [reply.encode_to_vec(), taken.encode_to_vec()].concat(),
    ))
}

fn task(
    task: Option<wire::TaskContext>,
    ask_host: Option<extern "C" fn(i64) -> bool>,
) -> TaskContext {
    task.map_or_else(TaskContext::default, |task| TaskContext {
        stage_id: task.stage_id,
        stage_attempt_number: task.stage_attempt_number,
        partition_id: task.partition_id,
        attempt_number: task.attempt_number,
        task_attempt_id: task.task_attempt_id,
        ask_host,
        cancelled: Default::default(),
    })
}
