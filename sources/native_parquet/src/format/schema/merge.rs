//! Uniting the schemas of files, by the rules of Spark's `mergeSchema`. Of Arrow's other types, the
//! union is the one that holds the values of both.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, FieldRef, Fields, TimeUnit};
use nativesource::schema::{COLLATION_KEY, END_FIELD_KEY, START_FIELD_KEY};
use nativesource::{Context, Result, ensure};

use super::leaf::time;
use super::{ADJUSTED_TO_UTC_KEY, any_field, children, extension, with_children, with_type};
use crate::settings::Case;

/// Whether a table shows the same columns whichever of two files comes first. It fails if they cannot
/// even be merged. A host that lacks extension types or fixed-size lists writes their storage and
/// plain lists, so those count as the same.
pub(crate) fn are_alike(left: &Fields, right: &Fields, case: Case) -> Result<bool> {
    merge(left, right, case)?;
    let is_fixed = |field: &Field| matches!(field.data_type(), DataType::FixedSizeList(..));
    let keeps_sizes = any_field(left, &is_fixed) && any_field(right, &is_fixed);
    let (left, right) = (loosened(left, keeps_sizes), loosened(right, keeps_sizes));
    Ok(merge(&left, &right, case)? == left && merge(&right, &left, case)? == right)
}

fn loosened(fields: &Fields, keeps_sizes: bool) -> Fields {
    let loosened = |field: &FieldRef| {
        let field = with_children(field, loosened(&children(field), keeps_sizes));
        let field = match field.data_type() {
            DataType::FixedSizeList(element, _) if !keeps_sizes => {
                with_type(&field, DataType::List(element.clone()))
            }
            _ => field,
        };
        extension::without(field.as_ref().clone())
    };
    fields.iter().map(loosened).collect()
}

/// The left fields in their order, and then those that only the right has.
fn merge(left: &Fields, right: &Fields, case: Case) -> Result<Fields> {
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
                return Ok(());
            }
            _ => unite_metadata(field, other)?,
        }
        match (field.data_type(), other.data_type()) {
            (Struct(_), Struct(fields)) => parts.add(fields)?,
            (List(_), List(child) | FixedSizeList(child, _)) | (Map(..), Map(child, _)) => {
                parts.unite(0, child)?;
            }
            (FixedSizeList(_, left), FixedSizeList(child, right)) if left == right => {
                parts.unite(0, child)?;
            }
            (FixedSizeList(element, _), List(child) | FixedSizeList(child, _)) => {
                parts.unite(0, child)?;
                *field = with_type(field, List(element.clone()));
            }
            (left, right) if left == right => {}
            (left, right) => {
                let wider = wider(left, right)
                    .with_context(|| format!("the types {left} and {right} cannot be merged"))?;
                *field = with_type(field, wider);
            }
        }
        Ok(())
    }
}

/// An extension type stays only if both files have it. Other metadata is that of the first.
fn unite_metadata(field: &mut FieldRef, other: &Field) -> Result<()> {
    let differ = |key: &str, default: &str| {
        let value = |field: &Field| {
            field
                .metadata()
                .get(key)
                .map_or(default, String::as_str)
                .to_owned()
        };
        value(field) != value(other)
    };
    let (start, end) = match field.data_type() {
        DataType::Duration(_) => ("day", "second"),
        _ => ("year", "month"),
    };
    ensure!(
        !(differ(COLLATION_KEY, "")
            || differ(START_FIELD_KEY, start)
            || differ(END_FIELD_KEY, end)),
        "its collations or its interval units differ"
    );
    ensure!(
        !differ(ADJUSTED_TO_UTC_KEY, "no"),
        "only some of its times are in UTC"
    );
    ensure!(
        extension::is_variant(field) == extension::is_variant(other),
        "it is a variant in only some files"
    );
    match (field.extension_type_name(), other.extension_type_name()) {
        (Some(_), None) => *field = extension::without(field.as_ref().clone()).into(),
        (Some(name), Some(_)) => {
            ensure!(
                !extension::conflict(field, other),
                "the types {} and {} cannot be merged",
                extension::describe(field),
                extension::describe(other)
            );
            let (left, right) = (field.data_type(), other.data_type());
            ensure!(
                left.equals_datatype(right),
                "the type {name} is stored both as {left} and as {right}"
            );
        }
        (None, _) => {}
    }
    Ok(())
}

/// The type that holds the values of two different ones without children.
fn wider(left: &DataType, right: &DataType) -> Option<DataType> {
    use DataType::*;
    let finer = |left: &TimeUnit, right: &TimeUnit| *left.max(right);
    Some(match (left, right) {
        (&Decimal128(left, scale), &Decimal128(right, other)) if scale == other => {
            Decimal128(left.max(right), scale)
        }
        (
            &(Decimal128(left, scale) | Decimal256(left, scale)),
            &(Decimal128(right, other) | Decimal256(right, other)),
        ) if scale == other => Decimal256(left.max(right), scale),
        (Timestamp(left, zone), Timestamp(right, other)) if zone == other => {
            Timestamp(finer(left, right), zone.clone())
        }
        (Timestamp(left, Some(_)), Timestamp(right, Some(_))) => {
            Timestamp(finer(left, right), Some("UTC".into()))
        }
        (Time32(left) | Time64(left), Time32(right) | Time64(right)) => time(finer(left, right)),
        (Duration(left), Duration(right)) => Duration(finer(left, right)),
        (Float16, Float32) | (Float32, Float16) => Float32,
        (FixedSizeBinary(_), Binary) | (Binary, FixedSizeBinary(_)) => Binary,
        _ => return None,
    })
}
