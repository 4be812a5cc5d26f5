//! The footers that this process has lately fetched from stores.
//!
//! The schema, the estimate, the plan and each partition of a file all need its footer. Only a caller
//! that knows its checksum gets it from here. A location and a version would not do, since two hosts may
//! mean different files by them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use nativesource::Result;

const KEPT_FOOTERS: usize = 1024;
const KEPT_BYTES: usize = 16 << 20;

/// The latest comes first.
static RECENT: Mutex<VecDeque<Fetched>> = Mutex::new(VecDeque::new());

struct Fetched {
    path: PathBuf,
    table: PathBuf,
    file_bytes: u64,
    checksum: u32,
    footer: Bytes,
}

/// `fetch` is told how long the footer probably is, or zero if nothing says so.
pub(in crate::format) fn get_or_fetch(
    path: &Path,
    file_bytes: u64,
    checksum: Option<u32>,
    fetch: impl FnOnce(u64) -> Result<Bytes>,
) -> Result<Bytes> {
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    let is_same_file = |other: &Fetched| other.file_bytes == file_bytes && other.path == path;
    let table = table_of(path);
    // Files of one table and about one size have footers of about one length.
    let is_alike = |other: &Fetched| {
        other.file_bytes.abs_diff(file_bytes) <= file_bytes / 8 && other.table == table
    };
    let likely_bytes = {
        let recent = recent();
        match recent.iter().find(|other| is_same_file(other)) {
            Some(same) if Some(same.checksum) == checksum => return Ok(same.footer.clone()),
            Some(same) => same.footer.len(),
            None => (recent.iter().find(|other| is_alike(other)))
                .map_or(0, |alike| alike.footer.len() + alike.footer.len() / 32),
        }
    };
    let footer = fetch(likely_bytes as u64)?;
    let fetched = Fetched {
        path: path.into(),
        table: table.into(),
        file_bytes,
        checksum: crc32fast::hash(&footer),
        footer: footer.clone(),
    };
    let (mut recent, mut bytes) = (recent(), 0);
    recent.retain(|other| !is_same_file(other));
    recent.push_front(fetched);
    recent.truncate(KEPT_FOOTERS);
    recent.retain(|kept| {
        bytes += kept.footer.len();
        bytes <= KEPT_BYTES
    });
    Ok(footer)
}

/// The directory above a file's `key=value` directories.
fn table_of(path: &Path) -> &Path {
    let is_key = |directory: &&Path| {
        let name = directory.file_name().unwrap_or_default();
        name.as_encoded_bytes().contains(&b'=')
    };
    let mut directories = path.ancestors().skip(1);
    directories.find(|it| !is_key(it)).unwrap_or(path)
}
