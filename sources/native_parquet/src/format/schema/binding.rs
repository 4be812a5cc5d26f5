//! Matching the columns that a scan asks for with those of a file: by name or by field id.

use std::collections::HashMap;
use std::ptr;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, Field, FieldRef, Fields};
use nativesource::schema::plain_type;
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::{Repetition, Type as Physical};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::Type;

use super::conversion::Conversion;
use super::leaf::Leaf;
use super::tree::{self, Node, Shape};
use super::{
    FieldIds, any_field, arrow_footer, extension, follows_parquet_java, spark_fields, stand_in,
};
use crate::format::Constants;
use crate::format::calendar::Calendars;
use crate::settings::{Case, InferenceSettings, ReadSettings};

/// Where the values of a requested column, or of a part of one, come from.
pub(crate) enum Binding {
    /// The file lacks it or gives it no type, so it is null.
    Missing(DataType),
    Constant(ArrayRef),
    Leaf(BoundLeaf),
    Struct {
        repetition: Repetition,
        fields: Fields,
        children: Vec<Binding>,
        /// If the file has none of the fields, another one, whose levels say where the struct is null.
        witness: Option<Box<Binding>>,
    },
    /// A list, or a map as a list of structs.
    List {
        repetition: Repetition,
        data_type: DataType,
        element: Box<Binding>,
    },
    /// A variant that is read as it is stored, and then put together into the wanted `fields`.
    Shredded {
        stored: Box<Binding>,
        fields: Fields,
    },
}

#[derive(Clone)]
pub(crate) struct BoundLeaf {
    pub column: Leaf,
    pub conversion: Conversion,
}

impl BoundLeaf {
    /// The memory of a value or a null. For a byte array, that of its offset alone.
    pub fn value_bytes(&self) -> u64 {
        let width = self.conversion.target().primitive_width();
        width.max(self.column.width()).unwrap_or(4) as u64
    }
}

pub(crate) fn bind(
    metadata: &ParquetMetaData,
    fields: &Fields,
    constants: &Constants,
    settings: &ReadSettings,
) -> Result<Vec<Binding>> {
    let (root, ids) = (metadata.file_metadata().schema(), &settings.field_ids);
    // Spark checks this even when it matches by name.
    ensure!(
        settings.ignore_missing_field_ids
            || fields
                .iter()
                .all(|field| ids.child(field.name()).is_empty())
            || has_ids(root),
        "the schema has field ids but the file has none. Remove them, or set \
         'ignoreMissingFieldIds' (spark.sql.parquet.fieldId.read.ignoreMissing)"
    );
    let mut nodes = tree::parse(metadata);
    // Only a schema in the footer knows the unit of a duration, or most extension types.
    let needs_footer = |field: &Field| {
        matches!(field.data_type(), DataType::Duration(_)) || field.extension_type_name().is_some()
    };
    if let Some(spark) = settings.stands_in_for() {
        stand_in::check_annotations(&nodes, spark)?;
    } else if any_field(fields, &needs_footer) {
        for recorded in [spark_fields(metadata), arrow_footer::fields(metadata)] {
            arrow_footer::adopt(&mut nodes, &recorded, metadata);
        }
    }
    let nodes = Siblings::new(&nodes);
    let binder = Binder {
        settings,
        case: settings.case,
        calendars: Calendars::of(metadata, settings),
        converts_int96: settings.convert_int96 && !follows_parquet_java(metadata),
    };
    let bind = |(at, field): (usize, &FieldRef)| match constants.get(&at) {
        Some(value) => Ok(Binding::Constant(value.clone())),
        None => binder
            .field(field, ids, &nodes)
            .with_context(|| format!("column '{}'", field.name())),
    };
    fields.iter().enumerate().map(bind).collect()
}

fn has_ids(column: &Type) -> bool {
    column.get_basic_info().has_id()
        || (column.is_group() && column.get_fields().iter().any(|field| has_ids(field)))
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    LowerCaseName(String),
    Id(i32),
}

/// The fields of one group of the file.
struct Siblings<'a>(HashMap<Key, Vec<&'a Node<'a>>>);

impl<'a> Siblings<'a> {
    fn new(nodes: &'a [Node<'a>]) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::with_capacity(nodes.len());
        for node in nodes {
            let name = Key::LowerCaseName(node.name.to_lowercase());
            for key in node.id.map(Key::Id).into_iter().chain([name]) {
                by_key.entry(key).or_default().push(node);
            }
        }
        Self(by_key)
    }

    fn find(&self, name: &str, id: Option<i32>, case: Case) -> Result<Option<&'a Node<'a>>> {
        let key = id.map_or_else(|| Key::LowerCaseName(name.to_lowercase()), Key::Id);
        let mut alike = self.0.get(&key).cloned().unwrap_or_default();
        let is_exact = |node: &&Node| node.name == name;
        let must_be_exact = match case {
            Case::Sensitive => true,
            Case::Insensitive => false,
            Case::PreferExact => alike.iter().any(is_exact),
        };
        if must_be_exact && id.is_none() {
            alike.retain(is_exact);
        }
        ensure!(
            alike.len() <= 1,
            "the {} is ambiguous, since the file has {:?}",
            id.map_or("name", |_| "field id"),
            alike.iter().map(|node| node.name).collect::<Vec<_>>()
        );
        Ok(alike.pop())
    }
}

