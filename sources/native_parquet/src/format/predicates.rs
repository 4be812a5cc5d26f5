//! Each predicate in its two forms: one for statistics and one for rows.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{Schema, SchemaRef};
use nativesource::Result;
use nativesource::predicate::{Comparison, Expression, Filter};

use crate::pruning::{ColumnPath, Condition, Outcomes, Zone};

pub(super) struct Predicate {
    /// The positions of the columns that it reads.
    pub inputs: Vec<usize>,
    /// Whether it looks for certain values, which may be absent although they lie within the bounds.
    pub is_lookup: bool,
    input_schema: SchemaRef,
    condition: Condition,
    filter: Filter,
}

/// Whether a decoder can apply the predicate to every row.
pub(crate) fn can_evaluate(predicate: &Expression, schema: &Schema) -> bool {
    Filter::new(std::slice::from_ref(predicate), schema).is_ok()
}

/// Leaves out those that cannot be evaluated.
pub(super) fn prepare(predicates: &[Expression], schema: &Schema) -> Vec<Predicate> {
    let positions: HashMap<_, _> = schema.fields().iter().map(|f| f.name()).zip(0..).collect();
    let prepare = |expression: &Expression| {
        let columns = expression.columns().into_iter();
        let inputs = columns.map(|names| positions.get(names.first()?).copied());
        let inputs = Vec::from_iter(inputs.collect::<Option<BTreeSet<usize>>>()?);
        let input_schema = Arc::new(schema.project(&inputs).ok()?);
        let mut condition = Condition::new(expression, input_schema.fields());
        for path in &mut condition.columns {
            path[0] = inputs[path[0]];
        }
        Some(Predicate {
            filter: Filter::new(std::slice::from_ref(expression), &input_schema).ok()?,
            inputs,
            is_lookup: is_lookup(expression),
            input_schema,
            condition,
        })
    };
    predicates.iter().filter_map(prepare).collect()
}

fn is_lookup(expression: &Expression) -> bool {
    use Expression::{And, Compare, Contains, EndsWith, In, Or, StartsWith};
    match expression {
        Compare(Comparison::Equal | Comparison::NullSafeEqual, ..) | In(..) => true,
        StartsWith(..) | EndsWith(..) | Contains(..) => true,
        And(left, right) => is_lookup(left) || is_lookup(right),
        Or(left, right) => is_lookup(left) && is_lookup(right),
        _ => false,
    }
}

impl Predicate {
    pub fn condition(&self) -> &Condition {
        &self.condition
    }

    pub fn outcomes(&self, zone: impl Fn(&ColumnPath) -> Zone) -> Outcomes {
        let zones: Vec<_> = self.condition.columns.iter().map(zone).collect();
        self.condition.evaluate(&zones)
    }

    /// The rows for which the predicate is true, given the arrays of its inputs.
    pub fn matches(&self, inputs: Vec<ArrayRef>, rows: usize) -> Result<BooleanBuffer> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(self.input_schema.clone(), inputs, &options)?;
        Ok(self.filter.evaluate(&batch)?.into_parts().0)
    }
}
