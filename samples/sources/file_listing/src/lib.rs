//! Turns the options `path` and `paths` of a file source into a list of local files.
//!
//! Each path names a file, a directory or a glob, as a plain path or as a `file:` URI.

mod location;
mod paths;
mod pattern;
mod table_log;

use std::fs::{self, Metadata};
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

pub use paths::Paths;
pub use table_log::TableLog;

/// A file to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedFile {
    /// Absolute, so that a task with another working directory finds it.
    pub path: PathBuf,
    /// In bytes.
    pub size: u64,
    /// The names of the directories between the listed directory and the file, outermost first.
    pub directories: Vec<String>,
}

/// Lists the files that `path` names, ordered by name at each level.
///
/// Directories are read to any depth, without their hidden entries. A name that exists is never
/// taken for a glob. An empty directory gives no files; a path or a glob that names nothing is an
/// error. Each error's message is complete, and names the path.
pub fn list(path: &str) -> Result<Vec<ListedFile>> {
    let roots = match location::resolve(path)? {
        location::Location::Existing(root) => vec![root],
        location::Location::Missing(name) => expand(&name)?,
    };
    let mut files = Vec::new();
    for root in roots {
        let root = std::path::absolute(&root).map_err(|cause| unreadable(&root, cause))?;
        visit(root, &mut Vec::new(), &mut files)?;
    }
    Ok(files)
}

/// The absolute place that `path` names for a write, without links. It need not exist, and is never
/// taken for a glob.
pub fn destination(path: &str) -> Result<PathBuf> {
    let found = match location::resolve(path)? {
        location::Location::Existing(existing) => existing.canonicalize(),
        location::Location::Missing(name) => std::path::absolute(name),
    };
    found.map_err(|cause| unreadable(Path::new(path), cause))
}

fn expand(name: &str) -> Result<Vec<PathBuf>> {
    let missing = |message| Err(Error::new(ErrorKind::NotFound, message));
    if !pattern::is_glob(name) {
        return missing(format!("path does not exist: {name}"));
    }
    match pattern::expand(name)? {
        matches if matches.is_empty() => missing(format!("no file matches {name}")),
        matches => Ok(matches),
    }
}

fn visit(path: PathBuf, directories: &mut Vec<String>, files: &mut Vec<ListedFile>) -> Result<()> {
    // This follows links. The system refuses a cycle of them after a few dozen rounds.
    let metadata = fs::metadata(&path).map_err(|cause| unreadable(&path, cause))?;
    if !metadata.is_dir() {
        files.push(listed(path, &metadata, directories)?);
        return Ok(());
    }
    for name in visible_entries(&path)? {
        let child = path.join(&name);
        if child.is_dir() {
            directories.push(name);
            visit(child, directories, files)?;
            directories.pop();
        } else {
            visit(child, directories, files)?;
        }
    }
    Ok(())
}

fn listed(path: PathBuf, metadata: &Metadata, directories: &[String]) -> Result<ListedFile> {
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() {
        return Err(unreadable(&path, Error::other("it is not a regular file")));
    }
    Ok(ListedFile {
        path,
        size: metadata.len(),
        directories: directories.to_vec(),
    })
}

fn visible_entries(directory: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).map_err(|cause| unreadable(directory, cause))? {
        let entry = entry.map_err(|cause| unreadable(directory, cause))?;
        if !is_hidden(&entry.file_name().to_string_lossy()) {
            let not_utf8 = |_| unreadable(&entry.path(), Error::other("its name is not UTF-8"));
            names.push(entry.file_name().into_string().map_err(not_utf8)?);
        }
    }
    names.sort_unstable();
    Ok(names)
}

/// Spark's rule: markers, checksums and unfinished copies are not data, but `_key=value` is.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
        || (name.starts_with('_') && !name.contains('='))
        || name.ends_with("._COPYING_")
}

fn unreadable(path: &Path, cause: Error) -> Error {
    let message = format!("cannot read {}: {cause}", path.display());
    Error::new(cause.kind(), message)
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}
