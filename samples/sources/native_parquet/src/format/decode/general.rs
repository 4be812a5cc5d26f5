//! Nested columns, booleans and the rarer encodings, through the `parquet` crate's Arrow reader.
//!
//! The reader is given a schema of our own making, with the same levels as the file's: only the wanted
//! leaves, without annotations, and every list and map as a standard list. So the crate assembles
//! physical values, and what they mean is decided in one place for all columns.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::DataType;
use nativesource::{Context, Result, bail};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::{ConvertedType, Repetition};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::page_index::index_reader::decode_offset_index;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::{pages, row_count};
use crate::format::failure::refusal;
use crate::format::file::ParquetFile;
use crate::format::schema::{Binding, BoundLeaf};

/// Each column has a reader of its own, so that a failure can be laid to it.
pub(super) struct GeneralColumn {
    reader: ParquetRecordBatchReader,
    /// Batches are decoded only once they, or later ones, are asked for.
    decoded: usize,
}

impl GeneralColumn {
    pub fn new(
        file: &ParquetFile,
        group: &RowGroupMetaData,
        binding: &Binding,
        rows: &[Range<usize>],
        batch_rows: usize,
    ) -> Result<Self> {
        let reader = open(file, group, binding, rows, batch_rows)?;
        Ok(Self { reader, decoded: 0 })
    }

    /// Reads the batch with this number, counting from one. Numbers must ascend.
    pub fn read(&mut self, number: usize, binding: &Binding, rows: usize) -> Result<ArrayRef> {
        let mut batch = None;
        while self.decoded < number {
            batch = self.reader.next().transpose()?;
            self.decoded += 1;
        }
        let batch = batch.filter(|batch| batch.num_rows() == rows);
        convert(batch.context(pages::TOO_FEW_ROWS)?.column(0), binding).map_err(refusal)
    }
}

fn open(
    file: &ParquetFile,
    group: &RowGroupMetaData,
    binding: &Binding,
    rows: &[Range<usize>],
    batch_rows: usize,
) -> Result<ParquetRecordBatchReader> {
    let mut leaves = Vec::new();
    binding.collect_leaves(&mut leaves);
    let root = Type::group_type_builder("root").with_fields(vec![layout(binding)?]);
    let schema = SchemaDescriptor::new(Arc::new(root.build()?));
    let levels = parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), None)?;

    let total = group.num_rows() as usize;
    let skips = row_count(rows) < total;
    let selection =
        skips.then(|| RowSelection::from_consecutive_ranges(rows.iter().cloned(), total));
    let chunks = Chunks {
        file,
        group,
        leaves,
        skips,
    };
    let reader =
        ParquetRecordBatchReader::try_new_with_row_groups(&levels, &chunks, batch_rows, selection);
    Ok(reader?)
}

fn layout(binding: &Binding) -> Result<TypePtr> {
    let group = |name, repetition, annotation, fields| -> Result<TypePtr> {
        let group = Type::group_type_builder(name).with_repetition(repetition);
        let group = group.with_converted_type(annotation).with_fields(fields);
        Ok(Arc::new(group.build()?))
    };
    let parts = binding.parts().map(layout).collect::<Result<_>>()?;
    match binding {
        Binding::Leaf(leaf) => leaf.column.bare(leaf.repetition),
        Binding::Struct { repetition, .. } => {
            group("value", *repetition, ConvertedType::NONE, parts)
        }
        Binding::List { repetition, .. } => {
            let repeated = group("list", Repetition::REPEATED, ConvertedType::NONE, parts)?;
            group("value", *repetition, ConvertedType::LIST, vec![repeated])
        }
        Binding::Missing(_) | Binding::Constant(_) => bail!("the column is not in the file"),
    }
}

fn convert(array: &ArrayRef, binding: &Binding) -> Result<ArrayRef> {
    let nulls = array.nulls().cloned();
    Ok(match binding {
        Binding::Leaf(leaf) => leaf.conversion.apply(array)?,
        Binding::Struct {
            fields, children, ..
        } => {
            let mut decoded = array.as_struct().columns().iter();
            let columns = children.iter().map(|child| match child {
                Binding::Missing(data_type) => Ok(new_null_array(data_type, array.len())),
                _ => convert(decoded.next().context("a field was not decoded")?, child),
            });
            let columns = columns.collect::<Result<_>>()?;
            Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                columns,
                nulls,
                array.len(),
            )?)
        }
        Binding::List {
            data_type, element, ..
        } => {
            let list = array.as_list::<i32>();
            let (offsets, values) = (list.offsets().clone(), convert(list.values(), element)?);
            match data_type {
                DataType::Map(field, sorted) => {
                    let entries = values.as_struct().clone();
                    Arc::new(MapArray::try_new(
                        field.clone(),
                        offsets,
                        entries,
                        nulls,
                        *sorted,
                    )?)
                }
                DataType::List(field) => {
                    Arc::new(ListArray::try_new(field.clone(), offsets, values, nulls)?)
                }
                other => bail!("{other} is not a list"),
            }
        }
        Binding::Missing(_) | Binding::Constant(_) => bail!("the column is not in the file"),
    })
}

/// The chunks of one row group, numbered as the leaves of our schema are.
struct Chunks<'a> {
    file: &'a ParquetFile,
    group: &'a RowGroupMetaData,
    leaves: Vec<&'a BoundLeaf>,
    skips: bool,
}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let chunk = self.group.column(self.leaves[leaf].column.index);
        // Only the offset index says how many rows a page of a list holds.
        let locations = chunk
            .offset_index_range()
            .filter(|_| self.skips)
            .and_then(|range| {
                let index = decode_offset_index(&self.file.input.read(range).ok()?).ok()?;
                Some(index.page_locations().clone())
            });
        let pages = pages::open(self.file, self.group, chunk, locations)?;
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}
