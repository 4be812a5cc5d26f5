//! Sorting and grouping rows by the contract's order of values.

use std::sync::Arc;

use nativesource::arrow::array::{ArrayRef, AsArray, RecordBatch};
use nativesource::arrow::compute::{SortOptions, cast};
use nativesource::arrow::datatypes::{DataType, Float64Type};
use nativesource::arrow::row::{RowConverter, Rows, SortField};
use nativesource::predicate::column_values;
use nativesource::{Result, SortKey};

pub fn ascending(column: &[String]) -> SortKey {
    SortKey {
        column: column.to_vec(),
        descending: false,
        nulls_first: true,
    }
}

/// The positions of the rows, in this order of one key or more.
pub fn sorted(rows: &RecordBatch, order: &[SortKey]) -> Result<Vec<u32>> {
    Ok(runs(rows, order)?.concat())
}

/// The positions of the rows of each group. With no columns, all rows are one group, even if there are none.
pub fn groups(rows: &RecordBatch, columns: &[Vec<String>]) -> Result<Vec<Vec<u32>>> {
    if columns.is_empty() {
        return Ok(vec![(0..rows.num_rows() as u32).collect()]);
    }
    runs(
        rows,
        &Vec::from_iter(columns.iter().map(|it| ascending(it))),
    )
}

fn runs(rows: &RecordBatch, order: &[SortKey]) -> Result<Vec<Vec<u32>>> {
    let keys = comparable(rows, order)?;
    let key = |row: &u32| keys.row(*row as usize);
    let mut positions = Vec::from_iter(0..rows.num_rows() as u32);
    positions.sort_by_key(key);
    let runs = positions.chunk_by(|left, right| key(left) == key(right));
    Ok(runs.map(Vec::from).collect())
}

fn comparable(rows: &RecordBatch, order: &[SortKey]) -> Result<Rows> {
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for key in order {
        let values = canonical(column_values(&key.column, rows)?)?;
        let options = SortOptions::new(key.descending, key.nulls_first);
        fields.push(SortField::new_with_options(
            values.data_type().clone(),
            options,
        ));
        columns.push(values);
    }
    Ok(RowConverter::new(fields)?.convert_columns(&columns)?)
}

/// Arrow orders floats by their bits, which differ among NaNs and among zeros.
fn canonical(values: ArrayRef) -> Result<ArrayRef> {
    if !values.data_type().is_floating() {
        return Ok(values);
    }
    let doubles = cast(&values, &DataType::Float64)?;
    let unify = |x: f64| if x.is_nan() { f64::NAN.abs() } else { x + 0.0 };
    Ok(Arc::new(
        doubles
            .as_primitive::<Float64Type>()
            .unary::<_, Float64Type>(unify),
    ))
}
