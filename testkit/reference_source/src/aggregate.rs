//! Partial aggregates.

use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::compute::{cast, concat_batches, sum, sum_checked};
use nativesource::arrow::datatypes::*;
use nativesource::predicate::column_values;
use nativesource::{Aggregate, Aggregation, Result, SortKey, bail};

use crate::settings::{Fault, Settings};
use crate::{order, table};

pub fn partial_rows(
    settings: &Settings,
    aggregation: &Aggregation,
    rows: &RecordBatch,
    schema: &SchemaRef,
) -> Result<RecordBatch> {
    let mut pending = order::groups(rows, &aggregation.group_by)?;
    let mut results = Vec::new();
    while let Some(positions) = pending.pop() {
        let group = table::take(rows, &positions)?;
        let keys = aggregation.group_by.iter();
        let keys = keys.map(|path| Ok(column_values(path, &group)?.slice(0, 1)));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        if settings.has(Fault::LostNullGroup) && keys.iter().any(|key| key.is_null(0)) {
            continue;
        }
        let fields = &schema.fields()[keys.len()..];
        let values = (aggregation.aggregates.iter().zip(fields))
            .map(|(aggregate, field)| compute(settings, aggregate, &group, field.data_type()));
        match values.collect::<Result<Option<Vec<_>>>>()? {
            Some(values) => results.push(table::batch(schema, [keys, values].concat(), 1)?),
            None => pending.extend(positions.chunks(positions.len() / 2).map(Vec::from)),
        }
    }
    Ok(concat_batches(schema, &results)?)
}

/// One value, or `None` for a sum that does not fit.
fn compute(
    settings: &Settings,
    aggregate: &Aggregate,
    group: &RecordBatch,
    result: &DataType,
) -> Result<Option<ArrayRef>> {
    let count = |rows: usize| Arc::new(Int64Array::from_value(rows as i64, 1));
    let rows_under = |fault| {
        let missed = usize::from(settings.has(fault)).min(group.num_rows());
        group.slice(missed, group.num_rows() - missed)
    };
    Ok(Some(match aggregate {
        Aggregate::CountRows => count(group.num_rows()),
        Aggregate::Count(_) if settings.has(Fault::CountsNulls) => count(group.num_rows()),
        Aggregate::Count(path) => {
            count(group.num_rows() - column_values(path, group)?.logical_null_count())
        }
        Aggregate::Min(path) | Aggregate::Max(path) => {
            let rows = rows_under(Fault::BoundsMissRow);
            let key = SortKey {
                column: path.clone(),
                descending: matches!(aggregate, Aggregate::Max(_)),
                nulls_first: false,
            };
            match order::sorted(&rows, &[key])?.first() {
                Some(&first) => column_values(path, &rows)?.slice(first as usize, 1),
                None => new_null_array(result, 1),
            }
        }
        Aggregate::Sum(path) => {
            let values = column_values(path, &rows_under(Fault::SumMissesRow))?;
            return Ok(total(&cast(&values, result)?));
        }
        _ => bail!("unknown aggregate"),
    }))
}

fn total(values: &ArrayRef) -> Option<ArrayRef> {
    if let Some(doubles) = values.as_primitive_opt::<Float64Type>() {
        return Some(Arc::new(Float64Array::from(vec![sum(doubles)])));
    }
    let total = sum_checked(values.as_primitive::<Decimal128Type>()).ok()?;
    let total = Decimal128Array::from(vec![total]).with_data_type(values.data_type().clone());
    total
        .validate_decimal_precision(DECIMAL128_MAX_PRECISION)
        .ok()?;
    Some(Arc::new(total))
}
