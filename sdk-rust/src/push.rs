//! Readers that push their batches.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, anyhow};
use arrow::array::RecordBatch;

use crate::abi::catch;
use crate::{Batches, ReadRequest, Result, TaskContext};

impl ReadRequest {
    /// Reads with a function that sends its batches, for a cursor that borrows or is not `Send`.
    ///
    /// The function runs on a thread of its own, at most one batch ahead of the host. The partition
    /// ends when it returns, and fails if it returns an error or panics. If the host stops early,
    /// the function's task is cancelled, its next [`send`](BatchSender::send) fails, and the host
    /// waits for it to return.
    pub fn push_batches<F>(mut self, read: F) -> Result<impl Batches>
    where
        F: FnOnce(ReadRequest, &BatchSender) -> Result<()> + Send + 'static,
    {
        let task = self.task.child();
        self.task = task.clone();
        let (sender, batches) = mpsc::sync_channel(0);
        let thread = thread::Builder::new()
            .name("nativesource-push".into())
            .spawn(move || catch(|| Ok(read(self, &BatchSender(sender)))))
            .context("cannot start a thread for the reader")?;
        Ok(PushedBatches {
            running: Some((batches, thread)),
            task,
        })
    }
}

/// Takes the batches of [`ReadRequest::push_batches`].
#[derive(Debug)]
pub struct BatchSender(SyncSender<RecordBatch>);

impl BatchSender {
    /// Waits until the host takes the batch. Fails if the host has stopped reading.
    pub fn send(&self, batch: RecordBatch) -> Result<()> {
        let sent = self.0.send(batch);
        sent.map_err(|_| anyhow!("the host has stopped reading"))
    }
}

/// What the function returned, or its panic as the outer error.
type Outcome = Result<Result<()>>;

struct PushedBatches {
    running: Option<(Receiver<RecordBatch>, JoinHandle<Outcome>)>,
    task: TaskContext,
}

impl PushedBatches {
    fn join(&mut self) -> Outcome {
        let Some((batches, thread)) = self.running.take() else {
            return Ok(Ok(()));
        };
        // This wakes a function that waits in `send`.
        drop(batches);
        thread.join().map_err(|_| anyhow!("the reader panicked"))?
    }
}

impl Iterator for PushedBatches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let (batches, _) = self.running.as_ref()?;
        if let Ok(batch) = batches.recv() {
            return Some(Ok(batch));
        }
        let returned = self.join().and_then(|returned| returned);
        // A function that returned because it was cancelled must not look complete.
        let end = returned.and_then(|()| self.task.check_cancelled());
        end.err().map(Err)
    }
}

impl Drop for PushedBatches {
    fn drop(&mut self) {
        self.task.cancel();
        // An error is how the function answers the cancellation, but a panic is news.
        if let Err(panic) = self.join() {
            log::error!("closing failed: {panic}");
        }
    }
}
