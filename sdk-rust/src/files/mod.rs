//! Files of the system and of the host, through one set of calls.
//!
//! A path with a scheme, such as `s3a://bucket/sales/a.csv`, is a [location](is_location). The host
//! reaches it with its own credentials, for a source that declares
//! [`host_files`](crate::Operations::host_files). Any other path, or a `file:` URI, goes straight to
//! the system. Names are never escaped.
//!
//! [`Path::join`], [`Path::parent`] and [`Path::file_name`] work on a location. The rest of the
//! standard library takes it for a relative local path.

mod failure;
mod input;
mod local;
mod output;

use std::fs::File;
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};

pub use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::abi::Connection;
use crate::wire::{self, FileCall, files as messages};
pub(crate) use failure::host_failure;
pub use failure::is_host_failure;
use failure::naming;
pub use input::InputFile;
pub use output::OutputFile;

/// Whether only the host can reach a path. It can if the path starts with a scheme other than `file:`
/// and a slash, as `s3://bucket/a` and `jar:file:/data.zip!/a` do.
pub fn is_location(path: &Path) -> bool {
    scheme(path).is_some_and(|scheme| !scheme.eq_ignore_ascii_case("file"))
}

fn scheme(path: &Path) -> Option<&str> {
    // One letter before a colon is a drive.
    let is_scheme = |name: &str| {
        name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && (name.bytes()).all(|c| c.is_ascii_alphanumeric() || b"+-.".contains(&c))
    };
    let (head, _) = path.to_str()?.split_once('/')?;
    let mut schemes = head.strip_suffix(':')?.split(':');
    let outermost = schemes.next().filter(|name| is_scheme(name));
    outermost.filter(|_| schemes.all(is_scheme))
}

/// A file or a directory, as it was at one moment. It may travel to a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// A location, or an absolute local path.
    pub path: PathBuf,
    /// Whether it is a directory.
    pub is_directory: bool,
    /// The bytes of a file.
    pub size: u64,
    /// Text that differs between two contents of a file, such as an ETag.
    pub version: String,
}

/// How a store can publish files. It may have neither way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Store {
    /// What is renamed appears in one step, and only one of two renames to the same place succeeds.
    /// That is so on HDFS and on a local disk.
    pub atomic_rename: bool,
    /// A created file appears whole when it is finished, and what it replaces stays until then. That is
    /// so on S3.
    pub atomic_create: bool,
}

/// The files that a source can reach. It is cheap to clone, and any thread may use it.
///
/// Take it from [`Options::files`](crate::Options::files) or
/// [`TaskContext::files`](crate::TaskContext::files). It reaches locations until that instance or
/// task is closed. `Files::default()` has only the local files. Each error names its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files {
    host: Option<Connection>,
}

enum Place<'a> {
    Local(&'a Path),
    Host(Connection, String),
}

impl Files {
    pub(crate) fn through(host: Option<Connection>) -> Self {
        Self { host }
    }

    /// What is at a path, if anything.
    pub fn status(&self, path: &Path) -> Result<Option<Entry>> {
        match self.place(path)? {
            Place::Local(path) => local::status(path).map_err(naming("read", path)),
            Place::Host(host, location) => {
                let mut reply = host.call(FileCall::Status(messages::Status { location }))?;
                reply.entries.pop().map(decode).transpose()
            }
        }
    }

    /// The entries of a directory in the order of their paths, hidden ones too, or none if it is missing.
    /// A `recursive` listing has the files at any depth and no directories, and is one request.
    pub fn list(&self, directory: &Path, recursive: bool) -> Result<Vec<Entry>> {
        let mut entries = match self.place(directory)? {
            Place::Local(directory) => local::list(directory, recursive)?,
            Place::Host(host, location) => {
                let reply = host.call(FileCall::List(messages::List {
                    location,
                    recursive,
                }))?;
                Result::from_iter(reply.entries.into_iter().map(decode))?
            }
        };
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(entries)
    }

    /// Opens the current version of a file.
    pub fn open(&self, path: &Path) -> Result<InputFile> {
        self.open_version(path, 0, "")
    }

    /// Opens the version that [`status`](Self::status) or [`list`](Self::list) has given, which spares
    /// a store one request. If the file has changed, this or a read fails.
    pub fn open_entry(&self, entry: &Entry) -> Result<InputFile> {
        let file = self.open_version(&entry.path, entry.size, &entry.version)?;
        file.check_is(entry).map(|()| file)
    }

