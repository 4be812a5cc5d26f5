//! Refusing the footers that the `parquet` crate must not be given.
//!
//! It recurses once for each level of a schema, and a stack overflow would kill the host. It passes over
//! the encryption that a plain footer declares, and the pages would then seem corrupt.

use nativesource::{Result, ensure};

use crate::format::thrift::{Reader, STRUCT};

pub(in crate::format) const ENCRYPTED: &str = "it is encrypted, which is not supported";

/// Far more than the contract's 30 levels can take, and few enough for any thread's stack.
const MAX_DEPTH: usize = 100;
const SCHEMA_FIELD: i64 = 2;
const ENCRYPTION_FIELD: i64 = 8;
const CHILD_COUNT_FIELD: i64 = 5;

/// A footer that cannot be read at all passes, and is left for the crate to report.
pub(super) fn check(footer: &[u8]) -> Result<()> {
    ensure!(
        is_too_deep(Reader(footer)) != Some(true),
        "its schema nests more than {MAX_DEPTH} groups deep"
    );
    ensure!(
        Reader(footer).find(ENCRYPTION_FIELD) != Some(STRUCT),
        ENCRYPTED
    );
    Ok(())
}

/// The schema is a flat list, in which each group says how many children follow.
fn is_too_deep(mut footer: Reader) -> Option<bool> {
    footer.find(SCHEMA_FIELD)?;
    // For each open group, how many of its children are still to come.
    let mut open: Vec<i64> = Vec::new();
    for _ in 0..footer.list()?.0 {
        while open.pop_if(|children| *children == 0).is_some() {}
        if let Some(siblings) = open.last_mut() {
            *siblings -= 1;
        }
        let (mut id, mut children) = (0, 0);
        while let kind @ 1.. = footer.field(&mut id)? {
            match id {
                CHILD_COUNT_FIELD => children = footer.integer()?,
                _ => footer.value(kind).map(drop)?,
            }
        }
        open.push(children);
        if open.len() > MAX_DEPTH + 1 {
            return Some(true);
        }
    }
    Some(false)
}
