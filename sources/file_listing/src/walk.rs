//! Reading directories to any depth.

use std::fs::{self, Metadata};
use std::io::{Error, ErrorKind, Result};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nativesource::files::{Files, is_location};

use crate::location::{self, Location};
use crate::pattern::Match;
use crate::table_log::TableLog;
use crate::version::{Clock, Observer, Seen, Stamp, Version};
use crate::{is_hidden, pattern, remote, try_concurrently, unreadable};

/// The hidden files in which Hadoop's writers sum up a directory of Parquet files.
const SUMMARIES: [&str; 2] = ["_common_metadata", "_metadata"];

/// A file that a path names.
#[derive(Clone, Debug)]
pub struct ListedFile {
    /// A location, or absolute, so that a task with another working directory finds it.
    pub path: PathBuf,
    /// In bytes.
    pub size: u64,
    /// The names of the directories between the listed directory and the file, outermost first.
    pub directories: Vec<String>,
    pub(crate) seen: Seen,
}

impl ListedFile {
    /// What [`InputFile::open`](crate::InputFile::open) takes to read the file as it was listed.
    pub fn version(&self) -> Version {
        Version::new(self.seen.clone(), self.size, Observer::now())
    }

    pub(crate) fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

/// Lists the files that `path` names, ordered by name at each level.
///
/// Directories are read to any depth, without their hidden entries. A name that exists is never
/// taken for a glob. An empty directory gives no files; a path or a glob that names nothing is an
/// error. Each error's message is complete, and names the path.
pub fn list(files: &Files, path: &str) -> Result<Vec<ListedFile>> {
    let roots = Root::all(files, path)?.into_iter();
    Ok(roots.flat_map(|root| root.files).collect())
}

/// A file or a directory that a path names or a glob matches, with all that is in it.
#[derive(Default)]
pub(crate) struct Root {
    pub path: PathBuf,
    pub files: Vec<ListedFile>,
    pub summaries: Vec<PathBuf>,
    /// The directories that were read to find the files. A file that is named outright has none. In a
    /// store this is only the one above, since the listing itself shows the `logs`.
    pub searched: Vec<PathBuf>,
    /// Those inside a directory of a store.
    pub logs: Vec<TableLog>,
}

impl Root {
    pub fn all(files: &Files, path: &str) -> Result<Vec<Self>> {
        let name = match location::resolve(path)? {
            Location::Existing(path) => return Ok(vec![Self::named(&path)?]),
            Location::Missing(name) => name,
            Location::Remote(name) => match remote::root(files, &location::trimmed(&name))? {
                Some(root) => return Ok(vec![root]),
                None => name,
            },
        };
        let matches = match pattern::is_glob(&name) {
            true => pattern::expand(files, &name)?,
            false => Vec::new(),
        };
        if matches.is_empty() {
            return Err(not_found(&name));
        }
        Self::of_matches(files, &matches)
    }

    pub fn named(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| unreadable(path, cause))?;
        // A commit may exchange the directory with another, and the walk would then have parts of both.
        // The file system may use an inode again, but not with the same time of birth.
        let identity = |found: &Metadata| (found.ino(), found.created().ok());
        loop {
            let (mut root, found) = (Self::default(), metadata(&path)?);
            let walked = root.visit(path.clone(), &found, &mut Vec::new());
            if !found.is_dir() || identity(&metadata(&path)?) == identity(&found) {
                return walked.map(|()| Self { path, ..root });
            }
        }
    }

    pub fn of_matches(files: &Files, matches: &[Match]) -> Result<Vec<Self>> {
        match matches.iter().any(|found| is_location(&found.path)) {
            true => try_concurrently(matches, |found| Self::matched(files, found)),
            false => Result::from_iter(matches.iter().map(|found| Self::matched(files, found))),
        }
    }

    fn matched(files: &Files, found: &Match) -> Result<Self> {
        let mut root = match &found.entry {
            Some(entry) => remote::root_of(files, entry.clone()),
            None => Self::named(&found.path),
        }?;
        if root.searched.is_empty() {
            let parent = match found.entry {
                Some(_) => remote::parent(&root.path),
                None => root.path.parent(),
            };
            root.searched.extend(parent.map(Path::to_owned));
        }
        Ok(root)
    }

    fn visit(
        &mut self,
        path: PathBuf,
        found: &Metadata,
        directories: &mut Vec<String>,
    ) -> Result<()> {
        if !found.is_dir() {
            self.files.push(listed(path, found, directories)?);
            return Ok(());
        }
        for (name, found) in entries(&path)? {
            let child = path.join(&name);
            if is_summary(&child) {
                self.summaries.extend(child.is_file().then_some(child));
                continue;
            }
            let found = found.map_or_else(|| metadata(&child), Ok)?;
            let depth = directories.len();
            directories.extend(found.is_dir().then_some(name));
            self.visit(child, &found, directories)?;
            directories.truncate(depth);
        }
        self.searched.push(path);
        Ok(())
    }
}

pub(crate) fn is_summary(path: &Path) -> bool {
    SUMMARIES.iter().any(|name| path.ends_with(name))
}

pub(crate) fn not_found(name: &str) -> Error {
    let message = match pattern::is_glob(name) {
        true => format!("no file matches {name}"),
        false => format!("path does not exist: {name}"),
    };
    Error::new(ErrorKind::NotFound, message)
}

/// This follows links. The system refuses a cycle of them after a few dozen rounds.
fn metadata(path: &Path) -> Result<Metadata> {
    fs::metadata(path).map_err(|cause| unreadable(path, cause))
}

fn listed(path: PathBuf, metadata: &Metadata, directories: &[String]) -> Result<ListedFile> {
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() {
        return Err(unreadable(&path, Error::other("it is not a regular file")));
    }
    Ok(ListedFile {
        seen: Seen::Local(Stamp::of(metadata, Clock::of(&path))),
        path,
        size: metadata.len(),
        directories: directories.to_vec(),
    })
}

pub(crate) fn not_utf8(path: &Path) -> Error {
    unreadable(path, Error::other("its name is not UTF-8"))
}

/// The names of the summaries and of all that is not hidden, in order. A regular file comes with its
/// metadata, which costs less here than by its whole path.
fn entries(directory: &Path) -> Result<Vec<(String, Option<Metadata>)>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).map_err(|cause| unreadable(directory, cause))? {
        let entry = entry.map_err(|cause| unreadable(directory, cause))?;
        let name = entry.file_name();
        if !is_hidden(&name.to_string_lossy()) || is_summary(name.as_ref()) {
            let name = name.into_string().map_err(|_| not_utf8(&entry.path()))?;
            names.push((name, entry.metadata().ok().filter(Metadata::is_file)));
        }
    }
    names.sort_by_cached_key(|(name, _)| name.clone());
    Ok(names)
}
