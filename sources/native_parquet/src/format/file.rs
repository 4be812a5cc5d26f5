//! An open file and its footer.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use nativesource::files::Files;
use nativesource::{Error, Result, bail, ensure};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::failure::refusal;
use super::footer::{self, ENCRYPTED, fetched};
use super::input::Input;
use super::opener::Opener;
use super::thrift;

const MAGIC: &[u8] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8] = b"PARE";
/// After the footer come its length and the magic.
const TRAILER_BYTES: u64 = 8;

pub(super) struct ParquetFile {
    pub input: Arc<Input>,
    pub metadata: Arc<ParquetMetaData>,
    footer: Bytes,
}

impl ParquetFile {
    pub fn open(files: &Files, path: &Path) -> Result<Self> {
        let opener = Opener::new(files.clone());
        Self::new(opener.input(path.into())?, path, false, None)
    }

    /// With `hadoop_checksums`, what is read is verified by the file's `.crc`, if it has one. A
    /// `footer_checksum` from an earlier look at this version may save fetching the footer again.
    pub fn new(
        mut input: Input,
        path: &Path,
        hadoop_checksums: bool,
        footer_checksum: Option<u32>,
    ) -> Result<Self> {
        // This comes first, since it has the better words for a file that is cut off.
        let footer = match input.fetcher() {
            Some(_) => fetched::get_or_fetch(path, input.size, footer_checksum, |likely_bytes| {
                read_footer(&input, likely_bytes)
            })?,
            None => read_footer(&input, 0)?,
        };
        if hadoop_checksums {
            input.use_checksums_of(path)?;
            input.verify(input.size - TRAILER_BYTES - footer.len() as u64, &footer)?;
        }
        Ok(Self {
            input: input.into(),
            metadata: footer::parse(footer.clone())?,
            footer,
        })
    }

    /// The input for a chunk's pages. Those that have checksums of their own do without Hadoop's.
    pub fn input_of(&self, chunk: &ColumnChunkMetaData) -> io::Result<Arc<Input>> {
        const CRC_FIELD: i64 = 4;
        const BYTES_UP_TO_CRC: u64 = 32;
        if let Some(input) = self.input.unverified() {
            let start = chunk.data_page_offset() as u64;
            let header = input.read(start..input.size.min(start + BYTES_UP_TO_CRC))?;
            if thrift::Reader(&header).find(CRC_FIELD) == Some(thrift::I32) {
                return Ok(input.into());
            }
        }
        Ok(self.input.clone())
    }

    /// The compressed size that each row group claims, if it does. The crate adds up its chunks instead.
    pub fn recorded_group_sizes(&self) -> Option<Vec<Option<i64>>> {
        const ROW_GROUPS_FIELD: i64 = 4;
        const SIZE_FIELD: i64 = 6;
        let mut footer = thrift::Reader(&self.footer);
        footer.find(ROW_GROUPS_FIELD)?;
        let groups = 0..footer.list()?.0;
        let sizes = groups.map(|_| {
            let (mut id, mut size) = (0, None);
            while let kind @ 1.. = footer.field(&mut id)? {
                match (id, kind) {
                    (SIZE_FIELD, thrift::I64) => size = Some(footer.integer()?),
                    _ => footer.value(kind).map(drop)?,
                }
            }
            Some(size)
        });
        sizes.collect()
    }

    pub fn footer_checksum(&self) -> u32 {
        crc32fast::hash(&self.footer)
    }
}

/// Takes one read if the footer has at most `likely_bytes`, and otherwise two.
fn read_footer(input: &Input, likely_bytes: u64) -> Result<Bytes> {
    let size = input.size;
    ensure!(size > 0, "it is empty, so it is not a Parquet file");
    let tail_start = size.saturating_sub(likely_bytes + TRAILER_BYTES);
    let mut tail = input.read(tail_start..size)?;
    if size < 12 || !tail.ends_with(MAGIC) {
        match &input.read(0..size.min(4))?[..] {
            MAGIC => bail!("it is truncated: it starts as a Parquet file but has no footer"),
            ENCRYPTED_MAGIC => bail!(refusal(Error::msg(ENCRYPTED))),
            _ => bail!("it is not a Parquet file: it neither starts nor ends with PAR1"),
        }
    }
    let trailer = tail.split_off(tail.len() - TRAILER_BYTES as usize);
    let length = u64::from(u32::from_le_bytes(trailer[..4].try_into()?));
    ensure!(
        length <= size - 12,
        "it is corrupt: its footer claims {length} bytes of the file's {size}"
    );
    let start = size - TRAILER_BYTES - length;
    if start >= tail_start {
        return Ok(tail.slice((start - tail_start) as usize..));
    }
    let head = input.read(start..tail_start)?;
    Ok(match tail.is_empty() {
        true => head,
        false => [head, tail].concat().into(),
    })
}
