//! Each predicate in its two forms: one for statistics and one for rows.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{Schema, SchemaRef};
use nativesource::Result;
use nativesource::predicate::{Comparison, Expression, Filter, KeySet};

use crate::pruning::{ColumnPath, Condition, Outcomes, Zone};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// No row that fails it may come.
    Exact,
    /// The host applies it again.
    Hint,
    /// A hint that arrived after planning, and that Spark's own reader would not have.
    RuntimeHint,
}

pub(super) struct Predicate {
    /// The positions of the columns that it reads.
    pub inputs: Vec<usize>,
    pub role: Role,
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
pub(super) fn prepare(predicates: &[Expression], schema: &Schema, role: Role) -> Vec<Predicate> {
    let columns = Columns::of(schema);
    let prepare = |expression: &Expression| {
        columns.predicate(
            &expression.columns(),
            role,
            is_lookup(expression),
            |inputs| {
                let filter = Filter::new(std::slice::from_ref(expression), inputs)?;
                Ok((filter, Condition::new(expression, inputs.fields())))
            },
        )
    };
    predicates.iter().filter_map(prepare).collect()
}

/// Leaves out those that do not fit their columns.
pub(super) fn prepare_keys(key_sets: &[KeySet], schema: &Schema) -> Vec<Predicate> {
    let columns = Columns::of(schema);
    let prepare = |keys: &KeySet| {
        columns.predicate(&[keys.column()], Role::RuntimeHint, true, |inputs| {
            let filter = Filter::of_keys(keys, inputs)?;
            Ok((filter, Condition::of_keys(keys, inputs.fields())))
        })
    };
    key_sets.iter().filter_map(prepare).collect()
}

struct Columns<'a> {
    schema: &'a Schema,
    positions: HashMap<&'a String, usize>,
}

impl<'a> Columns<'a> {
    fn of(schema: &'a Schema) -> Self {
        let positions = schema.fields().iter().map(|f| f.name()).zip(0..).collect();
        Self { schema, positions }
    }

    /// `bind` gets the schema of the columns that the paths start with.
    fn predicate(
        &self,
        paths: &[&[String]],
        role: Role,
        is_lookup: bool,
        bind: impl FnOnce(&Schema) -> Result<(Filter, Condition)>,
    ) -> Option<Predicate> {
        let inputs = paths
            .iter()
            .map(|names| self.positions.get(names.first()?).copied());
        let inputs = Vec::from_iter(inputs.collect::<Option<BTreeSet<usize>>>()?);
        let input_schema = Arc::new(self.schema.project(&inputs).ok()?);
        let (filter, mut condition) = bind(&input_schema).ok()?;
        for path in &mut condition.columns {
            path[0] = inputs[path[0]];
        }
        Some(Predicate {
            inputs,
            role,
            is_lookup,
            input_schema,
            condition,
            filter,
        })
    }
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
