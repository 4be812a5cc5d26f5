//! The file itself: finished chunks, then the page indexes and the footer.

use std::io::{self, Write};
use std::path::Path;

use file_listing::sink;
use nativesource::files::Files;
use nativesource::{Context, Result, ensure};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;

use super::layout::{Layout, WRITER};
use super::source::Source;
use crate::metrics::WriteCounters;

pub(super) struct Output {
    writer: SerializedFileWriter<Destination>,
    counters: WriteCounters,
    counted_bytes: usize,
}

impl Output {
    pub fn create(
        files: &Files,
        path: &Path,
        layout: &Layout,
        counters: WriteCounters,
    ) -> Result<Self> {
        let file = Destination {
            file: sink::Output::create(files, path)?,
            tail: None,
        };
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

    pub fn copy_from(&mut self, source: &Source) -> Result<()> {
        for group in source.file.metadata.row_groups() {
            self.write_row_group(group.columns().iter().map(|chunk| {
                let column_index = source.index(chunk.column_index_range());
                let column_index =
                    column_index.map(|b| decode_column_index(b, chunk.column_type()));
                let offset_index = source.index(chunk.offset_index_range());
                let close = ColumnCloseResult {
                    bytes_written: chunk.compressed_size() as u64,
                    rows_written: group.num_rows() as u64,
                    metadata: chunk.clone(),
                    bloom_filter: None,
                    column_index: column_index.transpose()?,
                    offset_index: offset_index.map(decode_offset_index).transpose()?,
                };
                Ok((source, close))
            }))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<sink::Output> {
        let columns = self.writer.schema_descr().num_columns();
        self.writer.flush()?;
        self.count_bytes();
        self.writer.inner_mut().tail = Some(Vec::new());
        let Destination { mut file, tail } = self.writer.into_inner()?;
        let mut tail = tail.unwrap_or_default();
        declare_type_orders(&mut tail, columns)?;
        file.write_all(&tail)?;
        self.counters.bytes.add(tail.len() as u64);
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

/// Holds back the indexes and the footer, since a store cannot change what it has been sent.
struct Destination {
    file: sink::Output,
    tail: Option<Vec<u8>>,
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.tail {
            Some(tail) => tail.write(bytes),
            None => self.file.write(bytes),
        }
    }

    /// The file is flushed when it is closed.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The crate declares newer sort orders for floats and INT96, under which Spark, and other readers that
/// do not know them, pass over all statistics. Ours follow the order of the type. The list of orders
/// ends the footer, and each is a union whose header names the order.
fn declare_type_orders(tail: &mut [u8], columns: usize) -> Result<()> {
    const TYPE_ORDER: [u8; 3] = [0x1c, 0, 0];
    // The end of the footer's struct, its length, and PAR1.
    const TRAILER_BYTES: usize = 9;
    let wanted = TYPE_ORDER.repeat(columns);
    let start = tail.len().checked_sub(TRAILER_BYTES + wanted.len());
    let found = &mut tail[start.context("its footer is too short")?..][..wanted.len()];
    ensure!(
        found
            .chunks(3)
            .all(|order| matches!(order, [0x1c | 0x2c | 0x3c, 0, 0])),
        "its footer does not end with the sort orders"
    );
    found.copy_from_slice(&wanted);
    Ok(())
}
