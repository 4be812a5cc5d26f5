//! One column of a row group, whether it comes from the file or not.

use std::ops::Range;

use arrow::array::{ArrayRef, UInt32Array, new_null_array};
use arrow::compute::take;
use nativesource::{Context, Result, ensure};
use parquet::file::metadata::RowGroupMetaData;

use super::leaf::LeafColumn;
use super::lookahead::Lookahead;
use super::page_size::{Accuracy, ChunkSize};
use super::pages::Pages;
use super::{nested, row_count};
use crate::format::file::ParquetFile;
use crate::format::footer::recorded_rows;
use crate::format::range::BoundFile;
use crate::format::schema::Binding;

pub(super) struct Column {
    /// In the schema.
    position: usize,
    /// The memory of each row, apart from what `leaves` measure.
    row_bytes: u64,
    leaves: Vec<LeafColumn>,
}

impl Column {
    /// `rows` are those that the page index left, if it ruled out any.
    pub fn new(
        file: &BoundFile,
        group: usize,
        position: usize,
        rows: Option<&[Range<usize>]>,
    ) -> Result<Self> {
        let mut column = Self {
            position,
            row_bytes: 0,
            leaves: Vec::new(),
        };
        let opened = column.open(&file.file, group, &file.columns[position], rows);
        opened.with_context(|| column.name(file))?;
        Ok(column)
    }

    fn open(
        &mut self,
        file: &ParquetFile,
        index: usize,
        binding: &Binding,
        rows: Option<&[Range<usize>]>,
    ) -> Result<()> {
        let group = file.metadata.row_group(index);
        self.row_bytes = match binding {
            Binding::Missing(_) => 8,
            Binding::Constant(value) => value.to_data().get_slice_memory_size()? as u64,
            _ => binding.padding_bytes(),
        };
        let mut leaves = Vec::new();
        binding.collect_leaves(&mut leaves);
        for leaf in leaves {
            let chunk = group.column(leaf.column.index);
            let size = ChunkSize::new(chunk.column_descr_ptr(), leaf.value_bytes());
            let mut pages = Pages::open(file, chunk)?;
            if let Some(rows) = rows {
                pages.narrow_to(file, group, chunk, rows);
            }
            let pages = Lookahead::new(pages, size, group.num_rows() as usize);
            self.leaves
                .push(LeafColumn::new(chunk.column_descr_ptr(), leaf, pages));
        }
        Ok(())
    }

    /// The decoded size of the runs, as [`Lookahead::bytes`] gives it.
    pub fn bytes(
        &self,
        file: &BoundFile,
        runs: &[Range<usize>],
        accuracy: Accuracy,
        budget: u64,
    ) -> Result<u64> {
        let mut bytes = self.row_bytes.saturating_mul(row_count(runs) as u64);
        for leaf in &self.leaves {
            let more = leaf.bytes(runs, accuracy, budget.saturating_sub(bytes));
            bytes = bytes.saturating_add(more.with_context(|| self.name(file))?);
        }
        Ok(bytes)
    }

    pub fn read(&mut self, file: &BoundFile, runs: &[Range<usize>]) -> Result<ArrayRef> {
        let array = match &file.columns[self.position] {
            Binding::Constant(value) => {
                let zeros = UInt32Array::from_value(0, row_count(runs));
                Ok(take(value, &zeros, None)?)
            }
            Binding::Missing(data_type) => Ok(new_null_array(data_type, row_count(runs))),
            binding => nested::read(binding, &mut self.leaves, runs),
        };
        array.with_context(|| self.name(file))
    }

    fn name(&self, file: &BoundFile) -> String {
        format!(
            "column '{}'",
            file.decoder.schema.field(self.position).name()
        )
    }
}

/// For a scan that decodes no column. If no column of the footer vouches for the rows of the row group,
/// they are counted in the pages of the smallest. This is its position.
pub(in crate::format) fn chunk_to_count(group: &RowGroupMetaData) -> Option<usize> {
    let chunks = group.columns();
    if chunks.iter().any(|chunk| recorded_rows(chunk).is_some()) {
        return None;
    }
    (0..chunks.len()).min_by_key(|&at| chunks[at].uncompressed_size())
}

pub(super) fn check_row_count(file: &ParquetFile, group: &RowGroupMetaData) -> Result<()> {
    let Some(chunk) = chunk_to_count(group).map(|at| group.column(at)) else {
        return Ok(());
    };
    let (size, claimed) = (
        ChunkSize::new(chunk.column_descr_ptr(), 0),
        group.num_rows(),
    );
    let (mut pages, mut rows) = (Pages::open(file, chunk)?, 0);
    while let Some(page) = pages.read()? {
        if page.is_data_page() {
            rows += size.page(&page)?.new_rows as i64;
        }
    }
    ensure!(
        rows == claimed,
        "it is corrupt: a row group claims {claimed} rows, but its column '{}' has {rows}",
        chunk.column_path().string()
    );
    Ok(())
}
