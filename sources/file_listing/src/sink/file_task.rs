//! A single file that a host names and commits.

use nativesource::arrow::array::RecordBatch;
use nativesource::{Context, Result, TaskWriter};

use super::Encoder;

pub(super) const ENDED: &str = "the task has ended";

/// The writer of a [`FileWriterFactory`](nativesource::FileWriterFactory).
pub struct FileTask<E>(Option<E>);

impl<E: Encoder> FileTask<E> {
    pub fn new(encoder: E) -> Self {
        Self(Some(encoder))
    }
}

impl<E: Encoder> TaskWriter for FileTask<E> {
    type Message = ();

    fn write(&mut self, mut batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        let encoder = self.0.as_mut().context(ENDED)?;
        batches.try_for_each(|batch| encoder.write(&batch?))
    }

    fn commit(&mut self) -> Result<()> {
        self.0.take().context(ENDED)?.finish()?.close()
    }

    /// That ends an upload. The SDK removes a local file.
    fn abort(&mut self) -> Result<()> {
        self.0 = None;
        Ok(())
    }
}