    fn open_version(&self, path: &Path, size: u64, version: &str) -> Result<InputFile> {
        match self.place(path)? {
            Place::Local(path) => InputFile::local(path).map_err(naming("read", path)),
            Place::Host(host, location) => {
                let entry = messages::Entry {
                    location,
                    is_directory: false,
                    size: wire::saturate(size),
                    version: version.into(),
                };
                let mut reply = host.call(FileCall::Open(messages::Open { file: Some(entry) }))?;
                let file = HostFile::new(host, reply.file);
                let missing = || host_failure(ErrorKind::Other, "the host opened no file");
                let opened = decode(reply.entries.pop().ok_or_else(missing)?)?;
                Ok(InputFile::remote(file, opened))
            }
        }
    }

    /// Starts a file and any directory above it, in place of a file that is there.
    pub fn create(&self, path: &Path) -> Result<OutputFile> {
        match self.place(path)? {
            Place::Local(path) => {
                let file = local::make_parent(path).and_then(|()| File::create(path));
                Ok(OutputFile::local(
                    file.map_err(naming("write", path))?,
                    path,
                ))
            }
            Place::Host(host, location) => {
                let reply = host.call(FileCall::Create(messages::Create { location }))?;
                Ok(OutputFile::remote(HostFile::new(host, reply.file), path))
            }
        }
    }

    /// Moves a file or a directory within its store, and makes any directory above its new path. If
    /// something is there, the error is of the kind [`ErrorKind::AlreadyExists`].
    pub fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let failed = |cause| naming(&format!("move {} to", from.display()), to)(cause);
        match (self.place(from)?, self.place(to)?) {
            (Place::Local(from), Place::Local(to)) => local::rename(from, to).map_err(failed),
            (Place::Host(host, from), Place::Host(_, to)) => {
                let request = FileCall::Rename(messages::Rename { from, to });
                host.call(request).map(drop)
            }
            _ => Err(failed(ErrorKind::CrossesDevices.into())),
        }
    }

    /// Removes a file, or a directory with all that is in it, if it is there.
    pub fn delete(&self, path: &Path) -> Result<()> {
        match self.place(path)? {
            Place::Local(path) => local::delete(path).map_err(naming("remove", path)),
            Place::Host(host, location) => {
                let request = FileCall::Delete(messages::Delete { location });
                host.call(request).map(drop)
            }
        }
    }

    /// How the store of a path can publish.
    pub fn store(&self, path: &Path) -> Result<Store> {
        let Place::Host(host, location) = self.place(path)? else {
            return Ok(local::STORE);
        };
        let request = FileCall::DescribeStore(messages::DescribeStore { location });
        let store = host.call(request)?.store.unwrap_or_default();
        Ok(Store {
            atomic_rename: store.atomic_rename,
            atomic_create: store.atomic_create,
        })
    }

    /// Fails if the path needs a host that is not there.
    pub(crate) fn check_reaches(&self, path: &Path) -> Result<()> {
        self.place(path).map(drop)
    }

    fn place<'a>(&self, path: &'a Path) -> Result<Place<'a>> {
        let (Some(scheme), Some(text)) = (scheme(path), path.to_str()) else {
            return Ok(Place::Local(path));
        };
        match self.host {
            _ if !is_location(path) => local::of_uri(&text[scheme.len() + 1..]).map(Place::Local),
            Some(host) => Ok(Place::Host(host, text.into())),
            // The rest of a location may hold a password, so it stays out of the message.
            None => Err(host_failure(
                ErrorKind::Unsupported,
                format!(
                    "the scheme '{scheme}' is not supported, because the host gives this source no \
                     access to its files: give a local path or a file: URI"
                ),
            )),
        }
    }
}

fn decode(entry: messages::Entry) -> Result<Entry> {
    let Ok(size) = entry.size.try_into() else {
        let message = format!("the host gave {} a negative size", entry.location);
        return Err(host_failure(ErrorKind::Other, message));
    };
    Ok(Entry {
        path: entry.location.into(),
        is_directory: entry.is_directory,
        size,
        version: entry.version,
    })
}

/// A file that the host keeps open until this is dropped.
#[derive(Debug)]
struct HostFile {
    host: Connection,
    file: i64,
}

impl HostFile {
    fn new(host: Connection, file: i64) -> Self {
        Self { host, file }
    }

    fn finish(self) -> Result<()> {
        let Self { host, file } = self;
        // The request closes the file, also if it fails.
        std::mem::forget(self);
        let request = FileCall::Finish(messages::Finish { file });
        host.call(request).map(drop)
    }
}

impl Drop for HostFile {
    fn drop(&mut self) {
        let request = FileCall::Close(messages::Close { file: self.file });
        if let Err(error) = self.host.call(request) {
            // The host closes what is left with the handle, and may have done so already.
            log::debug!("cannot close a file: {error}");
        }
    }
}
