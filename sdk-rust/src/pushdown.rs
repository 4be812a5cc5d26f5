//! Aggregates and orders that a scan can take over.
//!
//! Each names a column by its path, with one name for each level of structs. Values are equal and
//! ordered as they are for [predicates](crate::predicate).

use anyhow::{Context, bail};
use arrow::datatypes::{DECIMAL128_MAX_PRECISION, DataType, Field, Schema};
use serde::{Deserialize, Serialize};

use crate::predicate::column_field;
use crate::{Result, wire};

/// A request for partial results in place of rows.
///
/// Each matching row must count towards exactly one partial row. The host merges the partial rows of
/// equal groups, so a partition may give a group any number of times. With grouping columns, a partial
/// row stands for at least one row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aggregation {
    /// The grouping columns, perhaps none.
    pub group_by: Vec<Vec<String>>,
    /// What to compute for each group, perhaps nothing.
    pub aggregates: Vec<Aggregate>,
}

/// A function of a group's rows. Each passes over nulls. Of no values, a count is 0 and the others are null.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Aggregate {
    /// The number of rows, as an int64.
    CountRows,
    /// The number of values, as an int64.
    Count(Vec<String>),
    /// The least value, in the column's type.
    Min(Vec<String>),
    /// The greatest value, in the column's type.
    Max(Vec<String>),
    /// A float64 for floats, and otherwise a decimal of 38 digits with the column's scale.
    Sum(Vec<String>),
}

impl Aggregation {
    /// The columns of the partial rows: `group_0`, `group_1`, ... and then `aggregate_0`, `aggregate_1`, ...
    pub fn schema(&self, table: &Schema) -> Result<Schema> {
        let mut fields = Vec::new();
        for (index, path) in self.group_by.iter().enumerate() {
            fields.push(nullable(path, table)?.with_name(format!("group_{index}")));
        }
        for (index, aggregate) in self.aggregates.iter().enumerate() {
            fields.push(
                aggregate
                    .field(table)?
                    .with_name(format!("aggregate_{index}")),
            );
        }
        Ok(Schema::new(fields))
    }

    /// The columns that it reads, with repeats.
    pub fn columns(&self) -> impl Iterator<Item = &[String]> {
        let groups = self.group_by.iter().map(Vec::as_slice);
        groups.chain(self.aggregates.iter().filter_map(Aggregate::column))
    }

    /// `None` if it has a function of a later host.
    pub(crate) fn decode(request: wire::PushAggregates) -> Option<Self> {
        let aggregates = request.aggregates.into_iter().map(Aggregate::decode);
        Some(Self {
            group_by: request.group_by.into_iter().map(|it| it.names).collect(),
            aggregates: aggregates.collect::<Option<_>>()?,
        })
    }
}

impl Aggregate {
    /// The column that it reads, if any.
    pub fn column(&self) -> Option<&[String]> {
        match self {
            Self::CountRows => None,
            Self::Count(path) | Self::Min(path) | Self::Max(path) | Self::Sum(path) => Some(path),
        }
    }

    fn field(&self, table: &Schema) -> Result<Field> {
        let count = || Field::new("", DataType::Int64, false);
        match self {
            Self::CountRows => Ok(count()),
            Self::Count(path) => column_field(path, table).map(|_| count()),
            Self::Min(path) | Self::Max(path) => nullable(path, table),
            Self::Sum(path) => {
                let total = match *column_field(path, table)?.data_type() {
                    DataType::Decimal128(_, scale) => decimal(scale),
                    ref number if number.is_integer() => decimal(0),
                    ref number if number.is_floating() => DataType::Float64,
                    _ => bail!("the column '{}' cannot be summed", path.join(".")),
                };
                Ok(Field::new("", total, true))
            }
        }
    }

    fn decode(aggregate: wire::Aggregate) -> Option<Self> {
        use wire::AggregateFunction::{Count, Max, Min, Sum};
        let function = aggregate.function();
        match (function, aggregate.column.map(|column| column.names)) {
            (Count, None) => Some(Self::CountRows),
            (Count, Some(path)) => Some(Self::Count(path)),
            (Min, Some(path)) => Some(Self::Min(path)),
            (Max, Some(path)) => Some(Self::Max(path)),
            (Sum, Some(path)) => Some(Self::Sum(path)),
            _ => None,
        }
    }
}

fn nullable(path: &[String], table: &Schema) -> Result<Field> {
    Ok(column_field(path, table)?.clone().with_nullable(true))
}

fn decimal(scale: i8) -> DataType {
    DataType::Decimal128(DECIMAL128_MAX_PRECISION, scale)
}

/// Says that the host will sort the rows and keep the first `limit`.
///
/// The readers may leave out a row if, between them, they give `limit` others that do not sort after it.
/// They may give rows in any order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TopN {
    /// The first key decides first.
    pub order: Vec<SortKey>,
    /// 1 or more.
    pub limit: usize,
}

impl TopN {
    pub(crate) fn decode(request: wire::PushTopN, table: &Schema) -> Result<Self> {
        let order = request.order.into_iter().map(|key| {
            let column = key.column.unwrap_or_default().names;
            column_field(&column, table)?;
            Ok(SortKey {
                column,
                descending: key.descending,
                nulls_first: key.nulls_first,
            })
        });
        let limit = usize::try_from(request.limit).ok().filter(|&it| it > 0);
        Ok(Self {
            order: order.collect::<Result<_>>()?,
            limit: limit.context("an order needs a limit of 1 or more")?,
        })
    }
}

/// One column of an order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SortKey {
    /// The column's path.
    pub column: Vec<String>,
    /// Whether the greatest value comes first.
    pub descending: bool,
    /// Where nulls go, whatever the direction.
    pub nulls_first: bool,
}

impl SortKey {
    pub(crate) fn encode(&self) -> wire::SortKey {
        wire::SortKey {
            column: Some(self.column.clone().into()),
            descending: self.descending,
            nulls_first: self.nulls_first,
        }
    }
}
