//! What a write's path holds, whether the write may change it, and the one step that does.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};

use nativesource::arrow::datatypes::SchemaRef;
use nativesource::{Context, Options, Result, WriteMode, bail, ensure};

use super::approval::{self, Approval};
use super::exchange::{self, SUMMARIES};
use super::partitioning::{Partitioning, Spellings};
use super::system::{copy_access, random, sync_parent, unless_missing};
use super::{Format, cannot_write, tree};
use crate::{ListedFile, TableLog};

pub(super) struct Target<'a, F> {
    format: &'a F,
    path: &'a Path,
    partitioning: &'a Partitioning,
    is_file: bool,
    /// What a reader finds there, unless an approval has spared the listing.
    files: Vec<ListedFile>,
    /// That of an append to a large directory, which its commit passes on.
    approval: Option<Approval>,
}

pub(super) fn path_of(options: &Options) -> Result<PathBuf> {
    ensure!(
        options.get("paths").is_none(),
        "a write takes the option 'path', not 'paths'"
    );
    Ok(crate::destination(options.require("path")?)?)
}

/// A new path is a file if it is named as the format's files are, and otherwise a directory.
pub(super) fn is_file<F: Format>(path: &Path) -> bool {
    match path.exists() {
        true => !path.is_dir(),
        false => has_extension::<F>(path),
    }
}

/// Whether one of the path's files was made of these parts. The latest is the likeliest.
pub(super) fn holds<F: Format>(path: &Path, parts: &[String]) -> Result<bool> {
    Ok(list(path)?.iter().rev().any(|file| {
        let found = HashSet::<_>::from_iter(F::parts_of(&file.path).unwrap_or_default());
        parts.iter().all(|part| found.contains(part))
    }))
}

impl<'a, F: Format> Target<'a, F> {
    /// Refuses a write that would spoil the path.
    pub fn checked(
        path: &'a Path,
        partitioning: &'a Partitioning,
        format: &'a F,
        options: &Options,
    ) -> Result<Self> {
        let (request, is_partitioned) = (&partitioning.of_files, partitioning.is_partitioned());
        let mut target = Self {
            format,
            path,
            partitioning,
            is_file: is_file::<F>(path) && (!is_partitioned || path.exists()),
            files: Vec::new(),
            approval: None,
        };
        let checked = match request.mode {
            WriteMode::Append if !is_partitioned => target.approve_append(&request.schema, options),
            WriteMode::Append => target
                .inspect()
                .and_then(|()| target.check_append(&request.schema, options)),
            _ => target.inspect().and_then(|()| target.check_truncate()),
        };
        checked.with_context(|| cannot_write(path))?;
        Ok(target)
    }

    fn approve_append(&mut self, schema: &SchemaRef, options: &Options) -> Result<()> {
        let mut approval = Approval::load(F::WORKSPACE, self.path, F::append_settings(options)?);
        if approval.add(schema) {
            self.approval = Some(approval);
            return self.check_no_log();
        }
        self.inspect()?;
        self.check_append(schema, options)?;
        // A change in a subdirectory would not show in the directory's time.
        let is_flat = self.files.iter().all(|file| file.directories.is_empty());
        let is_large = self.data().count() >= approval::FEWEST_FILES;
        self.approval = (is_flat && is_large).then_some(approval);
        Ok(())
    }

    fn inspect(&mut self) -> Result<()> {
        self.files = list(self.path)?;
        self.check_no_log()?;
        if self.partitioning.is_partitioned() {
            ensure!(
                !self.is_file,
                "it is a file, and partitions need a directory"
            );
        } else if let Some(directory) = self.partition() {
            bail!(
                "it is partitioned by directories such as '{directory}'. Partition the write too, \
                 write to one of those, or remove them first"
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
        (filled.chain(empty)).find(|name| name.contains('=') && !crate::is_hidden(name))
    }

    pub fn is_empty(&self) -> bool {
        self.approval.is_none() && self.data().next().is_none()
    }

    /// The file whose rows come before the new ones in the file that is published.
    pub fn file_to_extend(&self, mode: WriteMode) -> Option<PathBuf> {
        (self.is_file && mode == WriteMode::Append && !self.is_empty()).then(|| self.path.into())
    }

    fn check_append(&self, schema: &SchemaRef, options: &Options) -> Result<()> {
        if self.partitioning.is_partitioned() {
            (self.files.iter()).try_for_each(|file| self.partitioning.check_layout(file))?;
        }
        match Vec::from_iter(self.data()).as_slice() {
            [] => Ok(()),
            _ if self.is_file => self.format.check_file_append(self.path, schema),
            files => self.format.check_directory_append(files, schema, options),
        }
    }

    /// A mistyped path must not cost the user files of other kinds.
    fn check_truncate(&self) -> Result<()> {
        if self.is_file && self.is_empty() {
            return Ok(());
        }
        for ListedFile { path, .. } in &self.files {
            ensure!(
                has_extension::<F>(path) || has_magic::<F>(path),
                "that would remove {}, which is not {}",
                path.display(),
                F::DESCRIPTION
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
        published.with_context(|| cannot_write(path))
    }

    /// Makes the directories of the `parts` in `root`, and publishes them as [`publish`](Self::publish) does.
    pub fn publish_partitions(
        self,
        root: &Path,
        parts: &[PathBuf],
        names: &[String],
    ) -> Result<()> {
        let mode = self.partitioning.of_files.mode;
        let kept = if mode == WriteMode::Append {
            &self.files[..]
        } else {
            &[]
        };
        let name = new_name::<F>(&self.partitioning.type_record());
        tree::build(
            root,
            self.format,
            self.partitioning,
            &Spellings::of(kept),
            (parts, names),
            &name,
        )?;
        self.remove_summaries()?;
        tree::publish(F::WORKSPACE, root, self.path, mode).with_context(|| cannot_write(self.path))
    }

    fn remove_summaries(&self) -> io::Result<()> {
        let remove = |name| unless_missing(fs::remove_file(self.path.join(name))).map(drop);
        SUMMARIES.into_iter().try_for_each(remove)
    }

    fn publish_in_directory(self, file: &Path, mode: WriteMode) -> Result<()> {
        self.remove_summaries()?;
        let approval = self.approval.filter(|it| it.is_current(self.path));
        Approval::remove(F::WORKSPACE, self.path);
        fs::create_dir_all(self.path)?;
        let place = match (mode, &self.files[..]) {
            (WriteMode::Append, _) | (_, []) => self.path.join(new_name::<F>("")),
            (_, [only]) if only.directories.is_empty() => only.path.clone(),
            _ => {
                return exchange::replace(F::WORKSPACE, self.path, mode, |new| {
                    let place = new.join(new_name::<F>(""));
                    replace(file, &place).map(|()| sync_parent(&place))
                });
            }
        };
        replace(file, &place)?;
        if let Some(approval) = approval {
            approval.store(F::WORKSPACE, self.path);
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
        true => crate::list(&Default::default(), &path.to_string_lossy()),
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
fn new_name<F: Format>(type_record: &str) -> String {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%6f");
    format!(
        "part-{time}-{:08x}{type_record}{}",
        random() as u32,
        F::EXTENSIONS[0]
    )
}

fn has_extension<F: Format>(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    F::EXTENSIONS.iter().any(|ending| name.ends_with(ending))
}

fn has_magic<F: Format>(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
    read.is_ok() && F::MAGIC.iter().any(|magic| start.starts_with(magic))
}
