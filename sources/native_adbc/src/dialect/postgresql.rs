//! PostgreSQL.

use std::collections::HashMap;
use std::ops::Range;

use nativesource::Result;
use nativesource::arrow::array::ArrayRef;
use nativesource::arrow::datatypes::{DataType, Field};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{BINARY, Dialect, Login, Sum, fields, refusal};
use crate::session::Session;
use crate::table::Column;

/// All in one transaction, since a pooler may give each transaction another client's session.
pub const PREAMBLE: &[&str] = &[
    "BEGIN READ ONLY",
    "SET LOCAL client_encoding = 'UTF8'",
    // A scan could otherwise start in the middle, and a host that resumes one counts on its order.
    "SET LOCAL synchronize_seqscans = off",
];

/// Others have rules of their own, such as the padding of `bpchar` and the order of an enum.
const COMPARABLE: [&str; 11] = [
    "bool",
    "int2",
    "int4",
    "int8",
    "float4",
    "float8",
    "numeric",
    "bytea",
    "date",
    "timestamp",
    "timestamptz",
];
const TEXTS: [&str; 2] = ["text", "varchar"];
/// The driver gives these as they are too.
const FAITHFUL: [&str; 7] = [
    "bpchar", "name", "uuid", "json", "jsonb", "time", "interval",
];

/// The driver takes a user and a password only within its URI, which may also be a list of keywords.
pub fn login(uri: &str, username: Option<&str>, password: Option<&str>) -> Login {
    let is_url = uri.starts_with("postgresql://") || uri.starts_with("postgres://");
    let escape = |value: &str| match is_url {
        true => utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
        false => format!("'{}'", value.replace('\\', r"\\").replace('\'', r"\'")),
    };
    let mut whole = uri.to_owned();
    for (key, value) in [("user", username), ("password", password)] {
        let separator = match is_url {
            true if whole.ends_with(['?', '&']) => "",
            true if whole.contains('?') => "&",
            true => "?",
            false => " ",
        };
        whole.extend(value.map(|value| format!("{separator}{key}={}", escape(value))));
    }
    let mut login = Login::new(whole, []);
    login
        .disguises
        .extend(password.map(|it| ("password", escape(it))));
    login
}

/// The parts of a URI that may be a password.
fn password_spans(uri: &str) -> Vec<Range<usize>> {
    let after = |start: usize, mark: &str| Some(start + uri[start..].find(mark)? + mark.len());
    let in_userinfo = after(0, "//")
        .and_then(|user| after(user, ":"))
        .zip(uri.rfind('@'));
    let as_keyword = after(0, "password").zip(Some(uri.len()));
    (in_userinfo.into_iter().chain(as_keyword))
        .map(|(start, end)| start..end)
        .collect()
}

/// The client library quotes the piece of a URI that it cannot parse or resolve, which may start in a password.
pub fn hide_quoted_password(message: &str, uri: &str) -> String {
    let spans = password_spans(uri);
    let is_secret = |piece: &str| {
        let mut starts = uri.match_indices(piece).map(|(start, _)| start);
        !piece.is_empty() && starts.any(|start| spans.iter().any(|span| span.contains(&start)))
    };
    let pieces = message
        .split('"')
        .map(|it| if is_secret(it) { "<password>" } else { it });
    Vec::from_iter(pieces).join("\"")
}

pub fn describe(session: &mut Session, relation: &str) -> Result<Vec<(Field, Column)>> {
    // The collation C orders strings by the bytes that the server stores.
    let is_utf8 = session.text("SELECT current_setting('server_encoding')")? == "UTF8";
    let describe = |(position, field): (usize, Field)| {
        let name = field
            .metadata()
            .get("POSTGRESQL:type")
            .map_or("", String::as_str);
        let bare = Dialect::PostgreSql.column(field.name());
        let (field, value) = represent(&field, name, &bare);
        let comparable = match field.data_type() {
            DataType::Utf8 => is_utf8 && TEXTS.contains(&name),
            _ => COMPARABLE.contains(&name),
        };
        let mut column = Column::plain(Dialect::PostgreSql, &field, comparable);
        column.value = match field.data_type() {
            DataType::List(_) => one_dimension(&bare, &value, position),
            _ => value,
        };
        (field, column)
    };
    Ok(fields(session, relation)?
        .into_iter()
        .enumerate()
        .map(describe)
        .collect())
}

