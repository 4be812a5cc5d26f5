//! Counts and bounds: one partial row for a row group from its footer, or else one for each batch.

use std::sync::Arc;

use arrow::array::*;
use arrow::compute;
use arrow::datatypes::{DataType, Float32Type, Float64Type, Schema, SchemaRef};
use nativesource::predicate::column_values;
use nativesource::{Aggregate, Aggregation, Context, Result, bail};
use parquet::file::metadata::RowGroupMetaData;

use super::decode::chunk_to_count;
use super::paths::is_ordered;
use super::range::BoundFile;
use super::statistics::{self, Extreme};
use crate::pruning::{ColumnPath, locate};

pub(super) struct Summary {
    /// That of the partial rows.
    schema: SchemaRef,
    /// One for each of its columns.
    parts: Vec<Part>,
}

enum Part {
    Rows,
    Count(Column),
    Bound(Column, Extreme),
}

struct Column {
    names: Vec<String>,
    path: ColumnPath,
}

/// Whether footers can answer the aggregates, if each grouping column is the same throughout a file.
pub(crate) fn can_summarize(aggregation: &Aggregation, schema: &Schema) -> bool {
    aggregation
        .group_by
        .iter()
        .all(|path| is_ordered(path, schema))
        && aggregation
            .aggregates
            .iter()
            .all(|aggregate| match aggregate {
                Aggregate::CountRows | Aggregate::Count(_) => true,
                Aggregate::Min(path) | Aggregate::Max(path) => is_ordered(path, schema),
                _ => false,
            })
}

impl Summary {
    /// `decoded` has the columns that the aggregation reads.
    pub fn new(aggregation: &Aggregation, decoded: &Schema, schema: SchemaRef) -> Result<Self> {
        let column = |names: &Vec<String>| {
            let (path, _) = locate(decoded.fields(), names)?;
            let names = names.clone();
            Some(Column { names, path })
        };
        let bound = |names, extreme| Some(Part::Bound(column(names)?, extreme));
        // The least of equal values is that value.
        let groups = aggregation
            .group_by
            .iter()
            .map(|it| bound(it, Extreme::Min));
        let aggregates = aggregation
            .aggregates
            .iter()
            .map(|aggregate| match aggregate {
                Aggregate::CountRows => Some(Part::Rows),
                Aggregate::Count(names) => column(names).map(Part::Count),
                Aggregate::Min(names) => bound(names, Extreme::Min),
                Aggregate::Max(names) => bound(names, Extreme::Max),
                _ => None,
            });
        let parts = groups.chain(aggregates).collect::<Option<_>>();
        let parts = parts.context("an aggregate that was not accepted is part of the scan")?;
        Ok(Self { schema, parts })
    }

    /// `None` unless statistics show that all rows match, and settle each aggregate.
    pub fn of_footer(&self, file: &BoundFile, group: &RowGroupMetaData) -> Option<RecordBatch> {
        statistics::undecided_predicates(file, group).filter(Vec::is_empty)?;
        if chunk_to_count(group).is_some() {
            return None;
        }
        let rows = group.num_rows() as u64;
        let parts = self.parts.iter().zip(self.schema.fields());
        let values = parts.map(|(part, field)| match part {
            Part::Rows => Some(count(rows)),
            Part::Count(column) => {
                let nulls = statistics::chunk_zone(file, group, &column.path).null_count(rows)?;
                Some(count(rows - nulls))
            }
            Part::Bound(column, extreme) => {
                statistics::exact_bound(file, group, &column.path, field.data_type(), *extreme)
            }
        });
        self.row(values.collect::<Option<_>>()?).ok()
    }

    /// The batch has at least one row.
    pub fn of_batch(&self, batch: &RecordBatch) -> Result<RecordBatch> {
        let values = self.parts.iter().map(|part| match part {
            Part::Rows => Ok(count(batch.num_rows() as u64)),
            Part::Count(column) => {
                let nulls = column_values(&column.names, batch)?.logical_null_count();
                Ok(count((batch.num_rows() - nulls) as u64))
            }
            Part::Bound(column, extreme) => bound(&column_values(&column.names, batch)?, *extreme),
        });
        self.row(values.collect::<Result<_>>()?)
    }

    fn row(&self, values: Vec<ArrayRef>) -> Result<RecordBatch> {
        let one = RecordBatchOptions::new().with_row_count(Some(1));
        Ok(RecordBatch::try_new_with_options(
            self.schema.clone(),
            values,
            &one,
        )?)
    }
}

fn count(rows: u64) -> ArrayRef {
    Arc::new(Int64Array::from_value(rows as i64, 1))
}

/// An array of one value.
fn bound(values: &dyn Array, extreme: Extreme) -> Result<ArrayRef> {
    fn of_numbers<T: ArrowPrimitiveType>(values: &PrimitiveArray<T>, extreme: Extreme) -> ArrayRef {
        let bound = extreme.choose(values, compute::min, compute::max);
        Arc::new(PrimitiveArray::<T>::from_iter([bound]).with_data_type(values.data_type().clone()))
    }
    Ok(match values.data_type() {
        // Arrow takes a NaN with a sign for the least number.
        DataType::Float32 => {
            let unsigned = |it: f32| if it.is_nan() { it.abs() } else { it };
            of_numbers::<Float32Type>(
                &values.as_primitive::<Float32Type>().unary(unsigned),
                extreme,
            )
        }
        DataType::Float64 => {
            let unsigned = |it: f64| if it.is_nan() { it.abs() } else { it };
            of_numbers::<Float64Type>(
                &values.as_primitive::<Float64Type>().unary(unsigned),
                extreme,
            )
        }
        DataType::Boolean => {
            let bound = extreme.choose(
                values.as_boolean(),
                compute::min_boolean,
                compute::max_boolean,
            );
            Arc::new(BooleanArray::from(vec![bound]))
        }
        DataType::Utf8 => {
            let bound = extreme.choose(
                values.as_string::<i32>(),
                compute::min_string,
                compute::max_string,
            );
            Arc::new(StringArray::from(vec![bound]))
        }
        DataType::Binary => {
            let bound = extreme.choose(
                values.as_binary::<i32>(),
                compute::min_binary,
                compute::max_binary,
            );
            Arc::new(BinaryArray::from(vec![bound]))
        }
        &DataType::FixedSizeBinary(width) => {
            let (min, max) = (
                compute::min_fixed_size_binary,
                compute::max_fixed_size_binary,
            );
            let bound = [extreme.choose(values.as_fixed_size_binary(), min, max)].into_iter();
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(
                bound, width,
            )?)
        }
        _ => downcast_primitive_array!(
            values => of_numbers(values, extreme),
            other => bail!("{other} has no bounds"),
        ),
    })
}

impl Extreme {
    fn choose<A, R>(self, values: A, min: fn(A) -> R, max: fn(A) -> R) -> R {
        match self {
            Self::Min => min(values),
            Self::Max => max(values),
        }
    }
}
