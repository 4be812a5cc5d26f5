//! Nested columns, booleans and the rarer encodings, through the `parquet` crate's Arrow reader.
//!
//! The reader is given a schema of our own making, with the same levels as the file's: only the wanted
//! leaves, without annotations, and every list and map as a standard list. So the crate assembles
//! physical values, and what they mean is decided in one place for all columns.

use std::ops::Range;
use std::sync::Arc;
use std::{iter, slice};

use arrow::array::*;
use arrow::buffer::NullBuffer;
use arrow::compute::take;
use arrow::datatypes::DataType;
use nativesource::{Context, Result, bail, ensure};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::{ConvertedType, Repetition};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::batch_size::TARGET_BYTES;
use super::lookahead::Lookahead;
use super::page_size::Accuracy;
use super::{pages, row_count, variant};
use crate::format::failure::refusal;
use crate::format::schema::Binding;

/// Each column has a reader of its own, so that a failure can be laid to it.
pub(super) struct GeneralColumn {
    levels: FieldLevels,
    chunks: Chunks,
    current: Option<BatchReader>,
}

/// The crate's reader gives consecutive batches of one size. Any other batch takes a new reader.
struct BatchReader {
    batches: ParquetRecordBatchReader,
    batch_rows: usize,
    next_row: usize,
}

impl GeneralColumn {
    /// `leaves` has the pages of each leaf of the binding.
    pub fn new(
        metadata: &Arc<ParquetMetaData>,
        group: usize,
        binding: &Binding,
        leaves: Vec<Lookahead>,
    ) -> Result<Self> {
        let root = Type::group_type_builder("root").with_fields(vec![layout(binding)?]);
        let schema = SchemaDescriptor::new(Arc::new(root.build()?));
        Ok(Self {
            levels: parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), None)?,
            chunks: Chunks {
                metadata: metadata.clone(),
                group,
                leaves,
                first_row: 0,
            },
            current: None,
        })
    }

    /// A new reader must skip to its row from the start of a page, and some writers put a whole chunk
    /// into one. So within a page, the current reader gets there by dropping batches, while they are small.
    pub fn move_to(&mut self, row: usize) -> Result<()> {
        let leaves = &self.chunks.leaves;
        while let Some(mut reader) = self.current.take_if(|reader| reader.next_row < row) {
            let batch = reader.next_row..reader.next_row + reader.batch_rows;
            if batch.end > row
                || !leaves.iter().any(|leaf| leaf.has_seen(row))
                || !leaves.iter().all(|leaf| leaf.can_read_from(batch.start))
            {
                break;
            }
            let mut bytes = 0;
            for leaf in leaves {
                bytes += leaf.bytes(slice::from_ref(&batch), Accuracy::Exact, TARGET_BYTES)?;
            }
            if bytes <= TARGET_BYTES {
                reader.batches.next().transpose()?;
                reader.next_row = batch.end;
                self.current = Some(reader);
            }
        }
        Ok(())
    }

    /// Reads ascending runs of rows, of which there is at least one.
    pub fn read(&mut self, runs: &[Range<usize>], binding: &Binding) -> Result<ArrayRef> {
        let total = self.chunks.num_rows();
        let comes_next = |reader: &BatchReader| {
            let end = total.min(reader.next_row + reader.batch_rows);
            matches!(runs, [run] if *run == (reader.next_row..end))
        };
        let mut reader = match self.current.take().filter(comes_next) {
            Some(reader) => reader,
            None => self.open(runs)?,
        };
        let batch = reader.batches.next().transpose()?;
        reader.next_row = runs[runs.len() - 1].end;
        self.current = Some(reader);
        let batch = batch.filter(|batch| batch.num_rows() == row_count(runs));
        convert(batch.context(pages::TOO_FEW_ROWS)?.column(0), binding, None).map_err(refusal)
    }

    /// A reader whose first batch is `runs`, and which then goes on to the end of the row group.
    fn open(&mut self, runs: &[Range<usize>]) -> Result<BatchReader> {
        // The crate decodes the gaps of a selection whose runs are short on average. Their pages may
        // have been passed over, so the selection ends with a gap that makes the average long.
        const ENDLESS: usize = usize::MAX / 2;
        let (batch_rows, next_row) = (row_count(runs), runs[0].start);
        let rest = runs[runs.len() - 1].end..self.chunks.num_rows();
        let selection = runs.iter().cloned().chain([rest]);
        let selection = RowSelection::from_consecutive_ranges(selection, ENDLESS);
        self.chunks.first_row = next_row;
        Ok(BatchReader {
            batches: ParquetRecordBatchReader::try_new_with_row_groups(
                &self.levels,
                &self.chunks,
                batch_rows,
                Some(selection),
            )?,
            batch_rows,
            next_row,
        })
    }
}

