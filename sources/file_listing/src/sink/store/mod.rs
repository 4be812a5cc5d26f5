//! Writes to the location of a host's store.
//!
//! A store has no locks and no exchange, and tells nothing of processes. All it may have is a rename to a
//! free name, or a file that appears whole when it is finished. So a commit publishes one file, or with a
//! rename one new table, and any other write is refused before it has written a row. A commit that relies
//! on what the path holds takes a `claim` for its last step.

mod claim;
mod staging;

use std::iter;
use std::path::{Path, PathBuf};

use nativesource::files::{Files, Store};
use nativesource::{Context, Options, Result, WriteMode, bail, ensure, log};

use super::contents::{self, Contents};
use super::partitioning::{Partitioning, Spellings};
use super::staging::StagingDirectory;
use super::system::unique_name;
use super::{Format, Part, cannot_write, tree};
use crate::walk::Root;
use crate::{ListedFile, TableLog, remote};
use claim::Claims;
pub(super) use staging::{abort_task, check_open, end};

const OVERTAKEN: &str = "another write has changed it meanwhile. Nothing was written, so try again";

/// A location as it was at one moment, and the write that is to change it.
pub(super) struct Target<'a, F> {
    format: &'a F,
    partitioning: &'a Partitioning,
    options: &'a Options,
    store: Store,
    /// `None` if nothing is there. Its files are in `contents`.
    root: Option<Root>,
    contents: Contents<'a>,
}

impl<'a, F: Format> Target<'a, F> {
    pub fn look(
        path: &'a Path,
        partitioning: &'a Partitioning,
        format: &'a F,
        options: &'a Options,
    ) -> Result<Self> {
        let store = options.files().store(path)?;
        ensure!(
            store.atomic_rename || store.atomic_create,
            "{}: its store can neither rename nor create a file in one step, so readers could see \
             half of a write. Write to another store, or to a local path",
            cannot_write(path)
        );
        let mut root = remote::root(options.files(), path)?;
        let files = root.as_mut().map(|root| std::mem::take(&mut root.files));
        let is_file = match files.as_deref() {
            Some(files) => files.first().is_some_and(|file| file.path == path),
            None => contents::has_extension::<F>(path) && !partitioning.is_partitioned(),
        };
        Ok(Self {
            format,
            partitioning,
            options,
            store,
            root,
            contents: Contents {
                path,
                is_file,
                files: files.unwrap_or_default(),
            },
        })
    }

    /// Checks the write, and makes the directory for its tasks.
    pub fn begin(&self) -> Result<StagingDirectory> {
        let context = || cannot_write(self.contents.path);
        self.check().with_context(context)?;
        // This instance may only repeat a commit, whose own rows are in the way. So that is left to the tasks.
        let refusal = self.check_room().with_context(context).err();
        let staging = self.new_staging();
        staging::open(self.files(), &staging, refusal)?;
        Ok(staging)
    }

    /// A commit that fails can be tried again with the same parts.
    pub fn commit(&self, messages: &[Part]) -> Result<()> {
        let mut parts = Vec::from_iter(messages.iter().filter(|part| part.has_rows));
        let adds_nothing = parts.is_empty() && self.mode() == WriteMode::Append;
        parts.extend(messages.first().filter(|_| parts.is_empty()));

        let commit = || -> Result<()> {
            if self.is_published(&self.contents.files, &parts)? {
                self.claims().clear(messages.iter().map(|it| &it.staging));
                return Ok(());
            }
            self.check()?;
            if adds_nothing && !self.contents.is_empty() {
                return Ok(());
            }
            self.check_room()?;
            // The answer to the last step may have been lost, or a repeat may have been quicker.
            self.publish(&parts).or_else(|error| {
                match self.list().and_then(|now| self.is_published(&now, &parts)) {
                    Ok(true) => Ok(()),
                    _ => Err(error),
                }
            })
        };
        commit().with_context(|| cannot_write(self.contents.path))
    }

