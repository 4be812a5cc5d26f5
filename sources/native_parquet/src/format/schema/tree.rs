//! A file's schema with Parquet's many spellings of lists and maps resolved, by the format's rules.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, Fields};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{Type, TypePtr};

use super::leaf::Leaf;
use super::{children, map, unsupported};
use crate::settings::InferenceSettings;

pub(super) struct Node<'a> {
    pub name: &'a str,
    pub id: Option<i32>,
    /// Optional or required. What is repeated in the file is the element of a list here.
    pub repetition: Repetition,
    pub shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    Leaf(Leaf),
    Struct(Vec<Node<'a>>),
    List(Box<Node<'a>>),
    Map(Box<[Node<'a>; 2]>),
    /// A variant, or a list or a map that breaks the format's rules.
    Unsupported,
}

pub(super) fn parse(root: &Type) -> Vec<Node<'_>> {
    Parser::default().nodes(root.get_fields())
}

#[derive(Default)]
struct Parser {
    next_leaf: usize,
}

impl Parser {
    fn nodes<'a>(&mut self, columns: &'a [TypePtr]) -> Vec<Node<'a>> {
        columns.iter().map(|column| self.node(column)).collect()
    }

    /// A repeated column is read as a required list of required elements, which has the same levels.
    fn node<'a>(&mut self, column: &'a Type) -> Node<'a> {
        let info = column.get_basic_info();
        let node = |repetition, shape| Node {
            name: column.name(),
            id: info.has_id().then(|| info.id()),
            repetition,
            shape,
        };
        let shape = self.shape(column);
        match info.repetition() {
            Repetition::REPEATED => {
                let element = node(Repetition::REQUIRED, shape);
                node(Repetition::REQUIRED, Shape::List(element.into()))
            }
            repetition => node(repetition, shape),
        }
    }

    fn shape<'a>(&mut self, column: &'a Type) -> Shape<'a> {
        if column.is_primitive() {
            self.next_leaf += 1;
            return Shape::Leaf(Leaf::new(self.next_leaf - 1, column));
        }
        let info = column.get_basic_info();
        let repeated = match column.get_fields() {
            [only] if only.get_basic_info().repetition() == Repetition::REPEATED => Some(only),
            _ => None,
        };
        match (info.converted_type(), repeated) {
            (ConvertedType::LIST, Some(repeated)) if is_element(repeated, column.name()) => {
                self.nodes(column.get_fields()).remove(0).shape
            }
            (ConvertedType::LIST, Some(repeated)) => {
                Shape::List(self.nodes(repeated.get_fields()).remove(0).into())
            }
            (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, Some(entries))
                if entries.is_group() =>
            {
                let entries = self.nodes(entries.get_fields()).try_into();
                entries.map_or(Shape::Unsupported, Shape::Map)
            }
            (converted, _) => {
                let fields = self.nodes(column.get_fields());
                let is_plain =
                    converted == ConvertedType::NONE && info.logical_type_ref().is_none();
                match is_plain && !fields.is_empty() {
                    true => Shape::Struct(fields),
                    false => Shape::Unsupported,
                }
            }
        }
    }
}

/// Whether a list has only two levels, as Avro's, Thrift's and old Spark's writers made them. These are
/// the backward-compatibility rules of Parquet's LogicalTypes.md.
fn is_element(repeated: &Type, list_name: &str) -> bool {
    repeated.is_primitive()
        || repeated.get_fields().len() != 1
        || repeated.get_fields()[0].get_basic_info().repetition() == Repetition::REPEATED
        || repeated.name() == "array"
        || repeated.name().strip_suffix("_tuple") == Some(list_name)
}

/// The fields of a group. `recorded` are those of Spark's schema in the footer, which knows intervals and
/// collations. Other tools keep that schema while they change the columns, so it counts only where it
/// describes what the file holds.
pub(super) fn fields(nodes: &[Node], recorded: &Fields, settings: &InferenceSettings) -> Fields {
    let recorded: HashMap<_, _> = recorded.iter().map(|f| (&f.name()[..], &**f)).collect();
    let field = |node: &Node| node.field(recorded.get(node.name).copied(), settings);
    nodes.iter().map(field).collect()
}

impl Node<'_> {
    fn field(&self, recorded: Option<&Field>, settings: &InferenceSettings) -> Field {
        let data_type = match (&self.shape, recorded.map(Field::data_type), recorded) {
            (Shape::Leaf(leaf), Some(data_type), Some(recorded)) if leaf.stores(data_type) => {
                return recorded.clone();
            }
            (Shape::Leaf(leaf), ..) => leaf.data_type(settings),
            (Shape::Struct(nodes), Some(DataType::Struct(recorded)), _) => {
                DataType::Struct(fields(nodes, recorded, settings))
            }
            // Spark 4.0 writes a variant as a group without an annotation.
            (Shape::Struct(_), Some(data_type), _) if *data_type == unsupported() => unsupported(),
            (Shape::Struct(nodes), ..) => {
                DataType::Struct(fields(nodes, &Fields::empty(), settings))
            }
            (Shape::List(element), data_type, _) => {
                let recorded = match data_type {
                    Some(DataType::List(element)) => Some(&**element),
                    _ => None,
                };
                DataType::List(
                    element
                        .field(recorded, settings)
                        .with_name("element")
                        .into(),
                )
            }
            (Shape::Map(entry), data_type, _) => {
                let recorded = match data_type {
                    Some(DataType::Map(entries, _)) => children(entries),
                    _ => Fields::empty(),
                };
                let part = |at: usize| entry[at].field(recorded.get(at).map(|f| &**f), settings);
                map(part(0).with_name("key"), part(1).with_name("value"))
            }
            (Shape::Unsupported, ..) => unsupported(),
        };
        Field::new(self.name, data_type, true)
    }
}
