//! What a write's path holds, whether the write may change it, and the one step that does.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{io, iter};

use arrow::datatypes::{Fields, Schema};
use file_listing::{ListedFile, TableLog};
use nativesource::schema::declared_field;
use nativesource::{Context, Options, Result, WriteMode, WriteRequest, bail, ensure};

use super::approval::{self, Approval};
use super::exchange::{self, SUMMARIES};
use super::system::{copy_access, random, sync_parent, unless_missing};
use crate::format::{self, Layout};
use crate::settings::InferenceSettings;

pub(super) struct Target<'a> {
    path: &'a Path,
    is_file: bool,
    /// What a reader finds there, unless an approval has spared the listing.
    files: Vec<ListedFile>,
    /// That of an append to a large directory, which its commit passes on.
    approval: Option<Approval>,
}

impl<'a> Target<'a> {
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

    /// Whether one of the path's files was made of these parts. The latest is the likeliest.
    pub fn holds(path: &Path, parts: &[String]) -> Result<bool> {
        Ok(list(path)?.iter().rev().any(|file| {
            let found = HashSet::<_>::from_iter(Layout::parts_of(&file.path).unwrap_or_default());
            parts.iter().all(|part| found.contains(part))
        }))
    }

    /// Refuses a write that would spoil the path.
    pub fn checked(
        path: &'a Path,
        request: &WriteRequest,
        layout: &Layout,
        options: &Options,
    ) -> Result<Self> {
        let mut target = Self {
            path,
            is_file: Self::is_file(path),
            files: Vec::new(),
            approval: None,
        };
        let checked = match request.mode {
            WriteMode::Append => {
                let settings = InferenceSettings::parse(options)?;
                target.approve_append(&request.schema, layout, &settings)
            }
            _ => target.inspect().and_then(|()| target.check_truncate()),
        };
        checked.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(target)
    }

    fn approve_append(
        &mut self,
        schema: &Schema,
        layout: &Layout,
        settings: &InferenceSettings,
    ) -> Result<()> {
        let mut approval = Approval::load(self.path, settings);
        if approval.add(schema) {
            self.approval = Some(approval);
            return self.check_no_log();
        }
        self.inspect()?;
        self.check_append(schema, layout, settings)?;
        // A change in a subdirectory would not show in the directory's time.
        let is_flat = self.files.iter().all(|file| file.directories.is_empty());
        let is_large = self.data().count() >= approval::FEWEST_FILES;
        self.approval = (is_flat && is_large).then_some(approval);
        Ok(())
    }

    fn inspect(&mut self) -> Result<()> {
        self.files = list(self.path)?;
        self.check_no_log()?;
        if let Some(directory) = self.partition() {
            bail!(
                "it is partitioned by directories such as '{directory}'. Write to one of those, \
                 or remove them first. In Spark, format(\"native_parquet\") writes partitions"
            );
        }
        Ok(())
    }

    /// Readers of such a table go by its log, which a write would leave behind.
    fn check_no_log(&self) -> Result<()> {
        let parents = self.files.iter().filter_map(|file| file.path.parent());
        match TableLog::around(iter::once(self.path).chain(parents)) {
            Some(table) => bail!("that would change {table}"),
            None => Ok(()),
        }
    }

    /// One that is empty counts too, since a catalog may list it.
    fn partition(&self) -> Option<String> {
        let entries = fs::read_dir(self.path).into_iter().flatten().flatten();
        let empty = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter_map(|entry| entry.file_name().into_string().ok());
        let filled = self.files.iter().flat_map(|file| file.directories.clone());
        (filled.chain(empty)).find(|name| name.contains('=') && !file_listing::is_hidden(name))
    }

    pub fn is_empty(&self) -> bool {
        self.approval.is_none() && self.data().next().is_none()
    }

    /// The file whose rows come before the new ones in the file that is published.
    pub fn file_to_extend(&self, mode: WriteMode) -> Option<PathBuf> {
        (self.is_file && mode == WriteMode::Append && !self.is_empty()).then(|| self.path.into())
    }

    /// The table must stay readable, and show all of the new columns.
    fn check_append(
        &self,
        schema: &Schema,
        layout: &Layout,
        settings: &InferenceSettings,
    ) -> Result<()> {
        let Some(existing) = format::infer_fields(self.data(), settings)? else {
            return Ok(());
        };
        if self.is_file {
            ensure!(
                layout.is_that_of(self.path)?,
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
    fn check_truncate(&self) -> Result<()> {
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
    pub fn publish(self, file: &Path, mode: WriteMode) -> Result<()> {
        let path = self.path;
        let published = match self.is_file {
            true => replace(file, path)
                .map(|()| sync_parent(path))
                .map_err(Into::into),
            false => self.publish_in_directory(file, mode),
        };
        published.with_context(|| format!("cannot write {}", path.display()))
    }

    fn publish_in_directory(self, file: &Path, mode: WriteMode) -> Result<()> {
        let approval = self.approval.filter(|it| it.is_current(self.path));
        Approval::remove(self.path);
        fs::create_dir_all(self.path)?;
        for summary in SUMMARIES {
            unless_missing(fs::remove_file(self.path.join(summary)))?;
        }
        let place = match (mode, &self.files[..]) {
            (WriteMode::Append, _) | (_, []) => self.path.join(new_name()),
            (_, [only]) if only.directories.is_empty() => only.path.clone(),
            _ => {
                return exchange::replace(self.path, |new| {
                    let place = new.join(new_name());
                    replace(file, &place).map(|()| sync_parent(&place))
                });
            }
        };
        replace(file, &place)?;
        if let Some(approval) = approval {
            approval.store(self.path);
        }
        sync_parent(&place);
        Ok(())
    }

    fn data(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.iter().filter(|file| file.size > 0);
        files.map(|file| file.path.as_path())
    }
}

fn list(path: &Path) -> io::Result<Vec<ListedFile>> {
    match path.exists() {
        true => file_listing::list(&path.to_string_lossy()),
        false => Ok(Vec::new()),
    }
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
    fs::rename(file, target)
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
