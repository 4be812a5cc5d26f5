//! Coordinating a write.

use arrow::datatypes::SchemaRef;

use crate::{Result, Source, WriterFactory};

/// A source that can be written to. Tasks stage their rows, and a commit publishes them at once.
///
/// Each batch write, and each epoch of a streaming query, has an instance of its own.
///
/// **A commit must rely on its request alone.** For a two-phase commit, a host takes the factory of
/// one instance and drops that instance without a commit or an abort. Later, perhaps in another
/// process, it opens a second with the same options, asks that for a factory too, and gives it the
/// messages of the first one's tasks. So put the names of staged files in the messages, and remove
/// nothing in [`begin`](Self::begin) or in `Drop`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares a write operation but does not implement `Sink`",
    label = "add `impl Sink for {Self}`, or take the write operations out of its `OPERATIONS`"
)]
pub trait Sink: Source {
    /// What travels to the tasks and opens their writers.
    type Writer: WriterFactory;

    /// Checks the schema, and returns what the tasks need. It is called at most once.
    fn begin(&mut self, request: &WriteRequest) -> Result<Self::Writer>;

    /// Publishes the data that the messages name, and that of no other attempt. A truncating write
    /// removes the old data here and never earlier.
    ///
    /// Committing a query's epoch a second time must change nothing.
    fn commit(&mut self, request: CommitRequest<Message<Self>>) -> Result<()>;

    /// Removes staged data, after a task or the commit has failed. It must leave alone what a commit
    /// has published. A message is `None` if its task did not finish or it cannot be deserialized.
    fn abort(&mut self, request: CommitRequest<Option<Message<Self>>>) -> Result<()>;
}

/// The commit message of a sink's tasks.
pub(crate) type Message<S> = <<S as Sink>::Writer as WriterFactory>::Message;

/// What becomes of the existing data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteMode {
    /// It stays.
    Append,
    /// The commit replaces it.
    Truncate,
}

/// What is to be written. Both the sink and its tasks get it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WriteRequest {
    /// The schema of every batch.
    pub schema: SchemaRef,
    /// Whether the existing data stays.
    pub mode: WriteMode,
    /// Names a streaming query across its restarts. `None` for a batch write.
    pub query_id: Option<String>,
    /// The columns whose values decide where a row is kept, outermost first. The batches hold them
    /// too. Empty unless the sink declares [`partitioned_write`](crate::Operations::partitioned_write).
    pub partition_by: Vec<String>,
}

impl WriteRequest {
    /// A request for a batch write, for unit tests.
    pub fn new(schema: SchemaRef, mode: WriteMode) -> Self {
        Self {
            schema,
            mode,
            query_id: None,
            partition_by: Vec::new(),
        }
    }
}

/// The end of a write, to be committed or aborted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommitRequest<M> {
    /// The write that ends.
    pub write: WriteRequest,
    /// The number of the micro-batch in its query. `None` for a batch write.
    pub epoch: Option<i64>,
    /// One for each partition, by position.
    pub messages: Vec<M>,
}

impl<M> CommitRequest<M> {
    /// A request without an epoch, for unit tests.
    pub fn new(write: WriteRequest, messages: Vec<M>) -> Self {
        Self {
            write,
            epoch: None,
            messages,
        }
    }
}
