//! Choosing the row groups of a byte range, and the rows within them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::vec;

use arrow::array::RecordBatch;
use nativesource::Result;
use parquet::file::metadata::RowGroupMetaData;

use super::decode::RowGroupReader;
use super::file::ParquetFile;
use super::schema::{self, Binding};
use super::{Constants, Decoder, in_file, statistics};

/// A file whose columns were matched with those of a decoder.
pub(super) struct BoundFile {
    pub file: ParquetFile,
    pub decoder: Decoder,
    /// One for each column of the decoder's schema.
    pub columns: Vec<Binding>,
}

impl BoundFile {
    pub fn new(file: ParquetFile, decoder: &Decoder, constants: &Constants) -> Result<Self> {
        Ok(Self {
            columns: schema::bind(&file.metadata, decoder.schema.fields(), constants)?,
            decoder: decoder.clone(),
            file,
        })
    }

    pub fn pieces(&self) -> Vec<(Range<u64>, u64)> {
        let groups = self.row_groups().map(|(_, group)| group);
        let groups: Vec<_> = groups.map(|group| (middle(group), group)).collect();
        // Ranges could not keep row groups apart, or in order, if they were laid out otherwise.
        if !groups.is_sorted_by(|a, b| a.0 < b.0) {
            return vec![(0..u64::MAX, self.file.input.size)];
        }
        let wanted = groups.into_iter();
        wanted
            .filter(|(_, group)| statistics::undecided_predicates(self, group).is_some())
            .map(|(middle, group)| (middle..middle + 1, group.compressed_size() as u64))
            .collect()
    }

    fn row_groups(&self) -> impl Iterator<Item = (usize, &RowGroupMetaData)> {
        let groups = self.file.metadata.row_groups().iter().enumerate();
        groups.filter(|(_, group)| group.num_rows() > 0)
    }
}

fn middle(group: &RowGroupMetaData) -> u64 {
    let start = group.columns().first().map_or(0, |first| {
        let dictionary = first.dictionary_page_offset().filter(|&at| at > 0);
        dictionary.unwrap_or(i64::MAX).min(first.data_page_offset())
    });
    start.saturating_add(group.compressed_size() / 2).max(0) as u64
}

pub(crate) struct RangeReader {
    path: PathBuf,
    file: BoundFile,
    row_groups: vec::IntoIter<usize>,
    current: Option<RowGroupReader>,
}

impl RangeReader {
    pub(super) fn new(path: &Path, file: BoundFile, range: Range<u64>) -> Self {
        let groups = file.row_groups();
        let within = groups.filter(|(_, group)| range.contains(&middle(group)));
        Self {
            path: path.to_owned(),
            row_groups: Vec::from_iter(within.map(|(index, _)| index)).into_iter(),
            file,
            current: None,
        }
    }

    /// The next batch, which is empty if no row of a stretch matched. `wanted` is a hint: how many
    /// more rows the caller needs.
    pub fn next(&mut self, wanted: usize) -> Result<Option<RecordBatch>> {
        in_file(&self.path, || {
            loop {
                if let Some(current) = &mut self.current
                    && let Some(batch) = current.next(&self.file)?
                {
                    return Ok(Some(batch));
                }
                self.current = None;
                let Some(index) = self.row_groups.next() else {
                    return Ok(None);
                };
                let group = self.file.file.metadata.row_group(index);
                if let Some(predicates) = statistics::undecided_predicates(&self.file, group) {
                    let rows = statistics::candidate_rows(&self.file, group, &predicates);
                    let reader = RowGroupReader::new(&self.file, index, rows, predicates, wanted);
                    self.current = Some(reader?);
                }
            }
        })
    }
}
