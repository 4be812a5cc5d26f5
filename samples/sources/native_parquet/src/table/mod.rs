//! A set of files as one table: its options, its files and its schema.

mod directories;
mod directory_value;
mod plan;
mod reader;

use std::num::NonZeroU64;
use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};
use file_listing::Paths;
use nativesource::{Context, Options, Result, ensure};

use crate::format;
use directories::DataFile;
pub(crate) use plan::plan;
pub use reader::TableReader;

pub(crate) struct Settings {
    paths: Paths,
    partition_bytes: Option<NonZeroU64>,
    time_zone: Option<String>,
}

impl Settings {
    pub fn parse(options: &Options) -> Result<Self> {
        options.refuse_unknown(&["path", "paths", "partitionBytes", "timeZone"])?;
        let partition_bytes = options.parse("partitionBytes").ok();
        let time_zone = options.get("timeZone");
        directory_value::time_zone(time_zone)?;
        Ok(Self {
            paths: Paths::from_options(options.get("path"), options.get("paths"))?,
            partition_bytes: partition_bytes
                .context("the option 'partitionBytes' must be a whole number above zero")?,
            time_zone: time_zone.map(str::to_owned),
        })
    }
}

pub(crate) struct Table {
    paths: Paths,
    /// The names of the columns that directories give.
    keys: Vec<String>,
    files: Vec<DataFile>,
}

impl Table {
    pub fn list(settings: &Settings) -> Result<Self> {
        let mut listed = settings.paths.list()?;
        // Spark passes over empty files. If there is nothing else, they are reported as cut off.
        if listed.iter().any(|file| file.size > 0) {
            listed.retain(|file| file.size > 0);
        }
        let (keys, files) = directories::parse(listed)?;
        Ok(Self {
            paths: settings.paths.clone(),
            keys,
            files,
        })
    }

    /// The columns of the first file, then those of the directories. A column that is in both keeps
    /// its place in the file, and takes its type and values from the directories.
    pub fn schema(&self) -> Result<SchemaRef> {
        ensure!(
            !self.files.is_empty(),
            "there are no files in {}, so its schema is unknown",
            self.paths
        );
        let others = self.files[1..].iter().map(|file| file.path.as_path());
        let mut fields = format::infer_fields(&self.files[0].path, others)?;
        for (at, key) in self.keys.iter().enumerate() {
            let values = self.files.iter().map(|file| file.values[at].as_str());
            let column = Field::new(key, directory_value::infer_type(values), true);
            let name = key.to_lowercase();
            match fields.iter_mut().find(|f| f.name().to_lowercase() == name) {
                Some(field) => *field = column,
                None => fields.push(column),
            }
        }
        Ok(Arc::new(Schema::new(fields)))
    }
}
