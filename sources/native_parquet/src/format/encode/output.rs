//! The file itself: finished chunks, then the page indexes and the footer.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use nativesource::{Result, ensure};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;

use super::layout::{Layout, WRITER};
use crate::format::failure::in_file;
use crate::format::file::ParquetFile;
use crate::format::input::Input;
use crate::metrics::WriteCounters;

const BUFFER_BYTES: usize = 256 << 10;

pub(super) struct Output {
    writer: SerializedFileWriter<BufWriter<File>>,
    counters: WriteCounters,
    counted_bytes: usize,
}

impl Output {
    pub fn create(path: &Path, layout: &Layout, counters: WriteCounters) -> Result<Self> {
        let mut options = File::options();
        let file = options.read(true).write(true).create(true).truncate(true);
        let file = BufWriter::with_capacity(BUFFER_BYTES, file.open(path)?);
        let properties = WriterProperties::builder()
            .set_created_by(format!("{WRITER} version {}", env!("CARGO_PKG_VERSION")))
            .set_key_value_metadata(Some(layout.footer.clone()));
        let schema = layout.descriptor.root_schema_ptr();
        Ok(Self {
            writer: SerializedFileWriter::new(file, schema, properties.build().into())?,
            counters,
            counted_bytes: 0,
        })
    }

    pub fn write_row_group(
        &mut self,
        chunks: impl Iterator<Item = Result<(impl ChunkReader, ColumnCloseResult)>>,
    ) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for chunk in chunks {
            let (bytes, close) = chunk?;
            group.append_column(&bytes, close)?;
        }
        group.close()?;
        self.counters.row_groups.add(1);
        self.count_bytes();
        Ok(())
    }

    pub fn copy_from(&mut self, path: &Path, layout: &Layout) -> Result<()> {
        let file = in_file(path, || ParquetFile::open(&Default::default(), path))?;
        ensure!(
            layout.matches(&file),
            "{} has another layout",
            path.display()
        );
        let read = |range: Option<Range<u64>>| range.map(|r| file.input.read(r)).transpose();
        for group in file.metadata.row_groups() {
            self.write_row_group(group.columns().iter().map(|chunk| {
                let column_index = read(chunk.column_index_range())?;
                let column_index =
                    column_index.map(|b| decode_column_index(&b, chunk.column_type()));
                let offset_index = read(chunk.offset_index_range())?;
                let close = ColumnCloseResult {
                    bytes_written: chunk.compressed_size() as u64,
                    rows_written: group.num_rows() as u64,
                    metadata: chunk.clone(),
                    bloom_filter: None,
                    column_index: column_index.transpose()?,
                    offset_index: offset_index.map(|b| decode_offset_index(&b)).transpose()?,
                };
                Ok((Input::clone(&file.input), close))
            }))?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<&File> {
        self.writer.finish()?;
        self.count_bytes();
        let file = self.writer.inner().get_ref();
        let columns = self.writer.schema_descr().num_columns();
        declare_type_orders(file, self.counted_bytes, columns)?;
        Ok(file)
    }

    fn count_bytes(&mut self) {
        let written = self.writer.bytes_written();
        self.counters
            .bytes
            .add((written - self.counted_bytes) as u64);
        self.counted_bytes = written;
    }
}

/// The crate declares newer sort orders for floats and INT96, under which Spark, and other readers that
/// do not know them, pass over all statistics. Ours follow the order of the type. The list of orders
/// ends the footer, and each is a union whose header names the order.
fn declare_type_orders(file: &File, size: usize, columns: usize) -> Result<()> {
    const TYPE_ORDER: [u8; 3] = [0x1c, 0, 0];
    // The end of the footer's struct, its length, and PAR1.
    const TRAILER_BYTES: usize = 9;
    let wanted = TYPE_ORDER.repeat(columns);
    let start = (size - TRAILER_BYTES - wanted.len()) as u64;
    let mut found = vec![0; wanted.len()];
    file.read_exact_at(&mut found, start)?;
    ensure!(
        found
            .chunks(3)
            .all(|order| matches!(order, [0x1c | 0x2c | 0x3c, 0, 0])),
        "its footer does not end with the sort orders"
    );
    Ok(file.write_all_at(&wanted, start)?)
}
