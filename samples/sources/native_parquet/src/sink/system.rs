//! The calls on files that the standard library lacks.

use std::ffi::CString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;

use nativesource::{Context, Result};

/// Makes this machine's commits take turns, until the result is dropped or the process ends. The lock
/// is on the parent, since a commit may replace the target itself.
pub(super) fn lock_parent(target: &Path) -> Result<File> {
    let parent = target.parent().unwrap_or(target);
    let lock = || {
        fs::create_dir_all(parent)?;
        let directory = File::open(parent)?;
        // SAFETY: the descriptor is open.
        while let Err(cause) = status(unsafe { libc::flock(directory.as_raw_fd(), libc::LOCK_EX) })
        {
            if cause.kind() != ErrorKind::Interrupted {
                return Err(cause);
            }
        }
        Ok(directory)
    };
    lock().with_context(|| format!("cannot lock {}", parent.display()))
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