fn layout(binding: &Binding) -> Result<TypePtr> {
    let group = |name, repetition, annotation, fields| -> Result<TypePtr> {
        let group = Type::group_type_builder(name).with_repetition(repetition);
        let group = group.with_converted_type(annotation).with_fields(fields);
        Ok(Arc::new(group.build()?))
    };
    let mut parts = binding.parts().map(layout).collect::<Result<Vec<_>>>()?;
    match binding {
        Binding::Leaf(leaf) => leaf.column.bare(leaf.repetition),
        Binding::Shredded { .. } => Ok(parts.remove(0)),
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

/// `parents` has the nulls of the enclosing structs.
fn convert(array: &ArrayRef, binding: &Binding, parents: Option<&NullBuffer>) -> Result<ArrayRef> {
    let nulls = array.nulls().cloned();
    let absent = || NullBuffer::union(array.nulls(), parents);
    Ok(match binding {
        Binding::Leaf(leaf) => leaf.conversion.apply(array)?,
        Binding::Shredded { stored, fields } => {
            variant::unshred(&convert(array, stored, parents)?, fields)?
        }
        Binding::Struct {
            fields, children, ..
        } => {
            let (mut decoded, absent) = (array.as_struct().columns().iter(), absent());
            let columns = children.iter().map(|child| match child {
                Binding::Missing(data_type) => Ok(new_null_array(data_type, array.len())),
                _ => convert(
                    decoded.next().context("a field was not decoded")?,
                    child,
                    absent.as_ref(),
                ),
            });
            let columns = columns.collect::<Result<_>>()?;
            Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                columns,
                absent,
                array.len(),
            )?)
        }
        Binding::List {
            data_type, element, ..
        } => {
            let list = array.as_list::<i32>();
            let (offsets, values) = (
                list.offsets().clone(),
                convert(list.values(), element, None)?,
            );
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
                DataType::FixedSizeList(field, length) => {
                    let (nulls, rows) = (absent(), list.len());
                    let values = padded(&values, &offsets, *length as usize, nulls.as_ref())?;
                    let field = field.clone();
                    Arc::new(FixedSizeListArray::try_new_with_length(
                        field, *length, values, nulls, rows,
                    )?)
                }
                other => bail!("{other} is not a list"),
            }
        }
        Binding::Missing(_) | Binding::Constant(_) => bail!("the column is not in the file"),
    })
}

/// The elements of lists of a fixed size, where a null list takes up as many as any other.
fn padded(
    values: &ArrayRef,
    offsets: &[i32],
    length: usize,
    nulls: Option<&NullBuffer>,
) -> Result<ArrayRef> {
    let is_valid = |row| nulls.is_none_or(|nulls| nulls.is_valid(row));
    let rows = offsets.windows(2).enumerate();
    let rows = rows.map(|(row, ends)| is_valid(row).then(|| ends[0] as u32..ends[1] as u32));
    for list in rows.clone().flatten() {
        ensure!(
            list.len() == length,
            "it holds a list of {} elements, but its type has {length}; \
             a schema with a plain array can read it, and so can 'mergeSchema'",
            list.len()
        );
    }
    if nulls.is_none_or(|nulls| nulls.null_count() == 0) {
        return Ok(values.slice(offsets[0] as usize, rows.len() * length));
    }
    let mut indices = UInt32Builder::with_capacity(rows.len() * length);
    for list in rows {
        match list {
            Some(list) => indices.extend(list.map(Some)),
            None => indices.append_nulls(length),
        }
    }
    Ok(take(values, &indices.finish(), None)?)
}

/// The chunks of one row group, numbered as the leaves of our schema are.
struct Chunks {
    metadata: Arc<ParquetMetaData>,
    group: usize,
    leaves: Vec<Lookahead>,
    /// The next reader skips the rows before this one.
    first_row: usize,
}

impl RowGroups for Chunks {
    fn num_rows(&self) -> usize {
        self.metadata.row_group(self.group).num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let pages = self.leaves[leaf].pages_from(self.first_row);
        Ok(Box::new(OneChunk(Some(pages.map_err(pages::crate_error)?))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(self.metadata.row_group(self.group)))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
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