struct Binder<'a> {
    settings: &'a ReadSettings,
    case: Case,
    calendars: Calendars,
    /// Spark would shift the file's INT96 timestamps by the session's zone.
    converts_int96: bool,
}

impl Binder<'_> {
    /// `parent` has the ids of the field and its siblings.
    fn field(&self, field: &Field, parent: &FieldIds, nodes: &Siblings) -> Result<Binding> {
        let ids = parent.child(field.name());
        let id = ids.id.filter(|_| self.settings.match_field_ids);
        let is_untyped = |node: &Node| matches!(&node.shape, Shape::Leaf(leaf) if leaf.is_untyped);
        let found = nodes.find(field.name(), id, self.case)?;
        if self.settings.stands_in_for().is_some() {
            // Spark's readers go by the name in some steps, and by the id in others.
            let address = |node: Option<&Node>| node.map(|node| ptr::from_ref(node).addr());
            ensure!(
                id.is_none()
                    || address(found) == address(nodes.find(field.name(), None, self.case)?),
                "its id and its name lead to different fields"
            );
            ensure!(
                found.is_some() || field.is_nullable(),
                "it is required, but the file lacks it"
            );
        }
        match found {
            Some(node) if *field.data_type() != DataType::Null && !is_untyped(node) => {
                return self.node(node, field, ids);
            }
            Some(node) => self.check_as_stand_in(node, field)?,
            None => {}
        }
        Ok(Binding::Missing(field.data_type().clone()))
    }

    fn check_as_stand_in(&self, node: &Node, field: &Field) -> Result<()> {
        let spark = self.settings.stands_in_for();
        spark.map_or(Ok(()), |spark| stand_in::check_type(node, field, spark))
    }

    fn node(&self, node: &Node, field: &Field, ids: &FieldIds) -> Result<Binding> {
        self.check_as_stand_in(node, field)?;
        if node.is_variant || extension::is_variant(field) {
            return self.variant(node, field.data_type(), ids);
        }
        check_extension(node, field)?;
        self.storage(node, field.data_type(), ids)
    }

    /// A variant is read whole: as the file shreds it, or not shredded at all.
    fn variant(&self, node: &Node, target: &DataType, ids: &FieldIds) -> Result<Binding> {
        // The names of shredded fields are the keys of objects, in which case matters.
        let exact = Self {
            case: Case::Sensitive,
            ..*self
        };
        let own = node.variant_part();
        match (
            shredded_type(own.data_type()),
            shredded_type(target),
            target,
        ) {
            (Some(_), None, DataType::Struct(fields)) => Ok(Binding::Shredded {
                stored: exact
                    .storage(node, own.data_type(), &FieldIds::default())?
                    .into(),
                fields: fields.clone(),
            }),
            (own, wanted, _) => {
                ensure!(
                    own == wanted,
                    "its variant is not shredded as the schema's is"
                );
                exact.storage(node, target, ids)
            }
        }
    }

    fn storage(&self, node: &Node, target: &DataType, ids: &FieldIds) -> Result<Binding> {
        let repetition = node.repetition;
        let list = |element| Binding::List {
            repetition,
            data_type: target.clone(),
            element: Box::new(element),
        };
        Ok(match (&node.shape, target) {
            (Shape::Leaf(leaf), DataType::Timestamp(_, Some(_)))
                if self.converts_int96 && leaf.physical == Physical::INT96 =>
            {
                bail!(
                    "shifting INT96 timestamps is not supported: set 'int96TimestampConversion' \
                     (spark.sql.parquet.int96TimestampConversion) to false"
                )
            }
            (Shape::Leaf(leaf), _) => {
                let mut conversion = Conversion::new(leaf, target, self.calendars)
                    .with_context(|| format!("expected {target} but the file has {leaf}"))?;
                if self.settings.stands_in_for().is_some() {
                    conversion.check_stored_digits(leaf);
                }
                let column = leaf.clone();
                Binding::Leaf(BoundLeaf { column, conversion })
            }
            (Shape::Struct(nodes), DataType::Struct(fields)) => {
                let siblings = Siblings::new(nodes);
                let children = fields.iter().map(|field| {
                    let child = self.field(field, ids, &siblings);
                    child.with_context(|| format!("field '{}'", field.name()))
                });
                let children = children.collect::<Result<Vec<_>>>()?;
                let witness = match children.iter().any(Binding::is_in_file) {
                    true => None,
                    // Whether Spark makes it null depends on its version and its reader.
                    false if self.settings.stands_in_for().is_some() => {
                        bail!("the file has none of its fields")
                    }
                    false if self.settings.null_pruned_structs => bail!(
                        "the file has none of its fields, so 'returnNullStructIfAllFieldsMissing' \
                         (spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing) must be false"
                    ),
                    false => Some(self.witness(nodes).context("no field can be read")?.into()),
                };
                Binding::Struct {
                    repetition,
                    fields: fields.clone(),
                    children,
                    witness,
                }
            }
            (Shape::List(element), DataType::List(field) | DataType::FixedSizeList(field, _)) => {
                list(self.node(element, field, ids.child("element"))?)
            }
            (Shape::Map(entry), DataType::Map(field, _)) => {
                let DataType::Struct(fields) = field.data_type() else {
                    bail!("the entries of {target} are not structs");
                };
                let children = entry.iter().zip(fields).zip(["key", "value"]);
                let children =
                    children.map(|((node, field), part)| self.node(node, field, ids.child(part)));
                list(Binding::Struct {
                    repetition: Repetition::REQUIRED,
                    fields: fields.clone(),
                    children: children.collect::<Result<_>>()?,
                    witness: None,
                })
            }
            (Shape::Struct(_), _) => bail!("expected {target} but the file has a struct"),
            (Shape::List(_), _) => bail!("expected {target} but the file has a list"),
            (Shape::Map(_), _) => bail!("expected {target} but the file has a map"),
            (Shape::Unsupported, _) => {
                bail!("expected {target} but the file has an unsupported group")
            }
        })
    }

    /// The way down to the first leaf. It is decoded and never converted, so its types do not matter.
    fn witness(&self, nodes: &[Node]) -> Option<Binding> {
        nodes.iter().find_map(|node| {
            let list = |nodes| {
                Some(Binding::List {
                    repetition: node.repetition,
                    data_type: DataType::Null,
                    element: self.witness(nodes)?.into(),
                })
            };
            match &node.shape {
                Shape::Leaf(_) => {
                    let dropped = Field::new("", DataType::Null, true);
                    self.node(node, &dropped, &FieldIds::default()).ok()
                }
                Shape::Struct(nodes) => Some(Binding::Struct {
                    repetition: node.repetition,
                    fields: Fields::empty(),
                    children: Vec::new(),
                    witness: Some(self.witness(nodes)?.into()),
                }),
                Shape::List(element) => list(std::slice::from_ref(element)),
                Shape::Map(entry) => list(&entry[..]),
                Shape::Unsupported => None,
            }
        })
    }
}

