//! The columns that Spark's `from_protobuf` makes of a message.

use std::sync::Arc;

use nativesource::arrow::datatypes::{
    DataType, Field as Column, Fields, Schema, SchemaRef, TimeUnit,
};
use nativesource::schema::MAX_NESTING;
use nativesource::{Result, ensure};

use crate::descriptor::{Field, Message, Number, Pool, Type};
use crate::settings::Settings;

/// The only field of a struct that is kept although its message has none. It is always null.
pub const DUMMY_FIELD: &str = "__dummy_field_in_empty_struct";

/// A few recursive fields are enough to make billions.
const MAX_FIELDS: usize = 100_000;

/// Each place of a field in the schema has a copy of its name and its default.
const MAX_TEXT_BYTES: usize = 64 << 20;

pub struct Layout {
    pub pool: Pool,
    pub settings: Settings,
    /// The type of the records.
    pub root: usize,
    pub nodes: Vec<Node>,
}

/// One place of a field in the schema.
pub struct Node {
    /// The position of the field in its message.
    pub field: usize,
    pub form: Form,
    /// The type of one value of the field, or of one entry of a map.
    pub value_type: DataType,
    /// The fields of its message that the value is made from.
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Scalar,
    Time,
    Json,
    Wrapper,
    Struct,
    MapEntry,
}

impl Layout {
    pub fn new(pool: Pool, root: usize, settings: Settings) -> Result<Self> {
        let mut expansion = Expansion {
            pool: &pool,
            settings,
            enclosing: vec![root],
            fields: 0,
            text_bytes: 0,
        };
        let nodes = expansion.members(&pool.messages[root])?;
        Ok(Self {
            pool,
            settings,
            root,
            nodes,
        })
    }

    pub fn message(&self) -> &Message {
        &self.pool.messages[self.root]
    }

    /// Even required fields are nullable here, since a bad record may be all nulls.
    pub fn schema(&self) -> SchemaRef {
        let columns = columns(self.message(), &self.nodes, self.settings);
        let nullable = |column: &Arc<Column>| Column::clone(column).with_nullable(true);
        Arc::new(Schema::new(Fields::from_iter(columns.iter().map(nullable))))
    }
}

impl Node {
    pub fn column(&self, field: &Field) -> Column {
        let item = |name| Arc::new(Column::new(name, self.value_type.clone(), false));
        let data_type = match self.form {
            Form::MapEntry => DataType::Map(item("entries"), false),
            _ if field.repeated => DataType::List(item("element")),
            _ => self.value_type.clone(),
        };
        Column::new(&field.name, data_type, !field.required)
    }
}

fn columns(message: &Message, nodes: &[Node], settings: Settings) -> Fields {
    if nodes.is_empty() && settings.retain_empty {
        return vec![Column::new(DUMMY_FIELD, DataType::Utf8, true)].into();
    }
    let column = |node: &Node| node.column(&message.fields[node.field]);
    nodes.iter().map(column).collect()
}

struct Expansion<'a> {
    pool: &'a Pool,
    settings: Settings,
    enclosing: Vec<usize>,
    fields: usize,
    text_bytes: usize,
}

