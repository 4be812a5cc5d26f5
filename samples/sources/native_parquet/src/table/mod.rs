//! A set of files as one table: its options, its files and its schema.

mod directories;
mod directory_value;
mod estimate;
mod plan;
mod reader;

use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};
use file_listing::Paths;
use jiff::tz::TimeZone;
use nativesource::{Context, Options, Result, ensure};

use crate::format::{self, Constants, Decoder};
use crate::settings::{self, InferenceSettings, ReadSettings};
use directories::{DataFile, DirectoryColumns};
pub(crate) use estimate::estimate;
pub(crate) use plan::plan;
pub use reader::TableReader;

pub(crate) const OPTIONS: &[&str] = &["path", "paths", "partitionBytes"];

pub(crate) struct Table {
    paths: Paths,
    settings: ReadSettings,
    inference: InferenceSettings,
    partition_bytes: Option<usize>,
    /// Tasks on other machines must read directory names in the zone that pruned them here.
    time_zone: Option<String>,
    /// The names of the columns that directories give.
    keys: Vec<String>,
    files: Vec<DataFile>,
}

impl Table {
    pub fn list(options: &Options) -> Result<Self> {
        let paths = Paths::from_options(options.get("path"), options.get("paths"))?;
        let settings = ReadSettings::parse(options)?;
        let inference = InferenceSettings::parse(options)?;
        let partition_bytes = settings::count(options, "partitionBytes")?;
        let time_zone = options.get("timeZone");
        directory_value::time_zone(time_zone)?;
        let system_zone = || TimeZone::try_system().ok()?.iana_name().map(str::to_owned);

        let mut listed = paths.list()?;
        // Spark passes over empty files. If there is nothing else, they are reported as cut off.
        if listed.iter().any(|file| file.size > 0) {
            listed.retain(|file| file.size > 0);
        }
        let (keys, files) = directories::parse(listed)?;
        Ok(Self {
            paths,
            settings,
            inference,
            partition_bytes,
            time_zone: time_zone.map(str::to_owned).or_else(system_zone),
            keys,
            files,
        })
    }

    /// The files that their directories do not rule out, with the values of those.
    fn matching_files(&self, decoder: &Decoder) -> Result<Vec<(&DataFile, Constants)>> {
        let (time_zone, case) = (self.time_zone.as_deref(), self.settings.case);
        let directories = DirectoryColumns::new(&self.keys, decoder.schema(), time_zone, case)?;
        let mut files = Vec::new();
        for file in &self.files {
            let constants = directories.constants(file)?;
            if decoder.may_match(&constants) {
                files.push((file, constants));
            }
        }
        Ok(files)
    }

    /// The columns of the files, then those of the directories. A column that is in both keeps
    /// its place in the file, and takes its type and values from the directories.
    pub fn schema(&self) -> Result<SchemaRef> {
        ensure!(
            !self.files.is_empty(),
            "there are no files in {}, so its schema is unknown",
            self.paths
        );
        let paths = self.files.iter().map(|file| file.path.as_path());
        let fields = format::infer_fields(paths, &self.inference)?;
        let fields = fields.with_context(|| format!("all files in {} are corrupt", self.paths))?;
        let mut fields = fields.to_vec();
        for (at, key) in self.keys.iter().enumerate() {
            let values = self.files.iter().map(|file| file.values[at].as_str());
            let column = Field::new(key, directory_value::infer_type(values), true).into();
            let case = self.settings.case;
            match fields
                .iter_mut()
                .find(|f| case.key(f.name()) == case.key(key))
            {
                Some(field) => *field = column,
                None => fields.push(column),
            }
        }
        Ok(Arc::new(Schema::new(fields)))
    }
}
