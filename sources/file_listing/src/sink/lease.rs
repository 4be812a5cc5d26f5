//! Directories that show whether the process that made them lives.
//!
//! That process locks the directory, and touches it every hour. The name says which processes can see the
//! lock. They know at once that it has died, and all others know after a week.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use super::system::{lock_shared, try_lock, unique_name};

const HEARTBEAT: Duration = Duration::from_secs(60 * 60);
/// Far longer than clocks differ or machines pause.
const EXPIRY: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Dropping it leaves the directory, which then looks like that of a dead process.
pub(super) struct Lease {
    path: PathBuf,
    _lock: Arc<File>,
    _heart: Sender<()>,
}

impl Lease {
    /// Fails with `NotFound` if a commit removes the directory before it is locked.
    pub fn create(parent: &Path, kind: &str, mode: u32) -> io::Result<Self> {
        let path = parent.join(format!("{}@{}", unique_name(kind), Scope::of(parent)?.0));
        DirBuilder::new().mode(mode).create(&path)?;
        let lock = Arc::new(lock_shared(&path)?);
        path.metadata()?;

        let (heart, beats) = mpsc::channel();
        let directory = Arc::downgrade(&lock);
        thread::Builder::new().spawn(move || {
            while beats.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
                && let Some(directory) = directory.upgrade()
            {
                let _ = directory.set_modified(SystemTime::now());
            }
        })?;
        Ok(Self {
            path,
            _lock: lock,
            _heart: heart,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// The leases in a directory whose names start with `kind`.
pub(super) fn list(parent: &Path, kind: &str) -> io::Result<Vec<PathBuf>> {
    let mut leases = Vec::new();
    for entry in fs::read_dir(parent)? {
        let entry = entry?;
        let name = entry.file_name();
        if (name.to_str()).is_some_and(|name| name.starts_with(kind) && name.contains('@')) {
            leases.push(entry.path());
        }
    }
    Ok(leases)
}

/// The processes that see each other's locks in a directory: those of one running kernel, with the same
/// mount. Where that is unknown, or locks do nothing, no two scopes are equal.
pub(super) struct Scope(String);

impl Scope {
    pub fn of(directory: &Path) -> io::Result<Self> {
        let held = lock_shared(directory)?;
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id");
        Ok(Self(match (boot, try_lock(&File::open(directory)?)) {
            (Ok(boot), false) => format!("{}.{}", boot.trim(), held.metadata()?.dev()),
            _ => unique_name(""),
        }))
    }

    /// Whether the process of a lease has died. If so, `opened` keeps everyone in this scope from
    /// locking it until that is closed.
    pub fn has_died(&self, lease: &Path, opened: &File) -> bool {
        match lease.to_string_lossy().rsplit_once('@') {
            Some((_, scope)) if scope == self.0 => try_lock(opened),
            _ => has_expired(opened),
        }
    }
}

pub(super) fn has_expired(lease: &File) -> bool {
    let touched = lease.metadata().and_then(|metadata| metadata.modified());
    touched.is_ok_and(|touched| touched.elapsed().is_ok_and(|age| age > EXPIRY))
}
