//! Decoding records into batches.
//!
//! [`compile`] turns the wanted columns into a table for each message. The [`parser`] follows those to
//! put values into [`columns`], which [`output`] makes into arrays.

mod columns;
mod compile;
mod map_keys;
mod output;
mod parser;
mod table;

use std::mem::take;
use std::sync::Arc;

use nativesource::arrow::array::{RecordBatch, RecordBatchOptions};
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::{Context, Error, Result};

use crate::json;
use crate::layout::{Form, Layout, Node, microseconds};
use crate::tree::{Tree, Value};
use crate::wire::{Fault, Input};
use columns::{Columns, RECORDS};
use compile::{Program, compile};
use output::Batch;
use parser::Parser;

pub struct Decoder {
    layout: Arc<Layout>,
    schema: SchemaRef,
    program: Program,
    columns: Columns,
    /// For each `Any` column, its first row that belongs to the current record.
    any_starts: Vec<usize>,
}

impl Decoder {
    /// The schema may leave out fields at any level, and have the others in any order.
    pub fn new(layout: Arc<Layout>, schema: SchemaRef) -> Result<Self> {
        let (program, columns) = compile(&layout, schema.fields())?;
        Ok(Self {
            any_starts: vec![0; program.any_columns.len()],
            layout,
            schema,
            program,
            columns,
        })
    }

    pub fn rows(&self) -> usize {
        self.columns.rows(RECORDS)
    }

    /// About how many bytes the rows take, besides those that were copied from their records.
    pub fn size(&self) -> usize {
        self.columns.size
    }

    /// Adds a row. A bad record leaves nothing behind.
    pub fn push(&mut self, record: Input) -> Result<()> {
        for (start, any) in self.any_starts.iter_mut().zip(&self.program.any_columns) {
            *start = self.columns.rows(any.level);
        }
        let row = self.columns.add_rows(RECORDS, 1)?;
        // Spark does not parse a record either when none of its fields is used.
        if self.schema.fields().is_empty() {
            return Ok(());
        }
        let column = self.program.record.column;
        self.columns.cells[column].present[row] = true;
        let outcome = self.decode(record, row);
        outcome.inspect_err(|_| self.columns.remove_record())
    }

    pub fn push_nulls(&mut self) -> Result<()> {
        self.columns.add_rows(RECORDS, 1)?;
        Ok(())
    }

    fn decode(&mut self, record: Input, row: usize) -> Result<()> {
        let layout = &*self.layout;
        let mut parser = Parser {
            tables: &self.program.tables,
            enums: &layout.pool.enums,
            columns: &mut self.columns,
            in_doubt: false,
            culprit: None,
        };
        let end = parser.fields(self.program.record_table, record, row, 0);
        if let Err(fault) = end.and_then(|end| record.expect_end(end)) {
            return Err(blame(layout, fault, parser.culprit));
        }
        if parser.in_doubt {
            let tree = Tree::parse(&layout.pool, layout.message(), record.bytes())?;
            tree.check_required()?;
            check_conversions(layout, &layout.nodes, &tree)?;
        }
        self.print_anys()
    }

    fn print_anys(&mut self) -> Result<()> {
        let pool = &self.layout.pool;
        for (any, &first) in self.program.any_columns.iter().zip(&self.any_starts) {
            let rows = first..self.columns.rows(any.level);
            let (before, after) = self.columns.cells.split_at_mut(any.column + 1);
            let (packed, text) = (&mut before[any.column], &mut after[0]);
            // The bytes are needed no more, whether or not they can be printed.
            let bytes = take(&mut packed.bytes);
            let lengths: Vec<_> = packed.slots[rows.clone()].iter_mut().map(take).collect();
            let mut rest = &bytes[..];
            for (row, length) in rows.zip(lengths).filter(|&(row, _)| packed.present[row]) {
                let own;
                (own, rest) = rest.split_at(length as usize);
                let tree = Tree::parse(pool, &pool.messages[any.message], own)?;
                let json = json::print(&self.layout, &tree)?;
                text.set_bytes(row, json.as_bytes());
                self.columns.size += json.len();
            }
        }
        Ok(())
    }

    /// Returns the rows, and starts another batch.
    pub fn finish(&mut self) -> Result<RecordBatch> {
        let options = RecordBatchOptions::new().with_row_count(Some(self.rows()));
        let batch = Batch {
            cells: self.columns.take(),
            enums: &self.layout.pool.enums,
        };
        let columns = batch.columns(&self.program.record, self.schema.fields())?;
        Ok(RecordBatch::try_new_with_options(
            self.schema.clone(),
            columns,
            &options,
        )?)
    }
}

#[cold]
fn blame(layout: &Layout, fault: Fault, culprit: Option<(usize, u32)>) -> Error {
    let Some((message, number)) = culprit else {
        return fault.into();
    };
    let message = &layout.pool.messages[message];
    Error::new(fault).context(match message.field(number) {
        Some(field) => format!("field {}.{}", message.full_name, field.name),
        None => format!("unknown field {number} of {}", message.full_name),
    })
}

/// Fails if a value has no equivalent in its column's type, whether or not that column is read.
fn check_conversions(layout: &Layout, nodes: &[Node], tree: &Tree) -> Result<()> {
    for node in nodes {
        let field = &tree.message.fields[node.field];
        for value in tree.values(field.number) {
            let Value::Message(inner) = value else { break };
            match node.form {
                Form::Time => {
                    let part = |index: usize| inner.number(inner.message.fields[index].number);
                    microseconds(part(0), part(1)).with_context(|| {
                        format!(
                            "field {}.{}: {} seconds do not fit in 64 bits as microseconds",
                            tree.message.full_name,
                            field.name,
                            part(0) as i64
                        )
                    })?;
                }
                Form::Json => drop(json::print(layout, inner)?),
                _ => check_conversions(layout, &node.children, inner)?,
            }
        }
    }
    Ok(())
}
