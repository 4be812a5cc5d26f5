//! The messages of `proto/`, which documents them.
//!
//! They are spelled out so that a build needs neither `protoc` nor a build script. A test
//! fails when they differ from the `.proto` files.

mod extensions;
mod version1;

pub use extensions::*;
pub use version1::*;
