//! Keeping two commits from taking their last step at once, with nothing but files and listings.
//!
//! Each makes an empty file and then lists the others, so of two that overlap at least one sees the other,
//! and gives up. Nothing can stop a step that is under way, or tell it from that of a dead process. So the
//! claim of another write is respected until it is far older than any request.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use nativesource::files::Files;
use nativesource::{Result, bail, log};

use super::remove;
use crate::remote;
use crate::sink::Workspace;
use crate::sink::staging::StagingDirectory;
use crate::sink::system::random;
use crate::sink::workspace::kind_for;

const LIFE_SECONDS: i64 = 60 * 60;

/// Those on one path. Each is named `PREFIX-SECOND-WRITE-GOAL-RANDOM`.
pub(super) struct Claims<'a> {
    files: &'a Files,
    directory: &'a Path,
    prefix: String,
}

/// Dropping it removes the claim, and those that it has made needless.
pub(super) struct Claim<'a> {
    files: &'a Files,
    paths: Vec<PathBuf>,
}

struct Found {
    path: PathBuf,
    has_expired: bool,
    write: String,
    goal: String,
}

impl<'a> Claims<'a> {
    pub fn on(files: &'a Files, workspace: Workspace, path: &'a Path, is_file: bool) -> Self {
        Self {
            files,
            directory: remote::parent(path).filter(|_| is_file).unwrap_or(path),
            prefix: kind_for(&workspace.prefix_in_store("commit"), path),
        }
    }

    /// Commits that have the same `overwritten` file may overlap, since either order is right.
    pub fn take(
        &self,
        staging: &StagingDirectory,
        overwritten: Option<&Path>,
    ) -> Result<Claim<'a>> {
        let write = id_of(staging);
        let goal = overwritten.map_or(write.into(), |file| kind_for("", file).replace('-', ""));
        let (prefix, second) = (&self.prefix, Timestamp::now().as_second());
        let name = format!("{prefix}{second}-{write}-{goal}-{:08x}", random() as u32);
        let mut claim = Claim {
            files: self.files,
            paths: vec![self.directory.join(name)],
        };
        self.files.create(&claim.paths[0])?.finish()?;
        for other in self.list()? {
            if other.has_expired || other.write == write {
                let is_own = other.path == claim.paths[0];
                claim.paths.extend((!is_own).then_some(other.path));
            } else if other.goal != goal {
                bail!(
                    "another commit is changing it. Nothing was written, so try again. If that commit \
                     was killed, remove {}, or wait for an hour",
                    other.path.display()
                );
            }
        }
        Ok(claim)
    }

    /// Removes those of writes that have ended.
    pub fn clear<'b>(&self, stagings: impl Iterator<Item = &'b StagingDirectory>) {
        let writes = Vec::from_iter(stagings.map(id_of));
        match self.list() {
            Ok(claims) => (claims.iter())
                .filter(|claim| writes.contains(&&*claim.write))
                .for_each(|claim| remove(self.files, &claim.path)),
            Err(cause) => log::warn!("cannot clean up in {}: {cause}", self.directory.display()),
        }
    }

    fn list(&self) -> io::Result<Vec<Found>> {
        let now = Timestamp::now().as_second();
        let parse = |path: PathBuf| {
            let name = path.file_name()?.to_str()?;
            let mut fields = name.strip_prefix(&self.prefix)?.split('-');
            Some(Found {
                has_expired: fields.next()?.parse::<i64>().ok()? < now - LIFE_SECONDS,
                write: fields.next()?.into(),
                goal: fields.next()?.into(),
                path,
            })
        };
        let entries = self.files.list(self.directory, false)?.into_iter();
        Ok(entries.filter_map(|entry| parse(entry.path)).collect())
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.paths.iter().for_each(|path| remove(self.files, path));
    }
}

fn id_of(staging: &StagingDirectory) -> &str {
    let name = staging.path().to_str().unwrap_or_default();
    name.rsplit('-').next().unwrap_or_default()
}
