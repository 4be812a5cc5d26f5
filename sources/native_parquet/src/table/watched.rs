//! Reading one version of a file.

use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use file_listing::{InputFile, Version, cannot_read};
use nativesource::files::Files;
use nativesource::{Context, Result};

use crate::format::RangeReader;

/// A range of a file that fails if the file changes. That comes before any other outcome, since a
/// change can look like damage, which `ignoreCorruptFiles` would skip.
pub(crate) struct WatchedRange {
    path: PathBuf,
    file: InputFile,
    reader: RangeReader,
}

impl WatchedRange {
    /// `open` may read the file in any way, and gives `None` if it skips the file.
    pub fn open(
        files: &Files,
        path: &Path,
        planned: Option<&Version>,
        open: impl FnOnce(&InputFile) -> Result<Option<RangeReader>>,
    ) -> Result<Option<Self>> {
        let file = InputFile::open(files, path, planned).with_context(|| cannot_read(path))?;
        let reader = open(&file);
        file.check_still_at(path)
            .with_context(|| cannot_read(path))?;
        let path = path.to_owned();
        Ok(reader?.map(|reader| Self { path, file, reader }))
    }

    /// As [`RangeReader::next`].
    pub fn next(&mut self, wanted: usize) -> Result<Option<RecordBatch>> {
        let batch = self.reader.next(wanted);
        let unchanged = self.file.check_unchanged();
        unchanged.with_context(|| cannot_read(&self.path))?;
        batch
    }
}
