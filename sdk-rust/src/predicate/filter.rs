//! Evaluating predicates over a batch, a column at a time.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Datum, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::kernels::{cmp, comparison};
use arrow::compute::{and_kleene, filter_record_batch, not, or_kleene};
use arrow::datatypes::{DataType, Schema};
use arrow::error::ArrowError;

use super::column::Column;
use super::operand::{ANY_UNIT, Operand, common_type};
use super::value_set::ValueSet;
use super::{Comparison, Expression, KeySet, RuntimeFilters};
use crate::Result;
use crate::schema::{convert, time_unit};

/// Predicates that are bound to a schema, ready for any number of batches.
///
/// Columns may have any encoding. Numbers of different types are compared as Spark compares them,
/// timestamps and times of different units exactly, and an extension type as its storage.
/// A source can accept exactly the predicates for which [`Filter::new`] succeeds.
pub struct Filter {
    predicates: Vec<Node>,
}

impl Filter {
    /// Binds predicates that must all be true. It fails for a missing, ambiguous or collated column,
    /// and for types that cannot be compared exactly, such as a date and a timestamp.
    pub fn new(predicates: &[Expression], schema: &Schema) -> Result<Self> {
        let predicates = predicates
            .iter()
            .map(|predicate| condition(predicate, schema));
        Ok(Self {
            predicates: predicates.collect::<Result<_>>()?,
        })
    }

    /// Keeps the rows that have one of the keys. It fails as [`new`](Self::new) does, and for keys of
    /// another kind than the column's.
    pub fn of_keys(keys: &KeySet, schema: &Schema) -> Result<Self> {
        let predicates = vec![bind_keys(keys, schema)?];
        Ok(Self { predicates })
    }

    /// Adds those of a host's runtime filters that can be bound. They are only hints, so it leaves out the rest.
    #[must_use]
    pub fn with_hints(mut self, hints: &RuntimeFilters, schema: &Schema) -> Self {
        let predicates = hints.predicates.iter().map(|it| condition(it, schema));
        let key_sets = hints.key_sets.iter().map(|it| bind_keys(it, schema));
        self.predicates.extend(predicates.chain(key_sets).flatten());
        self
    }

    /// Says for each row whether all predicates are true. The result has no nulls. The batch's columns
    /// must stand where they did in the schema.
    pub fn evaluate(&self, batch: &RecordBatch) -> Result<BooleanArray> {
        let mut wanted = BooleanBuffer::new_set(batch.num_rows());
        for predicate in &self.predicates {
            let truth = predicate.truth(batch)?;
            wanted = &wanted & truth.values();
            if let Some(nulls) = truth.nulls() {
                wanted = &wanted & nulls.inner();
            }
        }
        Ok(wanted.into())
    }

    /// Returns the rows for which all predicates are true.
    pub fn apply(&self, batch: &RecordBatch) -> Result<RecordBatch> {
        if self.predicates.is_empty() {
            return Ok(batch.clone());
        }
        Ok(filter_record_batch(batch, &self.evaluate(batch)?)?)
    }
}

type Kernel = fn(&dyn Datum, &dyn Datum) -> Result<BooleanArray, ArrowError>;

enum Node {
    Column(Column),
    Constant(ArrayRef),
    /// A function of two values, once both have the given type.
    Binary(Kernel, DataType, Box<[Node; 2]>),
    In(Box<Node>, ValueSet),
    Keys(Column, KeySet),
    IsNull(Box<Node>),
    Not(Box<Node>),
    And(Box<[Node; 2]>),
    Any(Vec<Node>),
}

fn bind(expression: &Expression, schema: &Schema) -> Result<Node> {
    let boxed = |child| bind(child, schema).map(Box::new);
    let both = |left, right| anyhow::Ok([condition(left, schema)?, condition(right, schema)?]);
    let search =
        |kernel, left, right| bind_search(kernel, [bind(left, schema)?, bind(right, schema)?]);
    Ok(match expression {
        Expression::Column(path) => Node::Column(Column::find(path, schema)?),
        Expression::Literal(literal) => Node::Constant(literal.to_array()?),
        Expression::Compare(comparison, left, right) => {
            let sides = [bind(left, schema)?, bind(right, schema)?];
            Node::Binary(kernel(*comparison), shared_type(&sides)?, sides.into())
        }
        Expression::In(value, candidates) => bind_in(value, candidates, schema)?,
        Expression::IsNull(child) => Node::IsNull(boxed(child)?),
        Expression::IsNotNull(child) => Node::Not(Node::IsNull(boxed(child)?).into()),
        Expression::StartsWith(left, right) => search(comparison::starts_with, left, right)?,
        Expression::EndsWith(left, right) => search(comparison::ends_with, left, right)?,
        Expression::Contains(left, right) => search(comparison::contains, left, right)?,
        Expression::And(left, right) => Node::And(both(left, right)?.into()),
        Expression::Or(left, right) => Node::Any(both(left, right)?.into()),
        Expression::Not(child) => Node::Not(condition(child, schema)?.into()),
    })
}

fn condition(expression: &Expression, schema: &Schema) -> Result<Node> {
    let node = bind(expression, schema)?;
    match node.data_type()? {
        DataType::Boolean | DataType::Null => Ok(node),
        other => bail!("expected a boolean but found {other}"),
    }
}

