//! The checksums that Hadoop's local file system keeps beside a file `name`, in `.name.crc`.
//!
//! They are a header, then the CRC-32 of each chunk of the file. All numbers are big-endian.

use std::fs::File;
use std::io::{Error, ErrorKind, Result};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

const MAGIC: &[u8] = b"crc\0";
/// The magic, and the bytes of a chunk.
const HEADER_BYTES: u64 = 8;
const SUM_BYTES: u64 = 4;

/// The open checksums of one file. A mismatch is an error of the kind [`ErrorKind::InvalidData`].
#[derive(Debug)]
pub struct Checksums {
    path: PathBuf,
    sums: File,
    chunk_bytes: u64,
    data_bytes: u64,
}

impl Checksums {
    /// Opens the checksums of the file at `data_path`, which has `data_bytes` bytes. `None` if it has
    /// none. Like Hadoop, this passes over a `.crc` file of another format.
    pub fn open(data_path: &Path, data_bytes: u64) -> Result<Option<Self>> {
        let mut name = std::ffi::OsString::from(".");
        name.extend([data_path.file_name().unwrap_or_default(), ".crc".as_ref()]);
        let path = data_path.with_file_name(name);
        let mut header = [0; HEADER_BYTES as usize];
        let opened = File::open(&path);
        let sums = match opened.and_then(|f| f.read_exact_at(&mut header, 0).map(|()| f)) {
            Ok(sums) => sums,
            Err(error) => {
                use ErrorKind::{InvalidFilename, NotFound, UnexpectedEof};
                return match error.kind() {
                    NotFound | InvalidFilename | UnexpectedEof => Ok(None),
                    _ => Err(error),
                };
            }
        };
        let [magic @ .., a, b, c, d] = header;
        let chunk_bytes = u64::from(u32::from_be_bytes([a, b, c, d]));
        if magic != MAGIC || chunk_bytes == 0 {
            return Ok(None);
        }
        let expected = HEADER_BYTES + data_bytes.div_ceil(chunk_bytes) * SUM_BYTES;
        if sums.metadata()?.len() != expected {
            return Err(mismatch("its size does", &path));
        }
        Ok(Some(Self {
            path,
            sums,
            chunk_bytes,
            data_bytes,
        }))
    }

    /// Verifies `bytes`, which were read from `data` at `offset`. The rest of the first chunk and of
    /// the last is read here, so large ranges cost least.
    pub fn verify(&self, data: &File, offset: u64, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let end = offset + bytes.len() as u64;
        if end > self.data_bytes {
            return Err(mismatch("its size does", &self.path));
        }
        let chunks = offset / self.chunk_bytes..end.div_ceil(self.chunk_bytes);
        let sum_at = |chunk| HEADER_BYTES + chunk * SUM_BYTES;
        let sums = read(&self.sums, sum_at(chunks.start), sum_at(chunks.end))?;
        let fresh = crc32fast::Hasher::new();
        for (chunk, sum) in chunks.zip(sums.as_chunks().0) {
            let from = chunk * self.chunk_bytes;
            let to = (from + self.chunk_bytes).min(self.data_bytes);
            let mut hasher = fresh.clone();
            if from < offset {
                hasher.update(&read(data, from, offset)?);
            }
            let given = (from.max(offset) - offset) as usize..(to.min(end) - offset) as usize;
            hasher.update(&bytes[given]);
            if end < to {
                hasher.update(&read(data, end, to)?);
            }
            if hasher.finalize() != u32::from_be_bytes(*sum) {
                return Err(mismatch(&format!("the bytes {from}..{to} do"), &self.path));
            }
        }
        Ok(())
    }
}

fn read(file: &File, from: u64, to: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; (to - from) as usize];
    file.read_exact_at(&mut bytes, from)?;
    Ok(bytes)
}

fn mismatch(subject: &str, sums: &Path) -> Error {
    let message = format!(
        "it is corrupt, or was changed without Hadoop: {subject} not match the checksums in {}",
        sums.display()
    );
    Error::new(ErrorKind::InvalidData, message)
}
