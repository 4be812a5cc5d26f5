//! Which columns of a write become `key=value` directories, and whether a table has the same.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::tz::TimeZone;
use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::{FieldRef, SchemaRef};
use nativesource::{Context, Result, WriteRequest, ensure};

use super::directory_name;
use crate::directory_value::{self, NULL, unescape};
use crate::{ListedFile, key_type, keys};

/// That of a write without partition columns has no keys.
pub(super) struct Partitioning {
    pub keys: Vec<Key>,
    /// The positions of the other columns, which the files hold.
    pub others: Vec<usize>,
    /// The write as its files see it. Pyarrow fails on files that repeat their directories' columns.
    pub of_files: WriteRequest,
}

pub(super) struct Key {
    pub position: usize,
    pub field: FieldRef,
    type_name: &'static str,
}

impl Partitioning {
    pub fn new(request: &WriteRequest) -> Result<Self> {
        let key = |name: &String| Key::new(name, &request.schema).with_context(|| by(name));
        let keys: Vec<_> = Result::from_iter(request.partition_by.iter().map(key))?;
        let is_other = |at: &usize| keys.iter().all(|key| key.position != *at);
        let others = Vec::from_iter((0..request.schema.fields().len()).filter(is_other));
        ensure!(
            keys.is_empty() || !others.is_empty(),
            "cannot partition by every column, since the files need at least one"
        );
        let mut of_files = request.clone();
        of_files.schema = Arc::new(request.schema.project(&others)?);
        of_files.partition_by.clear();
        Ok(Self {
            keys,
            others,
            of_files,
        })
    }

    pub fn is_partitioned(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn names(&self) -> Vec<&str> {
        Vec::from_iter(self.keys.iter().map(Key::name))
    }

    /// What goes before the extension of each file.
    pub fn type_record(&self) -> String {
        key_type::record(&Vec::from_iter(self.keys.iter().map(|key| key.type_name)))
    }

    /// The directories of a row, joined by slashes.
    pub fn directory_of(&self, batch: &RecordBatch, row: usize) -> Result<String> {
        let names = self.keys.iter().map(|key| {
            let name = directory_name::of(key.name(), batch.column(key.position), row);
            name.with_context(|| by(key.name()))
        });
        Ok(names.collect::<Result<Vec<_>>>()?.join("/"))
    }

    pub fn directory_of_nulls(&self) -> String {
        Vec::from_iter(self.names().into_iter().map(directory_name::of_null)).join("/")
    }

    /// Fails unless a file of the table lies in directories of these keys, with values of their types.
    pub fn check_layout(&self, file: &ListedFile) -> Result<()> {
        let path = file.path.display();
        let pairs = file.directories.iter().map(|name| name.split_once('='));
        let found = pairs.clone().map(|pair| pair.map(|(key, _)| key));
        ensure!(
            found.clone().eq(self.names().into_iter().map(Some)),
            "it is not partitioned by {:?} but {}, as {path} shows",
            self.names(),
            match Option::<Vec<_>>::from_iter(found) {
                Some(keys) if !keys.is_empty() => format!("by {keys:?}"),
                _ => "has files outside any partition".into(),
            }
        );
        let innermost_first = self.keys.iter().rev().zip(pairs.rev().flatten());
        for (below, (key, (name, text))) in innermost_first.enumerate() {
            let parses = || directory_value::parse(text, key.field.data_type(), &TimeZone::UTC);
            ensure!(
                match key_type::recorded_name(&file.path, below) {
                    Some(recorded) => recorded == key.type_name,
                    None => parses().is_some(),
                },
                "its directories have another type than {} in the column '{name}', as {path} shows",
                key.type_name
            );
        }
        Ok(())
    }
}

impl Key {
    fn new(name: &str, schema: &SchemaRef) -> Result<Self> {
        let (position, field) = schema.fields().find(name).context("no such column")?;
        directory_name::check_key(name)?;
        let is_namesake = |other: &&FieldRef| keys::is_same(other.name(), name, false);
        ensure!(
            schema.fields().iter().filter(is_namesake).count() == 1,
            "readers would confuse it with another column, since they ignore case"
        );
        let data_type = field.data_type();
        let type_name = key_type::name_of(data_type).with_context(|| {
            format!(
                "a directory cannot keep the type {data_type}. Use a string, an integer, a \
                 boolean, a date, or a timestamp in microseconds"
            )
        })?;
        Ok(Self {
            position,
            field: field.clone(),
            type_name,
        })
    }

    fn name(&self) -> &str {
        self.field.name()
    }
}

/// How a table spells its directories. Writers escape differently, and a value should keep one directory.
pub(super) struct Spellings<'a>(HashMap<String, &'a str>);

impl<'a> Spellings<'a> {
    pub fn of(files: &'a [ListedFile]) -> Self {
        let names = files.iter().flat_map(|file| &file.directories);
        let pairs = names.map(|name| (unescape(name), name.as_str()));
        // With an escape, that text is not a null.
        let pairs = pairs.filter(|(plain, _)| !plain.ends_with(NULL));
        Self(pairs.collect())
    }

    pub fn respell(&self, directory: &str) -> String {
        let respell = |name| self.0.get(&unescape(name)).copied().unwrap_or(name);
        Vec::from_iter(directory.split('/').map(respell)).join("/")
    }
}

fn by(name: &str) -> String {
    format!("cannot partition by '{name}'")
}
