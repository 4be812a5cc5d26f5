//! Committing or aborting one write.

use anyhow::{Context, anyhow, bail, ensure};

use super::Object;
use super::data_writer::{self, OpenTask};
use super::state::{self, WriteKind, WriteTerms, WriterState};
use crate::abi::guard;
use crate::sink::Message;
use crate::wire::{self, Call, Reply};
use crate::{CommitRequest, Result, Sink};

/// The entry points of [`Sink`], for code that knows only that `S` is a source.
pub(crate) struct WriteOperation<S> {
    pub(super) open_writer: fn(S, WriteTerms) -> Result<Box<dyn Object>>,
    pub(super) open_task: OpenTask,
}

impl<S: Sink> WriteOperation<S> {
    pub(crate) const fn new() -> Self {
        Self {
            open_writer: Writer::open,
            open_task: data_writer::open::<S::Writer>,
        }
    }
}

struct Writer<S> {
    sink: S,
    terms: WriteTerms,
    /// The outcome of `begin`, which is not repeated even if it failed.
    state: Option<Result<Vec<u8>>>,
    committed_epoch: Option<i64>,
    aborted_epoch: Option<i64>,
}

impl<S: Sink> Writer<S> {
    fn open(sink: S, terms: WriteTerms) -> Result<Box<dyn Object>> {
        terms.request()?;
        Ok(Box::new(Self {
            sink,
            terms,
            state: None,
            committed_epoch: None,
            aborted_epoch: None,
        }))
    }

    fn serialize(&mut self) -> Result<Vec<u8>> {
        let state = self.state.get_or_insert_with(|| {
            guard(|| {
                let factory = self.sink.begin(&self.terms.request()?)?;
                WriterState::encode(S::NAME, WriteKind::Sink, self.terms.clone(), &factory)
            })
        });
        let state = state.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        Ok(state.clone())
    }

    fn commit(&mut self, commit: wire::Commit) -> Result<()> {
        let epoch = Some(commit.epoch_id);
        ensure!(self.aborted_epoch != epoch, "the write was aborted");
        // A sink knows the epochs that it has committed, but would append a batch write twice.
        ensure!(
            self.committed_epoch != epoch || self.terms.query_id.is_some(),
            "the write is already committed"
        );
        let messages = commit.messages.iter().enumerate().map(|(partition, task)| {
            ensure!(task.committed, "partition {partition} has not committed");
            decode_message::<S>(partition, task)
        });
        let request = self.request(commit.epoch_id, messages.collect::<Result<_>>()?)?;
        self.sink.commit(request)?;
        self.committed_epoch = epoch;
        Ok(())
    }

    fn abort(&mut self, abort: wire::Abort) -> Result<()> {
        let epoch = Some(abort.epoch_id);
        ensure!(
            self.committed_epoch != epoch,
            "the write is already committed"
        );
        self.aborted_epoch = epoch;
        // One bad message must not keep the sink from cleaning up after the other tasks.
        let messages = abort.messages.iter().enumerate().map(|(partition, task)| {
            let message = task.committed.then(|| decode_message::<S>(partition, task));
            message?
                .inspect_err(|error| log::warn!("aborting without {error:#}"))
                .ok()
        });
        let request = self.request(abort.epoch_id, messages.collect())?;
        self.sink.abort(request)
    }

    fn request<M>(&self, epoch_id: i64, messages: Vec<M>) -> Result<CommitRequest<M>> {
        Ok(CommitRequest {
            write: self.terms.request()?,
            epoch: self.terms.epoch(epoch_id)?,
            messages,
        })
    }
}

fn decode_message<S: Sink>(partition: usize, task: &wire::TaskMessage) -> Result<Message<S>> {
    guard(|| state::decode(&task.message))
        .with_context(|| format!("the commit message of partition {partition}"))
}

impl<S: Sink> Object for Writer<S> {
    fn call(&mut self, call: Call) -> Result<Option<Reply>> {
        match call {
            Call::Serialize(_) => Ok(Some(Reply::Serialize(wire::SerializeReply {
                state: self.serialize()?,
            }))),
            Call::Commit(commit) => self.commit(commit).map(|()| None),
            Call::Abort(abort) => self.abort(abort).map(|()| None),
            _ => bail!("a writer does not take this call"),
        }
    }
}
