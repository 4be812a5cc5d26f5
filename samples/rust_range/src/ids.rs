//! Narrowing, splitting and reading a range of ids.

use std::ops::Range;
use std::sync::Arc;

use nativesource::arrow::array::{Int64Array, RecordBatch};
use nativesource::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use nativesource::predicate::{Comparison, Expression, Literal};
use nativesource::{Batches, Metric, ReadRequest, ReaderFactory, Result};
use serde::{Deserialize, Serialize};

const BATCH_ROWS: usize = 8192;

pub const ROWS_GENERATED: Metric = Metric::count("rows_generated", "rows generated");

pub fn schema() -> SchemaRef {
    Arc::new(Schema::new(vec![Field::new("id", DataType::Int64, false)]))
}

/// The ids from `start` up to, but without, `end`. The largest bigint is never among them, so a
/// bound that saturates there is still exact.
#[derive(Clone, Copy)]
pub struct Ids {
    start: i64,
    end: i64,
}

impl Ids {
    pub fn new(start: i64, end: i64) -> Self {
        Self {
            start,
            end: end.max(start),
        }
    }

    /// The ids for which a predicate is true, if it is of a form that selects one range.
    pub fn matching(predicate: &Expression) -> Option<Self> {
        let (comparison, value) = match predicate {
            Expression::IsNotNull(column) if is_id(column) => {
                return Some(Self::new(i64::MIN, i64::MAX));
            }
            Expression::Compare(comparison, left, right) if is_id(left) => {
                (*comparison, integer(right)?)
            }
            Expression::Compare(comparison, left, right) if is_id(right) => {
                (comparison.swapped(), integer(left)?)
            }
            _ => return None,
        };
        let after = value.saturating_add(1);
        Some(match comparison {
            Comparison::Equal | Comparison::NullSafeEqual => Self::new(value, after),
            Comparison::Less => Self::new(i64::MIN, value),
            Comparison::LessOrEqual => Self::new(i64::MIN, after),
            Comparison::Greater => Self::new(after, i64::MAX),
            Comparison::GreaterOrEqual => Self::new(value, i64::MAX),
            Comparison::NotEqual => return None,
        })
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    pub fn first(self, count: u64) -> Self {
        let end = self.start.saturating_add_unsigned(count);
        Self::new(self.start, self.end.min(end))
    }

    pub fn end(self) -> i64 {
        self.end
    }

    pub fn count(self) -> u64 {
        self.end.abs_diff(self.start)
    }

    /// At most `parts` ranges of nearly equal size, none of them empty.
    pub fn split(self, parts: i64) -> impl Iterator<Item = Range<i64>> {
        let count = i128::from(self.count());
        let parts = count.min(parts.into());
        let bound = move |part| (i128::from(self.start) + count * part / parts) as i64;
        (0..parts).map(move |part| bound(part)..bound(part + 1))
    }
}

fn is_id(expression: &Expression) -> bool {
    matches!(expression, Expression::Column(path) if *path == ["id"])
}

fn integer(expression: &Expression) -> Option<i64> {
    match *expression {
        Expression::Literal(Literal::Byte(value)) => Some(value.into()),
        Expression::Literal(Literal::Short(value)) => Some(value.into()),
        Expression::Literal(Literal::Integer(value)) => Some(value.into()),
        Expression::Literal(Literal::Long(value)) => Some(value),
        _ => None,
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct IdReader;

impl ReaderFactory for IdReader {
    type Partition = Range<i64>;

    fn read(self, ids: Range<i64>, request: ReadRequest) -> Result<impl Batches> {
        let (schema, last) = (schema(), ids.end);
        let counting = request.scan.schema.fields().is_empty();
        let generated = request.task.counter(&ROWS_GENERATED);
        Ok(ids.step_by(BATCH_ROWS).map(move |start| {
            let end = last.min(start.saturating_add(BATCH_ROWS as i64));
            generated.add(end.abs_diff(start));
            let column = Arc::new(Int64Array::from_iter_values(start..end));
            let batch = RecordBatch::try_new(schema.clone(), vec![column])?;
            Ok(if counting { batch.project(&[])? } else { batch })
        }))
    }
}
