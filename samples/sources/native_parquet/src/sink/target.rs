//! What a write's path holds, whether the write may change it, and the one step that does.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use arrow::datatypes::{Fields, Schema};
use file_listing::ListedFile;
use nativesource::schema::declared_field;
use nativesource::{Context, Options, Result, WriteMode, bail, ensure, log};

use super::staging::{self, PREFIX, random, unique_name};
use super::system::{copy_access, exchange, unless_missing};
use crate::format::{self, Layout};
use crate::settings::InferenceSettings;

/// Readers of these tables go by the log, which a write would leave behind.
const TABLE_LOGS: [&str; 3] = ["_delta_log", "_spark_metadata", ".hoodie"];
/// Spark would take the schema from these.
const SUMMARIES: [&str; 2] = ["_metadata", "_common_metadata"];

pub(super) struct Target {
    path: PathBuf,
    is_file: bool,
    /// What a reader finds there.
    files: Vec<ListedFile>,
}

impl Target {
    pub fn path_of(options: &Options) -> Result<PathBuf> {
        ensure!(
            options.get("paths").is_none(),
            "a write takes the option 'path', not 'paths'"
        );
        Ok(file_listing::destination(options.require("path")?)?)
    }

    /// A new path is a file if it ends in `.parquet`, and otherwise a directory.
    pub fn is_file(path: &Path) -> bool {
        match path.exists() {
            true => !path.is_dir(),
            false => is_named_parquet(path),
        }
    }

    pub fn inspect(path: PathBuf) -> Result<Self> {
        let target = Self {
            is_file: Self::is_file(&path),
            files: match path.exists() {
                true => file_listing::list(&path.to_string_lossy())?,
                false => Vec::new(),
            },
            path,
        };
        if let Some(log) = target.table_log() {
            let (path, log) = (target.path.display(), log.display());
            bail!(
                "cannot write {path}: that would change a table whose files are recorded in {log}"
            );
        }
        Ok(target)
    }

