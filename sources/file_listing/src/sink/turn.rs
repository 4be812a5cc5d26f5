//! Keeping a commit from replacing rows that another has published since it looked at the path.
//!
//! On one machine, commits wait for a lock. Machines may not share that, so a commit also publishes
//! only from a directory of its own, and removes those of other commits before it looks at the path.
//! Of two that overlap, one has therefore published before the other looks, or has nothing to rename.
//! Unlike a lock file, the directory of a killed commit holds nobody up.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use nativesource::{Context, Error, Result};

use super::exchange;
use super::system::unless_missing;
use super::workspace::{self, Scratch, Workspace};

pub(super) const KIND: &str = "commit-";

const OVERLAP: &str =
    "another machine was committing to the path at the same time, so this write changed nothing";

pub(super) struct Turn<'a> {
    workspace: Workspace,
    target: &'a Path,
    directory: Scratch,
    _lock: File,
}

impl<'a> Turn<'a> {
    pub fn take(workspace: Workspace, target: &'a Path) -> Result<Self> {
        let parent = target.parent().unwrap_or(target);
        fs::create_dir_all(parent)
            .with_context(|| format!("cannot create {}", parent.display()))?;
        let lock = exchange::lock(workspace, target)?;
        let lease = workspace.lease_near(target, &workspace::kind_for(KIND, target))?;
        Ok(Self {
            workspace,
            target,
            directory: Scratch(lease),
            _lock: lock,
        })
    }

    /// Once this returns, no commit that took its turn earlier can publish.
    pub fn stop_others(&self) -> Result<()> {
        let kind = workspace::kind_for(KIND, self.target);
        for place in self.target.ancestors().take(2) {
            let turns = self.workspace.leases(place, &kind);
            let turns = turns.with_context(|| format!("cannot read {}", place.display()))?;
            let mut others = turns.iter().filter(|turn| *turn != self.directory.0.path());
            others.try_for_each(|turn| stop(turn))?;
        }
        Ok(())
    }

    /// Runs `publish`, which must make the file or directory that it is given, and then rename it.
    pub fn publish(&self, publish: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let file = self.directory.0.path().join(".whole");
        publish(&file).map_err(|error| match is_missing(&error) && !file.exists() {
            true => error.context(OVERLAP),
            false => error,
        })
    }
}

/// It is renamed first, or its commit could publish a directory that is half removed.
fn stop(turn: &Path) -> Result<()> {
    let mut stopped = turn.as_os_str().to_owned();
    stopped.push("-");
    match unless_missing(fs::rename(turn, &stopped).and_then(|()| fs::remove_dir_all(&stopped))) {
        Ok(_) => Ok(()),
        Err(cause) if cause.kind() == ErrorKind::DirectoryNotEmpty => Err(cause).context(OVERLAP),
        Err(cause) => Err(cause)
            .with_context(|| format!("cannot remove {}, of another commit", turn.display())),
    }
}

fn is_missing(error: &Error) -> bool {
    let causes = error.chain().filter_map(|cause| cause.downcast_ref());
    causes.map(io::Error::kind).any(|kind| {
        matches!(
            kind,
            ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle
        )
    })
}
