//! A file's schema with Parquet's many spellings of lists and maps resolved, by the format's rules.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, Fields, TimeUnit};
use parquet::basic::{ConvertedType, LogicalType, Repetition};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::{Type, TypePtr};

use super::leaf::Leaf;
use super::{children, extension, map, spark_footer, unsupported};
use crate::settings::InferenceSettings;

pub(super) struct Node<'a> {
    pub name: &'a str,
    pub id: Option<i32>,
    /// Optional or required. What is repeated in the file is the element of a list here.
    pub repetition: Repetition,
    /// Whether it comes from a repeated field, as that list or as its element.
    pub is_repeated: bool,
    pub shape: Shape<'a>,
    /// Whether the file annotates this struct as a variant.
    pub is_variant: bool,
    /// Its field in the footer's Arrow schema, if that was asked for and still fits.
    pub recorded: Option<Field>,
}

pub(super) enum Shape<'a> {
    Leaf(Leaf),
    Struct(Vec<Node<'a>>),
    List(Box<Node<'a>>),
    Map(Box<[Node<'a>; 2]>),
    /// A group that breaks the format's rules.
    Unsupported,
}

pub(super) fn parse(file: &ParquetMetaData) -> Vec<Node<'_>> {
    let mut parser = Parser { file, next_leaf: 0 };
    parser.nodes(file.file_metadata().schema().get_fields())
}

struct Parser<'f> {
    file: &'f ParquetMetaData,
    next_leaf: usize,
}

impl Parser<'_> {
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
            is_repeated: info.repetition() == Repetition::REPEATED,
            is_variant: matches!(shape, Shape::Struct(_))
                && matches!(info.logical_type_ref(), Some(LogicalType::Variant(_))),
            recorded: None,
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
            return Shape::Leaf(Leaf::new(self.next_leaf - 1, column, self.file));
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
                let is_readable = match info.logical_type_ref() {
                    Some(LogicalType::Variant(variant)) => {
                        matches!(variant.specification_version, None | Some(1))
                    }
                    _ => converted == ConvertedType::NONE,
                };
                match is_readable && !fields.is_empty() {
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

/// The fields of a group. `in_spark` are those of Spark's schema in the footer, which knows intervals and
/// collations. Other tools keep that schema while they change the columns, so it counts only where it
/// describes what the file holds.
pub(super) fn fields(nodes: &[Node], in_spark: &Fields, settings: &InferenceSettings) -> Fields {
    let in_spark: HashMap<_, _> = in_spark.iter().map(|f| (&f.name()[..], &**f)).collect();
    let field = |node: &Node| node.field(in_spark.get(node.name).copied(), settings);
    nodes.iter().map(field).collect()
}

impl Node<'_> {
    pub fn children(&self) -> &[Self] {
        match &self.shape {
            Shape::Struct(fields) => fields,
            Shape::List(element) => std::slice::from_ref(element),
            Shape::Map(entry) => &entry[..],
            Shape::Leaf(_) | Shape::Unsupported => &[],
        }
    }

    pub fn field(&self, in_spark: Option<&Field>, settings: &InferenceSettings) -> Field {
        // Spark 4.0 writes a variant as a group without an annotation.
        let is_variant = self.is_variant || in_spark.is_some_and(extension::is_variant);
        let nullable = |data_type| Field::new(self.name, data_type, true);
        let mut field = match (&self.shape, &self.recorded) {
            (Shape::Struct(_), _) if is_variant && !settings.arrow_types => nullable(unsupported()),
            (Shape::Struct(_), _) if is_variant => {
                extension::annotated(nullable(variant_storage()), &LogicalType::variant(None))
            }
            (_, Some(recorded)) if recorded.extension_type_name().is_some() => {
                return recorded.clone().with_name(self.name).with_nullable(true);
            }
            (Shape::Leaf(leaf), recorded) => {
                let own = leaf.field(self.name, settings);
                match (in_spark, recorded.as_ref().map(Field::data_type)) {
                    (Some(in_spark), _) if leaf.stores(in_spark.data_type()) => {
                        with_keys_of(in_spark.clone(), &own)
                    }
                    (Some(in_spark), _)
                        if settings.in_spark
                            && *own.data_type() == DataType::Time64(TimeUnit::Microsecond) =>
                    {
                        match spark_footer::coarse_time(in_spark) {
                            Some(time) => own.with_data_type(time),
                            None => own,
                        }
                    }
                    (_, Some(zoned @ DataType::Timestamp(TimeUnit::Nanosecond, _)))
                        if !settings.nanos_as_long && !settings.local_as_instant =>
                    {
                        own.with_data_type(zoned.clone())
                    }
                    (_, Some(months @ DataType::Interval(_))) => own.with_data_type(months.clone()),
                    _ => own,
                }
            }
            _ => nullable(self.nested_type(in_spark.map(Field::data_type), settings)),
        };
        if let Some(recorded) = &self.recorded {
            field = with_keys_of(field, recorded);
        }
        field
    }

    fn nested_type(&self, in_spark: Option<&DataType>, settings: &InferenceSettings) -> DataType {
        match (&self.shape, in_spark) {
            (Shape::Struct(nodes), Some(DataType::Struct(in_spark))) => {
                DataType::Struct(fields(nodes, in_spark, settings))
            }
            (Shape::Struct(nodes), _) => {
                DataType::Struct(fields(nodes, &Fields::empty(), settings))
            }
            (Shape::List(element), _) => {
                let in_spark = match in_spark {
                    Some(DataType::List(element)) => Some(&**element),
                    _ => None,
                };
                let element = element.field(in_spark, settings).with_name("element");
                match self.recorded.as_ref().map(Field::data_type) {
                    Some(&DataType::FixedSizeList(_, length)) => {
                        DataType::FixedSizeList(element.into(), length)
                    }
                    _ => DataType::List(element.into()),
                }
            }
            (Shape::Map(entry), _) => {
                let in_spark = match in_spark {
                    Some(DataType::Map(entries, _)) => children(entries),
                    _ => Fields::empty(),
                };
                let part = |at: usize| entry[at].field(in_spark.get(at).map(|f| &**f), settings);
                map(part(0).with_name("key"), part(1).with_name("value"))
            }
            _ => unsupported(),
        }
    }

    /// A variant, or a part of one, as it is stored.
    pub fn variant_part(&self) -> Field {
        let data_type = match &self.shape {
            Shape::Struct(nodes) => {
                DataType::Struct(nodes.iter().map(Self::variant_part).collect())
            }
            Shape::List(element) => DataType::List(element.variant_part().into()),
            _ => {
                let field = self.field(None, &InferenceSettings::with_every_type());
                return field.with_nullable(self.repetition != Repetition::REQUIRED);
            }
        };
        Field::new(
            self.name,
            data_type,
            self.repetition != Repetition::REQUIRED,
        )
    }
}

/// Writers choose a shredding for each file, so only the unshredded form suits a whole table.
fn variant_storage() -> DataType {
    let part = |name| Field::new(name, DataType::Binary, false);
    DataType::Struct(vec![part("metadata"), part("value")].into())
}

/// Adds the metadata of the other field, under the keys that the first lacks.
fn with_keys_of(mut field: Field, other: &Field) -> Field {
    for (key, value) in other.metadata().iter() {
        if !field.metadata().contains_key(key) {
            field.metadata_mut().insert(key, value);
        }
    }
    field
}