fn shredded_type(variant: &DataType) -> Option<Option<DataType>> {
    let DataType::Struct(parts) = variant else {
        return None;
    };
    Some(plain_type(
        parts.find(extension::TYPED_VALUE)?.1.data_type(),
    ))
}

/// Values must not get another meaning than the file gives them.
fn check_extension(node: &Node, wanted: &Field) -> Result<()> {
    if wanted.extension_type_name().is_some() {
        let own = node.field(None, &InferenceSettings::with_every_type());
        // A user's schema may name a type and leave its parameters open.
        let is_open = wanted.extension_type_name() == own.extension_type_name()
            && wanted.extension_type_metadata().is_none_or(str::is_empty);
        ensure!(
            is_open || !extension::conflict(&own, wanted),
            "expected the type {} but the file has {}",
            extension::describe(wanted),
            extension::describe(&own)
        );
    }
    Ok(())
}

impl Binding {
    /// The memory that each row takes even if it is null, because its lists have a fixed size.
    pub fn padding_bytes(&self) -> u64 {
        match self {
            Self::List {
                data_type: DataType::FixedSizeList(_, length),
                element,
                ..
            } => (*length as u64).saturating_mul(match &**element {
                Self::Leaf(leaf) => leaf.value_bytes(),
                nested => nested.padding_bytes().max(8),
            }),
            Self::Struct { .. } => {
                let parts = self.parts().map(Self::padding_bytes);
                parts.fold(0, u64::saturating_add)
            }
            _ => 0,
        }
    }

    pub fn is_in_file(&self) -> bool {
        !matches!(self, Self::Missing(_) | Self::Constant(_))
    }

    /// The parts that are read from the file, one level down.
    pub fn parts(&self) -> impl Iterator<Item = &Binding> {
        let (children, last) = match self {
            Self::Struct {
                children, witness, ..
            } => (&children[..], witness.as_deref()),
            Self::List { element: part, .. } | Self::Shredded { stored: part, .. } => {
                (&[][..], Some(&**part))
            }
            _ => (&[][..], None),
        };
        children.iter().filter(|c| c.is_in_file()).chain(last)
    }

    /// Adds the leaves that are read from the file, depth first.
    pub fn collect_leaves<'a>(&'a self, leaves: &mut Vec<&'a BoundLeaf>) {
        match self {
            Self::Leaf(leaf) => leaves.push(leaf),
            _ => self.parts().for_each(|part| part.collect_leaves(leaves)),
        }
    }
}
