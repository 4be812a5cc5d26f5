//! What is known of a table's columns.

use std::collections::HashMap;

use nativesource::arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use nativesource::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;
use crate::session::Session;
use crate::settings::Settings;

#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    pub dialect: Dialect,
    pub relation: String,
    pub columns: Vec<Column>,
}

/// A column, and the SQL that stands for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// `None` if the database does not compare the values as the contract does.
    pub kind: Option<Kind>,
    /// What the database has, whatever type the host reads it as.
    pub stored: Option<Kind>,
    /// Gives its values.
    pub value: String,
    /// Gives them in a form that compares, sorts and groups as the contract says.
    pub key: String,
    /// The bare column, for which an index may exist, if equal keys imply equal values of it.
    pub indexed: Option<String>,
}

/// The types that work is pushed down for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Boolean,
    Integer,
    Float,
    Double,
    Decimal { precision: u8, scale: i8 },
    Text,
    Binary,
    Date,
    Timestamp,
    TimestampNtz,
}

impl Kind {
    pub fn of(data_type: &DataType) -> Option<Self> {
        Some(match *data_type {
            DataType::Boolean => Self::Boolean,
            ref integer if integer.is_signed_integer() => Self::Integer,
            DataType::Float32 => Self::Float,
            DataType::Float64 => Self::Double,
            DataType::Decimal128(precision, scale) => Self::Decimal { precision, scale },
            DataType::Utf8 => Self::Text,
            DataType::Binary => Self::Binary,
            DataType::Date32 => Self::Date,
            DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => Self::Timestamp,
            DataType::Timestamp(TimeUnit::Microsecond, None) => Self::TimestampNtz,
            _ => return None,
        })
    }
}

impl Column {
    /// A column whose values are those of the bare column.
    pub fn plain(dialect: Dialect, field: &Field, comparable: bool) -> Self {
        let bare = dialect.column(field.name());
        let kind = Kind::of(field.data_type()).filter(|_| comparable);
        Self {
            name: field.name().clone(),
            kind,
            stored: kind,
            key: dialect.key(&bare, kind),
            indexed: Some(bare.clone()),
            value: bare,
        }
    }
}

impl Table {
    pub fn describe(settings: &Settings, session: &mut Session) -> Result<(Self, SchemaRef)> {
        let (dialect, relation) = (settings.dialect, settings.require_relation()?);
        let (fields, columns): (Vec<_>, _) =
            dialect.describe(session, relation)?.into_iter().unzip();
        let relation = relation.into();
        Ok((
            Self {
                dialect,
                relation,
                columns,
            },
            Schema::new(fields).into(),
        ))
    }

    /// A column that the host reads as another type is compared by the host.
    pub fn read_as(&self, asked: &Schema) -> Self {
        let asked: HashMap<_, _> = (asked.fields().iter())
            .map(|field| (field.name(), Kind::of(field.data_type())))
            .collect();
        let mut table = self.clone();
        for column in &mut table.columns {
            column.kind = column
                .kind
                .filter(|&kind| asked.get(&column.name).is_none_or(|&it| it == Some(kind)));
        }
        table
    }

    pub fn column(&self, name: &str) -> Result<&Column> {
        let column = self.columns.iter().find(|column| column.name == name);
        column.with_context(|| format!("there is no column '{name}'"))
    }

    /// The top-level column of a path, if work on it can be pushed down.
    pub fn comparable(&self, path: &[String]) -> Option<(&Column, Kind)> {
        let [name] = path else { return None };
        let column = self.column(name).ok()?;
        Some((column, column.kind?))
    }
}
