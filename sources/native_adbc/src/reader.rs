//! Reading one partition.

use nativesource::arrow::array::{RecordBatch, RecordBatchOptions};
use nativesource::arrow::datatypes::{Field, Schema, SchemaRef};
use nativesource::{Batches, Context, Metric, ReadRequest, ReaderFactory, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::condition::Conditions;
use crate::dialect::{Dialect, Sum, explain};
use crate::partitions::Range;
use crate::select::{Output, Select};
use crate::session::Session;
use crate::settings::Settings;
use crate::table::Table;
use crate::values;

pub const ROWS_FETCHED: Metric = Metric::count("rows_fetched", "rows fetched from the database");

#[derive(Serialize, Deserialize)]
pub struct Reader {
    pub settings: Settings,
    pub table: Table,
}

impl ReaderFactory for Reader {
    type Partition = Range;

    fn read(self, range: Range, request: ReadRequest) -> Result<impl Batches> {
        let Self { settings, table } = self;
        let (scan, task, dialect) = (request.scan, request.task, table.dialect);
        let mut conditions = Conditions::new(&table);
        let range = settings
            .partition_column
            .as_ref()
            .and_then(|name| range.predicate(name));
        for predicate in scan.predicates.iter().chain(&range) {
            ensure!(
                conditions.add(predicate),
                "a filter that was accepted cannot be sent"
            );
        }
        for hint in &request.runtime_filters.predicates {
            conditions.add(hint);
        }
        for keys in &request.runtime_filters.key_sets {
            conditions.add_keys(keys);
        }
        let mut select = Select::new(&table, &scan, &conditions.sql())?;

        let mut session = Session::open(&settings, task.secrets())?;
        let values = dialect.prepare(&mut session, conditions.values)?;
        let cursor = session.stream(&select.sql, values, &task);
        let cursor = cursor.map_err(|error| explain(error, &table))?;
        let fetched = task.counter(&ROWS_FETCHED);
        Ok(cursor.map(move |batch| {
            let batch = batch.map_err(|error| explain(error, &table))?;
            let leading = select.leading_rows.min(batch.num_rows());
            select.leading_rows -= leading;
            let batch = batch.slice(leading, batch.num_rows() - leading);
            fetched.add(batch.num_rows() as u64);
            assemble(dialect, &select.outputs, &batch, &scan.schema)
        }))
    }
}

/// Makes our columns of the database's. The SDK converts what is left to convert.
fn assemble(
    dialect: Dialect,
    outputs: &[Output],
    batch: &RecordBatch,
    schema: &SchemaRef,
) -> Result<RecordBatch> {
    let mut sent = batch.columns().iter();
    let mut next = || sent.next().context("the database sent too few columns");
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for (output, field) in outputs.iter().zip(schema.fields()) {
        let column = match output {
            Output::Sum(Sum::Split { shift, .. }) => values::join_sum(next()?, *shift, next()?),
            _ => values::accept(dialect, next()?, field.data_type()),
        };
        let column = column.with_context(|| format!("the column '{}'", field.name()))?;
        fields.push(Field::new(field.name(), column.data_type().clone(), true));
        columns.push(column);
    }
    let rows = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(
        Schema::new(fields).into(),
        columns,
        &rows,
    )?)
}
