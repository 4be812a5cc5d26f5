//! The messages of `proto/`, which documents them.
//!
//! They are spelled out so that a build needs neither `protoc` nor a build script. A test
//! fails when they differ from the `.proto` files.

mod extensions;
mod version1;

pub use extensions::*;
pub use version1::*;

/// A size as an `int64`, which must not turn negative.
pub(crate) fn saturate(size: u64) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}
