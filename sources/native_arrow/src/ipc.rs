//! Finding the messages of the two IPC formats, and refusing what is cut short.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Take};
use std::iter::{from_fn, repeat};
use std::ops::Range;
use std::sync::Arc;

use arrow_ipc::{Block, MessageHeader};
use file_listing::InputFile;
use nativesource::arrow::buffer::Buffer;
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::{Batches, Context, Error, Result, anyhow::anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::decoder::Decoder;

pub const FILE_MAGIC: &[u8] = b"ARROW1";

/// In the footer of a sink's file: the task files that it was made of, so that a repeated commit knows its rows.
pub const PARTS_KEY: &str = "native_arrow.parts";

/// Starts each message of a stream. The message's length follows.
pub const CONTINUATION: &[u8] = &[0xFF; 4];

const CUT_STREAM: &str = "it is truncated: the stream ends in the middle of a message";

/// One of `count` runs of a file's batches, which are about equal in number.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

pub struct Message {
    pub header: Vec<u8>,
    pub body: Buffer,
}

enum Format {
    File {
        dictionaries: Vec<Block>,
        batches: Vec<Block>,
        parts: Option<String>,
    },
    /// The file's position is after the schema.
    Stream,
}

/// A file in either format, whose schema has been read.
pub struct IpcFile {
    pub schema: SchemaRef,
    format: Format,
    file: InputFile,
}

impl IpcFile {
    pub fn new(mut file: InputFile) -> Result<Self> {
        let start = read_up_to(&mut file, 8)?;
        let (format, schema) = if start.starts_with(FILE_MAGIC) {
            read_footer(&mut file)?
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
        matches!(self.format, Format::File { .. })
    }

    /// Where its footer says that the batches are.
    pub fn batches(&self) -> &[Block] {
        match &self.format {
            Format::File { batches, .. } => batches,
            Format::Stream => &[],
        }
    }

    pub fn input(&self) -> &InputFile {
        &self.file
    }

    /// The value of [`PARTS_KEY`].
    pub fn parts(&self) -> Option<&str> {
        match &self.format {
            Format::File { parts, .. } => parts.as_deref(),
            Format::Stream => None,
        }
    }

    pub fn read(
        self,
        projection: Vec<usize>,
        share: Share,
        require_end_marker: bool,
    ) -> Result<impl Batches> {
        let mut decoder = Decoder::new(self.schema.clone(), projection);
        let decode = move |message: Result<_>| message.and_then(|m| decoder.decode(&m)).transpose();
        Ok(self.messages(share, require_end_marker)?.filter_map(decode))
    }

    fn messages(
        self,
        share: Share,
        require_end_marker: bool,
    ) -> Result<Box<dyn Iterator<Item = Result<Message>> + Send>> {
        let mut file = self.file;
        let size = file.size();
        let Format::File {
            dictionaries,
            batches,
            ..
        } = self.format
        else {
            ensure!(share.count == 1, "it changed after the scan was planned");
            let start = file.stream_position()?;
            file.read_ahead(start..size);
            let rest = size.saturating_sub(start);
            let mut rest = BufReader::with_capacity(64 << 10, file).take(rest);
            return Ok(Box::new(from_fn(move || {
                next_of_stream(&mut rest, require_end_marker).transpose()
            })));
        };
        let boundary = |index: usize| batches.len() * index / share.count;
        let batches = Vec::from(&batches[boundary(share.index)..boundary(share.index + 1)]);
        let mut extent = extent_of(&batches);
        let dictionaries = dictionaries
            .into_iter()
            .zip(repeat(MessageHeader::DictionaryBatch));
        let blocks =
            dictionaries.chain(batches.into_iter().zip(repeat(MessageHeader::RecordBatch)));
        Ok(Box::new(blocks.map(move |(block, kind)| {
            // The dictionaries may lie anywhere among the batches.
            if let Some(extent) = extent.take_if(|_| kind == MessageHeader::RecordBatch) {
                file.read_ahead(extent);
            }
            read_block(&mut file, size, block, kind)
        })))
    }
}

/// The bytes from the first block to the last, if they come in order.
fn extent_of(blocks: &[Block]) -> Option<Range<u64>> {
    let (first, last) = blocks.first().zip(blocks.last())?;
    let length = last
        .bodyLength()
        .checked_add(last.metaDataLength().into())?;
    let end = last.offset().checked_add(length)?;
    let extent = first.offset().try_into().ok()?..end.try_into().ok()?;
    blocks.is_sorted_by_key(Block::offset).then_some(extent)
}

fn read_footer(file: &mut InputFile) -> Result<(Format, SchemaRef)> {
    const CUT_FILE: &str = "it is truncated: the footer of the Arrow file is missing";
    let trailer_start = file.size().checked_sub(10).context(CUT_FILE)?;
    file.seek(SeekFrom::Start(trailer_start))?;
    let trailer = read_up_to(file, 10)?;
    let length =
        length_from(trailer.strip_suffix(FILE_MAGIC).context(CUT_FILE)?).context(CUT_FILE)?;
    file.seek(SeekFrom::Start(
        trailer_start.checked_sub(length).context(CUT_FILE)?,
    ))?;
    let footer = read_up_to(file, length)?;
    let footer = arrow_ipc::root_as_footer(&footer).map_err(damaged("its Arrow schema"))?;
    let batches = footer.recordBatches();
    let batches = batches.context("its footer has no list of batches")?;
    let mut metadata = footer.custom_metadata().into_iter().flatten();
    let parts = metadata.find(|pair| pair.key() == Some(PARTS_KEY));
    let format = Format::File {
        parts: parts.and_then(|pair| pair.value()).map(String::from),
        dictionaries: footer.dictionaries().iter().flatten().copied().collect(),
        batches: batches.iter().copied().collect(),
    };
    Ok((format, schema_of(footer.schema())?))
}

fn read_block(
    file: &mut InputFile,
    size: u64,
    block: Block,
    kind: MessageHeader,
) -> Result<Message> {
    const OUTSIDE: &str = "it is damaged: its footer lists a message that is not within the file";
    let start = u64::try_from(block.offset()).ok().filter(|&at| at < size);
    let start = file.seek(SeekFrom::Start(start.context(OUTSIDE)?))?;
    let mut rest = file.take(size - start);
    let mut header = read_exactly(&mut rest, block.metaDataLength(), OUTSIDE)?;
    // Before Arrow 0.15, only its length stood before a header.
    let prefix = if header.starts_with(CONTINUATION) {
        8
    } else {
        4
    };
    header.drain(..prefix.min(header.len()));
    ensure!(
        parse_header(&header)?.header_type() == kind,
        "it is damaged: its footer points at a message of another kind"
    );
    let body = Buffer::from_vec(read_exactly(&mut rest, block.bodyLength(), OUTSIDE)?);
    Ok(Message { header, body })
}

fn stream_schema(file: &mut InputFile, length: &[u8]) -> Result<SchemaRef> {
    let length = length_from(length).context(CUT_STREAM)?;
    let rest = file.size().saturating_sub(8);
    let message = read_exactly(&mut file.take(rest), length, CUT_STREAM)?;
    let message = arrow_ipc::root_as_message(&message).map_err(damaged("its Arrow schema"))?;
    schema_of(message.header_as_schema())
}

/// The format lets a stream end without its marker, but so does one whose writer was killed.
fn next_of_stream(rest: &mut Take<impl Read>, require_end_marker: bool) -> Result<Option<Message>> {
    if rest.limit() == 0 {
        ensure!(
            !require_end_marker,
            "it is truncated: the stream has no end marker. If its writer leaves that out, set the \
             option 'requireEndMarker' to false"
        );
        return Ok(None);
    }
    let mut length = read_exactly(rest, 4, CUT_STREAM)?;
    if length == CONTINUATION {
        length = read_exactly(rest, 4, CUT_STREAM)?;
    }
    let Some(length @ 1..) = length_from(&length) else {
        ensure!(
            rest.limit() == 0,
            "it has more bytes after the end of its stream; put each stream in a file of its own"
        );
        return Ok(None);
    };
    let header = read_exactly(rest, length, CUT_STREAM)?;
    let length = parse_header(&header)?.bodyLength();
    let body = Buffer::from_vec(read_exactly(rest, length, CUT_STREAM)?);
    Ok(Some(Message { header, body }))
}

pub fn parse_header(header: &[u8]) -> Result<arrow_ipc::Message<'_>> {
    arrow_ipc::root_as_message(header).map_err(damaged("one of its messages"))
}

fn schema_of(schema: Option<arrow_ipc::Schema>) -> Result<SchemaRef> {
    let schema = schema.context("it has no Arrow schema")?;
    // Arrow's decoder does not look, and would return other numbers.
    ensure!(
        schema.endianness().equals_to_target_endianness(),
        "its byte order is not that of this machine"
    );
    Ok(Arc::new(arrow_ipc::convert::try_fb_to_schema(schema)?))
}

fn damaged<E: ToString>(part: &str) -> impl Fn(E) -> Error {
    move |cause| {
        // The lines after the first trace the verifier's path.
        let cause = cause.to_string();
        anyhow!(
            "{part} is damaged: {}",
            cause.lines().next().unwrap_or_default()
        )
    }
}

pub fn length_from(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(bytes.try_into().ok()?).into())
}

pub fn read_up_to(file: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A length that the rest of the file cannot hold is refused before anything is allocated.
fn read_exactly(
    rest: &mut Take<impl Read>,
    length: impl TryInto<usize>,
    too_long: &'static str,
) -> Result<Vec<u8>> {
    let length = length.try_into().ok();
    let length = length.filter(|&length| length as u64 <= rest.limit());
    let mut bytes = vec![0; length.context(too_long)?];
    rest.read_exact(&mut bytes)?;
    Ok(bytes)
}
