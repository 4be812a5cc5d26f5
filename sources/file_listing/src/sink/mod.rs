//! Writes that readers see whole or not at all.
//!
//! A source describes its files with a [`Format`], and passes the calls of its
//! [`Sink`](nativesource::Sink) on to a [`FileSink`].
//!
//! Each `task` stages a file. No call adds several files to a directory at once, so the commit joins
//! them into one file, and `target` puts that in place in one step. All that is not yet in place lies in
//! a `lease` in a `workspace`, where a later commit's `sweep` finds it if its process is killed.
//!
//! With a `partitioning`, a task sorts its rows into `groups` and stages a `split_part`, which has a file
//! for each. The commit joins those into a `tree` of directories, and puts that in place in one step.
//!
//! A write to a host's `store` shares the tasks and the checks of the path's `contents`, and has a commit of
//! its own.

mod approval;
mod contents;
mod directory_name;
mod exchange;
mod file_task;
mod format;
mod groups;
mod lease;
mod output;
mod partitioning;
mod spill;
mod split_part;
mod staging;
mod store;
mod sweep;
mod system;
mod target;
mod task;
mod tree;
mod turn;
mod workspace;

use std::collections::HashSet;
use std::marker::PhantomData;
use std::path::Path;

use nativesource::arrow::datatypes::Fields;
use nativesource::files::is_location;
use nativesource::{CommitRequest, Options, Result, WriteMode, WriteRequest};

pub use file_task::FileTask;
pub use format::{Encoder, Format};
pub use output::Output;
use partitioning::Partitioning;
pub use staging::Staging;
use staging::StagingDirectory;
use target::Target;
pub use task::{Part, PartWriters};
use turn::Turn;
pub use workspace::Workspace;

/// The calls of a [`Sink`](nativesource::Sink) that writes to its option `path`.
pub struct FileSink<'a, F> {
    options: &'a Options,
    staging: &'a mut Option<Staging>,
    format: PhantomData<F>,
}

impl<'a, F: Format> FileSink<'a, F> {
    /// The source's instance keeps `staging` between the calls. It starts as `None`.
    pub fn new(options: &'a Options, staging: &'a mut Option<Staging>) -> Self {
        Self {
            options,
            staging,
            format: PhantomData,
        }
    }

    pub fn begin(self, request: &WriteRequest) -> Result<PartWriters<F>> {
        let partitioning = Partitioning::new(request)?;
        let format = F::new(self.options, &partitioning.of_files.schema)?;
        let path = target::path_of(self.options)?;
        let staging = if is_location(&path) {
            let target = store::Target::look(&path, &partitioning, &format, self.options)?;
            Staging::in_store(target.begin()?)
        } else {
            // An overwrite may remove the files that are being examined.
            exchange::despite(F::WORKSPACE, &path, || {
                Target::checked(&path, &partitioning, &format, self.options)
            })?;
            Staging::create(F::WORKSPACE, &path)?
        };
        let staging = self.staging.insert(staging);
        Ok(PartWriters {
            staging: staging.directory().clone(),
            settings: format,
        })
    }

    pub fn commit(self, request: CommitRequest<Part>) -> Result<()> {
        let stagings = HashSet::from_iter(request.messages.iter().map(|part| &part.staging));
        // An instance that only commits the parts of others gets no abort if that fails.
        if let Some(own) = self
            .staging
            .take_if(|own| !stagings.contains(own.directory()))
        {
            own.end(F::WORKSPACE, self.options.files());
        }
        self.publish(&request, &stagings)?;
        self.discard(stagings);
        Ok(())
    }

    pub fn abort(self, request: CommitRequest<Option<Part>>) -> Result<()> {
        let parts = request.messages.iter().flatten();
        let stagings = HashSet::from_iter(parts.map(|part| &part.staging));
        let (options, is_remote) = (self.options, stagings.iter().any(|it| it.is_in_store()));
        self.discard(stagings.clone());
        if is_remote {
            let path = target::path_of(options)?;
            store::clear_claims::<F>(options.files(), &path, stagings.into_iter())?;
        }
        Ok(())
    }

    /// The parts stay as they are, so a commit that fails can be tried again.
    fn publish(
        &self,
        request: &CommitRequest<Part>,
        stagings: &HashSet<&StagingDirectory>,
    ) -> Result<()> {
        let partitioning = Partitioning::new(&request.write)?;
        let (schema, mode) = (&partitioning.of_files.schema, request.write.mode);
        let format = F::new(self.options, schema)?;
        let path = target::path_of(self.options)?;
        if is_location(&path) {
            let target = store::Target::look(&path, &partitioning, &format, self.options)?;
            return target.commit(&request.messages);
        }
        let files = self.options.files();
        let turn = Turn::take(F::WORKSPACE, &path)?;
        sweep::sweep(
            F::WORKSPACE,
            &path,
            &stagings.iter().map(|it| it.path()).collect(),
        );

        let with_rows = Vec::from_iter(request.messages.iter().filter(|part| part.has_rows));
        let adds_nothing = with_rows.is_empty() && mode == WriteMode::Append;
        // The published file lists these, and so shows that this write has been committed.
        let mut names = match with_rows.is_empty() {
            true => Vec::from_iter(request.messages.first().map(|part| part.name.clone())),
            false => Vec::from_iter(with_rows.iter().map(|part| part.name.clone())),
        };
        // Adding a file to a directory replaces nothing.
        let is_partitioned = partitioning.is_partitioned();
        if mode != WriteMode::Append || is_partitioned || target::is_file::<F>(&path) {
            turn.stop_others()?;
        }
        if let Some(first) = request.messages.first().filter(|_| !adds_nothing) {
            if first.staging.begin_commit()?
                && contents::holds::<F>(files, &target::list(&path)?, &names)?
            {
                return Ok(());
            }
            // A repeat of an overwrite without rows misses no file, and would empty the path again.
            stagings.iter().try_for_each(|it| it.check_open())?;
        }

        // Another write may have committed since this one began.
        let target = Target::checked(&path, &partitioning, &format, self.options)?;
        if adds_nothing && !target.is_empty() {
            return Ok(());
        }
        let mut sources = Vec::from_iter(with_rows.into_iter().map(Part::path));
        if is_partitioned {
            return turn.publish(|root| target.publish_partitions(root, &sources, &names));
        }
        if let Some(old) = target.file_to_extend(mode) {
            names.extend(F::parts_of(files, &old)?);
            sources.insert(0, old);
        }
        turn.publish(|whole| {
            // Even one file is copied. A link would do, but a scan would take the removal of the staged
            // name for a change to the published file.
            format
                .join(files, &sources, whole, schema, &names)?
                .sync()?;
            target.publish(whole, mode)
        })
    }

    /// The parts may be those of another instance. Their directory also has those of lost attempts.
    fn discard(self, mut stagings: HashSet<&StagingDirectory>) {
        if let Some(own) = self.staging.take() {
            stagings.retain(|it| *it != own.directory());
            own.end(F::WORKSPACE, self.options.files());
        }
        stagings
            .into_iter()
            .for_each(|it| it.end(F::WORKSPACE, self.options.files()));
    }
}

/// How every error about a written file starts.
pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// For the refusal of an append.
pub fn both_columns(existing: &Fields, new: &Fields) -> String {
    let names = |fields: &Fields| Vec::from_iter(fields.iter().map(|field| field.name().clone()));
    let (existing, new) = (names(existing), names(new));
    format!("The files have {existing:?}, and the new rows have {new:?}")
}
