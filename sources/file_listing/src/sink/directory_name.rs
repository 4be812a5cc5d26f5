//! Spelling a value in a `key=value` directory, so that Spark, pyarrow and DuckDB read it as we do.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use nativesource::arrow::array::{Array, AsArray};
use nativesource::arrow::datatypes::{DataType, Date32Type, TimestampMicrosecondType};
use nativesource::arrow::util::display::array_value_to_string;
use nativesource::{Context, Result, ensure};

use crate::directory_value::{EPOCH, NULL, double};

/// The limit of common file systems.
const MAX_BYTES: usize = 255;
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// Readers differ on escapes in a key, and pass over directories that start like hidden ones.
pub(super) fn check_key(key: &str) -> Result<()> {
    ensure!(
        !key.is_empty() && !key.starts_with(['.', '_']) && !key.contains(is_special),
        "a directory's name cannot start with that name. Rename the column"
    );
    Ok(())
}

pub(super) fn of_null(key: &str) -> String {
    format!("{key}={NULL}")
}

/// The column has one of the types of `key_type`.
pub(super) fn of(key: &str, column: &dyn Array, row: usize) -> Result<String> {
    if column.is_null(row) {
        return Ok(of_null(key));
    }
    let value = match column.data_type() {
        DataType::Utf8 => string(column.as_string::<i32>().value(row))?,
        DataType::Date32 => {
            let days = i64::from(column.as_primitive::<Date32Type>().value(row));
            let time = civil(SignedDuration::from_secs(days * SECONDS_PER_DAY))?;
            time.date().to_string()
        }
        // Spark would take a time with a space in place of the T for one of its session's zone.
        DataType::Timestamp(_, zone) => {
            let micros = column.as_primitive::<TimestampMicrosecondType>().value(row);
            let time = civil(SignedDuration::from_micros(micros))?;
            let zone = if zone.is_some() { "Z" } else { "" };
            escape(&format!("{time}{zone}"), false)
        }
        _ => array_value_to_string(column, row)?,
    };
    let name = format!("{key}={value}");
    ensure!(
        name.len() <= MAX_BYTES,
        "a value needs a directory name of {} bytes, and the limit is {MAX_BYTES}",
        name.len()
    );
    Ok(name)
}

fn civil(since_epoch: SignedDuration) -> Result<DateTime> {
    let time = EPOCH.checked_add(since_epoch).ok();
    (time.filter(|time| time.year() >= 1)).context("a value is outside the years 1 to 9999")
}

fn string(text: &str) -> Result<String> {
    ensure!(
        !text.is_empty(),
        "a value is the empty string, which Spark cannot read from a directory. Replace it with a \
         null or with some text"
    );
    ensure!(
        text != NULL,
        "a value is the text {NULL}, which stands for a null in a directory"
    );
    // Spark would read 007 as 7, and DuckDB would read NULL as a null. Both decide before they unescape.
    let prints_back = text.parse::<i64>().is_ok_and(|it| it.to_string() == text);
    let is_mistaken = (double(text).is_some() && !prints_back) || text.eq_ignore_ascii_case("null");
    // Hadoop hides names with this ending.
    Ok(escape(text, is_mistaken).replace("._COPYING_", "%2E_COPYING_"))
}

/// Only ASCII is escaped, since Spark reads each `%XX` as one character.
fn escape(text: &str, with_first: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match is_special(character) || (with_first && at == 0) {
            true => _ = write!(escaped, "%{:02X}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped
}

/// Those that Hive escapes.
fn is_special(character: char) -> bool {
    character.is_ascii_control() || "\"#%'*/:=?[\\]^{".contains(character)
}
