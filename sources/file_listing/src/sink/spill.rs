//! A scratch file of batches, in any number of sequences that grow in any order.
//!
//! Each batch is an Arrow IPC message that points to the one before it in its sequence. So a sequence
//! takes the same memory at any length.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use arrow_ipc::reader::FileDecoder;
use arrow_ipc::writer::StreamWriter;
use arrow_ipc::{Block, MetadataVersion};
use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::buffer::MutableBuffer;
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::{Context, Result};

const BUFFER_BYTES: usize = 256 << 10;
/// A message starts with a marker, and then the length of its metadata.
const PREFIX_BYTES: usize = 8;

/// Where a message is. The default stands for an empty sequence.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    start: u64,
    length: u64,
}

pub(super) struct Spill {
    file: BufWriter<File>,
    size: u64,
    encoder: StreamWriter<Vec<u8>>,
    decoder: FileDecoder,
}

impl Spill {
    pub fn create(path: &Path, schema: &SchemaRef) -> Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create_new(true).mode(0o600);
        Ok(Self {
            file: BufWriter::with_capacity(BUFFER_BYTES, options.open(path)?),
            size: 0,
            encoder: StreamWriter::try_new(Vec::new(), schema)?,
            decoder: FileDecoder::new(schema.clone(), MetadataVersion::V5),
        })
    }

    /// Adds a batch to the sequence that ends at `last`, and returns the new end.
    pub fn append(&mut self, last: Link, batch: &RecordBatch) -> Result<Link> {
        self.encoder.get_mut().clear();
        self.encoder.write(batch)?;
        let message = self.encoder.get_ref();
        let before = [last.start.to_le_bytes(), last.length.to_le_bytes()];
        self.file.write_all(message)?;
        self.file.write_all(before.as_flattened())?;
        let (start, length) = (self.size, message.len() as u64);
        self.size += length + size_of_val(&before) as u64;
        Ok(Link { start, length })
    }

    /// The batches of the sequence that ends at `last`, from the first.
    pub fn read(&mut self, mut last: Link) -> Result<impl Iterator<Item = Result<RecordBatch>>> {
        self.file.flush()?;
        let mut links = Vec::new();
        while last.length > 0 {
            links.push(last);
            let mut before = [[0; 8]; 2];
            (self.file.get_ref())
                .read_exact_at(before.as_flattened_mut(), last.start + last.length)?;
            let [start, length] = before.map(u64::from_le_bytes);
            last = Link { start, length };
        }
        Ok(links.into_iter().rev().map(|link| self.read_one(link)))
    }

    fn read_one(&self, link: Link) -> Result<RecordBatch> {
        let mut message = MutableBuffer::from_len_zeroed(link.length as usize);
        (self.file.get_ref()).read_exact_at(&mut message, link.start)?;
        let metadata = i32::from_le_bytes(message[4..PREFIX_BYTES].try_into()?);
        let header = metadata + PREFIX_BYTES as i32;
        let block = Block::new(0, header, link.length as i64 - i64::from(header));
        let batch = self.decoder.read_record_batch(&block, &message.into())?;
        batch.context("expected a batch")
    }
}