    fn check(&self) -> Result<()> {
        let (path, partitioning) = (self.contents.path, self.partitioning);
        let inside = self.root.iter().flat_map(|root| &root.logs).next();
        contents::refuse_log(inside.cloned())?;
        contents::refuse_log(TableLog::above(self.files(), remote::parent(path))?)?;
        (self.contents).check(iter::empty(), partitioning, self.format, self.options)?;
        if partitioning.is_partitioned() {
            ensure!(
                self.store.atomic_rename,
                "its store cannot rename a directory in one step, which a partitioned write needs. \
                 Write each partition to its own directory, such as {}=VALUE, or use a file format in Spark",
                path.join(partitioning.names()[0]).display()
            );
        } else if self.mode() != WriteMode::Append {
            let count = self.contents.files.len();
            ensure!(
                count <= 1,
                "its store cannot replace its {count} files in one step. Remove them first, or write \
                 to a new path"
            );
        }
        Ok(())
    }

    /// Fails if something is in the way that the store cannot replace.
    fn check_room(&self) -> Result<()> {
        if self.partitioning.is_partitioned() {
            ensure!(
                self.root.is_none(),
                "its store can publish partitions in one step only as a new table. Write to a new \
                 path, or write each partition to its own directory"
            );
        } else if !self.store.atomic_create && self.replaced().is_some() {
            bail!(
                "its store cannot replace a file in one step. Remove the file first, write to a new \
                 path, or append to a directory"
            );
        }
        Ok(())
    }

    /// The name of an appended file shows it, so no footer of a large directory is read.
    fn is_published(&self, listed: &[ListedFile], parts: &[&Part]) -> Result<bool> {
        match parts.first() {
            None => Ok(false),
            Some(first) if self.adds_file() => {
                let place = self.contents.path.join(file_name::<F>(&first.name, ""));
                Ok(listed.iter().any(|file| file.path == place))
            }
            Some(_) => contents::holds::<F>(self.files(), listed, &names(parts)),
        }
    }

    fn publish(&self, parts: &[&Part]) -> Result<()> {
        let files = self.files();
        let (staging, name) = match parts.first() {
            Some(first) => (first.staging.clone(), first.name.clone()),
            None => (self.new_staging(), new_part_name()),
        };
        let check_open = || (parts.first()).map_or(Ok(()), |_| check_open(files, &staging));
        check_open()?;
        let scratch = staging.path().join(unique_name(".whole-"));
        let outcome = match self.partitioning.is_partitioned() {
            false => self.publish_file(parts, &name, &staging, &scratch),
            // An abort takes the first files away, and the later ones would make the directory again.
            true => (self.build_table(parts, &name, &scratch))
                .and_then(|()| check_open())
                .and_then(|()| Ok(files.rename(&scratch, self.contents.path)?)),
        };
        match parts {
            [] => remove(files, staging.path()),
            _ if outcome.is_err() => remove(files, &scratch),
            _ => {}
        }
        outcome
    }

    fn publish_file(
        &self,
        parts: &[&Part],
        name: &str,
        staging: &StagingDirectory,
        scratch: &Path,
    ) -> Result<()> {
        let (files, path) = (self.files(), self.contents.path);
        let place = match self.replaced() {
            Some(old) => old.path.clone(),
            None if self.contents.is_file => path.into(),
            None if self.adds_file() => path.join(file_name::<F>(name, "")),
            // Two overwrites of an empty directory must not each add a file.
            None => path.join(file_name::<F>("0", "")),
        };
        let mut sources = Vec::from_iter(parts.iter().map(|part| part.path()));
        let mut names = names(parts);
        if self.contents.is_extended(self.mode()) {
            names.extend(F::parts_of(files, path)?);
            sources.insert(0, path.into());
        }
        let schema = &self.partitioning.of_files.schema;
        let join = |whole| self.format.join(files, &sources, whole, schema, &names);

        if !self.store.atomic_rename || self.replaced().is_some() {
            let unfinished = join(&place)?;
            let _claim = self.prepare(staging, &place)?;
            return unfinished.sync();
        }
        let whole = match &sources[..] {
            [only] => only,
            _ => join(scratch)?.sync().map(|()| scratch)?,
        };
        // Only one of two renames to a file succeeds.
        let prepare = || self.prepare(staging, &place);
        let _claim = (!self.contents.is_file).then(prepare).transpose()?;
        Ok(files.rename(whole, &place)?)
    }