impl Expansion<'_> {
    /// Leaves out the fields that recur too deep, and those that have nothing in them.
    fn members(&mut self, message: &Message) -> Result<Vec<Node>> {
        let nodes = (0..message.fields.len()).map(|index| self.node(message, index).transpose());
        nodes.flatten().collect()
    }

    fn node(&mut self, parent: &Message, index: usize) -> Result<Option<Node>> {
        self.fields += 1;
        ensure!(
            self.fields <= MAX_FIELDS,
            "the schema would have more than {MAX_FIELDS} fields: \
             if its messages are recursive, lower recursive.fields.max.depth"
        );
        let field = &parent.fields[index];
        self.text_bytes += field.name.len() + field.default.bytes.len();
        ensure!(
            self.text_bytes <= MAX_TEXT_BYTES,
            "the names and defaults of the schema's fields would have more than 64 MiB"
        );
        let name = || format!("{}.{}", parent.full_name, field.name);
        let node = |form, value_type, children| {
            Ok(Some(Node {
                field: index,
                form,
                value_type,
                children,
            }))
        };
        let Some(type_index) = field.message() else {
            return node(Form::Scalar, self.scalar_type(field), Vec::new());
        };
        let message = &self.pool.messages[type_index];
        if message.is_time() {
            let value_type = time_type(message, self.settings)?;
            return node(Form::Time, value_type, self.members(message)?);
        }
        if self.settings.any_as_json && message.is_any() {
            return node(Form::Json, DataType::Utf8, Vec::new());
        }
        if self.settings.unwrap_wrappers && message.is_wrapper() {
            let value_type = self.scalar_type(&message.fields[0]);
            return node(Form::Wrapper, value_type, self.members(message)?);
        }
        if field.repeated && message.is_map_entry {
            let children = self.members(message)?;
            let [key, value] = &children[..] else {
                return Ok(None);
            };
            let part = |name, node: &Node| Column::new(name, node.value_type.clone(), false);
            let pair = vec![part("key", key), part("value", value)];
            return node(Form::MapEntry, DataType::Struct(pair.into()), children);
        }

        let repeats = self.enclosing.iter().filter(|&&i| i == type_index).count();
        if repeats > 0 {
            ensure!(
                (1..=10).contains(&self.settings.recursion_depth),
                "field {} is recursive: set recursive.fields.max.depth to a number from 1 to 10",
                name()
            );
            if repeats >= self.settings.recursion_depth as usize {
                return Ok(None);
            }
        }
        ensure!(
            self.enclosing.len() <= MAX_NESTING,
            "field {} is nested more than {MAX_NESTING} deep",
            name()
        );
        self.enclosing.push(type_index);
        let children = self.members(message)?;
        self.enclosing.pop();
        match columns(message, &children, self.settings) {
            columns if columns.is_empty() => Ok(None),
            columns => node(Form::Struct, DataType::Struct(columns), children),
        }
    }

    fn scalar_type(&self, field: &Field) -> DataType {
        use Number::*;
        let upcast = self.settings.upcast_unsigned;
        match field.value_type {
            Type::Number(Bool) => DataType::Boolean,
            Type::Number(UInt32 | Fixed32) if upcast => DataType::Int64,
            Type::Number(UInt64 | Fixed64) if upcast => DataType::Decimal128(20, 0),
            Type::Number(Int32 | SInt32 | UInt32 | Fixed32 | SFixed32) => DataType::Int32,
            Type::Number(Int64 | SInt64 | UInt64 | Fixed64 | SFixed64) => DataType::Int64,
            Type::Number(Float) => DataType::Float32,
            Type::Number(Double) => DataType::Float64,
            Type::Enum { .. } if self.settings.enums_as_ints => DataType::Int32,
            Type::Enum { .. } | Type::Text { .. } => DataType::Utf8,
            Type::Bytes | Type::Message { .. } => DataType::Binary,
        }
    }
}

/// Spark gives these types by name alone, and then fails on each value whose fields are of other types.
fn time_type(message: &Message, settings: Settings) -> Result<DataType> {
    use Number::*;
    let is = |field: &Field, types: [Number; 5]| {
        !field.repeated && types.map(Type::Number).contains(&field.value_type)
    };
    ensure!(
        is(
            &message.fields[0],
            [Int64, SInt64, UInt64, Fixed64, SFixed64]
        ) && is(
            &message.fields[1],
            [Int32, SInt32, UInt32, Fixed32, SFixed32]
        ),
        "{} needs a 64-bit integer for its seconds and a 32-bit integer for its nanos",
        message.full_name
    );
    let unit = match settings.times_as_nanos {
        true => TimeUnit::Nanosecond,
        false => TimeUnit::Microsecond,
    };
    Ok(match message.name() {
        "Timestamp" => DataType::Timestamp(unit, Some("UTC".into())),
        _ => DataType::Duration(unit),
    })
}

/// The microseconds of a timestamp or a duration, unless they overflow.
pub fn microseconds(seconds: u64, nanos: u64) -> Option<i64> {
    let whole = (seconds as i64).checked_mul(1_000_000)?;
    whole.checked_add((nanos as i32 / 1000).into())
}

/// The nanoseconds of a timestamp or a duration, unless they overflow.
pub fn nanoseconds(seconds: u64, nanos: u64) -> Option<i64> {
    let whole = i128::from(seconds as i64) * 1_000_000_000;
    (whole + i128::from(nanos as i32)).try_into().ok()
}
