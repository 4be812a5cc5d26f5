//! The columns of a scan that come from `key=value` directories.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::tz::TimeZone;
use nativesource::arrow::array::{
    Array, ArrayRef, RecordBatch, RecordBatchOptions, Scalar, UInt8Array,
};
use nativesource::arrow::compute::kernels::cmp::neq;
use nativesource::arrow::compute::take;
use nativesource::arrow::datatypes::{DataType, Field, Fields, Schema, SchemaRef};
use nativesource::schema::{convert, plain_type};
use nativesource::{Context, Result, ensure};

use crate::directory_value;
use crate::keys::{self, Keys};

/// Gives those columns their values. Each method takes the [`values`](crate::DataFile::values) of a
/// file, which the caller names in any error.
#[derive(Clone)]
pub struct DirectoryColumns {
    keys: Keys,
    schema: SchemaRef,
    /// The position of each in the schema, ascending, and that of its key.
    selected: Vec<(usize, usize)>,
    case_sensitive: bool,
}

impl DirectoryColumns {
    /// Finds them in `schema`, which has some of the columns of `table`.
    pub fn new(keys: Keys, table: &Schema, schema: SchemaRef, case_sensitive: bool) -> Self {
        let names = || table.fields().iter().map(|field| field.name().as_str());
        let columns = keys
            .names()
            .iter()
            .map(|key| keys::find(key, names(), case_sensitive));
        let columns: Vec<_> = columns.collect();
        let key_of = |name: &str| columns.iter().position(|column| *column == Some(name));
        let fields = schema.fields().iter().enumerate();
        let selected = fields.filter_map(|(at, field)| Some((at, key_of(field.name())?)));
        Self {
            selected: selected.collect(),
            keys,
            schema,
            case_sensitive,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.selected.is_empty()
    }

    /// The positions in the schema of the other columns, which the files must give.
    pub fn others(&self) -> Vec<usize> {
        let is_other = |at: &usize| self.selected().all(|(selected, _)| selected != *at);
        Vec::from_iter((0..self.schema.fields().len()).filter(is_other))
    }

    /// Arrays of one value, by position in the schema.
    pub fn constants(&self, values: &[String]) -> Result<HashMap<usize, ArrayRef>> {
        let constant = |(at, key): (usize, usize)| {
            let (text, field) = (&values[key], self.schema.field(at));
            let (name, data_type) = (field.name(), field.data_type());
            let value = self.parse(text, data_type)?.with_context(|| {
                format!(
                    "the directory value '{text}' does not fit the column '{name}' of type {data_type}"
                )
            })?;
            Ok((at, value))
        };
        self.selected().map(constant).collect()
    }

    /// How many bytes they add to each row.
    pub fn row_bytes(&self, values: &[String]) -> Result<u64> {
        let constants = self.constants(values)?.into_values();
        let sizes = constants.map(|value| Ok(value.to_data().get_slice_memory_size()? as u64));
        sizes.sum()
    }

    /// Whether a file whose columns have these names has one of the directories' too.
    pub fn are_repeated<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> bool {
        !self.is_empty() && names.any(|name| self.selected_as(name).is_some())
    }

    /// The positions among a file's `own` columns of those that the directories give too.
    pub fn repeated_in(&self, own: &Fields) -> Vec<usize> {
        let names = || own.iter().map(|field| field.name().as_str());
        let repeated = self.selected().filter_map(|(_, key)| {
            keys::find(&self.keys.names()[key], names(), self.case_sensitive)
        });
        let repeated: Vec<_> = repeated.collect();
        let is_repeated = |field: &Field| {
            repeated.contains(&field.name().as_str()) && plain_type(field.data_type()).is_some()
        };
        Vec::from_iter((0..own.len()).filter(|&at| is_repeated(&own[at])))
    }

    /// Fails if one of the [repeated](Self::repeated_in) columns has another value than its directory.
    /// Filters pass over whole directories, so the file's value could not be returned instead.
    pub fn check(&self, values: &[String], repeated: &RecordBatch) -> Result<()> {
        for (field, column) in repeated
            .schema_ref()
            .fields()
            .iter()
            .zip(repeated.columns())
        {
            let (Some((at, key)), Some(own)) = (
                self.selected_as(field.name()),
                plain_type(field.data_type()),
            ) else {
                continue;
            };
            // A directory's text is a UUID in a fixed-size binary, but only text in the binary that
            // the scan would return.
            let compared = match (&own, self.schema.field(at).data_type()) {
                (DataType::FixedSizeBinary(_), DataType::Binary) => DataType::Binary,
                _ => own,
            };
            // Some writers leave nulls in the place of such a column.
            if column.logical_null_count() == column.len() {
                continue;
            }
            let (name, text, column) = (field.name(), &values[key], convert(column, &compared)?);
            let agrees = match self.parse(text, &compared)? {
                Some(value) if value.is_valid(0) => {
                    neq(&column, &Scalar::new(value))?.true_count() == 0
                }
                _ => false,
            };
            ensure!(
                agrees,
                "its column '{name}' has a value other than '{text}', which its directory gives. \
                 To read the files' own values, set 'recursiveFileLookup'"
            );
        }
        Ok(())
    }

    /// Makes a batch of the schema from one that has the [other](Self::others) columns, and then the
    /// [repeated](Self::repeated_in) ones.
    pub fn complete(&self, values: &[String], batch: RecordBatch) -> Result<RecordBatch> {
        if self.is_empty() {
            return Ok(batch);
        }
        let repeated = Vec::from_iter(self.others().len()..batch.num_columns());
        self.check(values, &batch.project(&repeated)?)?;
        let (constants, first) = (
            self.constants(values)?,
            UInt8Array::from_value(0, batch.num_rows()),
        );
        let (own, mut columns, _) = batch.into_parts();
        let mut fields = own.fields().to_vec();
        fields.truncate(fields.len() - repeated.len());
        columns.truncate(fields.len());
        for (at, _) in self.selected() {
            fields.insert(at, self.schema.field(at).clone().with_nullable(true).into());
            columns.insert(at, take(&constants[&at], &first, None)?);
        }
        let rows = RecordBatchOptions::new().with_row_count(Some(first.len()));
        Ok(RecordBatch::try_new_with_options(
            Arc::new(Schema::new(fields)),
            columns,
            &rows,
        )?)
    }

    fn selected(&self) -> impl Iterator<Item = (usize, usize)> {
        self.selected.iter().copied()
    }

    fn selected_as(&self, name: &str) -> Option<(usize, usize)> {
        self.selected()
            .find(|&(_, key)| keys::is_same(&self.keys.names()[key], name, self.case_sensitive))
    }

    fn parse(&self, text: &str, data_type: &DataType) -> Result<Option<ArrayRef>> {
        let zone = match data_type {
            DataType::Timestamp(_, Some(_)) => self.keys.time_zone()?,
            _ => TimeZone::UTC,
        };
        Ok(directory_value::parse(text, data_type, &zone))
    }
}
