//! The query of one partition.

use nativesource::arrow::datatypes::FieldRef;
use nativesource::{Aggregate, Aggregation, Context, Result, ScanRequest, SortKey};

use crate::dialect::{Dialect, Sum};
use crate::table::{Kind, Table};

/// Where a column of our batches comes from.
pub enum Output {
    One(String),
    Sum(Sum),
}

impl Output {
    fn expressions(&self) -> Vec<&str> {
        match self {
            Self::One(sql) | Self::Sum(Sum::Whole(sql)) => vec![sql],
            Self::Sum(Sum::Split { upper, lower, .. }) => vec![upper, lower],
        }
    }
}

pub struct Select {
    pub sql: String,
    pub outputs: Vec<Output>,
    /// How many rows come before the data.
    pub leading_rows: usize,
}

impl Select {
    /// `conditions` is the `WHERE` clause.
    pub fn new(table: &Table, scan: &ScanRequest, conditions: &str) -> Result<Self> {
        const CHANGED: &str = "the scan is not the one that was accepted";
        let mut clauses = conditions.to_owned();
        let outputs = match &scan.aggregation {
            Some(aggregation) => {
                let positions = (1..=aggregation.group_by.len()).map(|it| it.to_string());
                if !aggregation.group_by.is_empty() {
                    clauses += &format!(" GROUP BY {}", Vec::from_iter(positions).join(", "));
                }
                aggregates(table, aggregation).context(CHANGED)?
            }
            None => (scan.schema.fields().iter())
                .map(|field| Ok(Output::One(table.column(field.name())?.value.clone())))
                .collect::<Result<_>>()?,
        };
        if let Some(top_n) = &scan.top_n {
            clauses += &format!(" ORDER BY {}", order(table, &top_n.order).context(CHANGED)?);
        }
        if let Some(limit) = scan.limit.or(scan.top_n.as_ref().map(|it| it.limit)) {
            clauses += &format!(" LIMIT {limit}");
        }
        let expressions = outputs.iter().flat_map(Output::expressions);
        let named = expressions
            .enumerate()
            .map(|(index, sql)| format!("{sql} AS c{index}"));
        let mut sql = format!("SELECT {} FROM {}{clauses}", list(named), table.relation);
        // SQLite's driver takes the types from the first rows, and fails on later values if those were null.
        let leading_rows = usize::from(table.dialect == Dialect::Sqlite);
        if leading_rows > 0 {
            sql = format!(
                "SELECT {} UNION ALL SELECT * FROM ({sql})",
                samples(table, scan, &outputs)?
            );
        }
        Ok(Self {
            sql,
            outputs,
            leading_rows,
        })
    }
}

/// The groups and then the aggregates, or `None` if the database would compute one otherwise.
pub fn aggregates(table: &Table, aggregation: &Aggregation) -> Option<Vec<Output>> {
    let group = |path: &Vec<String>| Some(Output::One(table.comparable(path)?.0.key.clone()));
    let compute = |aggregate: &Aggregate| {
        let Some(path) = aggregate.column() else {
            return (*aggregate == Aggregate::CountRows).then(|| Output::One("count(*)".into()));
        };
        let (column, kind) = table.comparable(path)?;
        let has_bounds =
            table.dialect != Dialect::PostgreSql || !matches!(kind, Kind::Boolean | Kind::Binary);
        let function = match aggregate {
            Aggregate::Count(_) => "count",
            Aggregate::Min(_) if has_bounds => "min",
            Aggregate::Max(_) if has_bounds => "max",
            Aggregate::Sum(_) => return table.dialect.sum(&column.value, kind).map(Output::Sum),
            _ => return None,
        };
        Some(Output::One(format!("{function}({})", column.key)))
    };
    let groups = aggregation.group_by.iter().map(group);
    let outputs: Vec<_> = groups
        .chain(aggregation.aggregates.iter().map(compute))
        .collect::<Option<_>>()?;
    (!outputs.is_empty()).then_some(outputs)
}

/// What follows `ORDER BY`, or `None` if the database would sort otherwise.
pub fn order(table: &Table, order: &[SortKey]) -> Option<String> {
    let keys = order.iter().map(|key| {
        let direction = if key.descending { "DESC" } else { "ASC" };
        let nulls = if key.nulls_first { "FIRST" } else { "LAST" };
        Some(format!(
            "{} {direction} NULLS {nulls}",
            table.comparable(&key.column)?.0.key
        ))
    });
    Some(keys.collect::<Option<Vec<_>>>()?.join(", ")).filter(|keys| !keys.is_empty())
}

/// A query for no column still needs one.
fn list(expressions: impl Iterator<Item = String>) -> String {
    expressions
        .reduce(|list, next| list + ", " + &next)
        .unwrap_or("1".into())
}

/// A value of each type that a query of SQLite gives.
fn samples(table: &Table, scan: &ScanRequest, outputs: &[Output]) -> Result<String> {
    let sample = |(output, field): (&Output, &FieldRef)| {
        let kind = match output {
            Output::Sum(_) => return Ok("0, 0".to_owned()),
            Output::One(_) if scan.aggregation.is_some() => Kind::of(field.data_type()),
            Output::One(_) => table.column(field.name())?.stored,
        };
        Ok(match kind {
            Some(Kind::Integer) => "0",
            Some(Kind::Double) => "0.0",
            Some(Kind::Binary) => "x''",
            _ => "''",
        }
        .to_owned())
    };
    let samples = outputs.iter().zip(scan.schema.fields()).map(sample);
    Ok(list(samples.collect::<Result<Vec<_>>>()?.into_iter()))
}
