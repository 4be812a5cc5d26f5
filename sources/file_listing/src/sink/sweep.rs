//! Removing what no live write and no stored commit message can need.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use nativesource::log;

use super::lease::{self, Scope};
use super::staging::{State, TASK, WRITE};
use super::system::unless_missing;
use super::{Workspace, turn, workspace};

/// Spares the directories of the write that is being committed. One that began before the path existed
/// has its directory further up.
pub(super) fn sweep(workspace: Workspace, target: &Path, spared: &HashSet<&Path>) {
    for place in target.ancestors() {
        if let Err(cause) = unless_missing(sweep_place(workspace, place, spared)) {
            log::warn!("cannot clean up in {}: {cause}", place.display());
        }
    }
}

fn sweep_place(workspace: Workspace, place: &Path, spared: &HashSet<&Path>) -> io::Result<()> {
    let mut leases = workspace.leases(place, WRITE)?;
    leases.retain(|lease| !spared.contains(lease.as_path()));
    leases.extend(workspace.leases(place, turn::KIND)?);
    if leases.is_empty() {
        // A process may have been killed while it had only made this.
        let _ = fs::remove_dir(workspace.at(place));
        return Ok(());
    }
    sweep_all(&leases, &Scope::of(&workspace.at(place))?)
}

/// One that cannot be examined does not hold back the others.
fn sweep_all(leases: &[impl AsRef<Path>], scope: &Scope) -> io::Result<()> {
    let sweep = |lease: &Path| unless_missing(sweep_lease(lease, scope)).map(drop);
    let outcomes = Vec::from_iter(leases.iter().map(|lease| sweep(lease.as_ref())));
    outcomes.into_iter().collect()
}

fn sweep_lease(lease: &Path, scope: &Scope) -> io::Result<()> {
    let opened = File::open(lease)?;
    // In this order, since a write is detached before its lock is released.
    let mut is_garbage = scope.has_died(lease, &opened);
    if State::of(&opened)? == State::Detached {
        sweep_all(&lease::list(lease, TASK)?, scope)?;
        let has_parts = fs::read_dir(lease)?.nth(1).is_some();
        is_garbage &= !has_parts && lease::has_expired(&opened);
    }
    if is_garbage {
        workspace::remove(lease);
    }
    Ok(())
}
