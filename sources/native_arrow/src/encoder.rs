//! Writing one file: from batches, or from the batches of other files as they are.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use arrow_ipc::convert::{IpcSchemaEncoder, metadata_to_fb};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_ipc::{Block, CompressionType, Footer, FooterArgs, MetadataVersion};
use file_listing::sink::{Encoder, cannot_write};
use file_listing::{InputFile, cannot_read};
use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::Schema;
use nativesource::{Context, Result, ensure};

use crate::ipc::{CONTINUATION, FILE_MAGIC, IpcFile, PARTS_KEY};

const BUFFER_BYTES: usize = 256 << 10;

pub struct IpcEncoder {
    path: PathBuf,
    writer: FileWriter<BufWriter<File>>,
}

impl IpcEncoder {
    pub fn create(path: &Path, schema: &Schema, codec: Option<CompressionType>) -> Result<Self> {
        let start = || -> Result<_> {
            let options = IpcWriteOptions::default().try_with_compression(codec)?;
            let file = BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?);
            Ok(FileWriter::try_new_with_options(file, schema, options)?)
        };
        Ok(Self {
            writer: start().with_context(|| cannot_write(path))?,
            path: path.into(),
        })
    }
}

impl Encoder for IpcEncoder {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        (self.writer.write(batch)).with_context(|| cannot_write(&self.path))
    }

    fn finish(&mut self) -> Result<&File> {
        (self.writer.finish()).with_context(|| cannot_write(&self.path))?;
        Ok(self.writer.get_ref().get_ref())
    }
}

/// Copies the batches of `files` without decoding them, which Arrow's writer cannot. Each batch names
/// its own codec, and the schema of a write has no dictionaries.
pub fn join(files: &[PathBuf], whole: &Path, schema: &Schema, parts: &[String]) -> Result<File> {
    let mut output = File::create(whole)?;
    // This writes all that comes before the first batch.
    FileWriter::try_new(&mut output, schema)?;
    let mut blocks = Vec::new();
    for path in files {
        let file = open(path)?;
        ensure!(
            file.schema.fields() == schema.fields(),
            "{} has other columns",
            path.display()
        );
        let mut input = File::open(path)?;
        for block in file.batches() {
            let (header, body) = (block.metaDataLength(), block.bodyLength());
            let length = u64::try_from(body.saturating_add(header.into()))?;
            blocks.push(Block::new(output.stream_position()? as i64, header, body));
            input.seek(SeekFrom::Start(block.offset().try_into()?))?;
            let copied = io::copy(&mut (&input).take(length), &mut output)?;
            ensure!(copied == length, "{} is truncated", path.display());
        }
    }
    let footer = footer(schema, &blocks, parts);
    let length = i32::try_from(footer.len())?.to_le_bytes();
    output.write_all(&[CONTINUATION, &[0; 4], &footer, &length, FILE_MAGIC].concat())?;
    Ok(output)
}

fn footer(schema: &Schema, batches: &[Block], parts: &[String]) -> Vec<u8> {
    // Arrow does not export the type of its builder.
    let mut builder = IpcSchemaEncoder::new().schema_to_fb(&Schema::empty());
    builder.reset();
    let metadata = [(PARTS_KEY, parts.join(","))].into();
    let footer = FooterArgs {
        version: MetadataVersion::V5,
        schema: Some(IpcSchemaEncoder::new().schema_to_fb_offset(&mut builder, schema)),
        dictionaries: Some(builder.create_vector::<Block>(&[])),
        recordBatches: Some(builder.create_vector(batches)),
        custom_metadata: Some(metadata_to_fb(&mut builder, &metadata)),
    };
    let footer = Footer::create(&mut builder, &footer);
    builder.finish(footer, None);
    builder.finished_data().into()
}

pub fn open(path: &Path) -> Result<IpcFile> {
    let open = || IpcFile::new(InputFile::open(&Default::default(), path, None)?);
    open().with_context(|| cannot_read(path))
}
