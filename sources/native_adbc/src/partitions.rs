//! Splitting a table by the values of an integer column.

use nativesource::predicate::{Comparison, Expression, Literal};
use nativesource::{Context, Options, Result};
use serde::{Deserialize, Serialize};

use crate::dialect::explain;
use crate::session::Session;
use crate::settings::Settings;
use crate::table::{Kind, Table};

/// The values from `start` and below `end`. The first and the last range are open, so a row that comes
/// after planning is in one too, and the first has the nulls.
#[derive(Default, Serialize, Deserialize)]
pub struct Range {
    start: Option<i64>,
    end: Option<i64>,
}

pub fn plan(settings: &Settings, table: &Table, secrets: &Options) -> Result<Vec<Range>> {
    let Some(name) = &settings.partition_column else {
        return Ok(vec![Range::default()]);
    };
    let column = Some(table.column(name)?).filter(|it| it.kind == Some(Kind::Integer));
    let key = &column
        .with_context(|| {
            format!(
                "the partitionColumn '{name}' must hold integers, in SQLite, DuckDB or PostgreSQL"
            )
        })?
        .key;
    let mut session = Session::open(settings, secrets)?;
    let bounds = session.texts(&format!(
        "SELECT min({key}), max({key}) FROM {}",
        table.relation
    ));
    let bounds = bounds.map_err(|error| explain(error, table))?.concat();
    let bounds = Vec::from_iter(bounds.iter().filter_map(|it| it.parse::<i128>().ok()));
    let mut cuts = Vec::new();
    if let [least, greatest] = bounds[..] {
        let span = greatest - least + 1;
        let count = span.min(settings.partitions as i128);
        cuts.extend((1..count).map(|index| Some((least + span * index / count) as i64)));
    }
    let starts = [None].into_iter().chain(cuts.clone());
    let ends = cuts.into_iter().chain([None]);
    Ok(starts
        .zip(ends)
        .map(|(start, end)| Range { start, end })
        .collect())
}

impl Range {
    /// `None` for the whole table.
    pub fn predicate(&self, name: &str) -> Option<Expression> {
        let column = || Box::new(Expression::Column(vec![name.into()]));
        let compare = |comparison, bound| {
            Expression::Compare(
                comparison,
                column(),
                Expression::Literal(Literal::Long(bound)).into(),
            )
        };
        let from = self
            .start
            .map(|start| compare(Comparison::GreaterOrEqual, start));
        match (from, self.end.map(|end| compare(Comparison::Less, end))) {
            (Some(from), Some(below)) => Some(Expression::And(from.into(), below.into())),
            (None, Some(below)) => Some(Expression::Or(
                below.into(),
                Expression::IsNull(column()).into(),
            )),
            (from, None) => from,
        }
    }
}
