//! Finds, opens and publishes the files of a file source. `docs/files.md` gives the rules.
//!
//! A planner makes a [`Finder`] of its options, and gets a [`Listing`]: the files, each with its
//! [`Version`], and the [`Keys`] of their `key=value` directories. A task opens each as an [`InputFile`],
//! which fails if the file changes, and adds the [`DirectoryColumns`] to its batches. The module
//! [`sink`] makes a write all or nothing.

mod columns;
mod directory_value;
mod finder;
mod input;
mod key_type;
mod keys;
mod location;
mod paths;
mod pattern;
mod remote;
pub mod sink;
mod spark;
mod table_log;
mod version;
mod waiting;
mod walk;

use std::io::{Error, ErrorKind};
use std::path::Path;

pub use columns::DirectoryColumns;
pub use finder::{DataFile, Finder, Listing, Selection};
pub use input::{InputFile, PIECE_BYTES};
pub use keys::Keys;
pub use location::destination;
pub use table_log::TableLog;
pub use version::Version;
pub use waiting::{Background, REQUESTS_AT_ONCE, concurrently, try_concurrently};
pub use walk::{ListedFile, list};

/// Spark's rule: markers, checksums and unfinished copies are not data, but `_key=value` is.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
        || (name.starts_with('_') && !name.contains('='))
        || name.ends_with("._COPYING_")
}

/// How every error about a file starts.
pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn unreadable(path: &Path, cause: Error) -> Error {
    let message = format!("{}: {cause}", cannot_read(path));
    Error::new(cause.kind(), message)
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}
