//! Writing one file: from batches, or from the batches of other files as they are.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use arrow_ipc::convert::{IpcSchemaEncoder, metadata_to_fb};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_ipc::{Block, CompressionType, Footer, FooterArgs, MetadataVersion};
use file_listing::sink::{Encoder, Output, cannot_write};
use file_listing::{InputFile, REQUESTS_AT_ONCE, cannot_read, try_concurrently};
use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::Schema;
use nativesource::files::{Files, is_location};
use nativesource::{Context, Result, ensure};

use crate::ipc::{CONTINUATION, FILE_MAGIC, IpcFile, PARTS_KEY};

pub struct IpcEncoder {
    path: PathBuf,
    writer: FileWriter<Output>,
}

impl IpcEncoder {
    pub fn create(
        files: &Files,
        path: &Path,
        schema: &Schema,
        codec: Option<CompressionType>,
        part: Option<&str>,
    ) -> Result<Self> {
        let start = || -> Result<_> {
            let options = IpcWriteOptions::default().try_with_compression(codec)?;
            let file = Output::create(files, path)?;
            let mut writer = FileWriter::try_new_with_options(file, schema, options)?;
            if let Some(name) = part {
                writer.write_metadata(PARTS_KEY, name);
            }
            Ok(writer)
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

    fn finish(self) -> Result<Output> {
        (self.writer.into_inner()).with_context(|| cannot_write(&self.path))
    }
}

/// Copies the batches of the `sources` without decoding them, which Arrow's writer cannot. Each batch
/// names its own codec, and the schema of a write has no dictionaries.
pub fn join(
    files: &Files,
    sources: &[PathBuf],
    whole: &Path,
    schema: &Schema,
    parts: &[String],
) -> Result<Output> {
    let mut start = Vec::new();
    // This writes all that comes before the first batch.
    FileWriter::try_new(&mut start, schema)?;
    let mut output = Output::create(files, whole)?;
    output.write_all(&start)?;
    let (mut blocks, mut position) = (Vec::new(), start.len() as u64);
    let at_once = if is_location(whole) {
        REQUESTS_AT_ONCE
    } else {
        1
    };
    for paths in sources.chunks(at_once) {
        let opened = try_concurrently(paths, |path| open(files, path))?;
        for (path, file) in paths.iter().zip(opened) {
            ensure!(
                file.schema.fields() == schema.fields(),
                "{} has other columns",
                path.display()
            );
            let ranges: Vec<_> = Result::from_iter(file.batches().iter().map(range_of))?;
            if let (Some(first), Some(last)) = (ranges.first(), ranges.last()) {
                file.input().read_ahead(first.start..last.end);
            }
            for (block, range) in file.batches().iter().zip(ranges) {
                let (header, body) = (block.metaDataLength(), block.bodyLength());
                blocks.push(Block::new(position as i64, header, body));
                position += range.end - range.start;
                let copied = output.copy(file.input(), range);
                copied.with_context(|| format!("cannot copy {}", path.display()))?;
            }
        }
    }
    let footer = footer(schema, &blocks, parts);
    let length = i32::try_from(footer.len())?.to_le_bytes();
    output.write_all(&[CONTINUATION, &[0; 4], &footer, &length, FILE_MAGIC].concat())?;
    Ok(output)
}

fn range_of(block: &Block) -> Result<Range<u64>> {
    let start = u64::try_from(block.offset())?;
    let length = (block.bodyLength()).saturating_add(block.metaDataLength().into());
    Ok(start..start + u64::try_from(length)?)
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

pub fn open(files: &Files, path: &Path) -> Result<IpcFile> {
    let open = || IpcFile::new(InputFile::open(files, path, None)?);
    open().with_context(|| cannot_read(path))
}
