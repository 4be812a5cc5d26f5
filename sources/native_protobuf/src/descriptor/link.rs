//! From the bytes of a `FileDescriptorSet` to a [`Pool`].

use std::collections::{HashMap, HashSet};

use nativesource::{Context, Result, bail, ensure};
use prost::Message as _;

use super::features::Features;
use super::{
    Constant, Enum, Field, Message, Number, Pool, Symbol, Type, defaults, proto, unknown_name,
};

const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;

/// Each type has a copy of the name of its scope.
const MAX_NAME_BYTES: usize = 1024;

impl Pool {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let set = proto::FileSet::decode(bytes).ok();
        let set = set.filter(|set| !set.files.is_empty()).context(
            "it is not a FileDescriptorSet: make one with protoc --include_imports --descriptor_set_out",
        )?;
        let mut all = Declarations::default();
        // Sets that were joined with `cat` repeat their common imports.
        let mut seen = HashSet::new();
        for file in set.files.iter().filter(|file| seen.insert(&file.name)) {
            let features = Features::of_file(file)?;
            all.declare(&file.package, features, &file.messages, &file.enums)?;
        }
        let messages = all.messages.iter().map(|message| all.link(message));
        Ok(Self {
            messages: messages.collect::<Result<_>>()?,
            enums: all.enums.iter().map(link_enum).collect(),
            by_name: all.by_name,
        })
    }
}

struct Declared<'a, T> {
    full_name: String,
    features: Features,
    proto: &'a T,
}

#[derive(Default)]
struct Declarations<'a> {
    messages: Vec<Declared<'a, proto::MessageType>>,
    enums: Vec<Declared<'a, proto::EnumType>>,
    by_name: HashMap<String, Symbol>,
}

impl<'a> Declarations<'a> {
    fn declare(
        &mut self,
        scope: &str,
        features: Features,
        messages: &'a [proto::MessageType],
        enums: &'a [proto::EnumType],
    ) -> Result<()> {
        for proto in enums {
            let full_name = self.define(scope, &proto.name, Symbol::Enum(self.enums.len()))?;
            ensure!(!proto.values.is_empty(), "{full_name} has no values");
            self.enums.push(Declared {
                full_name,
                features: features.with(&proto.options.features),
                proto,
            });
        }
        for proto in messages {
            let symbol = Symbol::Message(self.messages.len());
            let full_name = self.define(scope, &proto.name, symbol)?;
            let features = features.with(&proto.options.features);
            self.messages.push(Declared {
                full_name: full_name.clone(),
                features,
                proto,
            });
            self.declare(&full_name, features, &proto.messages, &proto.enums)?;
        }
        Ok(())
    }

    fn define(&mut self, scope: &str, name: &str, symbol: Symbol) -> Result<String> {
        let full_name = qualify(scope, name);
        ensure!(
            full_name.len() <= MAX_NAME_BYTES,
            "the name {full_name:.100}... has more than {MAX_NAME_BYTES} bytes"
        );
        let earlier = self.by_name.insert(full_name.clone(), symbol);
        ensure!(earlier.is_none(), "it defines {full_name} twice");
        Ok(full_name)
    }

    /// Protoc writes absolute names. Other tools may leave them relative.
    fn resolve(&self, mut scope: &str, name: &str) -> Option<Symbol> {
        if let Some(absolute) = name.strip_prefix('.') {
            return self.by_name.get(absolute).copied();
        }
        loop {
            let symbol = self.by_name.get(&qualify(scope, name));
            if symbol.is_some() || scope.is_empty() {
                return symbol.copied();
            }
            scope = parent(scope);
        }
    }

    fn link(&self, message: &Declared<proto::MessageType>) -> Result<Message> {
        let name = &message.full_name;
        let (mut fields, mut by_number) = (Vec::new(), HashMap::new());
        for proto in &message.proto.fields {
            let field = self.link_field(message, proto);
            let field = field.with_context(|| format!("field {name}.{}", proto.name))?;
            let earlier = by_number.insert(field.number, fields.len());
            ensure!(earlier.is_none(), "{name} has two fields {}", field.number);
            fields.push(field);
        }
        let is_map_entry = message.proto.options.map_entry;
        let is_pair = matches!(&fields[..], [key, value]
            if key.message().is_none() && !key.repeated && !value.repeated);
        ensure!(!is_map_entry || is_pair, "{name} is not a valid map entry");
        Ok(Message {
            full_name: name.clone(),
            fields,
            is_map_entry,
            is_nested: self.by_name.contains_key(parent(name)),
            by_number,
        })
    }

