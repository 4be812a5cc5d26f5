//! Naming the file in a failure, and telling damage from the failures that skipping must not hide.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{fmt, io};

use nativesource::{Context, Error, Result, bail, files, log};

use super::fetch;

/// A failure of a file that may be sound, such as a type that does not fit or a denied permission.
#[derive(Debug)]
struct Refusal(Error);

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#}", self.0)
    }
}

impl std::error::Error for Refusal {}

/// Marks a failure as one that `ignoreCorruptFiles` does not cover.
pub(super) fn refusal(cause: impl Into<Error>) -> Error {
    Refusal(cause.into()).into()
}

/// `None`, after a warning, if the failure is damage and `ignore` is set.
pub(super) fn skip_corrupt<T>(result: Result<T>, ignore: bool) -> Result<Option<T>> {
    match result {
        Err(error) if ignore && is_damage(&error) => {
            log::warn!("skipping what is left of a corrupt file: {error:#}");
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// Whether a store did not deliver. No later attempt at the same file should stand in for that error.
pub(crate) fn is_host_failure(error: &Error) -> bool {
    let mut wrapped = io_causes(error).filter_map(io::Error::get_ref);
    files::is_host_failure(error.as_ref()) || wrapped.any(|cause| cause.is::<fetch::Failure>())
}

/// A read that the system or the host fails, as on a lost mount, says nothing about the file.
fn is_damage(error: &Error) -> bool {
    let is_of_system = io_causes(error).any(|cause| cause.raw_os_error().is_some());
    !(error.is::<Refusal>() || is_of_system || is_host_failure(error))
}

fn io_causes(error: &Error) -> impl Iterator<Item = &io::Error> {
    error.chain().filter_map(|cause| cause.downcast_ref())
}

/// Names the file in any failure. The `parquet` crate panics on some kinds of damage.
pub(super) fn in_file<T>(path: &Path, action: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(action))
        .unwrap_or_else(|panic| bail!("it seems corrupt: {}", panic_text(&*panic)));
    result.with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("the decoder failed")
}
