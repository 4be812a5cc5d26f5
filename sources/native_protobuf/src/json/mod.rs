//! An `Any` as JSON, in the very text that Spark gets from protobuf-java's `JsonFormat`.

mod scalars;

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use nativesource::{Context, Result, bail, ensure};

use crate::descriptor::{Field, Number, Pool, Type};
use crate::layout::Layout;
use crate::tree::{Tree, Value};
use crate::wire::{Fault, MAX_DEPTH};

pub fn print(layout: &Layout, any: &Tree) -> Result<String> {
    let mut printer = Printer {
        pool: &layout.pool,
        enums_as_ints: layout.settings.enums_as_ints,
        json: String::new(),
    };
    printer.message(any, None, 0)?;
    Ok(printer.json)
}

struct Printer<'a> {
    pool: &'a Pool,
    enums_as_ints: bool,
    json: String,
}

impl Printer<'_> {
    /// A message that came out of an `Any` has a `type_url`.
    fn message(&mut self, tree: &Tree, type_url: Option<&str>, depth: u32) -> Result<()> {
        ensure!(depth <= MAX_DEPTH, Fault::TooDeep);
        let special = matches!(
            tree.message.well_known_name(),
            Some("Any" | "Timestamp" | "Duration" | "FieldMask" | "Struct" | "Value" | "ListValue")
        ) || tree.message.is_wrapper();
        if special && type_url.is_none() {
            return self.well_known(tree, depth);
        }
        self.json.push('{');
        if let Some(type_url) = type_url {
            self.json.push_str("\"@type\":");
            scalars::string(&mut self.json, type_url);
        }
        if special {
            self.json.push_str(",\"value\":");
            self.well_known(tree, depth)?;
        } else {
            for (field, values) in &tree.fields {
                self.separate();
                scalars::string(&mut self.json, &field.name);
                self.json.push(':');
                self.field(field, values, depth)?;
            }
        }
        self.json.push('}');
        Ok(())
    }

    fn well_known(&mut self, tree: &Tree, depth: u32) -> Result<()> {
        let time = || (tree.number(1) as i64, tree.number(2) as i32);
        match (tree.message.name(), &tree.fields[..]) {
            ("Any", []) if !tree.has_unknown_fields => self.json.push_str("{}"),
            ("Any", _) => self.unpack(tree, depth)?,
            ("Timestamp", _) => scalars::timestamp(&mut self.json, time())?,
            ("Duration", _) => scalars::duration(&mut self.json, time())?,
            ("FieldMask", _) => {
                let paths = tree.values(1).iter().filter_map(|path| match path {
                    Value::Bytes(path) => str::from_utf8(path).ok(),
                    _ => None,
                });
                scalars::field_mask(&mut self.json, paths);
            }
            ("Value", []) => self.json.push_str("null"),
            ("Value", [(field, values), ..]) => {
                ensure!(
                    field.value_type != Type::Number(Number::Double)
                        || f64::from_bits(tree.number(field.number)).is_finite(),
                    "a google.protobuf.Value cannot hold NaN or an infinity"
                );
                self.field(field, values, depth)?;
            }
            // Structs, lists and wrappers stand for their only field.
            (name, _) => {
                let field = tree.message.field(1);
                let field = field.with_context(|| format!("{name} has no field 1"))?;
                self.field(field, tree.values(1), depth)?;
            }
        }
        Ok(())
    }

    fn unpack(&mut self, any: &Tree, depth: u32) -> Result<()> {
        let type_url = str::from_utf8(any.bytes(1))?;
        let Some((_, name)) = type_url.trim_end_matches('/').rsplit_once('/') else {
            bail!("an Any has the invalid type URL {}", quote(type_url));
        };
        let Some(message) = self.pool.message_named(name) else {
            bail!("an Any holds a {}, which the descriptor lacks", quote(name));
        };
        let content = Tree::parse(self.pool, &self.pool.messages[message], any.bytes(2));
        let content = content.with_context(|| format!("an Any holds a malformed {name}"))?;
        content.check_required()?;
        self.message(&content, Some(type_url), depth + 1)
    }

    fn field(&mut self, field: &Field, values: &[Value], depth: u32) -> Result<()> {
        if !field.repeated {
            let default = Value::default_of(self.pool, field);
            return self.value(field, values.first().unwrap_or(&default), depth);
        }
        let is_map = (field.message()).is_some_and(|index| self.pool.messages[index].is_map_entry);
        self.json.push(if is_map { '{' } else { '[' });
        for value in values {
            self.separate();
            match value {
                Value::Message(entry) if is_map => self.entry(entry, depth + 1)?,
                _ => self.value(field, value, depth)?,
            }
        }
        self.json.push(if is_map { '}' } else { ']' });
        Ok(())
    }

    fn entry(&mut self, entry: &Tree, depth: u32) -> Result<()> {
        ensure!(depth <= MAX_DEPTH, Fault::TooDeep);
        let (key, value) = (&entry.message.fields[0], &entry.message.fields[1]);
        let start = self.json.len();
        self.field(key, entry.values(key.number), depth)?;
        if !self.json.ends_with('"') {
            self.json.insert(start, '"');
            self.json.push('"');
        }
        self.json.push(':');
        self.field(value, entry.values(value.number), depth)
    }

    fn value(&mut self, field: &Field, value: &Value, depth: u32) -> Result<()> {
        let json = &mut self.json;
        match (value, field.value_type) {
            (Value::Message(tree), _) => self.message(tree, None, depth + 1)?,
            (Value::Bytes(bytes), Type::Bytes) => {
                write!(json, "\"{}\"", BASE64_STANDARD.encode(bytes))?;
            }
            (Value::Bytes(text), _) => scalars::string(json, str::from_utf8(text)?),
            (Value::Number(bits), Type::Enum { index, .. }) => {
                let enumeration = &self.pool.enums[index];
                match enumeration.name_of(*bits as i32) {
                    _ if enumeration.full_name == "google.protobuf.NullValue" => {
                        json.push_str("null");
                    }
                    Some(name) if !self.enums_as_ints => scalars::string(json, name),
                    _ => write!(json, "{}", *bits as i32)?,
                }
            }
            (Value::Number(bits), Type::Number(number)) => scalars::number(json, number, *bits)?,
            (Value::Number(_), _) => unreachable!("only numbers and enums are read as numbers"),
        }
        Ok(())
    }

    fn separate(&mut self) {
        if !self.json.ends_with(['{', '[']) {
            self.json.push(',');
        }
    }
}

/// Text from a record, fit for a message.
fn quote(text: &str) -> String {
    format!("{:?}", format!("{text:.200}"))
}
