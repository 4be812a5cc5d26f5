//! The types of a `FileDescriptorSet`, with names and features resolved.

mod defaults;
mod features;
mod link;
mod proto;

use std::collections::HashMap;

use nativesource::{Result, bail};

use crate::wire;

/// Types refer to each other by their positions here.
pub struct Pool {
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
    by_name: HashMap<String, Symbol>,
}

#[derive(Clone, Copy)]
enum Symbol {
    Message(usize),
    Enum(usize),
}

impl Pool {
    pub fn message_named(&self, full_name: &str) -> Option<usize> {
        match self.by_name.get(full_name)? {
            Symbol::Message(message) => Some(*message),
            Symbol::Enum(_) => None,
        }
    }

    /// Finds a message by its full name, or by a last part that no other has.
    pub fn choose(&self, name: &str) -> Result<usize> {
        if let Some(message) = self.message_named(name) {
            return Ok(message);
        }
        let all = || (0..self.messages.len()).filter(|&index| !self.messages[index].is_map_entry);
        let mut found: Vec<_> = all()
            .filter(|&index| self.messages[index].name() == name)
            .collect();
        // Spark sees only the outermost messages, so a nested one must not get in their way.
        if found.iter().any(|&index| !self.messages[index].is_nested) {
            found.retain(|&index| !self.messages[index].is_nested);
        }
        match found[..] {
            [message] => Ok(message),
            // A set lists its imports first, and they are seldom what is wanted.
            [] => bail!(
                "the option 'message' names none of the descriptor's messages, which include: {}",
                self.names(all().rev())
            ),
            _ => bail!(
                "the option 'message' is ambiguous: give one of {}",
                self.names(found.into_iter())
            ),
        }
    }

    fn names(&self, messages: impl Iterator<Item = usize>) -> String {
        let name = |index: usize| self.messages[index].full_name.as_str();
        messages.take(10).map(name).collect::<Vec<_>>().join(", ")
    }
}

pub struct Message {
    pub full_name: String,
    /// In the order of their declaration.
    pub fields: Vec<Field>,
    /// If so, its fields are the key and the value.
    pub is_map_entry: bool,
    is_nested: bool,
    by_number: HashMap<u32, usize>,
}

impl Message {
    pub fn name(&self) -> &str {
        self.full_name.rsplit('.').next().unwrap_or_default()
    }

    pub fn field(&self, number: u32) -> Option<&Field> {
        Some(&self.fields[*self.by_number.get(&number)?])
    }

    /// The name of a type from the package `google.protobuf`.
    pub fn well_known_name(&self) -> Option<&str> {
        self.full_name.strip_prefix("google.protobuf.")
    }

    pub fn is_any(&self) -> bool {
        self.well_known_name() == Some("Any")
    }

    pub fn is_wrapper(&self) -> bool {
        let wrapped = self
            .well_known_name()
            .and_then(|name| name.strip_suffix("Value"));
        let scalars = [
            "Bool", "Int32", "UInt32", "Int64", "UInt64", "Float", "Double", "String", "Bytes",
        ];
        wrapped.is_some_and(|name| scalars.contains(&name))
            && matches!(&self.fields[..], [value] if !value.repeated && value.message().is_none())
    }

    /// Spark takes any message of this shape for a timestamp or a duration, in whatever package.
    pub fn is_time(&self) -> bool {
        matches!(self.name(), "Timestamp" | "Duration")
            && matches!(&self.fields[..], [s, n] if s.name == "seconds" && n.name == "nanos")
    }
}

pub struct Field {
    pub name: String,
    pub number: u32,
    pub value_type: Type,
    pub repeated: bool,
    pub required: bool,
    /// Whether a zero differs from no value.
    pub has_presence: bool,
    pub oneof: Option<i32>,
    pub default: Constant,
    pub declares_default: bool,
}

impl Field {
    /// The tag of one value that is not packed.
    pub fn tag(&self) -> u32 {
        let wire_type = match self.value_type {
            Type::Number(number) => number.wire_type(),
            Type::Enum { .. } => wire::VARINT,
            Type::Message { group: true, .. } => wire::START_GROUP,
            Type::Text { .. } | Type::Bytes | Type::Message { .. } => wire::DELIMITED,
        };
        self.number << 3 | wire_type
    }

    pub fn is_packable(&self) -> bool {
        self.repeated && matches!(self.value_type, Type::Number(_) | Type::Enum { .. })
    }

    /// Whether a tag with this field's number has a wire type that the field can have.
    pub fn accepts(&self, tag: u32) -> bool {
        tag == self.tag() || (self.is_packable() && tag & 7 == wire::DELIMITED)
    }

    pub fn message(&self) -> Option<usize> {
        match self.value_type {
            Type::Message { index, .. } => Some(index),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Number(Number),
    Enum { index: usize, closed: bool },
    Text { verified: bool },
    Bytes,
    Message { index: usize, group: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Bool,
    Int32,
    SInt32,
    UInt32,
    Fixed32,
    SFixed32,
    Int64,
    SInt64,
    UInt64,
    Fixed64,
    SFixed64,
    Float,
    Double,
}

impl Number {
    fn wire_type(self) -> u32 {
        match self {
            Self::Fixed32 | Self::SFixed32 | Self::Float => wire::FIXED32,
            Self::Fixed64 | Self::SFixed64 | Self::Double => wire::FIXED64,
            _ => wire::VARINT,
        }
    }

    /// Turns what the wire held into values: integers extended to 64 bits, and the bits of floats.
    pub fn decode(self, values: &mut [u64]) {
        fn each(values: &mut [u64], decode: impl Fn(u64) -> u64) {
            values.iter_mut().for_each(|value| *value = decode(*value));
        }
        let zigzag = |bits: u64| (bits >> 1) ^ (bits & 1).wrapping_neg();
        match self {
            Self::Bool => each(values, |bits| (bits != 0).into()),
            Self::Int32 | Self::SFixed32 => each(values, |bits| bits as i32 as u64),
            Self::UInt32 => each(values, |bits| (bits as u32).into()),
            Self::SInt32 => each(values, |bits| zigzag((bits as u32).into())),
            Self::SInt64 => each(values, zigzag),
            _ => {}
        }
    }
}

/// A [decoded](Number::decode) number, or the bytes of a string. An enum has both its number and
/// its name, which may be an alias.
#[derive(Clone, Default)]
pub struct Constant {
    pub bits: u64,
    pub bytes: Vec<u8>,
}

impl Constant {
    fn of_bits(bits: u64) -> Self {
        let bytes = Vec::new();
        Self { bits, bytes }
    }

    pub fn of_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { bits: 0, bytes }
    }
}

pub struct Enum {
    pub name: String,
    pub full_name: String,
    /// Ordered by number, with the first name of each.
    values: Vec<(i32, String)>,
    /// The most bytes that a number takes as text, whether or not the enum has it.
    pub longest_name: usize,
}

impl Enum {
    #[inline]
    pub fn name_of(&self, number: i32) -> Option<&str> {
        // Most enums count up from zero.
        if let Some((found, name)) = self.values.get(number as usize)
            && *found == number
        {
            return Some(name);
        }
        let index = self.values.binary_search_by_key(&number, |value| value.0);
        Some(&self.values[index.ok()?].1)
    }
}

/// What Java calls a number that an open enum lacks.
pub fn unknown_name(enumeration: &str, number: i32) -> String {
    format!("UNKNOWN_ENUM_VALUE_{enumeration}_{number}")
}
