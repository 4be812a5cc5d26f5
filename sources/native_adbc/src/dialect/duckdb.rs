//! DuckDB.

use nativesource::Result;
use nativesource::arrow::datatypes::{DataType, Field};

use super::{BINARY, Dialect, Login, fields};
use crate::session::Session;
use crate::table::Column;

/// Others arrive as an Arrow type that is ordered otherwise, such as UUID as a string.
const COMPARABLE: [&str; 13] = [
    "BOOLEAN",
    "TINYINT",
    "SMALLINT",
    "INTEGER",
    "BIGINT",
    "FLOAT",
    "DOUBLE",
    "DECIMAL",
    "VARCHAR",
    "BLOB",
    "DATE",
    "TIMESTAMP",
    "TIMESTAMP WITH TIME ZONE",
];

/// With access to other files, a query could write them or load one as an extension.
pub fn login(uri: &str) -> Login {
    let options = [
        ("access_mode", "READ_ONLY"),
        ("enable_external_access", "false"),
        ("lock_configuration", "true"),
    ];
    Login::new(uri.into(), options.map(|(key, value)| (key, value.into())))
}

pub fn describe(session: &mut Session, relation: &str) -> Result<Vec<(Field, Column)>> {
    let fields = fields(session, relation)?;
    let types = session.texts(&format!(
        "SELECT column_type FROM (DESCRIBE SELECT * FROM {relation})"
    ))?;
    let describe = |(field, data_type): (Field, String)| {
        let comparable = data_type
            .split('(')
            .next()
            .is_some_and(|it| COMPARABLE.contains(&it));
        let field = match *field.data_type() {
            // The driver names the machine's zone.
            DataType::Timestamp(unit, Some(_)) => {
                field.with_data_type(DataType::Timestamp(unit, Some("UTC".into())))
            }
            _ => field,
        };
        let mut column = Column::plain(Dialect::DuckDb, &field, comparable);
        // The driver passes the bits of these on as a decimal, whether or not they fit one.
        if let Some(lists) = data_type.trim_start_matches('U').strip_prefix("HUGEINT") {
            column.value = format!("CAST({} AS DECIMAL(38,0){lists})", column.value);
        }
        (field, column)
    };
    Ok(fields
        .into_iter()
        .zip(types.concat())
        .map(describe)
        .collect())
}

pub fn parameter(number: usize, data_type: &str) -> String {
    let text = format!("CAST(${number} AS text)");
    match data_type {
        BINARY => format!("from_hex({text})"),
        _ => format!("CAST({text} AS {data_type})"),
    }
}