    fn link_field(
        &self,
        message: &Declared<proto::MessageType>,
        proto: &proto::Field,
    ) -> Result<Field> {
        ensure!(
            (1..=MAX_FIELD_NUMBER).contains(&proto.number),
            "its number is not valid"
        );
        let features = message.features.with(&proto.options.features);
        let value_type = self.link_type(message, proto, features)?;
        let repeated = proto.label == proto::LABEL_REPEATED;
        let explicit = !features.implicit_presence
            || proto.oneof_index.is_some()
            || matches!(value_type, Type::Message { .. });
        let default = self.default_value(value_type, proto.default_value.as_deref());
        Ok(Field {
            name: proto.name.clone(),
            number: proto.number as u32,
            value_type,
            repeated,
            required: !repeated && (proto.label == proto::LABEL_REQUIRED || features.required),
            has_presence: !repeated && (explicit || proto.proto3_optional),
            // Each `optional` of proto3 has a oneof to itself.
            oneof: (proto.oneof_index).filter(|_| !proto.proto3_optional && !repeated),
            default: default.context("its default is not valid")?,
            declares_default: proto.default_value.is_some(),
        })
    }

    fn link_type(
        &self,
        message: &Declared<proto::MessageType>,
        proto: &proto::Field,
        features: Features,
    ) -> Result<Type> {
        let in_map = message.proto.options.map_entry;
        if !proto.type_name.is_empty() {
            return Ok(match self.resolve(&message.full_name, &proto.type_name) {
                Some(Symbol::Enum(index)) => Type::Enum {
                    index,
                    closed: features.closed_enum_fields || self.enums[index].features.closed_enums,
                },
                Some(Symbol::Message(index)) => {
                    let of_map = in_map || self.messages[index].proto.options.map_entry;
                    let group =
                        proto.type_code == proto::TYPE_GROUP || (features.groups && !of_map);
                    Type::Message { index, group }
                }
                None => bail!(
                    "its type {} is missing: make the set with protoc --include_imports",
                    proto.type_name.trim_start_matches('.')
                ),
            });
        }
        Ok(Type::Number(match proto.type_code {
            1 => Number::Double,
            2 => Number::Float,
            3 => Number::Int64,
            4 => Number::UInt64,
            5 => Number::Int32,
            6 => Number::Fixed64,
            7 => Number::Fixed32,
            8 => Number::Bool,
            9 => {
                let verified = in_map || features.verifies_text();
                return Ok(Type::Text { verified });
            }
            12 => return Ok(Type::Bytes),
            13 => Number::UInt32,
            15 => Number::SFixed32,
            16 => Number::SFixed64,
            17 => Number::SInt32,
            18 => Number::SInt64,
            _ => bail!("its type is not valid"),
        }))
    }

    fn default_value(&self, value_type: Type, text: Option<&str>) -> Option<Constant> {
        match (value_type, text) {
            (Type::Enum { index, .. }, _) => {
                let mut values = self.enums[index].proto.values.iter();
                let value = values.find(|value| text.is_none_or(|name| name == value.name))?;
                Some(Constant {
                    bits: value.number as u64,
                    bytes: value.name.clone().into(),
                })
            }
            (_, None) => Some(Constant::default()),
            (Type::Number(number), Some(text)) => defaults::number(number, text),
            (Type::Text { .. }, Some(text)) => Some(Constant::of_bytes(text)),
            (Type::Bytes, Some(text)) => defaults::bytes(text),
            (Type::Message { .. }, Some(_)) => None,
        }
    }
}

fn link_enum(declared: &Declared<proto::EnumType>) -> Enum {
    let values = declared.proto.values.iter();
    let mut values: Vec<_> = values.map(|v| (v.number, v.name.clone())).collect();
    values.sort_by_key(|value| value.0);
    values.dedup_by_key(|value| value.0);
    let unknown = unknown_name(&declared.proto.name, i32::MIN);
    let lengths = values.iter().map(|(_, name)| name.len());
    Enum {
        longest_name: lengths.fold(unknown.len(), usize::max),
        name: declared.proto.name.clone(),
        full_name: declared.full_name.clone(),
        values,
    }
}

fn qualify(scope: &str, name: &str) -> String {
    match scope {
        "" => name.to_owned(),
        _ => format!("{scope}.{name}"),
    }
}

fn parent(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(scope, _)| scope)
}
