//! SQLite, in which any column may hold a value of any type.

use std::path::Path;

use nativesource::arrow::datatypes::{DataType, Field};
use nativesource::{Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Dialect, Login, Sum, refusal};
use crate::session::Session;
use crate::table::{Column, Kind};

/// How many values decide the type of a column that declares none.
const SAMPLE: usize = 1000;

pub fn login(uri: &str) -> Result<Login> {
    let uri = if uri.starts_with("file:") {
        let (uri, _fragment) = uri.split_once('#').unwrap_or((uri, ""));
        format!("{uri}{}", if uri.contains('?') { '&' } else { '?' })
    } else {
        // The driver would say that it is out of memory.
        ensure!(
            Path::new(uri).is_file(),
            "cannot connect: the option 'uri' names no file"
        );
        format!("file:{}?", utf8_percent_encode(uri, NON_ALPHANUMERIC))
    };
    Ok(Login::new(uri + "mode=ro", []))
}

pub fn describe(session: &mut Session, relation: &str) -> Result<Vec<(Field, Column)>> {
    // A view has the declared types of a query's columns too. It is gone with the connection.
    session.run(&format!(
        "CREATE TEMP VIEW nativesource_columns AS SELECT * FROM {relation}"
    ))?;
    let columns = session
        .texts("SELECT name, upper(type) FROM pragma_table_info('nativesource_columns', 'temp')")?;
    let is_utf8 = session.text("SELECT encoding FROM pragma_encoding")? == "UTF-8";
    let mut described = Vec::new();
    for (position, (name, declared)) in columns[0].iter().zip(&columns[1]).enumerate() {
        let bare = Dialect::Sqlite.column(name);
        let declared_type = declared_type(declared);
        let data_type = match declared_type.clone() {
            Some(data_type) => data_type,
            None => sampled_type(session, relation, &bare, declared)?,
        };
        let kind = Kind::of(&data_type).filter(|&kind| is_utf8 || kind != Kind::Text);
        let value = checked(&bare, &data_type, position);
        let column = Column {
            name: name.clone(),
            kind,
            stored: Kind::of(&data_type),
            key: Dialect::Sqlite.key(&value, kind),
            indexed: declared_type.map(|_| bare),
            value,
        };
        described.push((Field::new(name, data_type, true), column));
    }
    Ok(described)
}

/// SQLite's rules for affinity, where they settle a type.
fn declared_type(declared: &str) -> Option<DataType> {
    let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    if has(&["INT"]) {
        Some(DataType::Int64)
    } else if has(&["CHAR", "CLOB", "TEXT"]) {
        Some(DataType::Utf8)
    } else {
        has(&["REAL", "FLOA", "DOUB", "DECIMAL", "NUMERIC"]).then_some(DataType::Float64)
    }
}

fn sampled_type(
    session: &mut Session,
    relation: &str,
    bare: &str,
    declared: &str,
) -> Result<DataType> {
    let sample = format!(
        "SELECT typeof({bare}) AS class FROM {relation} WHERE {bare} IS NOT NULL LIMIT {SAMPLE}"
    );
    let classes = session.text(&format!(
        "SELECT group_concat(DISTINCT class) FROM ({sample})"
    ))?;
    Ok(match classes.as_str() {
        "" if declared == "BLOB" => DataType::Binary,
        "integer" => DataType::Int64,
        "real" | "integer,real" | "real,integer" => DataType::Float64,
        _ if classes.contains("blob") => DataType::Binary,
        _ => DataType::Utf8,
    })
}

/// Gives values of one type, or fails. So a filter cannot pass a value that a read would refuse.
fn checked(bare: &str, data_type: &DataType, position: usize) -> String {
    let (fits, value) = match data_type {
        DataType::Int64 => (format!("typeof({bare}) = 'integer'"), bare.to_owned()),
        DataType::Float64 => (
            format!(
                "typeof({bare}) = 'real' OR typeof({bare}) = 'integer' AND {bare} = CAST({bare} AS REAL)"
            ),
            format!("CAST({bare} AS REAL)"),
        ),
        DataType::Binary => (
            format!("typeof({bare}) IN ('blob', 'text')"),
            format!("CAST({bare} AS BLOB)"),
        ),
        _ => (
            format!("typeof({bare}) <> 'blob'"),
            format!("CAST({bare} AS TEXT)"),
        ),
    };
    // Only a trigger can raise an error, but a bad JSON path is quoted in one.
    let refusal = refusal(
        position,
        &format!("'holds a value of the class ' || typeof({bare})"),
    );
    let failure = format!("json_extract('{{}}', {refusal})");
    format!("CASE WHEN {fits} THEN {value} WHEN typeof({bare}) <> 'null' THEN {failure} END")
}

/// SQLite fails where a sum leaves 64 bits.
pub fn sum_of_integers(value: &str) -> Sum {
    Sum::Split {
        upper: format!("sum({value} >> 32)"),
        shift: 32,
        lower: format!("sum({value} & 4294967295)"),
    }
}
