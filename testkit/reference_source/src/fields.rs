//! Leaving out the fields of structs.

use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::datatypes::{DataType, SchemaRef};
use nativesource::{Context, Result};

use crate::settings::{Fault, Settings};
use crate::table;

/// The same columns, with only the fields that the schema has.
pub fn select(settings: &Settings, rows: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = rows.columns().iter().zip(schema.fields());
    let columns = columns.map(|(values, field)| prune(settings, values, field.data_type()));
    table::batch(schema, columns.collect::<Result<_>>()?, rows.num_rows())
}

fn prune(settings: &Settings, values: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    Ok(match to {
        _ if values.data_type() == to => values.clone(),
        DataType::Struct(fields) => {
            let whole = values.as_struct();
            let children = fields.iter().map(|field| {
                let child = whole
                    .column_by_name(field.name())
                    .context("no such field")?;
                prune(settings, child, field.data_type())
            });
            let nulls = whole
                .nulls()
                .filter(|_| !settings.has(Fault::FieldsLoseNulls));
            let children = children.collect::<Result<_>>()?;
            Arc::new(StructArray::try_new(
                fields.clone(),
                children,
                nulls.cloned(),
            )?)
        }
        // Lists and maps have one child, and keep their own buffers.
        DataType::List(child) | DataType::FixedSizeList(child, _) | DataType::Map(child, _) => {
            let whole = values.to_data();
            let pruned = prune(
                settings,
                &make_array(whole.child_data()[0].clone()),
                child.data_type(),
            )?;
            let builder = whole.into_builder().data_type(to.clone());
            make_array(builder.child_data(vec![pruned.into_data()]).build()?)
        }
        _ => values.clone(),
    })
}
