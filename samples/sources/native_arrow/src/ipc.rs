//! Opening the two IPC formats, and refusing what Arrow's readers would silently cut short or misread.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use arrow_ipc::reader::{FileReader, StreamReader};
use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::arrow::error::ArrowError;
use nativesource::{Batches, Context, Error, Result, anyhow::anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

const FILE_MAGIC: &[u8] = b"ARROW1";

/// Starts each message of a stream. The message's length follows.
pub const CONTINUATION: &[u8] = &[0xFF; 4];

const CUT_STREAM: &str = "it is truncated: the stream ends in the middle of a message";

/// One of `count` runs of a file's batches, which are about equal in number.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

#[derive(PartialEq)]
enum Format {
    File,
    Stream,
}

/// A file in either format, whose schema has been read.
pub struct IpcFile {
    pub schema: SchemaRef,
    format: Format,
    file: File,
}

impl IpcFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let start = read_up_to(&mut file, 8)?;
        let (format, schema) = if start.starts_with(FILE_MAGIC) {
            (Format::File, footer_schema(&mut file)?)
        } else if let Some(length) = start.strip_prefix(CONTINUATION) {
            (Format::Stream, stream_schema(&mut file, length)?)
        } else if start.is_empty() {
            bail!("it is empty, which no Arrow file or stream is");
        } else if start.starts_with(b"PAR1") {
            bail!("it is a Parquet file, not an Arrow file or stream");
        } else if FILE_MAGIC.starts_with(&start) || CONTINUATION.starts_with(&start) {
            bail!("it is truncated after {} bytes", start.len());
        } else {
            bail!("it is not an Arrow IPC file or stream");
        };
        Ok(Self {
            schema,
            format,
            file,
        })
    }

    /// Only a footer says where the batches start.
    pub fn can_split(&self) -> bool {
        self.format == Format::File
    }

    pub fn read(mut self, projection: Vec<usize>, share: Share) -> Result<Box<dyn Batches>> {
        // Arrow searches a projection once for each column of each batch.
        let whole = projection.iter().copied().eq(0..self.schema.fields().len());
        let projection = (!whole).then_some(projection);
        self.file.rewind()?;
        if self.format == Format::Stream {
            ensure!(
                share.count == 1,
                "it has changed since the scan was planned"
            );
            let input = StreamInput {
                bytes: BufReader::new(self.file),
                ended: false,
            };
            let mut reader = StreamReader::try_new(input, projection)?;
            return Ok(Box::new(std::iter::from_fn(move || {
                next_of_stream(&mut reader).transpose()
            })));
        }
        let mut reader = FileReader::try_new(self.file, projection)?;
        let boundary = |index: usize| reader.num_batches() * index / share.count;
        let batches = boundary(share.index)..boundary(share.index + 1);
        if !batches.is_empty() {
            reader.set_index(batches.start)?;
        }
        Ok(Box::new(
            reader
                .take(batches.len())
                .map(|batch| batch.map_err(Error::from)),
        ))
    }
}

/// Arrow's file reader would also load every dictionary.
fn footer_schema(file: &mut File) -> Result<SchemaRef> {
    const CUT_FILE: &str = "it is truncated: the footer of the Arrow file is missing";
    let trailer_start = file.metadata()?.len().checked_sub(10).context(CUT_FILE)?;
    file.seek(SeekFrom::Start(trailer_start))?;
    let trailer = read_up_to(file, 10)?;
    let length =
        length_from(trailer.strip_suffix(FILE_MAGIC).context(CUT_FILE)?).context(CUT_FILE)?;
    file.seek(SeekFrom::Start(
        trailer_start.checked_sub(length).context(CUT_FILE)?,
    ))?;
    let footer = read_up_to(file, length)?;
    let footer = arrow_ipc::root_as_footer(&footer).map_err(unreadable_schema)?;
    schema_of(footer.schema())
}

fn stream_schema(file: &mut File, length: &[u8]) -> Result<SchemaRef> {
    let length = length_from(length).context(CUT_STREAM)?;
    ensure!(
        length <= file.metadata()?.len().saturating_sub(8),
        CUT_STREAM
    );
    let message = read_up_to(file, length)?;
    let message = arrow_ipc::root_as_message(&message).map_err(unreadable_schema)?;
    schema_of(message.header_as_schema())
}

fn schema_of(schema: Option<arrow_ipc::Schema>) -> Result<SchemaRef> {
    let schema = schema.context("it has no Arrow schema")?;
    // Arrow's stream reader does not look, and would return other numbers.
    ensure!(
        schema.endianness().equals_to_target_endianness(),
        "its byte order is not that of this machine"
    );
    Ok(Arc::new(arrow_ipc::convert::try_fb_to_schema(schema)?))
}

fn unreadable_schema(cause: impl ToString) -> Error {
    // The lines after the first trace the verifier's path.
    let cause = cause.to_string();
    anyhow!(
        "its Arrow schema is damaged: {}",
        cause.lines().next().unwrap_or_default()
    )
}

pub fn length_from(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(bytes.try_into().ok()?).into())
}

pub fn read_up_to(file: &mut File, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn next_of_stream(reader: &mut StreamReader<StreamInput>) -> Result<Option<RecordBatch>> {
    let batch: Result<_, ArrowError> = reader.next().transpose();
    let input = reader.get_mut();
    match batch {
        Err(_) if input.ended => bail!(CUT_STREAM),
        Ok(None) if !input.bytes.fill_buf()?.is_empty() => {
            bail!(
                "it has more bytes after the end of its stream; put each stream in a file of its own"
            )
        }
        batch => Ok(batch?),
    }
}

/// Notes whether the bytes ran out. A stream may end between two messages, but Arrow's reader also
/// takes a message that is cut in its first four bytes for the end.
struct StreamInput {
    bytes: BufReader<File>,
    ended: bool,
}

impl Read for StreamInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.ended |= count == 0 && !buffer.is_empty();
        Ok(count)
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let nothing_left = self.bytes.fill_buf()?.is_empty();
        self.bytes.read_exact(buffer).map_err(|error| {
            if error.kind() != ErrorKind::UnexpectedEof {
                return error;
            }
            self.ended = true;
            if nothing_left {
                error
            } else {
                io::Error::other(CUT_STREAM)
            }
        })
    }
}
