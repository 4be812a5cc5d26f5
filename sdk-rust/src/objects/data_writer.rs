//! One attempt to write one partition.

use anyhow::{Context, anyhow, bail, ensure};
use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::SchemaRef;
use serde::Serialize;

use super::{HostBatches, Object, state};
use crate::abi::guard;
use crate::batch::{Conformer, Encodings};
use crate::wire::{self, Call, Reply};
use crate::{Result, TaskContext, TaskRequest, TaskWriter, WriterFactory};

/// [`open`] for one type of factory.
pub(super) type OpenTask = fn(&[u8], TaskRequest) -> Result<Box<dyn Object>>;

pub(super) fn open<F: WriterFactory>(
    factory: &[u8],
    request: TaskRequest,
) -> Result<Box<dyn Object>> {
    let factory: F = state::decode(factory).context("the writer factory")?;
    open_with(request, |request| factory.create(request))
}

pub(super) fn open_with<W: TaskWriter<Message: Serialize>>(
    request: TaskRequest,
    create: impl FnOnce(TaskRequest) -> Result<W>,
) -> Result<Box<dyn Object>> {
    Ok(Box::new(DataWriter {
        schema: request.write.schema.clone(),
        task: request.task.clone(),
        stage: Stage::Writing,
        writer: create(request)?,
    }))
}

struct DataWriter<W> {
    writer: W,
    schema: SchemaRef,
    task: TaskContext,
    stage: Stage,
}

enum Stage {
    Writing,
    /// Rows may be missing, so only an abort can follow.
    Failed(String),
    Committed(Vec<u8>),
    Aborted,
}

impl<W: TaskWriter<Message: Serialize>> DataWriter<W> {
    /// Runs a step of an attempt that is still writing. Its failure is that of the attempt.
    fn advance(&mut self, step: impl FnOnce(&mut Self) -> Result<Stage>) -> Result<()> {
        match &self.stage {
            Stage::Writing => {}
            Stage::Failed(cause) => bail!("the task has failed: {cause}"),
            Stage::Committed(_) => bail!("the task is already committed"),
            Stage::Aborted => bail!("the task was aborted"),
        }
        self.stage = guard(|| step(self))
            .inspect_err(|error| self.stage = Stage::Failed(format!("{error:#}")))?;
        Ok(())
    }

    fn commit(&mut self) -> Result<Vec<u8>> {
        if let Stage::Committed(message) = &self.stage {
            return Ok(message.clone());
        }
        self.advance(|this| {
            let message = state::encode(&this.writer.commit()?).context("the commit message")?;
            Ok(Stage::Committed(message))
        })?;
        self.commit()
    }

    fn abort(&mut self) -> Result<()> {
        match self.stage {
            Stage::Committed(_) => bail!("the task is already committed"),
            Stage::Aborted => Ok(()),
            Stage::Writing | Stage::Failed(_) => {
                self.stage = Stage::Aborted;
                self.writer.abort()
            }
        }
    }
}

impl<W: TaskWriter<Message: Serialize>> Object for DataWriter<W> {
    fn call(&mut self, call: Call) -> Result<Option<Reply>> {
        match call {
            Call::CommitDataWriter(_) => {
                Ok(Some(Reply::CommitDataWriter(wire::CommitDataWriterReply {
                    message: self.commit()?,
                })))
            }
            Call::AbortDataWriter(_) => self.abort().map(|()| None),
            _ => bail!("a data writer does not take this call"),
        }
    }

    fn write(&mut self, batches: &mut HostBatches) -> Result<()> {
        self.advance(|this| {
            let mut input = Input {
                batches,
                conformer: Conformer::new(this.schema.clone(), Encodings::Declared),
                schema: &this.schema,
                task: &this.task,
                failure: None,
            };
            let outcome = this.writer.write(&mut input);
            let unread = outcome.is_ok() && input.next().is_some();
            // The input's failure is the cause, whatever the author has made of it.
            if let Some(cause) = input.failure {
                bail!(cause);
            }
            outcome?;
            ensure!(
                !unread,
                "the writer returned before it had read every batch"
            );
            Ok(Stage::Writing)
        })
    }
}

/// The host's batches in the declared types. The first error ends them, and is remembered.
struct Input<'call, 'host> {
    batches: &'call mut HostBatches<'host>,
    conformer: Conformer,
    schema: &'call SchemaRef,
    task: &'call TaskContext,
    failure: Option<String>,
}

impl Input<'_, '_> {
    fn pull(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            self.task.check_cancelled()?;
            let Some(batch) = self.batches.next().transpose()? else {
                return Ok(None);
            };
            if batch.num_rows() > 0 {
                let columns = self.conformer.conform(&batch)?;
                let rows = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
                let batch = RecordBatch::try_new_with_options(self.schema.clone(), columns, &rows)?;
                return Ok(Some(batch));
            }
        }
    }
}

impl Iterator for Input<'_, '_> {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failure.is_some() {
            return None;
        }
        guard(|| self.pull())
            .map_err(|error| anyhow!("{}", self.failure.insert(format!("{error:#}"))))
            .transpose()
    }
}
