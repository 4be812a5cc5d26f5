//! Uniting the schemas of files, by the rules of Spark's `mergeSchema`.

use std::collections::HashMap;

use arrow::datatypes::{DataType, FieldRef, Fields};
use nativesource::{Context, Result, bail, ensure};

use super::{children, with_children, with_type};
use crate::settings::Case;

/// The left fields in their order, and then those that only the right has.
pub(crate) fn merge(left: &Fields, right: &Fields, case: Case) -> Result<Fields> {
    let mut merged = MergedFields::new(left, case);
    merged.add(right)?;
    Ok(merged.finish())
}

/// The union so far. Adding a schema takes time in step with that schema alone.
pub(in crate::format) struct MergedFields {
    case: Case,
    /// A nested field's own children are out of date until the end.
    fields: Vec<(FieldRef, MergedFields)>,
    positions: HashMap<String, usize>,
}

impl MergedFields {
    pub fn new(fields: &Fields, case: Case) -> Self {
        let mut merged = Self {
            case,
            fields: Vec::new(),
            positions: HashMap::new(),
        };
        fields.iter().for_each(|field| merged.push(field));
        merged
    }

    pub fn add(&mut self, fields: &Fields) -> Result<()> {
        let mut unknown = Vec::new();
        for (at, field) in fields.iter().enumerate() {
            // This also keeps apart the names that differ only in case, in files that are alike.
            let position = match self.fields.get(at) {
                Some((known, _)) if known.name() == field.name() => Some(at),
                _ => self.positions.get(&self.case.key(field.name())).copied(),
            };
            match position {
                Some(at) => self
                    .unite(at, field)
                    .with_context(|| format!("'{}'", field.name()))?,
                None => unknown.push(field),
            }
        }
        unknown.into_iter().for_each(|field| self.push(field));
        Ok(())
    }

    pub fn finish(self) -> Fields {
        let fields = self.fields.into_iter();
        fields
            .map(|(field, parts)| with_children(&field, parts.finish()))
            .collect()
    }

    fn push(&mut self, field: &FieldRef) {
        let key = self.case.key(field.name());
        self.positions.insert(key, self.fields.len());
        let parts = Self::new(&children(field), self.case);
        self.fields.push((field.clone(), parts));
    }

    fn unite(&mut self, at: usize, other: &FieldRef) -> Result<()> {
        use DataType::*;
        let (field, parts) = &mut self.fields[at];
        match (field.data_type(), other.data_type()) {
            (_, Null) => return Ok(()),
            (Null, _) => {
                *field = other.as_ref().clone().with_name(field.name()).into();
                *parts = Self::new(&children(other), self.case);
            }
            (Struct(_), Struct(fields)) => parts.add(fields)?,
            (List(_), List(child)) | (Map(..), Map(child, _)) => parts.unite(0, child)?,
            (&Decimal128(left, scale), &Decimal128(right, other)) if scale == other => {
                *field = with_type(field, Decimal128(left.max(right), scale));
            }
            (left, right) if left == right => {}
            (left, right) => bail!("the types {left} and {right} cannot be merged"),
        }
        ensure!(
            field.metadata() == other.metadata(),
            "its collations or its interval units differ"
        );
        Ok(())
    }
}
