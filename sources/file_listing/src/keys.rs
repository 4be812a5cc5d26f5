//! The keys of a table's `key=value` directories.

use jiff::tz::TimeZone;
use nativesource::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{ListedFile, directory_value};

/// The names of the columns that directories give, as they travel to the tasks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keys {
    names: Vec<String>,
    /// That of timestamps in the names. `None` if it is that of a session, and unknown.
    time_zone: Option<String>,
}

impl Keys {
    pub(crate) fn new(names: Vec<String>, time_zone: Option<String>) -> Self {
        Self { names, time_zone }
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn time_zone(&self) -> Result<TimeZone> {
        let unknown = "its directories hold a timestamp, so the option 'timeZone' must name a zone";
        directory_value::time_zone(self.time_zone.as_deref().context(unknown)?)
    }
}

/// The one of `names` that a key stands for: itself, or else the first that differs only in case.
pub(crate) fn find<'a>(
    key: &str,
    mut names: impl Iterator<Item = &'a str> + Clone,
    case_sensitive: bool,
) -> Option<&'a str> {
    let exact = names.clone().find(|name| *name == key);
    exact.or_else(|| names.find(|name| is_same(name, key, case_sensitive)))
}

pub(crate) fn is_same(one: &str, other: &str, case_sensitive: bool) -> bool {
    let folded = |name| str::chars(name).flat_map(char::to_lowercase);
    one == other || (!case_sensitive && folded(one).eq(folded(other)))
}

/// Returns the keys, which must be the same for all files, and each file's values.
pub(crate) fn parse(
    files: &[ListedFile],
    case_sensitive: bool,
) -> Result<(Vec<String>, Vec<Vec<String>>)> {
    let (mut table_keys, mut all_values) = (None, Vec::with_capacity(files.len()));
    for file in files {
        let (keys, values) = pairs(file)?;
        let table_keys = table_keys.get_or_insert_with(|| keys.clone());
        let mut both = keys.iter().zip(&*table_keys);
        ensure!(
            keys.len() == table_keys.len() && both.all(|(a, b)| is_same(a, b, case_sensitive)),
            "the directories give conflicting columns: {table_keys:?} for {}, but {keys:?} for {}. \
             To read the files without such columns, set 'recursiveFileLookup'",
            files[0].path.display(),
            file.path.display()
        );
        all_values.push(values);
    }
    Ok((table_keys.unwrap_or_default(), all_values))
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
            !keys.iter().any(|other| is_same(other, &key, false)),
            "two directories give the column '{key}', in {path}"
        );
        keys.push(key);
        values.push(value.to_owned());
    }
    Ok((keys, values))
}
