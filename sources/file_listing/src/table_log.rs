//! Tables that record their files in a log. Their directories also hold deleted and uncommitted rows.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::{fmt, iter};

use nativesource::files::{Entry, Files, is_location};

use crate::walk::Root;
use crate::{is_hidden, remote, try_concurrently};

const ICEBERG_LOG: &str = "metadata";

/// The name of each log, and the kind of table that has it.
const KINDS: [(&str, &str); 4] = [
    ("_delta_log", "a Delta Lake table"),
    ("_spark_metadata", "the output of a Spark streaming query"),
    (".hoodie", "a Hudi table"),
    (ICEBERG_LOG, "an Iceberg table"),
];

/// The log of a table. It prints as "a Hudi table, whose files are recorded in /t/.hoodie".
#[derive(Clone, Debug)]
pub struct TableLog {
    kind: &'static str,
    path: PathBuf,
}

impl TableLog {
    /// That of a table which holds one of the roots, or lies in one.
    pub(crate) fn of_roots(files: &Files, roots: &[Root]) -> Result<Option<Self>> {
        let searched = roots.iter().flat_map(|root| &root.searched);
        let (remote, local): (Vec<_>, Vec<_>) =
            (searched.map(PathBuf::as_path)).partition(|path| is_location(path));
        let inside = roots.iter().find_map(|root| root.logs.first().cloned());
        match inside.or_else(|| Self::around(local)) {
            None => Self::above(files, remote),
            found => Ok(found),
        }
    }

    /// That of a table which is one of these directories of stores, or holds one at any depth. Each
    /// directory takes one listing, and all are asked for at the same time.
    pub(crate) fn above<'a>(
        files: &Files,
        directories: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Option<Self>> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for directory in directories {
            let ancestors = iter::successors(Some(directory), |inner| remote::parent(inner));
            all.extend(ancestors.take_while(|directory| seen.insert(*directory)));
        }
        let logs = try_concurrently(&all, |directory| -> Result<_> {
            let entries = visible(files, directory)?.into_iter();
            for entry in entries.filter(|entry| entry.is_directory) {
                if let Some(log) = Self::named(&entry.path)
                    && (!log.path.ends_with(ICEBERG_LOG)
                        || is_iceberg_log(names(&visible(files, &log.path)?)))
                {
                    return Ok(Some(log));
                }
            }
            Ok(None)
        });
        Ok(logs?.into_iter().flatten().next())
    }

    /// Those that a recursive listing of a store's directory shows, outside other hidden directories.
    pub(crate) fn among(directory: &Path, entries: &[Entry]) -> Vec<Self> {
        let mut candidates = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            let names = Vec::from_iter(remote::names_below(directory, &entry.path));
            // The outermost hidden directory, or else the file's own.
            let hidden = names.iter().position(|name| is_hidden(name));
            let levels = hidden.map_or(1, |at| (names.len() - 1 - at).max(1));
            if let Some(path) = entry.path.ancestors().nth(levels)
                && (path != directory || path.ends_with(ICEBERG_LOG))
                && Self::named(path).is_some()
            {
                candidates
                    .entry(path)
                    .or_default()
                    .extend(names.last().copied());
            }
        }
        let logs = candidates.into_iter();
        let logs =
            logs.filter(|(path, names)| !path.ends_with(ICEBERG_LOG) || is_iceberg_log(names));
        logs.filter_map(|(path, _)| Self::named(path)).collect()
    }

    fn named(path: &Path) -> Option<Self> {
        let (_, kind) = KINDS.into_iter().find(|(name, _)| path.ends_with(name))?;
        let path = path.to_owned();
        Some(Self { kind, path })
    }

    /// That of a table which is one of these absolute local paths, or holds one at any depth. They need not
    /// exist. Each directory is examined once, however many of the paths are in it.
    pub fn around<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<Self> {
        let (mut given, mut examined) = (HashSet::new(), HashSet::new());
        let mut paths = paths.into_iter().filter(|path| given.insert(*path));
        paths.find_map(|path| {
            let real = path.ancestors().find_map(|part| part.canonicalize().ok())?;
            real.ancestors()
                .take_while(|directory| examined.insert(directory.to_path_buf()))
                .find_map(Self::of)
        })
    }

    fn of(directory: &Path) -> Option<Self> {
        KINDS.into_iter().find_map(|(name, kind)| {
            let path = directory.join(name);
            let is_log = match name {
                ICEBERG_LOG => is_local_iceberg_log(&path),
                _ => path.is_dir(),
            };
            is_log.then_some(Self { kind, path })
        })
    }
}

impl fmt::Display for TableLog {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, path) = (self.kind, self.path.display());
        write!(formatter, "{kind}, whose files are recorded in {path}")
    }
}

/// The directories among those of the roots that are Iceberg's log, whose files a listing takes for data.
pub(crate) fn iceberg_logs(files: &Files, roots: &[Root]) -> Result<HashSet<PathBuf>> {
    let inside = roots.iter().flat_map(|root| &root.logs);
    let mut logs: HashSet<_> = inside.map(|log| log.path.clone()).collect();
    let searched = roots.iter().flat_map(|root| &root.searched);
    for directory in HashSet::<_>::from_iter(searched.filter(|it| it.ends_with(ICEBERG_LOG))) {
        let is_log = match is_location(directory) {
            true => is_iceberg_log(names(&visible(files, directory)?)),
            false => is_local_iceberg_log(directory),
        };
        logs.extend(is_log.then(|| directory.clone()));
    }
    Ok(logs)
}

/// The entries of a directory in a store. Users are often allowed only their own part of a bucket.
fn visible(files: &Files, directory: &Path) -> Result<Vec<Entry>> {
    use ErrorKind::{NotFound, PermissionDenied, Unsupported};
    files
        .list(directory, false)
        .or_else(|error| match error.kind() {
            NotFound | PermissionDenied | Unsupported => Ok(Vec::new()),
            _ => Err(error),
        })
}

fn names(entries: &[Entry]) -> impl Iterator<Item = &OsStr> {
    entries.iter().filter_map(|entry| entry.path.file_name())
}

fn is_local_iceberg_log(directory: &Path) -> bool {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    is_iceberg_log(entries.map(|entry| entry.file_name()))
}

/// The one log whose name is not hidden, and may as well be that of a directory of data, with a file
/// such as `trips.metadata.json`. Iceberg numbers those files, and keeps its manifests beside them.
fn is_iceberg_log(names: impl IntoIterator<Item: AsRef<OsStr>>) -> bool {
    let (mut has_metadata, mut has_manifest) = (false, false);
    names.into_iter().any(|name| {
        let name = name.as_ref().to_string_lossy();
        let is_metadata = name.trim_end_matches(".gz").ends_with(".metadata.json");
        has_metadata |= is_metadata;
        has_manifest |= name.ends_with(".avro");
        (is_metadata && is_numbered(&name)) || (has_metadata && has_manifest)
    })
}

/// As are `v3.metadata.json` and `00003-UUID.metadata.json`.
fn is_numbered(name: &str) -> bool {
    let number = match name.strip_prefix('v') {
        Some(rest) => rest.split('.').next(),
        None => name.split('-').next().filter(|digits| digits.len() >= 5),
    };
    number.is_some_and(|digits| digits.parse::<u64>().is_ok())
}
