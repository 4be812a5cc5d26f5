//! Writing one partition.

use arrow::array::RecordBatch;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Result, TaskContext, WriteRequest};

/// Opens the writers of tasks, perhaps in another process than the one that commits.
///
/// The SDK serializes the factory and its messages as it does a [`ReaderFactory`](crate::ReaderFactory).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot open task writers",
    label = "add `impl WriterFactory for {Self}`"
)]
pub trait WriterFactory: Serialize + DeserializeOwned + Send + 'static {
    /// What a task tells the commit. A host may keep it in a checkpoint.
    type Message: Serialize + DeserializeOwned;

    /// Starts one attempt. Several may write the same partition at once, so each needs a place of
    /// its own.
    fn create(self, request: TaskRequest) -> Result<impl TaskWriter<Message = Self::Message>>;
}

/// One attempt to write one partition. A lost attempt gets neither a commit nor an abort.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot write a partition",
    label = "add `impl TaskWriter for {Self}`"
)]
pub trait TaskWriter: Send + 'static {
    /// The [`Message`](WriterFactory::Message) of its factory.
    type Message;

    /// Stages more rows. It may be called any number of times.
    ///
    /// The batches have exactly the schema of the request, are never empty, and may be kept. The
    /// attempt fails if one of them is an error or is left unread, whatever this method returns.
    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()>;

    /// Makes the staged rows durable, but not yet visible. It is called at most once.
    fn commit(&mut self) -> Result<Self::Message>;

    /// Removes the staged rows. It may follow a `write` or a `commit` that failed or panicked.
    fn abort(&mut self) -> Result<()>;
}

/// What a task writer knows besides its factory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TaskRequest {
    /// The write that the task is part of.
    pub write: WriteRequest,
    /// The number of the micro-batch in its query. `None` for a batch write.
    pub epoch: Option<i64>,
    /// The task that writes the partition.
    pub task: TaskContext,
}

impl TaskRequest {
    /// A request without an epoch, for unit tests.
    pub fn new(write: WriteRequest, task: TaskContext) -> Self {
        Self {
            write,
            epoch: None,
            task,
        }
    }
}
