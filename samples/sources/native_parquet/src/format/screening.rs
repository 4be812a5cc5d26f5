//! Refusing the footers that the `parquet` crate must not be given.
//!
//! It recurses once for each level of a schema, and a stack overflow would kill the host. It passes over
//! the encryption that a plain footer declares, and the pages would then seem corrupt.

use nativesource::{Result, ensure};

pub(super) const ENCRYPTED: &str = "it is encrypted, which is not supported";

/// Far more than the contract's 30 levels can take, and few enough for any thread's stack.
const MAX_DEPTH: usize = 100;
const SCHEMA_FIELD: i64 = 2;
const ENCRYPTION_FIELD: i64 = 8;
const CHILD_COUNT_FIELD: i64 = 5;
const STRUCT: u8 = 12;

/// A footer that cannot be read at all passes, and is left for the crate to report.
pub(super) fn check(footer: &[u8]) -> Result<()> {
    ensure!(
        Thrift(footer).is_too_deep() != Some(true),
        "its schema nests more than {MAX_DEPTH} groups deep"
    );
    ensure!(
        Thrift(footer).find(ENCRYPTION_FIELD) != Some(STRUCT),
        ENCRYPTED
    );
    Ok(())
}

/// The rest of a message in the compact protocol.
struct Thrift<'a>(&'a [u8]);

impl Thrift<'_> {
    /// Moves to the value of a field of this struct, and returns its type.
    fn find(&mut self, wanted: i64) -> Option<u8> {
        let mut id = 0;
        loop {
            match self.field(&mut id)? {
                kind if id == wanted => return Some(kind),
                kind => self.skip(kind, 0)?,
            }
        }
    }

    /// The schema is a flat list, in which each group says how many children follow.
    fn is_too_deep(&mut self) -> Option<bool> {
        self.find(SCHEMA_FIELD)?;
        // For each open group, how many of its children are still to come.
        let mut open: Vec<i64> = Vec::new();
        for _ in 0..self.list()?.0 {
            while open.pop_if(|children| *children == 0).is_some() {}
            if let Some(siblings) = open.last_mut() {
                *siblings -= 1;
            }
            let (mut id, mut children) = (0, 0);
            while let kind @ 1.. = self.field(&mut id)? {
                match id {
                    CHILD_COUNT_FIELD => children = self.integer()?,
                    _ => self.skip(kind, 0)?,
                }
            }
            open.push(children);
            if open.len() > MAX_DEPTH + 1 {
                return Some(true);
            }
        }
        Some(false)
    }

    /// The type of the next field, or zero at the end of a struct. `id` becomes its number.
    fn field(&mut self, id: &mut i64) -> Option<u8> {
        let header = *self.0.split_off_first()?;
        *id = match header {
            0 => 0,
            1..16 => self.integer()?,
            _ => id.checked_add((header >> 4).into())?,
        };
        Some(header & 15)
    }

    /// The length and the type of the elements.
    fn list(&mut self) -> Option<(u64, u8)> {
        let header = *self.0.split_off_first()?;
        let length = match header >> 4 {
            15 => self.varint()?,
            short => short.into(),
        };
        Some((length, header & 15))
    }

    fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        let bytes = match kind {
            _ if depth > MAX_DEPTH => return None,
            // A boolean field's value is in its header.
            1 | 2 => 0,
            3 => 1,
            4..=6 => self.varint().map(|_| 0)?,
            7 => 8,
            8 => self.varint()? as usize,
            9 | 10 => {
                let (length, kind) = self.list()?;
                return (0..length).try_for_each(|_| self.skip(kind.max(3), depth + 1));
            }
            STRUCT => {
                while let kind @ 1.. = self.field(&mut 0)? {
                    self.skip(kind, depth + 1)?;
                }
                0
            }
            _ => return None,
        };
        self.0.split_off(..bytes).map(drop)
    }

    fn integer(&mut self) -> Option<i64> {
        let zigzag = self.varint()?;
        Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    fn varint(&mut self) -> Option<u64> {
        let last = self.0.iter().take(10).position(|&byte| byte < 0x80)?;
        let bytes = self.0.split_off(..=last)?;
        Some(bytes.iter().rfold(0, |n, &b| n << 7 | u64::from(b & 0x7f)))
    }
}
