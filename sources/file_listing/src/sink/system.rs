//! The calls on files that the standard library lacks.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File, Metadata, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use nativesource::{Context, Result, log};

/// Makes this machine's commits take turns, until the result is dropped or the process ends. The lock
/// is on the parent, since a commit may replace the target itself.
pub(super) fn lock_parent(target: &Path) -> Result<File> {
    let parent = target.parent().unwrap_or(target);
    lock(parent, libc::LOCK_EX).with_context(|| format!("cannot lock {}", parent.display()))
}

pub(super) fn lock_shared(directory: &Path) -> io::Result<File> {
    lock(directory, libc::LOCK_SH)
}

/// Takes an exclusive lock if nobody has any.
pub(super) fn try_lock(file: &File) -> bool {
    flock(file, libc::LOCK_EX | libc::LOCK_NB).is_ok()
}

fn lock(directory: &Path, kind: libc::c_int) -> io::Result<File> {
    let directory = File::open(directory)?;
    while let Err(cause) = flock(&directory, kind) {
        if cause.kind() != ErrorKind::Interrupted {
            return Err(cause);
        }
    }
    Ok(directory)
}

fn flock(file: &File, operation: libc::c_int) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    status(unsafe { libc::flock(file.as_raw_fd(), operation) })
}

/// The size of a file in an open directory, wherever that has been moved.
pub(super) fn size_in(directory: &File, name: &CStr) -> io::Result<i64> {
    let (directory, mut found) = (directory.as_raw_fd(), MaybeUninit::uninit());
    // SAFETY: the descriptor is open, the name is a C string, and a call that succeeds fills `found`.
    unsafe {
        status(libc::fstatat(
            directory,
            name.as_ptr(),
            found.as_mut_ptr(),
            0,
        ))?;
        Ok(found.assume_init().st_size)
    }
}

pub(super) fn name_of(name: &CStr) -> &OsStr {
    OsStr::from_bytes(name.to_bytes())
}

pub(super) fn user() -> u32 {
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

/// Gives each of two directories the name of the other, in one step.
pub(super) fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    let one = CString::new(one.as_os_str().as_bytes())?;
    let other = CString::new(other.as_os_str().as_bytes())?;
    let (one, other, here) = (one.as_ptr(), other.as_ptr(), libc::AT_FDCWD);
    // SAFETY: both paths are C strings that outlive the call.
    #[cfg(target_os = "linux")]
    let code = unsafe { libc::renameat2(here, one, here, other, libc::RENAME_EXCHANGE) };
    #[cfg(target_os = "macos")]
    let code = unsafe { libc::renameatx_np(here, one, here, other, libc::RENAME_SWAP) };
    status(code)
}

/// Opens `path` to the users of what it replaces. Only root can keep another owner, and a group that
/// cannot be kept must not pass its rights to ours.
pub(super) fn copy_access(old: &Metadata, path: &Path) -> io::Result<()> {
    let kept = chown(path, Some(old.uid()), Some(old.gid()));
    let mode = match kept.or_else(|_| chown(path, None, Some(old.gid()))) {
        Ok(()) => old.mode(),
        Err(_) => old.mode() & !0o070 | (old.mode() & 0o007) << 3,
    };
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub(super) fn sync_parent(path: &Path) {
    let parent = path.parent().unwrap_or(path);
    if let Err(cause) = File::open(parent).and_then(|directory| directory.sync_all()) {
        log::warn!(
            "a power failure may undo the write to {}: {cause}",
            path.display()
        );
    }
}

/// Flushes a directory to the disk, with all that is in it.
pub(super) fn sync_tree(root: &Path) -> io::Result<()> {
    // Each flush waits for the disk, so beyond this many one of the whole file system is quicker.
    #[cfg(target_os = "linux")]
    const MOST_FLUSHES: usize = 64;
    let (mut directories, mut entries) = (vec![PathBuf::from(root)], Vec::new());
    while let Some(directory) = directories.pop() {
        for entry in fs::read_dir(&directory)? {
            let entry = entry?;
            match entry.file_type()? {
                kind if kind.is_dir() => directories.push(entry.path()),
                kind if kind.is_file() => entries.push(entry.path()),
                _ => {}
            }
            #[cfg(target_os = "linux")]
            if entries.len() + directories.len() > MOST_FLUSHES {
                let root = File::open(root)?;
                // SAFETY: the descriptor is open.
                return status(unsafe { libc::syncfs(root.as_raw_fd()) });
            }
        }
        entries.push(directory);
    }
    (entries.iter()).try_for_each(|path| File::open(path)?.sync_all())
}

/// NFS and FUSE may report a failed write only when a descriptor is closed, and dropping a file hides that.
pub(super) fn check_close(file: &File) -> io::Result<()> {
    // SAFETY: nothing else owns the duplicate.
    status(unsafe { libc::close(file.try_clone()?.into_raw_fd()) })
}

pub(super) fn unique_name(prefix: &str) -> String {
    format!("{prefix}{:016x}", random())
}

pub(super) fn random() -> u64 {
    RandomState::new().hash_one(())
}

pub(super) fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn status(code: libc::c_int) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