    /// Comes right before the step that publishes `place`, and keeps others from taking theirs.
    fn prepare(
        &self,
        staging: &StagingDirectory,
        place: &Path,
    ) -> Result<Option<claim::Claim<'a>>> {
        let mut claim = None;
        if !self.adds_file() {
            let overwritten = (self.mode() != WriteMode::Append).then_some(place);
            claim = Some(self.claims().take(staging, overwritten)?);
            let relied_on = |files: &[ListedFile]| {
                let files = files.iter().filter(|it| Some(&*it.path) != overwritten);
                Vec::from_iter(files.map(|file| file.version().entry(&file.path)))
            };
            ensure!(
                relied_on(&self.list()?) == relied_on(&self.contents.files),
                OVERTAKEN
            );
        }
        for summary in self.root.iter().flat_map(|root| &root.summaries) {
            if summary.parent() == Some(self.contents.path) {
                self.files().delete(summary)?;
            }
        }
        Ok(claim)
    }

    fn build_table(&self, parts: &[&Part], name: &str, root: &Path) -> Result<()> {
        let (files, partitioning) = (self.files(), self.partitioning);
        let (schema, names) = (&partitioning.of_files.schema, names(parts));
        let paths = Vec::from_iter(parts.iter().map(|part| part.path()));
        let partitions = tree::partitions(files, partitioning, &Spellings::of(&[]), &paths)?;
        let (name, format) = (
            file_name::<F>(name, &partitioning.type_record()),
            self.format,
        );
        let join = |(directory, sources): (String, Vec<PathBuf>)| {
            let whole = root.join(directory).join(&name);
            format.join(files, &sources, &whole, schema, &names)?.sync()
        };
        partitions.into_iter().try_for_each(join)
    }

    /// Whether the write adds one file to a directory, which needs nothing of the others.
    fn adds_file(&self) -> bool {
        let is_flat = !self.contents.is_file && !self.partitioning.is_partitioned();
        is_flat && self.mode() == WriteMode::Append
    }

    fn replaced(&self) -> Option<&ListedFile> {
        self.contents.files.first().filter(|_| !self.adds_file())
    }

    /// Users may be allowed only the path itself. Where a rename may publish it, it must stay free.
    fn new_staging(&self) -> StagingDirectory {
        let path = self.contents.path;
        let is_beside = self.contents.is_file || (self.root.is_none() && self.store.atomic_rename);
        let place = remote::parent(path).filter(|_| is_beside).unwrap_or(path);
        staging::name_in(F::WORKSPACE, place)
    }

    fn claims(&self) -> Claims<'a> {
        let Contents { path, is_file, .. } = self.contents;
        Claims::on(self.files(), F::WORKSPACE, path, is_file)
    }

    fn list(&self) -> Result<Vec<ListedFile>> {
        let root = remote::root(self.files(), self.contents.path)?;
        Ok(root.unwrap_or_default().files)
    }

    fn files(&self) -> &'a Files {
        self.options.files()
    }

    fn mode(&self) -> WriteMode {
        self.partitioning.of_files.mode
    }
}

/// Frees the path of what a killed commit of these writes has left.
pub(super) fn clear_claims<'a, F: Format>(
    files: &Files,
    path: &Path,
    stagings: impl Iterator<Item = &'a StagingDirectory>,
) -> Result<()> {
    let found = files.status(path)?;
    let is_file = found.map_or(contents::has_extension::<F>(path), |it| !it.is_directory);
    Claims::on(files, F::WORKSPACE, path, is_file).clear(stagings);
    Ok(())
}

/// A repeat of an append names its file after the same part, and these names follow the order of the tasks.
pub(super) fn new_part_name() -> String {
    format!(".{}", super::target::new_stem())
}

fn file_name<F: Format>(part: &str, type_record: &str) -> String {
    let stem = part.trim_start_matches('.');
    format!("part-{stem}{type_record}{}", F::EXTENSIONS[0])
}

fn names(parts: &[&Part]) -> Vec<String> {
    Vec::from_iter(parts.iter().map(|part| part.name.clone()))
}

/// What stays is hidden, so a failure does not fail the write.
fn remove(files: &Files, path: &Path) {
    if let Err(cause) = files.delete(path) {
        log::warn!("cannot remove {}: {cause}", path.display());
    }
}
