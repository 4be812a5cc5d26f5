//! The one hidden directory in which writes keep what they make for themselves.
//!
//! Its name is fixed, so a commit finds what killed writes have left without listing the table. It is
//! there only while it holds something.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nativesource::{Context, Result, log};

use super::lease::{self, Lease};
use super::system::{copy_access, unless_missing, user};

/// Each sink has its own. An overwrite that exchanges a directory moves those of all sinks over.
#[derive(Clone, Copy)]
pub enum Workspace {
    Arrow,
    Parquet,
}

impl Workspace {
    fn name(self) -> &'static str {
        match self {
            Self::Arrow => ".native_arrow",
            Self::Parquet => ".native_parquet",
        }
    }

    /// How the names of one kind start in a store, with the version of what lies there.
    pub(super) fn prefix_in_store(self, kind: &str) -> String {
        format!("{}-v1-{kind}-", self.name())
    }

    /// That in `place`. Where users cannot remove each other's files, as in `/tmp`, each has their own.
    pub(super) fn at(self, place: &Path) -> PathBuf {
        match is_sticky(place) {
            true => place.join(format!("{}.{}", self.name(), user())),
            false => place.join(self.name()),
        }
    }

    /// Makes a lease in the nearest directory that exists, which is on the file system that a rename must
    /// stay on. It is private if it will hold the rows of a file that not everyone may read.
    pub(super) fn lease_near(self, target: &Path, kind: &str) -> Result<Lease> {
        let place = target.ancestors().find(|path| path.is_dir());
        let place = place.context("the path is in no directory")?;
        let is_private = target
            .metadata()
            .is_ok_and(|old| old.is_file() && old.mode() & 0o004 == 0);
        let mode = if is_private { 0o700 } else { 0o777 };
        let workspace = self.at(place);
        let lease = with_created(&workspace, || {
            check_trusted(&workspace)?;
            Lease::create(&workspace, kind, mode)
        });
        lease.with_context(|| format!("cannot write to {}", place.display()))
    }

    /// The leases of a kind in the workspace of `place`.
    pub(super) fn leases(self, place: &Path, kind: &str) -> io::Result<Vec<PathBuf>> {
        if !place.is_dir() {
            return Ok(Vec::new());
        }
        let workspace = self.at(place);
        let leases = check_trusted(&workspace).and_then(|()| lease::list(&workspace, kind));
        Ok(unless_missing(leases)?.unwrap_or_default())
    }
}

pub(super) fn is_one(path: &Path) -> bool {
    let mut all = [Workspace::Arrow, Workspace::Parquet].into_iter();
    all.any(|workspace| path.file_stem() == Some(workspace.name().as_ref()))
}

/// Runs `fill` until it has put something into the workspace, which others remove while it is empty.
pub(super) fn with_created<T>(workspace: &Path, fill: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let attempt = || {
        match fs::create_dir(workspace) {
            // Some file systems have no modes.
            Ok(()) => drop(copy_access(&place_of(workspace).metadata()?, workspace)),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(cause),
        }
        fill().inspect_err(|_| drop(fs::remove_dir(workspace)))
    };
    (0..100).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
}

/// A kind of lease that belongs to one target, whose name might be too long to be part of another.
pub(super) fn kind_for(kind: &str, target: &Path) -> String {
    let checksum = crc32fast::hash(target.file_name().unwrap_or_default().as_bytes());
    format!("{kind}{checksum:08x}-")
}

/// Removes a directory, and the workspace if that leaves it empty. A later commit removes what is left,
/// so a failure does not fail the write.
pub(super) fn remove(directory: &Path) {
    // A task that has just made a file in it will try again.
    if let Err(cause) = unless_missing(fs::remove_dir_all(directory))
        && cause.kind() != ErrorKind::DirectoryNotEmpty
    {
        log::warn!("cannot remove {}: {cause}", directory.display());
    }
    if let Some(workspace) = directory.parent().filter(|parent| is_one(parent)) {
        let _ = fs::remove_dir(workspace);
    }
}

/// A lease whose directory goes with it.
pub(super) struct Scratch(pub Lease);

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(self.0.path());
    }
}

/// Whoever owns the workspace can change the rows in it.
fn check_trusted(workspace: &Path) -> io::Result<()> {
    let (found, place) = (workspace.symlink_metadata()?, place_of(workspace));
    let owners = [user(), place.metadata()?.uid()];
    match found.is_dir() && (!is_sticky(place) || owners.contains(&found.uid())) {
        true => Ok(()),
        false => Err(io::Error::other(format!(
            "{} is not a directory, or is another user's",
            workspace.display()
        ))),
    }
}

fn place_of(workspace: &Path) -> &Path {
    workspace.parent().unwrap_or(workspace)
}

fn is_sticky(place: &Path) -> bool {
    place.metadata().is_ok_and(|it| it.mode() & 0o1000 != 0)
}
