//! The `key=value` directories that one commit adds: making them, and putting them in place in one step.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use nativesource::files::Files;
use nativesource::{Context, Result, WriteMode};

use super::partitioning::{Partitioning, Spellings};
use super::system::{copy_access, sync_parent, sync_tree};
use super::{Format, Workspace, cannot_write, exchange, split_part};

/// The files of the `parts`, by the directory that they belong in.
pub(super) fn partitions(
    files: &Files,
    partitioning: &Partitioning,
    spellings: &Spellings,
    parts: &[PathBuf],
) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut partitions = BTreeMap::<_, Vec<_>>::new();
    for part in parts {
        let directories = split_part::directories(files, part, partitioning)?;
        for (number, directory) in directories.iter().enumerate() {
            let sources = partitions.entry(spellings.respell(directory));
            sources.or_default().push(split_part::file(part, number));
        }
    }
    // A table without rows still has its columns and its keys.
    if partitions.is_empty() {
        partitions.insert(partitioning.directory_of_nulls(), Vec::new());
    }
    Ok(partitions)
}

/// Makes the local directory `root`, with one file for each partition that the `parts` have rows for.
pub(super) fn build<F: Format>(
    root: &Path,
    format: &F,
    partitioning: &Partitioning,
    spellings: &Spellings,
    (parts, part_names): (&[PathBuf], &[String]),
    file_name: &str,
) -> Result<()> {
    let files = Files::default();
    let partitions = partitions(&files, partitioning, spellings, parts)?;
    let (mut made, schema) = (HashSet::new(), &partitioning.of_files.schema);
    for (directory, sources) in &partitions {
        // Each is made once. That fails if the root has been taken away, or two names differ only in a
        // way that the file system ignores.
        let levels = Vec::from_iter(Path::new(directory).ancestors());
        for level in levels.into_iter().rev().filter(|level| made.insert(*level)) {
            let path = root.join(level);
            fs::create_dir(&path).with_context(|| cannot_write(&path))?;
        }
        let whole = root.join(directory).join(file_name);
        (format.join(&files, sources, &whole, schema, part_names)?).close()?;
    }
    sync_tree(root).with_context(|| cannot_write(root))
}

/// One rename does it if only one entry is new. Otherwise the whole table is exchanged.
pub(super) fn publish(
    workspace: Workspace,
    root: &Path,
    table: &Path,
    mode: WriteMode,
) -> Result<()> {
    if (mode == WriteMode::Append || !table.exists())
        && let Some((new, place)) = only_new_entry(root, table)?
    {
        fs::rename(new, &place)?;
        sync_parent(&place);
        return Ok(());
    }
    exchange::replace(workspace, table, mode, |new| {
        fs::rename(root, new)?;
        copy_access(&table.metadata()?, new)
    })
}

/// The file or directory that holds all that `new` adds to `old`, and its place there.
fn only_new_entry(new: &Path, old: &Path) -> io::Result<Option<(PathBuf, PathBuf)>> {
    if !old.try_exists()? {
        return Ok(Some((new.into(), old.into())));
    }
    match &io::Result::<Vec<_>>::from_iter(fs::read_dir(new)?.take(2))?[..] {
        [only] => only_new_entry(&only.path(), &old.join(only.file_name())),
        _ => Ok(None),
    }
}
