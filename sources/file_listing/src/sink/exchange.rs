//! Replacing all files of a directory in one step, by exchanging it with a new one.
//!
//! For an append, the new directory first gets a link to each of the old files.
//!
//! The old directory's hidden entries are moved over afterwards, and among them are the files of other
//! writes. If the process is killed in between, whoever takes the lock next moves them.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use nativesource::{Context, Result, WriteMode, log};

use super::lease::Scope;
use super::system::{
    self, copy_access, lock_parent, sync_parent, sync_tree, unique_name, unless_missing,
};
use super::workspace::{self, Workspace};

const KIND: &str = "exchange-";
/// Within the lease: the new directory, and after the exchange the old one.
const OTHER: &str = "other";
/// Spark would take the schema from these.
pub(super) const SUMMARIES: [&str; 2] = ["_metadata", "_common_metadata"];

/// The caller holds the lock, and `fill` gets the new directory.
pub(super) fn replace(
    workspace: Workspace,
    target: &Path,
    mode: WriteMode,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<()> {
    let is_append = mode == WriteMode::Append;
    let failed = match is_append {
        true => {
            "several partitions can be added at once only by exchanging it with a directory beside \
            it that has links to its files, which failed. Write one partition at a time, or to a new path"
        }
        false => {
            "its files can be replaced at once only by exchanging it with a directory \
            beside it, which failed. Remove them first, or write to a new path"
        }
    };
    let parent = target.parent().unwrap_or(target);
    let lease = workspace.lease_near(parent, &workspace::kind_for(KIND, target));
    let lease = lease.context(failed)?;
    let other = lease.path().join(OTHER);
    fs::create_dir(&other)
        .and_then(|()| copy_access(&target.metadata()?, &other))
        .and_then(|()| fill(&other))
        .and_then(|()| match is_append {
            true => link_files(target, &other).and_then(|()| sync_tree(&other)),
            false => Ok(()),
        })
        .and_then(|()| system::exchange(&other, target))
        .inspect_err(|_| workspace::remove(lease.path()))
        .context(failed)?;
    sync_parent(target);
    // A program that does not take our lock may have added a file in the meantime.
    if is_append && let Err(cause) = link_files(&other, target) {
        log::warn!("cannot look for new files in {}: {cause}", other.display());
    }
    if empty(lease.path(), target) {
        workspace::remove(lease.path());
    }
    Ok(())
}

/// Takes the lock of a path, and finishes an exchange that was cut short. A path in `key=value`
/// directories shares the lock of its table, since an exchange of that moves the path too.
pub(super) fn lock(workspace: Workspace, target: &Path) -> Result<File> {
    let is_partition = |path: &&Path| {
        (path.file_name()).is_some_and(|name| name.as_encoded_bytes().contains(&b'='))
    };
    let outermost = target.ancestors().filter(is_partition).last();
    let table = outermost.and_then(Path::parent).unwrap_or(target);
    // A user may be allowed to read less than that.
    let lock = lock_parent(table).or_else(|_| lock_parent(target))?;
    let levels = Vec::from_iter(target.ancestors().take_while(|it| it.starts_with(table)));
    for level in levels.into_iter().rev() {
        if let Err(cause) = unless_missing(finish(workspace, level)) {
            log::warn!("cannot clean up beside {}: {cause}", level.display());
        }
    }
    Ok(lock)
}

fn finish(workspace: Workspace, target: &Path) -> io::Result<()> {
    let parent = target.parent().unwrap_or(target);
    for lease in workspace.leases(parent, &workspace::kind_for(KIND, target))? {
        let (scope, opened) = (Scope::of(&workspace.at(parent))?, File::open(&lease)?);
        let has_died = scope.has_died(&lease, &opened);
        if empty(&lease, target) && has_died {
            workspace::remove(&lease);
        }
    }
    Ok(())
}

/// Runs a step on what is hidden in a directory. If that fails, an exchange may have moved it away, so it
/// runs again when no exchange is under way. The caller must not hold the lock.
pub(super) fn despite<T>(
    workspace: Workspace,
    directory: &Path,
    step: impl Fn() -> Result<T>,
) -> Result<T> {
    step().or_else(|error| lock(workspace, directory).map_or(Err(error), |_lock| step()))
}

/// Gives `to` all that `from` has and [`move_hidden_entries`] will not move, except the summaries.
fn link_files(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name();
        let (text, place) = (name.to_string_lossy(), to.join(&name));
        if crate::is_hidden(&text) && !text.ends_with(".crc") && text != "_SUCCESS" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&place)?;
            link_files(&entry.path(), &place)?;
            copy_access(&entry.metadata()?, &place)?;
        } else if let Err(cause) = fs::hard_link(entry.path(), &place)
            // A partition that is a symbolic link cannot also be a new directory.
            && (cause.kind() != ErrorKind::AlreadyExists || place.symlink_metadata()?.is_dir())
        {
            let message = format!("cannot link {}: {cause}", entry.path().display());
            return Err(io::Error::new(cause.kind(), message));
        }
    }
    Ok(())
}

/// Returns whether the lease has nothing left that must be kept.
fn empty(lease: &Path, target: &Path) -> bool {
    let other = lease.join(OTHER);
    matches!(other.try_exists(), Ok(false))
        || move_hidden_entries(&other, target, true)
            .inspect_err(|cause| log::warn!("old files are left in {}: {cause}", other.display()))
            .is_ok()
}

/// They are not the table's data, and some may be other writes in progress. Only those that describe
/// the old files stay behind. One that cannot be moved does not hold back the others.
fn move_hidden_entries(from: &Path, to: &Path, is_top: bool) -> io::Result<()> {
    let move_entry = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let text = name.to_string_lossy();
        let (from, is_directory) = (entry.path(), entry.file_type()?.is_dir());
        let is_outdated = text.ends_with(".crc")
            || SUMMARIES.contains(&&*text)
            || (text == "_SUCCESS" && (!is_top || to.join(&name).exists()));
        match crate::is_hidden(&text) {
            true if !is_outdated => {
                fs::create_dir_all(to)?;
                match is_directory && workspace::is_one(&from) {
                    true => merge_workspace(&from, &to.join(&name)),
                    false => move_without_replacing(&from, &to.join(&name)),
                }
            }
            false if is_directory => move_hidden_entries(&from, &to.join(&name), false),
            _ => Ok(()),
        }
    };
    let outcomes = Vec::from_iter(fs::read_dir(from)?.map(|entry| move_entry(entry?)));
    outcomes.into_iter().collect()
}

/// A write that has begun since the exchange has made a new one.
fn merge_workspace(from: &Path, to: &Path) -> io::Result<()> {
    for entry in unless_missing(fs::read_dir(from))?.into_iter().flatten() {
        let entry = entry?;
        workspace::with_created(to, || match entry.path().try_exists()? {
            true => fs::rename(entry.path(), to.join(entry.file_name())),
            false => Ok(()),
        })?;
    }
    Ok(())
}

/// After a kill, the user may have made another entry of that name.
fn move_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    if unless_missing(to.symlink_metadata())?.is_none() {
        return fs::rename(from, to);
    }
    let name = to.file_name().unwrap_or_default().to_string_lossy();
    let beside = to.with_file_name(format!("{}-{name}", unique_name(".old-")));
    log::warn!("the earlier {} is kept as {}", name, beside.display());
    fs::rename(from, beside)
}