    /// That of a table which is the path, lies below it, or has it as a file or a partition.
    fn table_log(&self) -> Option<PathBuf> {
        let mut directories = BTreeSet::new();
        for directory in self.path.ancestors().skip(self.is_file.into()) {
            directories.insert(directory);
            let name = directory.file_name().unwrap_or_default();
            if !name.to_string_lossy().contains('=') {
                break;
            }
        }
        for file in &self.files {
            directories.extend(file.path.ancestors().skip(1).take(file.directories.len()));
        }
        let logs = |directory: &Path| TABLE_LOGS.map(|log| directory.join(log));
        directories
            .into_iter()
            .flat_map(logs)
            .find(|log| log.exists())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_empty(&self) -> bool {
        self.data().next().is_none()
    }

    /// The file whose rows come before the new ones in the file that is published.
    pub fn file_to_extend(&self, mode: WriteMode) -> Option<PathBuf> {
        (self.is_file && mode == WriteMode::Append && !self.is_empty()).then(|| self.path.clone())
    }

    /// The table must stay readable, and show all of the new columns.
    pub fn check_append(
        &self,
        schema: &Schema,
        layout: &Layout,
        settings: &InferenceSettings,
    ) -> Result<()> {
        let mut directories = self.files.iter().flat_map(|file| &file.directories);
        if let Some(directory) = directories.find(|name| name.contains('=')) {
            bail!("it is partitioned by directories such as '{directory}'; write to one of those");
        }
        let Some(existing) = format::infer_fields(self.data(), settings)? else {
            return Ok(());
        };
        if self.is_file {
            ensure!(
                layout.is_that_of(&self.path)?,
                "rows can be added only to a file that native_parquet wrote with the same columns \
                 and options. Overwrite it, or write to a directory"
            );
            return Ok(());
        }
        let existing = existing
            .iter()
            .map(|field| declared_field(field).map_or(field.clone(), Into::into));
        let (existing, new): (Fields, _) = (existing.collect(), schema.fields());
        let merge = |left, right| {
            format::merge(left, right, settings.case).context("its files have other types")
        };
        let are_alike = merge(&existing, new)? == existing && merge(new, &existing)? == *new;
        let names = Vec::from_iter(existing.iter().map(|field| field.name()));
        ensure!(
            are_alike || settings.merge,
            "its files have other columns or fields, in {names:?}. Set 'mergeSchema' to append anyway"
        );
        Ok(())
    }

    /// A mistyped path must not cost the user files of other kinds.
    pub fn check_truncate(&self) -> Result<()> {
        if self.is_file && self.is_empty() {
            return Ok(());
        }
        for ListedFile { path, .. } in &self.files {
            let mut magic = [0; 4];
            let mut has_magic = || File::open(path)?.read_exact_at(&mut magic, 0);
            ensure!(
                is_named_parquet(path) || (has_magic().is_ok() && magic == *b"PAR1"),
                "that would remove {}, which is not a Parquet file",
                path.display()
            );
        }
        Ok(())
    }

    /// Readers see nothing before one rename, and nothing after it can fail the commit.
    pub fn publish(&self, file: &Path, mode: WriteMode) -> Result<()> {
        let published = || -> Result<()> {
            if self.is_file {
                return Ok(replace(file, &self.path)?);
            }
            fs::create_dir_all(&self.path)?;
            for summary in SUMMARIES {
                unless_missing(fs::remove_file(self.path.join(summary)))?;
            }
            match (mode, &self.files[..]) {
                (WriteMode::Append, _) | (_, []) => replace(file, &self.path.join(new_name()))?,
                (_, [only]) if only.directories.is_empty() => replace(file, &only.path)?,
                _ => self.replace_directory(file)?,
            }
            Ok(())
        };
        published().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn replace_directory(&self, file: &Path) -> Result<()> {
        let other = self.path.with_file_name(unique_name(PREFIX));
        let exchanged = fs::create_dir(&other)
            .and_then(|()| copy_access(&self.path.metadata()?, &other))
            .and_then(|()| replace(file, &other.join(new_name())))
            .and_then(|()| exchange(&other, &self.path));
        if exchanged.is_err() {
            staging::remove(&other);
        }
        exchanged.context(
            "its files can be replaced at once only by exchanging it with a directory beside it, \
             which failed. Remove them first, or write to a new path",
        )?;
        sync_parent(&self.path);
        match move_hidden_entries(&other, &self.path, true) {
            Ok(()) => staging::remove(&other),
            Err(cause) => log::warn!("the old files are left in {}: {cause}", other.display()),
        }
        Ok(())
    }

    fn data(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.iter().filter(|file| file.size > 0);
        files.map(|file| file.path.as_path())
    }
}

/// They are not the table's data, and some may be other writes in progress. Only those that describe
/// the old files stay behind. One that cannot be moved does not hold back the others.
fn move_hidden_entries(from: &Path, to: &Path, is_top: bool) -> io::Result<()> {
    let move_entry = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let text = name.to_string_lossy();
        let is_outdated = text.ends_with(".crc")
            || SUMMARIES.contains(&&*text)
            || (text == "_SUCCESS" && !is_top);
        match file_listing::is_hidden(&text) {
            true if !is_outdated => {
                fs::create_dir_all(to)?;
                fs::rename(entry.path(), to.join(&name))
            }
            false if entry.file_type()?.is_dir() => {
                move_hidden_entries(&entry.path(), &to.join(&name), false)
            }
            _ => Ok(()),
        }
    };
    let outcomes = Vec::from_iter(fs::read_dir(from)?.map(|entry| move_entry(entry?)));
    outcomes.into_iter().collect()
}

/// Hadoop would test the new file against the checksums of the old one.
fn replace(file: &Path, target: &Path) -> io::Result<()> {
    if let Some(old) = unless_missing(target.metadata())? {
        copy_access(&old, file)?;
    }
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    unless_missing(fs::remove_file(
        target.with_file_name(format!(".{name}.crc")),
    ))?;
    fs::rename(file, target)?;
    sync_parent(target);
    Ok(())
}

fn sync_parent(path: &Path) {
    let parent = path.parent().unwrap_or(path);
    if let Err(cause) = File::open(parent).and_then(|directory| directory.sync_all()) {
        log::warn!(
            "a power failure may undo the write to {}: {cause}",
            path.display()
        );
    }
}

/// Names follow the order of the commits.
fn new_name() -> String {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%6f");
    format!("part-{time}-{:08x}.parquet", random() as u32)
}

fn is_named_parquet(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.to_lowercase().ends_with(".parquet")
}
