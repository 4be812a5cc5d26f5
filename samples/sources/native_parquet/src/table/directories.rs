//! `key=value` directories as columns.

use std::collections::HashMap;
use std::path::PathBuf;

use arrow::datatypes::{FieldRef, Schema};
use file_listing::ListedFile;
use jiff::tz::TimeZone;
use nativesource::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::directory_value;
use crate::format::Constants;
use crate::settings::Case;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DataFile {
    pub path: PathBuf,
    pub size: u64,
    /// One for each of the table's keys, still escaped.
    pub values: Vec<String>,
}

/// Returns the keys, which must be the same for all files, and each file's values.
pub(super) fn parse(listed: Vec<ListedFile>) -> Result<(Vec<String>, Vec<DataFile>)> {
    let folded = |keys: &[String]| keys.iter().map(|k| k.to_lowercase()).collect::<Vec<_>>();
    let mut table_keys = Vec::new();
    let mut files: Vec<DataFile> = Vec::with_capacity(listed.len());
    for file in listed {
        let (keys, values) = pairs(&file)?;
        match files.first() {
            None => table_keys = keys,
            Some(first) => ensure!(
                keys == table_keys || folded(&keys) == folded(&table_keys),
                "the directories give conflicting columns: {table_keys:?} for {}, but {keys:?} for {}",
                first.path.display(),
                file.path.display()
            ),
        }
        files.push(DataFile {
            path: file.path,
            size: file.size,
            values,
        });
    }
    Ok((table_keys, files))
}

fn pairs(file: &ListedFile) -> Result<(Vec<String>, Vec<String>)> {
    let (mut keys, mut values) = (Vec::<String>::new(), Vec::new());
    let path = file.path.display();
    for (key, value) in file.directories.iter().filter_map(|d| d.split_once('=')) {
        ensure!(
            !key.is_empty(),
            "the directory '{key}={value}' needs a key, in {path}"
        );
        let key = directory_value::unescape(key);
        ensure!(
            keys.iter().all(|k| k.to_lowercase() != key.to_lowercase()),
            "two directories give the column '{key}', in {path}"
        );
        keys.push(key);
        values.push(value.to_owned());
    }
    Ok((keys, values))
}

/// The columns of a scan that come from directories.
pub(super) struct DirectoryColumns {
    /// Each with its position in the scan, and that of its key.
    columns: Vec<(usize, usize, FieldRef)>,
    time_zone: TimeZone,
}

impl DirectoryColumns {
    pub fn new(
        keys: &[String],
        schema: &Schema,
        time_zone: Option<&str>,
        case: Case,
    ) -> Result<Self> {
        let keys: HashMap<_, _> = keys.iter().map(|key| case.key(key)).zip(0..).collect();
        let fields = schema.fields().iter().enumerate();
        let columns = fields.filter_map(|(at, field)| {
            Some((at, *keys.get(&case.key(field.name()))?, field.clone()))
        });
        Ok(Self {
            columns: columns.collect(),
            time_zone: directory_value::time_zone(time_zone)?,
        })
    }

    pub fn constants(&self, file: &DataFile) -> Result<Constants> {
        let mut constants = Constants::new();
        for (at, key, field) in &self.columns {
            let text = &file.values[*key];
            let value = directory_value::parse(text, field.data_type(), &self.time_zone);
            let value = value.with_context(|| {
                format!(
                    "the directory value '{text}' does not fit the column '{}' of type {}, in {}",
                    field.name(),
                    field.data_type(),
                    file.path.display()
                )
            })?;
            constants.insert(*at, value);
        }
        Ok(constants)
    }
}
