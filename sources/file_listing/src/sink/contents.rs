//! What a write's path holds, and whether the write may change it.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use nativesource::files::{Files, is_host_failure};
use nativesource::{Options, Result, WriteMode, bail, ensure};

use super::Format;
use super::partitioning::Partitioning;
use crate::{InputFile, ListedFile, TableLog};

pub(super) struct Contents<'a> {
    pub path: &'a Path,
    pub is_file: bool,
    /// What a reader finds there.
    pub files: Vec<ListedFile>,
}

impl Contents<'_> {
    /// Refuses a write that would spoil the path. Of the path's own `directories`, one that is empty
    /// counts too, since a catalog may list it.
    pub fn check<F: Format>(
        &self,
        directories: impl Iterator<Item = String>,
        partitioning: &Partitioning,
        format: &F,
        options: &Options,
    ) -> Result<()> {
        let filled = self.files.iter().flat_map(|file| file.directories.clone());
        let is_partition = |name: &String| name.contains('=') && !crate::is_hidden(name);
        if partitioning.is_partitioned() {
            ensure!(
                !self.is_file,
                "it is a file, and partitions need a directory"
            );
        } else if let Some(directory) = filled.chain(directories).find(is_partition) {
            bail!(
                "it is partitioned by directories such as '{directory}'. Partition the write too, \
                 write to one of those, or remove them first"
            );
        }
        match partitioning.of_files.mode {
            WriteMode::Append => self.check_append(partitioning, format, options),
            _ => self.check_truncate::<F>(options.files()),
        }
    }

    /// The files that are not empty.
    pub fn data(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.iter().filter(|file| file.size > 0);
        files.map(|file| file.path.as_path())
    }

    pub fn is_empty(&self) -> bool {
        self.data().next().is_none()
    }

    /// Whether the path is a file whose rows come before the new ones in the file that is published.
    pub fn is_extended(&self, mode: WriteMode) -> bool {
        self.is_file && mode == WriteMode::Append && !self.is_empty()
    }

    fn check_append<F: Format>(
        &self,
        partitioning: &Partitioning,
        format: &F,
        options: &Options,
    ) -> Result<()> {
        if partitioning.is_partitioned() {
            (self.files.iter()).try_for_each(|file| partitioning.check_layout(file))?;
        }
        let schema = &partitioning.of_files.schema;
        match Vec::from_iter(self.data()).as_slice() {
            [] => Ok(()),
            _ if self.is_file => format.check_file_append(options.files(), self.path, schema),
            paths => format.check_directory_append(paths, schema, options),
        }
    }

    /// A mistyped path must not cost the user files of other kinds.
    fn check_truncate<F: Format>(&self, files: &Files) -> Result<()> {
        if self.is_file && self.is_empty() {
            return Ok(());
        }
        for ListedFile { path, .. } in &self.files {
            ensure!(
                has_extension::<F>(path) || has_magic::<F>(files, path)?,
                "that would remove {}, which is not {}",
                path.display(),
                F::DESCRIPTION
            );
        }
        Ok(())
    }
}

/// Readers of a table with a log go by that, and a write would leave it behind.
pub(super) fn refuse_log(log: Option<TableLog>) -> Result<()> {
    log.map_or(Ok(()), |table| bail!("that would change {table}"))
}

/// Whether one of the listed files was made of these parts. The latest is the likeliest.
pub(super) fn holds<F: Format>(
    files: &Files,
    listed: &[ListedFile],
    parts: &[String],
) -> Result<bool> {
    for file in listed.iter().rev() {
        let found = HashSet::<_>::from_iter(or_default(F::parts_of(files, &file.path))?);
        if parts.iter().all(|part| found.contains(part)) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn has_extension<F: Format>(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    F::EXTENSIONS.iter().any(|ending| name.ends_with(ending))
}

fn has_magic<F: Format>(files: &Files, path: &Path) -> Result<bool> {
    let read = || {
        let mut start = Vec::new();
        (InputFile::open(files, path, None)?.take(8)).read_to_end(&mut start)?;
        Ok(start)
    };
    let start = or_default(read())?;
    Ok(F::MAGIC.iter().any(|magic| start.starts_with(magic)))
}

/// A file that cannot be read is not ours. A store's failure says nothing of the file.
fn or_default<T: Default>(outcome: Result<T>) -> Result<T> {
    outcome.or_else(|error| match is_host_failure(error.as_ref()) {
        true => Err(error),
        false => Ok(T::default()),
    })
}
