//! The hidden directory in which the tasks of a write keep their files until the commit.
//!
//! A host may end a write while its tasks still start, write or commit. So only the start of the write
//! makes the directory, and a task that outlives the write removes what the end could not.

use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use nativesource::files::{Files, is_location};
use nativesource::{Context, Result, ensure, log};
use serde::{Deserialize, Serialize};

use super::lease::Lease;
use super::system::{lock_shared, name_of, size_in, sync_parent, unless_missing};
use super::{Workspace, exchange, store, workspace};

/// The kinds of lease of a write, and of a running task within it.
pub(super) const WRITE: &str = "write-";
pub(super) const TASK: &str = "task-";

/// The file that says that the write has not ended. Unlike the directory, it is removed in one step.
/// It is empty until the write is detached.
const OPEN: &CStr = c".open";
/// The file that says that a commit has begun, and so may have published.
const COMMITTING: &str = ".committing";

#[derive(PartialEq)]
pub(super) enum State {
    /// It lives as long as the instance that began it, or one of its tasks.
    Attached,
    /// A host may commit its finished parts at any time.
    Detached,
    Ended,
}

impl State {
    /// It takes the open directory, since an overwrite may be moving that.
    pub fn of(directory: &File) -> io::Result<Self> {
        Ok(match unless_missing(size_in(directory, OPEN))? {
            Some(0) => Self::Attached,
            Some(_) => Self::Detached,
            None => Self::Ended,
        })
    }
}

/// The hold of the instance that began a write. Dropping it detaches the write.
pub struct Staging {
    directory: StagingDirectory,
    open: Option<File>,
    _lease: Option<Lease>,
}

impl Staging {
    pub(super) fn create(workspace: Workspace, target: &Path) -> Result<Self> {
        exchange::despite(workspace, target, || {
            let lease = workspace.lease_near(target, WRITE)?;
            let path = lease.path();
            let open = File::create(path.join(name_of(OPEN)));
            let open = open.inspect_err(|_| workspace::remove(path));
            Ok(Self {
                open: Some(open.with_context(|| format!("cannot write to {}", path.display()))?),
                directory: StagingDirectory(path.into()),
                _lease: Some(lease),
            })
        })
    }

    /// No commit removes it from a store, so it needs no hold.
    pub(super) fn in_store(directory: StagingDirectory) -> Self {
        Self {
            directory,
            open: None,
            _lease: None,
        }
    }

    pub(super) fn directory(&self) -> &StagingDirectory {
        &self.directory
    }

    pub(super) fn end(mut self, workspace: Workspace, files: &Files) {
        self.open = None;
        self.directory.end(workspace, files);
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let Some(open) = &self.open
            && let Err(cause) = open.set_len(1).and_then(|()| open.sync_all())
        {
            let path = self.directory.0.display();
            log::warn!("a commit may take the write in {path} for a killed one: {cause}");
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct StagingDirectory(pub PathBuf);

impl StagingDirectory {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn is_in_store(&self) -> bool {
        is_location(&self.0)
    }

    pub fn check_open(&self) -> Result<()> {
        ensure!(
            !matches!(fs::exists(self.0.join(name_of(OPEN))), Ok(false)),
            "the write has ended, or this machine does not share its directory {}",
            self.0.display()
        );
        Ok(())
    }

    /// Notes that a commit begins, and returns whether one has before.
    pub fn begin_commit(&self) -> Result<bool> {
        let note = self.0.join(COMMITTING);
        match File::create_new(&note).map_err(|cause| (cause.kind(), cause)) {
            Ok(_) => {
                // A power cut must not keep the published file and lose this one.
                sync_parent(&note);
                Ok(self.check_open().is_err())
            }
            Err((ErrorKind::AlreadyExists | ErrorKind::NotFound, _)) => Ok(true),
            Err((_, cause)) => {
                Err(cause).with_context(|| format!("cannot write to {}", self.0.display()))
            }
        }
    }

    /// Runs a step of a task, unless the write has ended.
    pub fn while_open<T>(&self, workspace: Workspace, step: impl Fn() -> Result<T>) -> Result<T> {
        // There each step is a request, so a task asks only at its start and its end.
        if self.is_in_store() {
            return step();
        }
        exchange::despite(workspace, self.place(), || {
            let outcome = step();
            self.check_open().and(outcome)
        })
    }

    pub fn end(&self, workspace: Workspace, files: &Files) {
        if self.is_in_store() {
            return store::end(files, self);
        }
        // What keeps this file from being removed is reported for the directory.
        let open = self.0.join(name_of(OPEN));
        let _ = exchange::despite(workspace, self.place(), || Ok(fs::remove_file(&open)?));
        workspace::remove(&self.0);
    }

    /// The directory that it is hidden in. That of release 0.1.0 is not in a workspace.
    fn place(&self) -> &Path {
        let mut above = self.0.ancestors().skip(1);
        let place = above.find(|path| !workspace::is_one(path));
        place.unwrap_or(&self.0)
    }
}

/// A task holds this for as long as it may make a file or has one open. Either can keep the end of the
/// write from removing the directory: the first by a race, the second on NFS.
pub(super) struct Visit {
    path: PathBuf,
    lock: File,
}

impl Visit {
    pub fn begin(directory: &StagingDirectory) -> io::Result<Self> {
        Ok(Self {
            lock: lock_shared(&directory.0)?,
            path: directory.0.clone(),
        })
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if State::of(&self.lock).is_ok_and(|state| state == State::Ended) {
            workspace::remove(&self.path);
        }
    }
}
