//! A file's partitions.

use std::fs::File;

use arrow_ipc::reader::FileReader;
use nativesource::arrow::array::{
    Array, ArrayRef, AsArray, RecordBatch, RecordBatchOptions, UInt32Array,
};
use nativesource::arrow::compute::take_arrays;
use nativesource::arrow::datatypes::*;
use nativesource::predicate::{Literal, column_values};
use nativesource::schema::convert;
use nativesource::{Context, Layout, PartitionAttributes, Result, SortKey, Statistics, bail};

use crate::order;
use crate::settings::{Fault, Settings};

pub fn open(settings: &Settings) -> Result<FileReader<File>> {
    let failure = || format!("{} is not a table", settings.path.display());
    let file = File::open(&settings.path).with_context(failure)?;
    FileReader::try_new(file, None).with_context(failure)
}

/// The rows of each partition, in the host's types.
pub fn partitions(settings: &Settings, schema: &SchemaRef) -> Result<Vec<RecordBatch>> {
    let keys = Vec::from_iter(settings.keys.iter().map(|key| vec![key.clone()]));
    let order = order_of(settings);
    let mut partitions = Vec::new();
    for stored in open(settings)? {
        let stored = stored?;
        let columns = schema.fields().iter().map(|field| {
            convert(
                &column_values(&[field.name().clone()], &stored)?,
                field.data_type(),
            )
        });
        let mut rows = batch(schema, columns.collect::<Result<_>>()?, stored.num_rows())?;
        if !order.is_empty() && !settings.has(Fault::Unsorted) {
            rows = take(&rows, &order::sorted(&rows, &order)?)?;
        }
        for group in order::groups(&rows, &keys)? {
            partitions.push(take(&rows, &group)?);
        }
    }
    Ok(partitions)
}

pub fn layout(settings: &Settings, partitions: &[RecordBatch]) -> Result<Layout> {
    let describe = |rows: &RecordBatch| {
        let keyed = if settings.has(Fault::WrongKeys) {
            &partitions[0]
        } else {
            rows
        };
        let keys = settings.keys.iter().map(std::slice::from_ref);
        Ok(PartitionAttributes {
            size: Statistics {
                rows: Some(rows.num_rows() as u64),
                bytes: Some(rows.get_array_memory_size() as u64),
            },
            hosts: settings.hosts.clone(),
            key_values: keys
                .map(|key| first_value(&column_values(key, keyed)?))
                .collect::<Result<_>>()?,
        })
    };
    Ok(Layout {
        key_columns: settings.keys.clone(),
        order: order_of(settings),
        partitions: partitions.iter().map(describe).collect::<Result<_>>()?,
    })
}

pub fn take(rows: &RecordBatch, positions: &[u32]) -> Result<RecordBatch> {
    let columns = take_arrays(rows.columns(), &UInt32Array::from(positions.to_vec()), None)?;
    batch(rows.schema_ref(), columns, positions.len())
}

/// Also with no columns.
pub fn batch(schema: &SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(
        schema.clone(),
        columns,
        &options,
    )?)
}

fn order_of(settings: &Settings) -> Vec<SortKey> {
    let column = settings.order.iter().map(std::slice::from_ref);
    column.map(order::ascending).collect()
}

fn first_value(values: &ArrayRef) -> Result<Literal> {
    Ok(match *values.data_type() {
        _ if values.is_null(0) => Literal::Null,
        DataType::Boolean => Literal::Boolean(values.as_boolean().value(0)),
        DataType::Int32 => Literal::Integer(values.as_primitive::<Int32Type>().value(0)),
        DataType::Int64 => Literal::Long(values.as_primitive::<Int64Type>().value(0)),
        DataType::Date32 => Literal::Date(values.as_primitive::<Date32Type>().value(0)),
        DataType::Utf8 => Literal::String(values.as_string::<i32>().value(0).into()),
        DataType::Decimal128(precision, scale) => Literal::Decimal {
            unscaled: values.as_primitive::<Decimal128Type>().value(0),
            precision,
            scale,
        },
        ref other => bail!("a key cannot be of type {other}"),
    })
}
