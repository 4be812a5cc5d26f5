//! Plain paths, `file:` URIs and the locations of stores.

use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};

use nativesource::files::is_location;
use percent_encoding::percent_decode_str;

use crate::{invalid, unreadable};

pub(crate) enum Location {
    Existing(PathBuf),
    /// Nothing has this name, though it may be a glob.
    Missing(String),
    /// A location or a glob of them. The store has not been asked.
    Remote(String),
}

/// The absolute local place that `path` names for a write, without links. It need not exist, and is never
/// taken for a glob.
pub fn destination(path: &str) -> Result<PathBuf> {
    let found = match resolve(path)? {
        Location::Existing(existing) => existing.canonicalize(),
        Location::Missing(name) => std::path::absolute(name),
        Location::Remote(_) => return Err(invalid("the path must be local".into())),
    };
    found.map_err(|cause| unreadable(Path::new(path), cause))
}

pub(crate) fn resolve(path: &str) -> Result<Location> {
    if path.is_empty() {
        return Err(invalid("the path is empty".into()));
    }
    match path.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => resolve_uri(rest),
        _ if is_location(path.as_ref()) => Ok(Location::Remote(path.into())),
        _ => look_up(path),
    }
}

/// A location without slashes at its end, unless it is nothing but a scheme and those.
pub(crate) fn trimmed(location: &str) -> PathBuf {
    let short = Path::new(location.trim_end_matches('/'));
    match is_location(short) {
        true => short.into(),
        false => location.into(),
    }
}

fn resolve_uri(after_scheme: &str) -> Result<Location> {
    let path = match after_scheme.strip_prefix("//") {
        Some(rest) => {
            let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") {
                return Err(invalid(format!(
                    "the file: URI names the host '{host}': a local path starts with file:///"
                )));
            }
            path
        }
        None => after_scheme,
    };
    // Java escapes its URIs and Hadoop does not, so `%3A` may be part of a directory's real name.
    let decoded = look_up(&percent_decode_str(path).decode_utf8_lossy())?;
    match decoded {
        Location::Missing(_) if Path::new(path).exists() => look_up(path),
        _ => Ok(decoded),
    }
}

fn look_up(name: &str) -> Result<Location> {
    match Path::new(name).metadata() {
        Ok(_) => Ok(Location::Existing(name.into())),
        Err(cause) => match cause.kind() {
            ErrorKind::NotFound | ErrorKind::InvalidFilename => Ok(Location::Missing(name.into())),
            _ => Err(unreadable(Path::new(name), cause)),
        },
    }
}
