//! The task that a reader or a writer runs in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;

use crate::files::Files;
use crate::metric::Counters;
use crate::{Counter, Metric, Options, Result};

/// Names a task, says whether it is still wanted, and keeps its metrics. Clones share their state,
/// and any thread may use one.
///
/// `TaskContext::default()` is a task without a host, for unit tests.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TaskContext {
    /// The stage, in an engine that has stages.
    pub stage_id: i32,
    /// How often the stage was tried before.
    pub stage_attempt_number: i32,
    /// The position of the partition in its plan.
    pub partition_id: i32,
    /// How often the partition was tried before.
    pub attempt_number: i32,
    /// Tells this attempt from all others of the host.
    pub task_attempt_id: i64,
    pub(crate) ask_host: Option<extern "C" fn(i64) -> bool>,
    pub(crate) cancelled: Arc<AtomicBool>,
    pub(crate) parent: Option<Arc<TaskContext>>,
    pub(crate) counters: Counters,
    pub(crate) files: Files,
    pub(crate) secrets: Options,
}

impl TaskContext {
    /// Whether the task was cancelled or has ended. The SDK looks before each batch, so a reader only
    /// needs to during long work.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
            || self.ask_host.is_some_and(|ask| ask(self.task_attempt_id))
            || self.parent.as_deref().is_some_and(Self::is_cancelled)
    }

    /// Fails if the task [is cancelled](Self::is_cancelled). A cancelled reader must fail, because
    /// one that just stops looks complete.
    pub fn check_cancelled(&self) -> Result<()> {
        ensure!(!self.is_cancelled(), "the task was cancelled");
        Ok(())
    }

    /// The task's total of a metric. Get it once and keep it, since this takes a lock.
    ///
    /// # Panics
    ///
    /// Under a host, if the metric is not among the source's [`METRICS`](crate::Source::METRICS).
    #[track_caller]
    pub fn counter(&self, metric: &Metric) -> Counter {
        self.counters.get(metric)
    }

    /// The files that the task can reach. Its cancellation ends their reads and writes.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The same task, as a host with these files would give it.
    #[must_use]
    pub fn with_files(mut self, files: Files) -> Self {
        self.files = files;
        self
    }

    /// Those of the source's [secret options](crate::Source::SECRET_OPTIONS) that the user gave.
    pub fn secrets(&self) -> &Options {
        &self.secrets
    }

    /// The same task, as a host with these secrets would give it.
    #[must_use]
    pub fn with_secrets(mut self, secrets: Options) -> Self {
        self.secrets = secrets;
        self
    }

    /// Cancels this context and its clones, as a host would.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// A context for a part of the task, which can also be cancelled by itself.
    pub(crate) fn child(&self) -> Self {
        Self {
            ask_host: None,
            cancelled: Arc::default(),
            parent: Some(Arc::new(self.clone())),
            ..self.clone()
        }
    }
}