/// The field for a column of the type of this name, and the SQL for its values. The driver gives most
/// other types as the server's own bytes, and `oid` and `money` as other numbers, so they are read as text.
fn represent(sent: &Field, name: &str, bare: &str) -> (Field, String) {
    let is_faithful = |name| {
        name != "numeric"
            && [&COMPARABLE[..], &TEXTS, &FAITHFUL]
                .concat()
                .contains(&name)
    };
    let field = |data_type| Field::new(sent.name(), data_type, true);
    match (sent.data_type(), name.strip_prefix('_')) {
        _ if name == "numeric" => (field(decimal(sent).unwrap_or(DataType::Utf8)), bare.into()),
        (DataType::List(_), Some(element)) if !is_faithful(element) => (
            field(DataType::new_list(DataType::Utf8, true)),
            format!("CAST({bare} AS text[])"),
        ),
        (data_type, element) if is_faithful(element.unwrap_or(name)) => {
            let extension = sent
                .metadata()
                .iter()
                .filter(|(key, _)| key.starts_with("ARROW:"));
            let extension =
                HashMap::from_iter(extension.map(|(key, value)| (key.clone(), value.clone())));
            (
                field(data_type.clone()).with_metadata(extension),
                bare.into(),
            )
        }
        _ => (field(DataType::Utf8), format!("CAST({bare} AS text)")),
    }
}

/// Fails on an array of several dimensions, which the driver would flatten. A cast's error quotes its text.
fn one_dimension(bare: &str, value: &str, position: usize) -> String {
    let refusal = refusal(
        position,
        &format!("'holds an array of ' || array_ndims({bare}) || ' dimensions'"),
    );
    let failure = format!("CASE WHEN CAST({refusal} AS boolean) THEN {value} END");
    format!("CASE WHEN array_ndims({bare}) > 1 THEN {failure} ELSE {value} END")
}

/// The type of a `numeric` that has a precision. The driver sends its values as text.
fn decimal(field: &Field) -> Option<DataType> {
    let modifier: u32 = field.metadata().get("POSTGRESQL:typmod")?.parse().ok()?;
    let modifier = modifier.checked_sub(4)?;
    // The scale is a signed number of 11 bits, and may lie beyond the precision.
    let (digits, scale) = (
        (modifier >> 16) as i32,
        ((modifier & 0x7ff) as i32 ^ 1024) - 1024,
    );
    let (precision, scale) = ((digits - scale.min(0)).max(scale), scale.max(0));
    match precision {
        ..=38 => Some(DataType::Decimal128(precision as u8, scale as i8)),
        39..=76 => Some(DataType::Decimal256(precision as u8, scale as i8)),
        _ => None,
    }
}

/// The driver holds the whole result of a query with parameters in memory, and streams any other. So the
/// values are bound to settings of the transaction, and the query reads each once.
pub fn parameter(number: usize, data_type: &str) -> String {
    let text = format!("current_setting('nativesource.value_{number}')");
    match data_type {
        BINARY => format!("(SELECT decode({text}, 'hex'))"),
        _ => format!("(SELECT CAST({text} AS {data_type}))"),
    }
}

pub fn set_parameters(session: &mut Session, values: &[ArrayRef]) -> Result<()> {
    const MAX_COLUMNS: usize = 1000;
    for (before, values) in (0..).step_by(MAX_COLUMNS).zip(values.chunks(MAX_COLUMNS)) {
        let calls = (1..=values.len()).map(|index| {
            format!(
                "set_config('nativesource.value_{}', ${index}, true)",
                before + index
            )
        });
        session.fetch(
            &format!("SELECT {}", Vec::from_iter(calls).join(", ")),
            values.to_vec(),
        )?;
    }
    Ok(())
}

/// PostgreSQL fails where a sum would be infinite, so the largest values are scaled down, exactly.
pub fn sum_of_doubles(value: &str) -> Sum {
    const SHIFT: i32 = 128;
    let large = format!("abs({value}) > float8 '1e250'");
    Sum::Split {
        upper: format!("sum({value} / power(float8 '2', {SHIFT})) FILTER (WHERE {large})"),
        shift: SHIFT,
        lower: format!("sum({value}) FILTER (WHERE NOT {large})"),
    }
}
