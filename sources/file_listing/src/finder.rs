//! From the options of a source to the files of its table.

use std::collections::HashSet;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use nativesource::arrow::datatypes::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};
use nativesource::files::Files;
use nativesource::{Context, Options, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::directory_value;
use crate::key_type;
use crate::keys::{self, Keys};
use crate::location::{self, Location};
use crate::paths::Paths;
use crate::spark::{self, SparkIndex};
use crate::table_log::{TableLog, iceberg_logs};
use crate::version::{Observer, Version};
use crate::walk::{ListedFile, Root};

/// Which of the files below a path are a table's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// All that are not hidden, to any depth.
    All,
    /// The same without the empty ones, unless there is nothing else.
    NotEmpty,
    /// Those that Spark's own readers take. A layout from which they would drop rows is an error.
    Spark,
}

/// The options that say where a table's files are, and what their directories mean. It prints its paths.
#[derive(Clone)]
pub struct Finder {
    files: Files,
    paths: Paths,
    base_path: Option<String>,
    ignore_directories: bool,
    ignore_table_log: bool,
    case_sensitive: bool,
    time_zone: Option<String>,
    infer_types: bool,
    local_timestamps: bool,
}

/// The files of a table at one moment.
pub struct Listing {
    pub keys: Keys,
    pub files: Vec<DataFile>,
    /// The files `_metadata` and `_common_metadata` that Spark would take a schema from.
    pub summaries: Vec<PathBuf>,
    finder: Finder,
    selection: Selection,
    /// For each key, its values in any directory that counts.
    values: Vec<HashSet<String>>,
}

/// A file of a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataFile {
    /// A location, or absolute, so that a task with another working directory finds it.
    pub path: PathBuf,
    /// In bytes.
    pub size: u64,
    /// One for each of the table's keys, still escaped.
    pub values: Vec<String>,
    pub version: Version,
}

impl Finder {
    /// The options that it takes, besides those of [`SPARK_SETTINGS`](Self::SPARK_SETTINGS).
    pub const OPTIONS: &[&str] = &[
        "path",
        "paths",
        "basePath",
        "recursiveFileLookup",
        "ignoreTableLog",
    ];

    /// The options that Spark's settings supply, if the source declares them.
    pub const SPARK_SETTINGS: [(&str, &str); 3] = [
        ("timeZone", "spark.sql.session.timeZone"),
        (
            "inferDirectoryTypes",
            "spark.sql.sources.partitionColumnTypeInference.enabled",
        ),
        ("timestampType", "spark.sql.timestampType"),
    ];

