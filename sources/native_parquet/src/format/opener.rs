//! Opening files for their footers, to infer a schema or to plan.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use file_listing::{DataFile, InputFile, Version, concurrently};
use nativesource::Result;
use nativesource::files::{Files, is_location};

use super::failure::refusal;
use super::file::ParquetFile;
use super::input::Input;

/// How many files of a store are looked at before their results are used.
const FILES_AT_ONCE: usize = 64;

/// A path, with the version that a listing found there. That spares a store one request.
#[derive(Clone, Copy)]
pub(crate) struct FileRef<'a> {
    pub path: &'a Path,
    version: Option<&'a Version>,
}

impl<'a> From<&'a Path> for FileRef<'a> {
    fn from(path: &'a Path) -> Self {
        let version = None;
        Self { path, version }
    }
}

impl<'a> From<&'a DataFile> for FileRef<'a> {
    fn from(file: &'a DataFile) -> Self {
        let (path, version) = (&file.path, Some(&file.version));
        Self { path, version }
    }
}

/// Serves one listing, and remembers enough not to fetch a footer of it twice.
pub(crate) struct Opener {
    files: Files,
    footer_checksums: Mutex<HashMap<PathBuf, u32>>,
}

impl Opener {
    pub fn new(files: Files) -> Self {
        let footer_checksums = Mutex::default();
        Self {
            files,
            footer_checksums,
        }
    }

    /// That of a listed file, if its footer has been fetched from a store.
    pub fn footer_checksum(&self, path: &Path) -> Option<u32> {
        let checksums = self.footer_checksums.lock();
        let checksums = checksums.unwrap_or_else(PoisonError::into_inner);
        checksums.get(path).copied()
    }

    pub(super) fn input(&self, file: FileRef) -> Result<Input> {
        if is_location(file.path) {
            let remote = InputFile::open(&self.files, file.path, file.version)?;
            return Ok(Input::of(&remote)?);
        }
        // An `InputFile` would wait until a later write could be told by the file's times.
        let local = File::open(file.path).map_err(refusal)?;
        let size = local.metadata()?.len();
        Ok(Input::local(local.into(), size)?)
    }

    pub(super) fn open(&self, file: FileRef, hadoop_checksums: bool) -> Result<ParquetFile> {
        self.read_footer(file, self.input(file)?, hadoop_checksums)
    }

    pub(super) fn read_footer(
        &self,
        file: FileRef,
        input: Input,
        hadoop_checksums: bool,
    ) -> Result<ParquetFile> {
        let known = file.version.and_then(|_| self.footer_checksum(file.path));
        let opened = ParquetFile::new(input, file.path, hadoop_checksums, known)?;
        if file.version.is_some() && opened.input.fetcher().is_some() {
            let checksum = opened.footer_checksum();
            let checksums = self.footer_checksums.lock();
            let mut checksums = checksums.unwrap_or_else(PoisonError::into_inner);
            checksums.insert(file.path.into(), checksum);
        }
        Ok(opened)
    }
}

/// Works on files in order and on demand. For those of a store, it works on many at once.
pub(crate) fn map_files<T: Sync, R: Send>(
    files: &[T],
    path: impl Fn(&T) -> &Path,
    work: impl Fn(&T) -> R + Sync,
) -> impl Iterator<Item = R> {
    let are_remote = files.iter().any(|file| is_location(path(file)));
    let groups = files.chunks(if are_remote { FILES_AT_ONCE } else { 1 });
    groups.flat_map(move |group| match group {
        [only] => vec![work(only)],
        _ => concurrently(group, &work),
    })
}
