//! The types that a write may partition by, and their record in the names of its files.
//!
//! A directory's name does not say whether `7` is a string or which integer it is. So a file below such
//! directories ends as `….keys1-string-date.parquet` does, where 1 is the version of this form. Unlike a
//! note beside the files, that is published with them, and costs a scan no read.

use std::path::Path;

use nativesource::arrow::datatypes::{DataType, TimeUnit};

const MARK: &str = "keys1-";

fn all() -> [(&'static str, DataType); 9] {
    let timestamp = |zone| DataType::Timestamp(TimeUnit::Microsecond, zone);
    [
        ("string", DataType::Utf8),
        ("boolean", DataType::Boolean),
        ("tinyint", DataType::Int8),
        ("smallint", DataType::Int16),
        ("int", DataType::Int32),
        ("bigint", DataType::Int64),
        ("date", DataType::Date32),
        ("timestamp", timestamp(Some("UTC".into()))),
        ("timestamp_ntz", timestamp(None)),
    ]
}

/// `None` if a directory cannot keep the type. Instants have one name, whatever their zone.
pub(crate) fn name_of(data_type: &DataType) -> Option<&'static str> {
    match data_type {
        DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => Some("timestamp"),
        _ => (all().into_iter()).find_map(|(name, known)| (known == *data_type).then_some(name)),
    }
}

/// What goes before a file's extension.
pub(crate) fn record(names: &[&str]) -> String {
    format!(".{MARK}{}", names.join("-"))
}

/// The name that a file records for the key that has so many others below it. It counts from the file,
/// since a scan or a write may start at any level of a table.
pub(crate) fn recorded_name(file: &Path, keys_below: usize) -> Option<&str> {
    let mut parts = file.file_name()?.to_str()?.split('.');
    let names = parts.find_map(|part| part.strip_prefix(MARK))?;
    names.rsplit('-').nth(keys_below)
}

/// The type of that key, if all files record the same.
pub(crate) fn recorded<'a>(
    files: impl Iterator<Item = &'a Path>,
    keys_below: usize,
) -> Option<DataType> {
    let mut names = files.map(|file| recorded_name(file, keys_below));
    let first = names.next()??;
    let (_, data_type) = all().into_iter().find(|(name, _)| *name == first)?;
    names.all(|name| name == Some(first)).then_some(data_type)
}
