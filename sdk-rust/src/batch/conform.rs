//! Holding the batches of one stream to the negotiated schema.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::{Field, Fields, Schema, SchemaRef};

use super::convert::convert_field;
use super::nulls::may_break_nullability;
use crate::Result;
use crate::schema::{Fit, check_field, fit};

/// What a host takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encodings {
    /// The declared types at offset 0, as in version 1.
    Declared,
    /// Whatever widens to the declared types.
    Any,
}

/// Checks batches, and converts the columns that the host could not take.
pub(crate) struct Conformer {
    declared: SchemaRef,
    encodings: Encodings,
    /// The columns as the host is told to expect them.
    exported: Fields,
    /// The schema of the last batch, and which of its columns pass as they are.
    last: Option<(SchemaRef, Vec<bool>)>,
}

impl Conformer {
    pub(crate) fn new(declared: SchemaRef, encodings: Encodings) -> Self {
        Self {
            exported: declared.fields().clone(),
            declared,
            encodings,
            last: None,
        }
    }

    pub(crate) fn exported(&self) -> &Fields {
        &self.exported
    }

    /// Returns the batch's columns in the [`exported`](Self::exported) types, which the first batch
    /// settles.
    pub(crate) fn conform(&mut self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        let schema = batch.schema_ref();
        let (_, passing) = match &self.last {
            Some(last) if Arc::ptr_eq(&last.0, schema) || last.0.fields() == schema.fields() => {
                last
            }
            _ => {
                let passing = self.admit(schema)?;
                self.last.insert((schema.clone(), passing))
            }
        };
        let columns = batch
            .columns()
            .iter()
            .zip(self.declared.fields())
            .zip(passing);
        columns
            .map(|((column, field), &passes)| {
                conform_column(column, field, passes)
                    .with_context(|| format!("column '{}'", field.name()))
            })
            .collect()
    }

    /// Checks a new schema, and says which of its columns need no conversion.
    fn admit(&mut self, schema: &Schema) -> Result<Vec<bool>> {
        let (actual, declared) = (schema.fields(), self.declared.fields());
        ensure!(
            actual.len() == declared.len(),
            "expected {} columns in a batch but found {}",
            declared.len(),
            actual.len()
        );
        for (actual, declared) in actual.iter().zip(declared) {
            check_field(actual, declared)?;
        }
        if self.encodings == Encodings::Declared {
            return Ok(vec![false; actual.len()]);
        }
        if self.last.is_none() {
            let pairs = actual.iter().zip(declared);
            self.exported = pairs
                .map(|(actual, declared)| export(actual, declared))
                .collect();
        }
        let columns = actual.iter().zip(declared).zip(&self.exported);
        columns
            .map(|((actual, declared), exported)| passes(actual, declared, exported))
            .collect()
    }
}

fn export(actual: &Field, declared: &Field) -> Field {
    match fit(actual.data_type(), declared.data_type()) {
        Some(Fit::Host) => declared.clone().with_data_type(actual.data_type().clone()),
        _ => declared.clone(),
    }
}

fn passes(actual: &Field, declared: &Field, exported: &Field) -> Result<bool> {
    if actual.data_type().equals_datatype(exported.data_type()) {
        return Ok(true);
    }
    if declared.data_type().equals_datatype(exported.data_type()) {
        return Ok(false);
    }
    bail!(
        "column '{}': expected {}, as in the partition's first batch, but found {}",
        declared.name(),
        exported.data_type(),
        actual.data_type()
    )
}

fn conform_column(column: &ArrayRef, field: &Field, passes: bool) -> Result<ArrayRef> {
    if !passes {
        return convert_field(column, field, None);
    }
    if may_break_nullability(column, field, None) {
        // The nulls may lie where no row reaches. Converting visits just the reachable values.
        convert_field(column, field, None)?;
    }
    Ok(column.clone())
}
