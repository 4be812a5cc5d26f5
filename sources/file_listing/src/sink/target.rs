//! A write's local path, and the one step that changes it.

use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use nativesource::files::{Files, is_location};
use nativesource::{Context, Options, Result, WriteMode, ensure};

use super::approval::{self, Approval};
use super::contents::{self, Contents, has_extension};
use super::exchange::{self, SUMMARIES};
use super::partitioning::{Partitioning, Spellings};
use super::system::{copy_access, random, sync_parent, unless_missing};
use super::{Format, cannot_write, tree};
use crate::{ListedFile, TableLog, location, remote};

pub(super) struct Target<'a, F> {
    format: &'a F,
    path: &'a Path,
    partitioning: &'a Partitioning,
    /// It has no files if an approval has spared the listing.
    contents: Contents<'a>,
    /// That of an append to a large directory, which its commit passes on.
    approval: Option<Approval>,
}

pub(super) fn path_of(options: &Options) -> Result<PathBuf> {
    ensure!(
        options.get("paths").is_none(),
        "a write takes the option 'path', not 'paths'"
    );
    let path = options.require("path")?;
    Ok(match is_location(path.as_ref()) {
        true => remote::normalize(&location::trimmed(path)),
        false => crate::destination(path)?,
    })
}

/// A new path is a file if it is named as the format's files are, and otherwise a directory.
pub(super) fn is_file<F: Format>(path: &Path) -> bool {
    match path.exists() {
        true => !path.is_dir(),
        false => has_extension::<F>(path),
    }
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
            contents: Contents {
                path,
                is_file: is_file::<F>(path) && (!is_partitioned || path.exists()),
                files: Vec::new(),
            },
            approval: None,
        };
        let checked = match request.mode {
            WriteMode::Append if !is_partitioned => target.approve_append(options),
            _ => target.inspect(options),
        };
        checked.with_context(|| cannot_write(path))?;
        Ok(target)
    }

    fn approve_append(&mut self, options: &Options) -> Result<()> {
        let mut approval = Approval::load(F::WORKSPACE, self.path, F::append_settings(options)?);
        if approval.add(&self.partitioning.of_files.schema) {
            self.approval = Some(approval);
            return self.check_no_log();
        }
        self.inspect(options)?;
        // A change in a subdirectory would not show in the directory's time.
        let is_flat = self
            .contents
            .files
            .iter()
            .all(|file| file.directories.is_empty());
        let is_large = self.contents.data().count() >= approval::FEWEST_FILES;
        self.approval = (is_flat && is_large).then_some(approval);
        Ok(())
    }

    fn inspect(&mut self, options: &Options) -> Result<()> {
        self.contents.files = list(self.path)?;
        self.check_no_log()?;
        let entries = fs::read_dir(self.path).into_iter().flatten().flatten();
        let directories = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter_map(|entry| entry.file_name().into_string().ok());
        (self.contents).check(directories, self.partitioning, self.format, options)
    }

    fn check_no_log(&self) -> Result<()> {
        let parents = self
            .contents
            .files
            .iter()
            .filter_map(|file| file.path.parent());
        contents::refuse_log(TableLog::around(iter::once(self.path).chain(parents)))
    }

    pub fn is_empty(&self) -> bool {
        self.approval.is_none() && self.contents.is_empty()
    }

    /// The file whose rows come before the new ones in the file that is published.
    pub fn file_to_extend(&self, mode: WriteMode) -> Option<PathBuf> {
        self.contents.is_extended(mode).then(|| self.path.into())
    }

    /// Readers see nothing before one rename, and nothing after it can fail the commit.
    pub fn publish(self, file: &Path, mode: WriteMode) -> Result<()> {
        let path = self.path;
        let published = match self.contents.is_file {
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
            &self.contents.files[..]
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
        let place = match (mode, &self.contents.files[..]) {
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
}

pub(super) fn list(path: &Path) -> io::Result<Vec<ListedFile>> {
    match path.exists() {
        true => crate::list(&Files::default(), &path.to_string_lossy()),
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

fn new_name<F: Format>(type_record: &str) -> String {
    format!("part-{}{type_record}{}", new_stem(), F::EXTENSIONS[0])
}

/// Unique, and in the order of the calls.
pub(super) fn new_stem() -> String {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%6f");
    format!("{time}-{:08x}", random() as u32)
}
