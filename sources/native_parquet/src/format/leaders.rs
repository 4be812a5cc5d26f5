//! The first rows of an order among those that a partition has given so far.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow::array::{
    ArrayRef, AsArray, BooleanBufferBuilder, RecordBatch, UInt32Array, make_comparator,
};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{SortColumn, SortOptions, cast, concat, lexsort_to_indices, take};
use arrow::datatypes::{DataType, Float64Type, Schema, SchemaRef};
use nativesource::predicate::column_values;
use nativesource::{Context, Result, SortKey, TopN};

use super::paths::is_ordered;
use crate::pruning::{ColumnPath, Rank, locate};

/// The keys are sorted again whenever a batch adds to them, so more would be slower than the host.
const MAX_LIMIT: usize = 10_000;

/// A row is needed only if it comes before the last of them.
pub(super) struct Leaders {
    top_n: TopN,
    /// That of the first key, whose bounds skip row groups and pages.
    pub first_column: ColumnPath,
    /// The positions of the columns that the keys read.
    pub inputs: Vec<usize>,
    input_schema: SchemaRef,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    /// An array for each key, in the order of the rows.
    keys: Vec<ArrayRef>,
    /// That of the last row, once there are as many as the limit.
    cutoff: Option<Rank>,
}

/// Whether a decoder can leave out rows by this order.
pub(crate) fn can_lead(top_n: &TopN, schema: &Schema) -> bool {
    let mut keys = top_n.order.iter();
    top_n.limit <= MAX_LIMIT && keys.len() > 0 && keys.all(|key| is_ordered(&key.column, schema))
}

impl Leaders {
    pub fn new(top_n: &TopN, schema: &Schema) -> Result<Self> {
        let paths = top_n
            .order
            .iter()
            .map(|key| Some(locate(schema.fields(), &key.column)?.0));
        let paths = paths
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty());
        let mut paths = paths.context("an order that was not accepted is part of the scan")?;
        let inputs = Vec::from_iter(BTreeSet::from_iter(paths.iter().map(|path| path[0])));
        Ok(Self {
            top_n: top_n.clone(),
            first_column: paths.swap_remove(0),
            input_schema: schema.project(&inputs)?.into(),
            inputs,
            held: Mutex::default(),
        })
    }

    pub fn first_key(&self) -> &SortKey {
        &self.top_n.order[0]
    }

    pub fn limit(&self) -> usize {
        self.top_n.limit
    }

    /// Whether no row is needed whose first key has this rank or a later one.
    pub fn are_ahead_of(&self, rank: &Rank) -> bool {
        let breaks_ties = self.top_n.order.len() > 1;
        let cutoff = &self.held().cutoff;
        cutoff
            .as_ref()
            .is_some_and(|last| last < rank || (last == rank && !breaks_ties))
    }

    /// Those of the `matches` that join the leaders, given the arrays of the inputs. The caller must
    /// give them to the host.
    pub fn admit(&self, inputs: Vec<ArrayRef>, matches: &BooleanBuffer) -> Result<BooleanBuffer> {
        let batch = RecordBatch::try_new(self.input_schema.clone(), inputs)?;
        let keys = self.top_n.order.iter();
        let keys = keys.map(|key| sortable(column_values(&key.column, &batch)?));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let held = &mut *self.held();
        let mut rows = Vec::from_iter(matches.set_indices_u32());
        if held.cutoff.is_some() {
            let sides = keys.iter().zip(&held.keys).zip(self.options());
            let comparators = sides.map(|((new, old), options)| make_comparator(new, old, options));
            let comparators = comparators.collect::<Result<Vec<_>, _>>()?;
            rows.retain(|&row| {
                let mut outcomes = comparators
                    .iter()
                    .map(|it| it(row as usize, self.limit() - 1));
                outcomes.find(|it| it.is_ne()).is_some_and(|it| it.is_lt())
            });
        }
        let mut admitted = BooleanBufferBuilder::new(matches.len());
        admitted.append_n(matches.len(), false);
        if !rows.is_empty() {
            for row in self.merge(held, &keys, rows.into())? {
                admitted.set_bit(row as usize, true);
            }
        }
        Ok(admitted.finish())
    }

    /// Keeps the first of the held rows and of these `rows` of the keys, and returns those of the latter.
    fn merge(&self, held: &mut Held, keys: &[ArrayRef], rows: UInt32Array) -> Result<Vec<u32>> {
        let mut columns = Vec::new();
        for (at, (key, options)) in keys.iter().zip(self.options()).enumerate() {
            let mut values = take(key, &rows, None)?;
            if let Some(old) = held.keys.get(at) {
                values = concat(&[&values, old])?;
            }
            let options = Some(options);
            columns.push(SortColumn { values, options });
        }
        let first = lexsort_to_indices(&columns, Some(self.limit()))?;
        let kept = columns.iter().map(|it| take(&it.values, &first, None));
        held.keys = kept.collect::<Result<_, _>>()?;
        if first.len() == self.limit() {
            let last = held.keys[0].slice(self.limit() - 1, 1);
            held.cutoff = Some(Rank::of(self.first_key(), &last));
        }
        let new = first
            .values()
            .iter()
            .filter_map(|&at| rows.values().get(at as usize));
        Ok(new.copied().collect())
    }

    fn options(&self) -> impl Iterator<Item = SortOptions> {
        let keys = self.top_n.order.iter();
        keys.map(|key| SortOptions::new(key.descending, key.nulls_first))
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Arrow orders floats by their bits, so there must be one zero and one NaN. The strings of all leaders
/// may pass 2 GiB.
fn sortable(values: ArrayRef) -> Result<ArrayRef> {
    Ok(match values.data_type() {
        DataType::Float32 | DataType::Float64 => {
            let canonical = |it: f64| {
                if it.is_nan() {
                    f64::NAN.abs()
                } else {
                    it + 0.0
                }
            };
            let doubles = cast(&values, &DataType::Float64)?;
            Arc::new(
                doubles
                    .as_primitive::<Float64Type>()
                    .unary::<_, Float64Type>(canonical),
            )
        }
        DataType::Utf8 | DataType::Binary => cast(&values, &DataType::LargeBinary)?,
        _ => values,
    })
}
