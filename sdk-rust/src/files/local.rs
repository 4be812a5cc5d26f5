//! The system's files, with the meanings that the host's calls have.

use std::fs::{self, File, Metadata};
use std::io::{Error, ErrorKind, Result};
use std::path::{self, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Entry, Store, naming};

pub(super) const STORE: Store = Store {
    atomic_rename: true,
    atomic_create: false,
};

/// The path in what follows `file:`.
pub(super) fn of_uri(rest: &str) -> Result<&Path> {
    let Some(rest) = rest.strip_prefix("//") else {
        return Ok(Path::new(rest));
    };
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") {
        let message = "the file: URI names a host: a local path starts with file:///";
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    Ok(Path::new(path))
}

pub(super) fn entry(path: PathBuf, found: &Metadata) -> Entry {
    Entry {
        path,
        is_directory: found.is_dir(),
        size: if found.is_dir() { 0 } else { found.len() },
        version: found.modified().map(version).unwrap_or_default(),
    }
}

fn version(modified: SystemTime) -> String {
    match modified.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().to_string(),
        Err(before) => format!("-{}", before.duration().as_nanos()),
    }
}

pub(super) fn status(path: &Path) -> Result<Option<Entry>> {
    let path = path::absolute(path)?;
    Ok(unless_missing(path.metadata())?.map(|found| entry(path, &found)))
}

/// This follows links. The system refuses a cycle of them after a few dozen rounds.
pub(super) fn list(directory: &Path, recursive: bool) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let children = unless_missing(directory.read_dir()).map_err(naming("list", directory))?;
    for child in children.into_iter().flatten() {
        let path = child.map_err(naming("list", directory))?.path();
        match status(&path).map_err(naming("read", &path))? {
            Some(entry) if recursive && entry.is_directory => entries.extend(list(&path, true)?),
            entry => entries.extend(entry),
        }
    }
    Ok(entries)
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    let is_directory = from.symlink_metadata()?.is_dir();
    make_parent(to)?;
    // The system's own rename replaces a file, or a directory that is empty.
    if !is_directory {
        fs::hard_link(from, to)?;
        fs::remove_file(from)?;
    } else if to.symlink_metadata().is_ok() {
        return Err(ErrorKind::AlreadyExists.into());
    } else {
        fs::rename(from, to).map_err(|error| match error.kind() {
            ErrorKind::DirectoryNotEmpty => ErrorKind::AlreadyExists.into(),
            _ => error,
        })?;
    }
    sync_parent(to)
}

pub(super) fn delete(path: &Path) -> Result<()> {
    let removed = path
        .symlink_metadata()
        .and_then(|found| match found.is_dir() {
            true => fs::remove_dir_all(path),
            false => fs::remove_file(path),
        });
    unless_missing(removed).map(drop)
}

pub(super) fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Makes a new name durable. Only Unix opens a directory as a file.
pub(super) fn sync_parent(path: &Path) -> Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    let path = path::absolute(path)?;
    File::open(path.parent().unwrap_or(&path))?.sync_all()
}

pub(super) fn unless_missing<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
