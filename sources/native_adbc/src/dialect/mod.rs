//! What differs between databases.

mod duckdb;
mod postgresql;
mod sqlite;

use nativesource::anyhow::anyhow;
use nativesource::arrow::array::{ArrayRef, StringArray};
use nativesource::arrow::datatypes::Field;
use nativesource::arrow::temporal_conversions::{date32_to_datetime, timestamp_us_to_datetime};
use nativesource::arrow::util::display::array_value_to_string;
use nativesource::predicate::Literal;
use nativesource::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::session::Session;
use crate::table::{Column, Kind, Table};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    Sqlite,
    DuckDb,
    PostgreSql,
    /// Nothing is known of how it compares values.
    Other {
        quote: char,
    },
}

/// What opens a database.
pub struct Login {
    pub options: Vec<(&'static str, String)>,
    /// The forms that secrets have in the options, by the secret's key, where the host would not know them.
    disguises: Vec<(&'static str, String)>,
}

impl Login {
    fn new(uri: String, others: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        Self {
            options: [("uri", uri.clone())].into_iter().chain(others).collect(),
            disguises: vec![("uri", uri)],
        }
    }

    /// `uri` is the user's own.
    pub fn redact(&self, message: String, uri: &str) -> String {
        let disguises = self.disguises.iter().filter(|(_, text)| !text.is_empty());
        let message = disguises.fold(message, |message, (key, text)| {
            message.replace(text, &format!("<{key}>"))
        });
        postgresql::hide_quoted_password(&message, uri)
    }
}

/// How a sum reaches us.
pub enum Sum {
    Whole(String),
    /// Two sums that cannot overflow: of the values' upper parts, which count `2^shift`, and of the rest.
    Split {
        upper: String,
        shift: i32,
        lower: String,
    },
}

impl Dialect {
    pub fn of(driver: &str) -> Self {
        match driver.strip_prefix("adbc_driver_").unwrap_or(driver) {
            "sqlite" => Self::Sqlite,
            "duckdb" => Self::DuckDb,
            "postgresql" => Self::PostgreSql,
            "bigquery" | "databricks" | "mysql" => Self::Other { quote: '`' },
            _ => Self::Other { quote: '"' },
        }
    }

    pub fn quote(self, name: &str) -> String {
        let quote = match self {
            Self::Other { quote } => quote,
            _ => '"',
        };
        format!(
            "{quote}{}{quote}",
            name.replace(quote, &format!("{quote}{quote}"))
        )
    }

    /// With the relation's alias, so that no database takes it for a string or for a column of the result.
    pub fn column(self, name: &str) -> String {
        format!("t.{}", self.quote(name))
    }

    /// Makes strings compare by their bytes.
    pub fn key(self, value: &str, kind: Option<Kind>) -> String {
        match (kind, self) {
            (Some(Kind::Text), Self::PostgreSql) => format!(r#"({value} COLLATE "C")"#),
            (Some(Kind::Text), _) => format!(r#"({value} COLLATE "binary")"#),
            _ => value.into(),
        }
    }

    pub fn login(self, uri: &str, username: Option<&str>, password: Option<&str>) -> Result<Login> {
        match self {
            Self::Sqlite => sqlite::login(uri),
            Self::DuckDb => Ok(duckdb::login(uri)),
            Self::PostgreSql => Ok(postgresql::login(uri, username, password)),
            Self::Other { .. } => {
                let given = [("username", username), ("password", password)];
                let given = given
                    .into_iter()
                    .filter_map(|(key, value)| Some((key, value?.into())));
                Ok(Login::new(uri.into(), given))
            }
        }
    }

    /// What each connection runs first.
    pub fn preamble(self) -> &'static [&'static str] {
        match self {
            Self::PostgreSql => postgresql::PREAMBLE,
            _ => &[],
        }
    }

    /// The option of a statement that makes its batches fit the processor's cache.
    pub fn batch_size(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Sqlite => Some(("adbc.sqlite.query.batch_rows", "8192")),
            Self::PostgreSql => Some(("adbc.postgresql.batch_size_hint_bytes", "1048576")),
            _ => None,
        }
    }

    /// A query for the name of the catalog that a connection reads.
    pub fn current_catalog(self) -> Option<&'static str> {
        match self {
            Self::Sqlite => Some("SELECT 'main'"),
            Self::DuckDb | Self::PostgreSql => Some("SELECT CAST(current_database() AS text)"),
            Self::Other { .. } => None,
        }
    }

    pub fn describe(self, session: &mut Session, relation: &str) -> Result<Vec<(Field, Column)>> {
        match self {
            Self::Sqlite => sqlite::describe(session, relation),
            Self::DuckDb => duckdb::describe(session, relation),
            Self::PostgreSql => postgresql::describe(session, relation),
            Self::Other { .. } => Ok((fields(session, relation)?.into_iter())
                .map(|field| (field.clone(), Column::plain(self, &field, false)))
                .collect()),
        }
    }

    /// The SQL for the parameter of this number, from 1, and the value to bind to it.
    pub fn parameter(self, number: usize, literal: &Literal) -> Option<(String, ArrayRef)> {
        if self == Self::Sqlite {
            return Some((format!("?{number}"), literal.to_array().ok()?));
        }
        let (data_type, text) = as_text(literal)?;
        let sql = match self {
            Self::PostgreSql => postgresql::parameter(number, &data_type),
            _ => duckdb::parameter(number, &data_type),
        };
        Some((sql, std::sync::Arc::new(StringArray::from(vec![text]))))
    }

    /// Gives the values to the database. Returns those that the query itself must be bound to.
    pub fn prepare(self, session: &mut Session, values: Vec<ArrayRef>) -> Result<Vec<ArrayRef>> {
        match self {
            Self::PostgreSql => postgresql::set_parameters(session, &values).map(|()| Vec::new()),
            _ => Ok(values),
        }
    }

    /// `None` if the database's sum could differ from the contract's.
    pub fn sum(self, value: &str, kind: Kind) -> Option<Sum> {
        // The partial sum has ten more digits, which is enough for ten billion rows.
        const MAX_PRECISION: u8 = 28;
        let whole = || Some(Sum::Whole(format!("sum({value})")));
        match (self, kind) {
            (Self::Sqlite, Kind::Integer) => Some(sqlite::sum_of_integers(value)),
            // It has no NaN for the sum of two infinities.
            (Self::Sqlite, _) => None,
            (Self::PostgreSql, Kind::Double) => Some(postgresql::sum_of_doubles(value)),
            (_, Kind::Float) => Some(Sum::Whole(format!("sum(CAST({value} AS float8))"))),
            (_, Kind::Integer | Kind::Double) => whole(),
            (_, Kind::Decimal { precision, .. }) if precision <= MAX_PRECISION => whole(),
            _ => None,
        }
    }
}

/// Starts and ends the text with which a query of ours fails on a value that it cannot give.
const REFUSAL: &str = "~nativesource~";

/// The SQL for that text. `reason` is SQL too.
fn refusal(position: usize, reason: &str) -> String {
    format!("'{REFUSAL}{position}{REFUSAL}' || {reason} || '{REFUSAL}'")
}

/// Puts such a failure into words, and passes on any other.
pub fn explain(error: Error, table: &Table) -> Error {
    let message = error.to_string();
    let mut parts = message.split(REFUSAL).skip(1);
    let column = parts
        .next()
        .and_then(|it| table.columns.get(it.parse::<usize>().ok()?));
    match column.zip(parts.next()) {
        Some((column, reason)) => anyhow!(
            "the column '{}' {reason}, which its type cannot hold. Give a query that converts such values, or makes them null with NULLIF",
            column.name
        ),
        None => error,
    }
}

/// The columns as the driver types them.
fn fields(session: &mut Session, relation: &str) -> Result<Vec<Field>> {
    let none = session.fetch(&format!("SELECT * FROM {relation} WHERE 1 = 0"), Vec::new())?;
    Ok(none
        .schema()
        .fields()
        .iter()
        .map(|field| Field::clone(field))
        .collect())
}

const BINARY: &str = "binary";

/// The name of a literal's type in PostgreSQL and DuckDB, and a text that both parse to its exact value.
/// That of a binary is hexadecimal.
fn as_text(literal: &Literal) -> Option<(String, String)> {
    // Other years have no one form in the two, or are in another calendar.
    let iso = |time: String| {
        (time.len() > 4 && time.as_bytes()[4] == b'-' && *time >= *"1583").then_some(time)
    };
    let time = |micros| iso(timestamp_us_to_datetime(micros)?.to_string());
    let shown = || array_value_to_string(&literal.to_array().ok()?, 0).ok();
    let (data_type, text) = match *literal {
        Literal::Boolean(value) => ("boolean", value.to_string()),
        Literal::Byte(_) | Literal::Short(_) | Literal::Integer(_) | Literal::Long(_) => {
            ("int8", shown()?)
        }
        Literal::Float(value) => ("float4", format!("{value:e}")),
        Literal::Double(value) => ("float8", format!("{value:e}")),
        Literal::Decimal {
            precision, scale, ..
        } => {
            return Some((format!("numeric({precision},{scale})"), shown()?));
        }
        Literal::String(ref text) if !text.contains('\0') => ("text", text.clone()),
        Literal::Binary(_) => (BINARY, shown()?),
        Literal::Date(days) => ("date", iso(date32_to_datetime(days)?.date().to_string())?),
        Literal::Timestamp(micros) => ("timestamptz", time(micros)? + "+00"),
        Literal::TimestampNtz(micros) => ("timestamp", time(micros)?),
        _ => return None,
    };
    Some((data_type.into(), text))
}
