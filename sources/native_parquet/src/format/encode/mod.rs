//! Encoding one file.
//!
//! `levels` takes each column apart into leaves, and `physical` gives their values Parquet's types.
//! `column` gathers them into pages, which `values` encodes. The `parquet` crate writes the indexes and
//! the footer.

mod chunk;
mod codec;
mod column;
mod hash_table;
pub(super) mod hybrid;
mod layout;
mod levels;
mod numbers;
mod output;
mod page_header;
mod physical;
mod source;
mod spark_json;
mod stand_in;
mod strings;
mod values;
mod window;

use std::mem;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use file_listing::sink::{self, cannot_write};
use nativesource::files::Files;
use nativesource::{Context, Result};

use super::opener::map_files;
use crate::metrics::WriteCounters;
pub(crate) use codec::Codec;
use codec::Compressor;
use column::ColumnWriter;
pub(crate) use layout::Layout;
use output::Output;
use source::Source;
pub(crate) use stand_in::WriteStandIn;

/// Constant columns hardly fill a block, and some readers count its rows in 32 bits.
const MAX_GROUP_ROWS: usize = 1 << 30;

/// Holds at most one row group, as compressed pages.
pub(crate) struct FileWriter {
    path: PathBuf,
    layout: Layout,
    output: Output,
    compressor: Compressor,
    /// One for each leaf, or none between row groups.
    columns: Vec<ColumnWriter>,
    /// Those of the open row group.
    rows: usize,
}

impl FileWriter {
    pub fn create(
        files: &Files,
        path: &Path,
        layout: Layout,
        counters: WriteCounters,
    ) -> Result<Self> {
        Ok(Self {
            output: Output::create(files, path, &layout, counters)
                .with_context(|| cannot_write(path))?,
            path: path.to_owned(),
            compressor: Compressor::new(layout.settings.codec),
            layout,
            columns: Vec::new(),
            rows: 0,
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.write_in_steps(batch)
            .with_context(|| cannot_write(&self.path))
    }

    /// Adds the row groups of files that have the same layout, without decoding them.
    pub fn copy_from(&mut self, files: &Files, sources: &[PathBuf]) -> Result<()> {
        let mut copy = || {
            self.finish_row_group()?;
            let open = |path: &PathBuf| Source::open(files, path, &self.layout);
            map_files(sources, |path| path, open).try_for_each(|it| self.output.copy_from(&it?))
        };
        copy().with_context(|| cannot_write(&self.path))
    }

    pub fn finish(mut self) -> Result<sink::Output> {
        self.finish_row_group()
            .and_then(|()| self.output.finish())
            .with_context(|| cannot_write(&self.path))
    }

    /// Pages and row groups end only between steps, so a step is small beside either.
    fn write_in_steps(&mut self, batch: &RecordBatch) -> Result<()> {
        let settings = &self.layout.settings;
        let (page_rows, block_bytes) = (settings.page_rows, settings.block_bytes);
        let (mut widest, mut total) = (1, 1);
        for column in batch.columns() {
            let row_bytes = column.to_data().get_slice_memory_size()? / batch.num_rows().max(1);
            (widest, total) = (widest.max(row_bytes), total + row_bytes);
        }
        let step = (settings.page_bytes / 2 / widest).min(block_bytes / 8 / total);

        let mut done = 0;
        while done < batch.num_rows() {
            let rows = step.clamp(1, page_rows - self.rows % page_rows);
            let rows = rows.min(batch.num_rows() - done);
            self.write_step(&batch.slice(done, rows))?;
            done += rows;
            let memory: usize = self.columns.iter().map(ColumnWriter::memory).sum();
            if memory >= block_bytes || self.rows >= MAX_GROUP_ROWS {
                self.finish_row_group()?;
            }
        }
        Ok(())
    }

    fn write_step(&mut self, batch: &RecordBatch) -> Result<()> {
        let settings = &self.layout.settings;
        if self.columns.is_empty() {
            let leaves = self.layout.descriptor.columns().iter();
            self.columns = leaves
                .map(|leaf| ColumnWriter::new(leaf, settings))
                .collect();
        }
        self.rows += batch.num_rows();
        let ends_pages = self.rows.is_multiple_of(settings.page_rows);
        let mut columns = self.columns.iter_mut();
        for (field, array) in self.layout.schema.fields().iter().zip(batch.columns()) {
            levels::for_each_leaf(field, array, &mut |levels, values| {
                let column = columns.next().context("it has more leaves than its type")?;
                let values = physical::convert(values, column.physical_type(), &self.layout)?;
                column.append(batch.num_rows(), levels, &values);
                if ends_pages || column.is_page_full() {
                    column.finish_page(&mut self.compressor)?;
                }
                Ok(())
            })
            .with_context(|| format!("column '{}'", field.name()))?;
        }
        Ok(())
    }

    fn finish_row_group(&mut self) -> Result<()> {
        if mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let chunks = self.columns.drain(..);
        self.output
            .write_row_group(chunks.map(|column| column.finish(&mut self.compressor)))
    }
}
