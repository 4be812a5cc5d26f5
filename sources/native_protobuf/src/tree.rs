//! A message as a tree of values. This is the slow way to read one, for JSON and for the rare record
//! that can only be judged once all of it has been merged.

use std::borrow::Cow;

use nativesource::{Result, bail};

use crate::descriptor::{Field, Message, Number, Pool, Type};
use crate::text;
use crate::wire::{Fault, Input, Parsed};

pub enum Value<'a> {
    /// A [decoded](Number::decode) number or enum.
    Number(u64),
    Bytes(Cow<'a, [u8]>),
    Message(Tree<'a>),
}

pub struct Tree<'a> {
    pub message: &'a Message,
    /// The fields that are set, ordered by number. Each has at least one value.
    pub fields: Vec<(&'a Field, Vec<Value<'a>>)>,
    pub has_unknown_fields: bool,
}

impl<'a> Tree<'a> {
    fn empty(message: &'a Message) -> Self {
        Self {
            message,
            fields: Vec::new(),
            has_unknown_fields: false,
        }
    }

    pub fn parse(pool: &'a Pool, message: &'a Message, bytes: &'a [u8]) -> Parsed<Self> {
        let (mut tree, input) = (Self::empty(message), Input::new(bytes));
        input.expect_end(tree.merge(pool, input, 0)?)?;
        Ok(tree)
    }

    pub fn values(&self, number: u32) -> &[Value<'a>] {
        self.find(number).map_or(&[], |index| &self.fields[index].1)
    }

    /// The value of a singular number, or its default.
    pub fn number(&self, number: u32) -> u64 {
        match self.values(number) {
            [Value::Number(bits)] => *bits,
            _ => (self.message.field(number)).map_or(0, |field| field.default.bits),
        }
    }

    /// The value of a singular string that has no default.
    pub fn bytes(&self, number: u32) -> &[u8] {
        match self.values(number) {
            [Value::Bytes(bytes)] => bytes,
            _ => &[],
        }
    }

    /// Fails if a required field is missing at any level.
    pub fn check_required(&self) -> Result<()> {
        for field in &self.message.fields {
            if field.required && self.values(field.number).is_empty() {
                let (message, field) = (&self.message.full_name, &field.name);
                bail!("the required field {message}.{field} is missing");
            }
        }
        for value in self.fields.iter().flat_map(|(_, values)| values) {
            if let Value::Message(tree) = value {
                tree.check_required()?;
            }
        }
        Ok(())
    }

    fn merge(&mut self, pool: &'a Pool, mut input: Input<'a>, depth: u32) -> Parsed<usize> {
        while let Some(tag) = input.next_tag()? {
            match self.message.field(tag >> 3) {
                Some(field) if field.tag() == tag => self.read(pool, field, &mut input, depth)?,
                Some(field) if field.accepts(tag) => {
                    let mut packed = input.delimited()?;
                    while !packed.is_empty() {
                        self.read(pool, field, &mut packed, depth)?;
                    }
                }
                _ => {
                    input.skip(tag, depth)?;
                    self.has_unknown_fields = true;
                }
            }
        }
        if self.message.is_map_entry {
            for field in &self.message.fields {
                if self.find(field.number).is_err() {
                    self.slot(field).push(Value::default_of(pool, field));
                }
            }
        }
        Ok(input.position())
    }

    fn read(
        &mut self,
        pool: &'a Pool,
        field: &'a Field,
        input: &mut Input<'a>,
        depth: u32,
    ) -> Parsed<()> {
        let value = match field.value_type {
            Type::Number(number) => read_number(number, field, input)?,
            Type::Enum { index, closed } => match read_number(Number::Int32, field, input)? {
                Value::Number(bits)
                    if closed && pool.enums[index].name_of(bits as i32).is_none() =>
                {
                    self.has_unknown_fields = true;
                    return Ok(());
                }
                value => value,
            },
            Type::Text { verified } => match text::repair(input.delimited()?.bytes()) {
                Cow::Owned(_) if verified => return Err(Fault::InvalidText),
                text => Value::Bytes(text),
            },
            Type::Bytes => Value::Bytes(input.delimited()?.bytes().into()),
            Type::Message { index, .. } => {
                let earlier = (!field.repeated).then(|| self.slot(field).pop());
                let mut tree = match earlier.flatten() {
                    Some(Value::Message(tree)) => tree,
                    _ => Self::empty(&pool.messages[index]),
                };
                input.nested(field.tag(), depth, |body, depth| {
                    tree.merge(pool, body, depth)
                })?;
                Value::Message(tree)
            }
        };
        self.set(field, value);
        Ok(())
    }

    fn set(&mut self, field: &'a Field, value: Value<'a>) {
        if field.repeated {
            return self.slot(field).push(value);
        }
        let is_rival = |other: &Field| field.oneof.is_some() && other.oneof == field.oneof;
        self.fields
            .retain(|(other, _)| other.number != field.number && !is_rival(other));
        if field.has_presence || !value.is_zero() {
            self.slot(field).push(value);
        }
    }

    fn find(&self, number: u32) -> Result<usize, usize> {
        (self.fields).binary_search_by_key(&number, |(field, _)| field.number)
    }

    fn slot(&mut self, field: &'a Field) -> &mut Vec<Value<'a>> {
        let index = self.find(field.number).unwrap_or_else(|index| {
            self.fields.insert(index, (field, Vec::with_capacity(1)));
            index
        });
        &mut self.fields[index].1
    }
}

impl<'a> Value<'a> {
    pub fn default_of(pool: &'a Pool, field: &'a Field) -> Self {
        match field.value_type {
            Type::Number(_) | Type::Enum { .. } => Self::Number(field.default.bits),
            Type::Text { .. } | Type::Bytes => Self::Bytes(Cow::Borrowed(&field.default.bytes)),
            Type::Message { index, .. } => Self::Message(Tree::empty(&pool.messages[index])),
        }
    }

    fn is_zero(&self) -> bool {
        match self {
            Self::Number(bits) => *bits == 0,
            Self::Bytes(bytes) => bytes.is_empty(),
            Self::Message(_) => false,
        }
    }
}

fn read_number(number: Number, field: &Field, input: &mut Input) -> Parsed<Value<'static>> {
    let mut bits = [input.number(field.tag() & 7)?];
    number.decode(&mut bits);
    Ok(Value::Number(bits[0]))
}