    /// Fails if an option is neither a finder's nor one of the source's `own`.
    pub fn refuse_unknown<'a>(
        options: &Options,
        own: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let supplied = Self::SPARK_SETTINGS.map(|(option, _)| option);
        let all = Self::OPTIONS.iter().copied().chain(own).chain(supplied);
        let mut seen = HashSet::new();
        options.refuse_unknown(&Vec::from_iter(all.filter(|name| seen.insert(*name))))
    }

    pub fn new(options: &Options) -> Result<Self> {
        let is_on = |key| options.boolean(key).map(|value| value == Some(true));
        // A session's zone, or the lack of it, is an error only once a timestamp needs it.
        let time_zone = match (options.get("timeZone"), options.spark_version()) {
            (zone, Some(_)) => zone,
            (Some(zone), None) => directory_value::time_zone(zone).map(|_| Some(zone))?,
            (None, None) => Some("UTC"),
        };
        let timestamp_types = [("TIMESTAMP_LTZ", false), ("TIMESTAMP_NTZ", true)];
        Ok(Self {
            files: options.files().clone(),
            paths: Paths::from_options(options.get("path"), options.get("paths"))?,
            base_path: options.get("basePath").map(str::to_owned),
            ignore_directories: is_on("recursiveFileLookup")?,
            ignore_table_log: is_on("ignoreTableLog")?,
            case_sensitive: is_on("caseSensitive")?,
            time_zone: time_zone.map(str::to_owned),
            infer_types: options.boolean("inferDirectoryTypes")? != Some(false),
            local_timestamps: options.choice("timestampType", &timestamp_types)? == Some(true),
        })
    }

    /// Lists each path in turn.
    pub fn list(&self, selection: Selection) -> Result<Listing> {
        let (mut listed, summaries) = match selection {
            Selection::Spark => self.list_as_spark()?,
            _ => (self.list_to_any_depth()?, Vec::new()),
        };
        let has_bytes = listed.iter().any(|file| file.size > 0);
        if selection == Selection::NotEmpty && has_bytes {
            listed.retain(|file| file.size > 0);
        }
        if self.ignore_directories {
            listed.iter_mut().for_each(|file| file.directories.clear());
        }
        let (names, file_values) = keys::parse(&listed, self.case_sensitive)?;
        let values_of = |key: usize| {
            file_values
                .iter()
                .map(|values| values[key].clone())
                .collect()
        };
        let values = (0..names.len()).map(values_of).collect();

        let observer = Observer::now();
        // Spark reads no empty file, but their directories count.
        let files = listed.into_iter().zip(file_values);
        let files = files.filter(|(file, _)| selection != Selection::Spark || file.size > 0);
        let files = files.map(|(file, values)| DataFile {
            version: Version::new(file.seen, file.size, observer),
            path: file.path,
            size: file.size,
            values,
        });
        Ok(Listing {
            keys: Keys::new(names, self.time_zone.clone()),
            files: files.collect(),
            summaries,
            finder: self.clone(),
            selection,
            values,
        })
    }

    fn list_to_any_depth(&self) -> Result<Vec<ListedFile>> {
        let mut roots = self.paths.flat_map(|path| Root::all(&self.files, path))?;
        self.check_table_logs(&mut roots)?;
        let base = self.base(&roots)?;
        let mut files = Vec::from_iter(roots.into_iter().flat_map(|root| root.files));
        if let Some(base) = base {
            for file in &mut files {
                let names = file.directory().strip_prefix(&base)?.iter();
                file.directories = names.map(|name| name.to_string_lossy().into()).collect();
            }
        }
        Ok(files)
    }

    fn list_as_spark(&self) -> Result<(Vec<ListedFile>, Vec<PathBuf>)> {
        let mut index = SparkIndex::new(&self.files, &self.paths)?;
        self.check_table_logs(&mut index.roots)?;
        let base = self.base(&index.roots)?;
        index.select(base.as_deref(), self.ignore_directories)
    }

    /// Refuses a table that has a log, or else leaves out the files of the log itself.
    fn check_table_logs(&self, roots: &mut [Root]) -> Result<()> {
        if self.ignore_table_log {
            let logs = iceberg_logs(&self.files, roots)?;
            for root in roots {
                root.files.retain(|file| !logs.contains(file.directory()));
            }
            return Ok(());
        }
        let log = TableLog::of_roots(&self.files, roots).with_context(|| {
            format!(
                "cannot tell whether {self} lies in a table with a log, which the option \
                 'ignoreTableLog' would not ask"
            )
        });
        if let Some(log) = log? {
            bail!(
                "cannot read {self}: that would read {log}. Use a reader that follows the log, or \
                 set the option 'ignoreTableLog' to true to read every file, deleted and \
                 uncommitted rows included"
            );
        }
        Ok(())
    }

    fn base(&self, roots: &[Root]) -> Result<Option<PathBuf>> {
        let Some(name) = self.base_path.as_ref().filter(|_| !self.ignore_directories) else {
            return Ok(None);
        };
        let is_a_file = |base: &str| {
            let mut firsts = roots.iter().filter_map(|root| root.files.first());
            firsts.any(|file| file.path == Path::new(base))
        };
        let base = match location::resolve(name).context("the option 'basePath'")? {
            Location::Existing(base) if base.is_dir() => std::path::absolute(base)?,
            // What holds a root is a directory, unless it is that root.
            Location::Remote(base) if !is_a_file(&base) => location::trimmed(&base),
            _ => bail!("the option 'basePath' must name a directory"),
        };
        // The roots have `..` resolved only under Spark.
        let spellings = [spark::normalize(&base)?, base];
        // After `k=1/..`, a file is not in that directory.
        let descends = |rest: &Path| rest.components().all(|part| part != Component::ParentDir);
        let holds_all = |base: &Path| {
            (roots.iter()).all(|root| root.path.strip_prefix(base).is_ok_and(descends))
        };
        let base = spellings.into_iter().find(|base| holds_all(base));
        base.map(Some).with_context(|| {
            format!("the option 'basePath' must name a directory that holds {self}")
        })
    }
}

impl fmt::Display for Finder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.paths.fmt(formatter)
    }
}

impl Listing {
    /// The files' `own` columns, then those of the directories. One that is in both keeps its place
    /// and its type.
    pub fn schema(&self, own: &Fields) -> Result<SchemaRef> {
        let mut fields = own.to_vec();
        for (level, (key, values)) in self.keys.names().iter().zip(&self.values).enumerate() {
            let names = own.iter().map(|field| field.name().as_str());
            let name = keys::find(key, names, self.finder.case_sensitive);
            let inferred = || match self.recorded_type(level) {
                Some(data_type) => Ok(Field::new(key, data_type, true).into()),
                None => self.inferred_field(key, values),
            };
            match own
                .iter()
                .position(|field| Some(field.name().as_str()) == name)
            {
                None => fields.push(inferred()?),
                Some(at) if own[at].data_type().is_null() => fields[at] = inferred()?,
                Some(at) => {
                    fields[at] = own[at]
                        .as_ref()
                        .clone()
                        .with_name(key)
                        .with_nullable(true)
                        .into()
                }
            }
        }
        Ok(Arc::new(Schema::new(fields)))
    }

    /// Spark's own reader does not look at that record.
    fn recorded_type(&self, level: usize) -> Option<DataType> {
        let files = self.files.iter().map(|file| file.path.as_path());
        key_type::recorded(files, self.values.len() - 1 - level)
            .filter(|_| self.finder.infer_types && self.selection != Selection::Spark)
    }

    fn inferred_field(&self, key: &str, values: &HashSet<String>) -> Result<FieldRef> {
        let values = values.iter().map(String::as_str);
        let data_type = match directory_value::infer_type(values, self.finder.infer_types) {
            DataType::Timestamp(unit, _) if self.finder.local_timestamps => {
                DataType::Timestamp(unit, None)
            }
            DataType::Time64(_) => {
                ensure!(
                    self.selection != Selection::Spark,
                    "Spark would give the directory column '{key}' the unsupported type time: \
                     give a schema in which it is a string"
                );
                DataType::Utf8
            }
            other => other,
        };
        Ok(Field::new(key, data_type, true).into())
    }
}
