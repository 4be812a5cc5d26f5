//! A single file that a host names and commits.

use std::path::PathBuf;

use nativesource::arrow::array::RecordBatch;
use nativesource::{Context, Result, TaskWriter};

use super::system::check_close;
use super::{Encoder, cannot_write};

/// The writer of a [`FileWriterFactory`](nativesource::FileWriterFactory).
pub struct FileTask<E> {
    encoder: E,
    path: PathBuf,
}

impl<E: Encoder> FileTask<E> {
    pub fn new(encoder: E, path: PathBuf) -> Self {
        Self { encoder, path }
    }
}

impl<E: Encoder> TaskWriter for FileTask<E> {
    type Message = ();

    fn write(&mut self, mut batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        batches.try_for_each(|batch| self.encoder.write(&batch?))
    }

    fn commit(&mut self) -> Result<()> {
        check_close(self.encoder.finish()?).with_context(|| cannot_write(&self.path))
    }

    /// The SDK removes the file.
    fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}