fn kernel(comparison: Comparison) -> Kernel {
    match comparison {
        Comparison::Equal => cmp::eq,
        Comparison::NotEqual => cmp::neq,
        Comparison::NullSafeEqual => cmp::not_distinct,
        Comparison::Less => cmp::lt,
        Comparison::LessOrEqual => cmp::lt_eq,
        Comparison::Greater => cmp::gt,
        Comparison::GreaterOrEqual => cmp::gt_eq,
    }
}

fn bind_search(kernel: Kernel, sides: [Node; 2]) -> Result<Node> {
    let data_type = match shared_type(&sides)? {
        DataType::Utf8 => DataType::Utf8,
        DataType::Binary | DataType::FixedSizeBinary(_) => DataType::Binary,
        other => bail!("expected a string or a binary but found {other}"),
    };
    Ok(Node::Binary(kernel, data_type, sides.into()))
}

/// Constants go into one hash set. Any other candidate is compared on its own.
fn bind_in(value: &Expression, candidates: &[Expression], schema: &Schema) -> Result<Node> {
    let nodes = std::iter::once(value)
        .chain(candidates)
        .map(|child| bind(child, schema));
    let mut nodes = nodes.collect::<Result<Vec<_>>>()?;
    let data_type = shared_type(&nodes)?;
    let others = nodes.split_off(1);
    let mut alternatives = Vec::new();
    let mut set = ValueSet::new(data_type.clone());
    for candidate in others {
        match candidate {
            Node::Constant(constant) => set.insert(constant)?,
            other => {
                // Binding a function again for each candidate would double the work at each level.
                ensure!(
                    matches!(value, Expression::Column(_) | Expression::Literal(_)),
                    "IN over a function takes only literals"
                );
                let sides = [bind(value, schema)?, other];
                alternatives.push(Node::Binary(cmp::eq, data_type.clone(), sides.into()));
            }
        }
    }
    alternatives.push(Node::In(nodes.remove(0).into(), set));
    Ok(Node::Any(alternatives))
}

fn bind_keys(keys: &KeySet, schema: &Schema) -> Result<Node> {
    let column = Column::find(keys.column(), schema)?;
    let data_type = column.comparable_type()?;
    ensure!(keys.fits(data_type), "the keys do not fit {data_type}");
    Ok(Node::Keys(column, keys.clone()))
}

fn shared_type(nodes: &[Node]) -> Result<DataType> {
    let mut shared = DataType::Null;
    let mut units_differ = false;
    for node in nodes {
        let next = node.data_type()?;
        shared = common_type(&shared, next)
            .with_context(|| format!("cannot compare {shared} with {next}"))?;
        units_differ |= !next.is_null() && time_unit(next) != time_unit(&shared);
    }
    Ok(match shared {
        // Nulls alone can be compared as anything that every kernel takes.
        DataType::Null => DataType::Utf8,
        _ if units_differ => ANY_UNIT,
        _ => shared,
    })
}

impl Node {
    /// Fails for a column whose values cannot be compared.
    fn data_type(&self) -> Result<&DataType> {
        match self {
            Self::Column(column) => column.comparable_type(),
            Self::Constant(constant) => Ok(constant.data_type()),
            _ => Ok(&DataType::Boolean),
        }
    }

    fn evaluate(&self, batch: &RecordBatch) -> Result<Operand> {
        let rows = |truth: BooleanArray| Operand::rows(Arc::new(truth));
        Ok(match self {
            Self::Column(column) => Operand::rows(column.read(batch)?),
            Self::Constant(constant) => Operand::constant(constant.clone()),
            Self::Binary(kernel, data_type, sides) => {
                let left = sides[0].evaluate(batch)?.coerce(data_type)?;
                let right = sides[1].evaluate(batch)?.coerce(data_type)?;
                Operand {
                    array: Arc::new(kernel(&left, &right)?),
                    constant: left.constant && right.constant,
                }
            }
            Self::In(value, set) => {
                let value = value.evaluate(batch)?;
                Operand {
                    constant: value.constant,
                    array: Arc::new(set.contains(value)?),
                }
            }
            Self::Keys(column, keys) => {
                let values = convert(&column.read(batch)?, column.comparable_type()?)?;
                rows(keys.contains(&values)?)
            }
            Self::IsNull(child) => {
                let value = child.evaluate(batch)?;
                Operand {
                    array: Arc::new(arrow::compute::is_null(&value.array)?),
                    ..value
                }
            }
            Self::Not(child) => rows(not(&child.truth(batch)?)?),
            Self::And(sides) => rows(and_kleene(
                &sides[0].truth(batch)?,
                &sides[1].truth(batch)?,
            )?),
            Self::Any(alternatives) => {
                let mut any = BooleanArray::from(BooleanBuffer::new_unset(batch.num_rows()));
                for alternative in alternatives {
                    any = or_kleene(&any, &alternative.truth(batch)?)?;
                }
                rows(any)
            }
        })
    }

    /// True, false or null for each row.
    fn truth(&self, batch: &RecordBatch) -> Result<BooleanArray> {
        let value = self.evaluate(batch)?.coerce(&DataType::Boolean)?;
        let truth = value.array.as_boolean();
        Ok(match truth.iter().next() {
            Some(constant) if value.constant => {
                std::iter::repeat_n(constant, batch.num_rows()).collect()
            }
            _ => truth.clone(),
        })
    }
}
