//! A file's schema with Parquet's many spellings of lists and maps resolved, by Spark's rules.

use arrow::datatypes::{DataType, Field};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{Type, TypePtr};

use super::leaf::Leaf;
use super::{map, unsupported};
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

/// Whether a list has only two levels, as Avro's, Thrift's and old Spark's writers made them.
fn is_element(repeated: &Type, list_name: &str) -> bool {
    repeated.is_primitive()
        || repeated.get_fields().len() != 1
        || repeated.name() == "array"
        || repeated.name().strip_suffix("_tuple") == Some(list_name)
}

impl Node<'_> {
    pub fn field(&self, settings: &InferenceSettings) -> Field {
        let field = |node: &Self| node.field(settings);
        let data_type = match &self.shape {
            Shape::Leaf(leaf) => leaf.data_type(settings),
            Shape::Struct(fields) => DataType::Struct(fields.iter().map(field).collect()),
            Shape::List(element) => DataType::List(field(element).with_name("element").into()),
            Shape::Map(entry) => map(
                field(&entry[0]).with_name("key"),
                field(&entry[1]).with_name("value"),
            ),
            Shape::Unsupported => unsupported(),
        };
        Field::new(self.name, data_type, true)
    }
}
