//! Writes that readers see whole or not at all.
//!
//! Each `task` stages a file. No call adds several files to a directory at once, so the commit joins
//! their row groups into one file, without decoding them, and `target` puts that in place in one step.
//! All that is not yet in place lies in a `lease` in a `workspace`, where a later commit's `sweep` finds
//! it if its process is killed.

mod approval;
mod exchange;
mod lease;
mod staging;
mod sweep;
mod system;
mod target;
mod task;
mod turn;
mod workspace;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use nativesource::{CommitRequest, Result, Sink, WriteMode, WriteRequest};

use crate::NativeParquet;
use crate::format::{FileWriter, Layout};
use crate::metrics::WriteCounters;
use crate::settings::WriteSettings;
pub(crate) use staging::Staging;
use staging::StagingDirectory;
use target::Target;
use task::{Part, PartWriters};
use turn::Turn;

impl Sink for NativeParquet {
    type Writer = PartWriters;

    fn begin(&mut self, request: &WriteRequest) -> Result<PartWriters> {
        self.refuse_unknown_options()?;
        let settings = WriteSettings::parse(&self.options)?;
        let layout = Layout::new(&request.schema, &settings)?;
        let path = Target::path_of(&self.options)?;
        // An overwrite may remove the files that are being examined.
        exchange::despite(&path, || {
            Target::checked(&path, request, &layout, &self.options)
        })?;
        let staging = self.staging.insert(Staging::create(&path)?);
        Ok(PartWriters {
            staging: staging.directory().clone(),
            settings,
        })
    }

    fn commit(&mut self, request: CommitRequest<Part>) -> Result<()> {
        let stagings = HashSet::from_iter(request.messages.iter().map(|part| &part.staging));
        // An instance that only commits the parts of others gets no abort if that fails.
        if let Some(own) = self
            .staging
            .take_if(|own| !stagings.contains(own.directory()))
        {
            own.end();
        }
        self.publish(&request, &stagings)?;
        self.discard(stagings);
        Ok(())
    }

    fn abort(&mut self, request: CommitRequest<Option<Part>>) -> Result<()> {
        let parts = request.messages.iter().flatten();
        self.discard(parts.map(|part| &part.staging).collect());
        Ok(())
    }
}

impl NativeParquet {
    /// The parts stay as they are, so a commit that fails can be tried again.
    fn publish(
        &self,
        request: &CommitRequest<Part>,
        stagings: &HashSet<&StagingDirectory>,
    ) -> Result<()> {
        let (settings, mode) = (WriteSettings::parse(&self.options)?, request.write.mode);
        let layout = Layout::new(&request.write.schema, &settings)?;
        let path = Target::path_of(&self.options)?;
        let turn = Turn::take(&path)?;
        sweep::sweep(&path, &stagings.iter().map(|it| it.path()).collect());

        let with_rows = Vec::from_iter(request.messages.iter().filter(|part| part.has_rows));
        let adds_nothing = with_rows.is_empty() && mode == WriteMode::Append;
        // The published file lists these, and so shows that this write has been committed.
        let mut names = match with_rows.is_empty() {
            true => Vec::from_iter(request.messages.first().map(|part| part.name.clone())),
            false => Vec::from_iter(with_rows.iter().map(|part| part.name.clone())),
        };
        // Adding a file to a directory replaces nothing.
        if mode != WriteMode::Append || Target::is_file(&path) {
            turn.stop_others()?;
        }
        if let Some(first) = request.messages.first().filter(|_| !adds_nothing) {
            if first.staging.begin_commit()? && Target::holds(&path, &names)? {
                return Ok(());
            }
            // A repeat of an overwrite without rows misses no file, and would empty the path again.
            stagings.iter().try_for_each(|it| it.check_open())?;
        }

        // Another write may have committed since this one began.
        let target = Target::checked(&path, &request.write, &layout, &self.options)?;
        if adds_nothing && !target.is_empty() {
            return Ok(());
        }
        let mut files = Vec::from_iter(with_rows.into_iter().map(Part::path));
        if let Some(old) = target.file_to_extend(mode) {
            names.extend(Layout::parts_of(&old)?);
            files.insert(0, old);
        }
        turn.publish(|whole| {
            join(&files, whole, layout.with_parts(&names))?;
            target.publish(whole, mode)
        })
    }

    /// The parts may be those of another instance. Their directory also has those of lost attempts.
    fn discard(&mut self, mut stagings: HashSet<&StagingDirectory>) {
        if let Some(own) = self.staging.take() {
            stagings.retain(|it| *it != own.directory());
            own.end();
        }
        stagings.into_iter().for_each(StagingDirectory::end);
    }
}

/// Even one file is copied. A link would do, but a scan would take the removal of the staged name for a
/// change to the published file.
fn join(files: &[PathBuf], whole: &Path, layout: Layout) -> Result<()> {
    let mut writer = FileWriter::create(whole, layout, WriteCounters::default())?;
    files.iter().try_for_each(|file| writer.copy_from(file))?;
    task::sync(writer.finish()?, whole)
}
