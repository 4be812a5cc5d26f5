//! Errors that name their file, and tell the host's failures from all others.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::{fmt, iter};

use crate::wire::files::{Failure, FailureKind};

/// Whether an error or one of its causes is a failure of the host's file access, such as a lost
/// connection or a changed object. That says nothing of a file's bytes, so never skip it as damage.
///
/// For an error of `anyhow`, pass `error.as_ref()`.
pub fn is_host_failure(error: &(dyn Error + 'static)) -> bool {
    // The source of an `io::Error` passes over the error that it wraps.
    let mut causes = iter::successors(Some(error), |&error| {
        match error.downcast_ref().and_then(io::Error::get_ref) {
            Some(wrapped) => Some(wrapped),
            None => error.source(),
        }
    });
    causes.any(|cause| cause.is::<HostFailure>())
}

/// The host knows its own exception by this text, so the text must reach it as it is.
#[derive(Debug)]
struct HostFailure(String);

impl fmt::Display for HostFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Error for HostFailure {}

pub(crate) fn host_failure(kind: ErrorKind, message: impl Into<String>) -> io::Error {
    io::Error::new(kind, HostFailure(message.into()))
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        let kind = match failure.kind() {
            FailureKind::NotFound => ErrorKind::NotFound,
            FailureKind::AlreadyExists => ErrorKind::AlreadyExists,
            FailureKind::AccessDenied => ErrorKind::PermissionDenied,
            FailureKind::Unsupported => ErrorKind::Unsupported,
            // After `Interrupted`, `write_all` and its like would try again for ever.
            FailureKind::Cancelled | FailureKind::Other => ErrorKind::Other,
        };
        host_failure(kind, failure.message)
    }
}

/// A failure of the system, with what was tried.
#[derive(Debug)]
struct Named {
    attempt: String,
    cause: io::Error,
}

impl fmt::Display for Named {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cannot {}: {}", self.attempt, self.cause)
    }
}

impl Error for Named {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.cause)
    }
}

/// Makes an error read "cannot VERB PATH: cause".
pub(super) fn naming(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |cause| {
        let attempt = format!("{verb} {}", path.display());
        io::Error::new(cause.kind(), Named { attempt, cause })
    }
}
