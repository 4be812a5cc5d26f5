//! Finding the column, or the field of a struct, that a predicate names.

use anyhow::{Context, bail, ensure};
use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::{DataType, Field, Fields, Schema};

use crate::Result;
use crate::batch::{decode, mask};
use crate::schema::{COLLATION_KEY, plain_field, value_type};

pub(super) struct Column {
    /// For each level, the position and the name that must stand there.
    steps: Vec<(usize, String)>,
    /// `None` for an unsupported type.
    plain: Option<Field>,
}

/// The field that a path names, with one name for each level of structs.
pub fn column_field<'a>(path: &[String], schema: &'a Schema) -> Result<&'a Field> {
    Ok(locate(path, schema)?.1)
}

/// The values that a path names, with a null wherever an enclosing struct is null.
pub fn column_values(path: &[String], batch: &RecordBatch) -> Result<ArrayRef> {
    Column::find(path, batch.schema_ref())?.read(batch)
}

fn locate<'a>(path: &[String], schema: &'a Schema) -> Result<(Vec<(usize, String)>, &'a Field)> {
    let mut steps = Vec::new();
    let mut field: Option<&Field> = None;
    for name in path {
        let fields = match field.map(|parent| value_type(parent.data_type())) {
            None => schema.fields(),
            Some(DataType::Struct(fields)) => fields,
            Some(_) => bail!("there is no column '{}'", path.join(".")),
        };
        let mut named = (0..fields.len()).filter(|&position| fields[position].name() == name);
        let position = named
            .next()
            .with_context(|| format!("there is no column '{}'", path.join(".")))?;
        ensure!(
            named.next().is_none(),
            "the column '{}' is ambiguous",
            path.join(".")
        );
        steps.push((position, name.clone()));
        field = Some(&fields[position]);
    }
    Ok((steps, field.context("a column needs a name")?))
}

impl Column {
    pub(super) fn find(path: &[String], schema: &Schema) -> Result<Self> {
        let (steps, field) = locate(path, schema)?;
        let plain = plain_field(field);
        Ok(Self { steps, plain })
    }

    pub(super) fn comparable_type(&self) -> Result<&DataType> {
        let comparable = |field: &&Field| !field.metadata().contains_key(COLLATION_KEY);
        let field = self.plain.as_ref().filter(comparable);
        field.map(Field::data_type).with_context(|| {
            format!(
                "the column '{}' has a collation or an unsupported type",
                self.name()
            )
        })
    }

    /// The values, with a null wherever an enclosing struct is null.
    pub(super) fn read(&self, batch: &RecordBatch) -> Result<ArrayRef> {
        let child = |fields: &Fields, arrays: &[ArrayRef], (position, name): &(usize, String)| {
            let found = fields
                .get(*position)
                .is_some_and(|field| field.name() == name);
            ensure!(
                found,
                "the batch has no column '{}' where the schema had it",
                self.name()
            );
            Ok(arrays[*position].clone())
        };
        let mut array = child(batch.schema_ref().fields(), batch.columns(), &self.steps[0])?;
        for step in &self.steps[1..] {
            let parent = decode(&array)?;
            if parent.data_type().is_null() {
                return Ok(parent);
            }
            let parent = parent
                .as_struct_opt()
                .with_context(|| format!("the batch has no column '{}'", self.name()))?;
            array = child(parent.fields(), parent.columns(), step)?;
            if let Some(nulls) = parent.nulls() {
                array = mask(&array, nulls)?;
            }
        }
        Ok(array)
    }

    fn name(&self) -> String {
        let names: Vec<_> = self.steps.iter().map(|(_, name)| name.as_str()).collect();
        names.join(".")
    }
}
