//! The hidden directory in which the tasks of a write to a store keep their files until the commit.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use nativesource::files::Files;
use nativesource::{Error, Result, bail};

use super::remove;
use crate::InputFile;
use crate::sink::staging::StagingDirectory;
use crate::sink::system::unique_name;
use crate::sink::{Part, Workspace};

/// Writes share no directory, since a store cannot remove one only if it is empty.
pub(super) fn name_in(workspace: Workspace, place: &Path) -> StagingDirectory {
    StagingDirectory(place.join(unique_name(&workspace.prefix_in_store("write"))))
}

/// Lets tasks write, or makes each fail with the `refusal`.
pub(super) fn open(
    files: &Files,
    staging: &StagingDirectory,
    refusal: Option<Error>,
) -> Result<()> {
    let text = refusal.map(|refusal| format!("{refusal:#}"));
    let mut file = files.create(&marker(staging))?;
    file.write_all(text.unwrap_or_default().as_bytes())?;
    Ok(file.finish().inspect_err(|_| end(files, staging))?)
}

pub(in crate::sink) fn check_open(files: &Files, staging: &StagingDirectory) -> Result<()> {
    match files.status(&marker(staging))? {
        None => bail!("the write has ended: {} is gone", staging.path().display()),
        Some(marker) if marker.size == 0 => Ok(()),
        Some(marker) => {
            let mut refusal = String::new();
            InputFile::open(files, &marker.path, None)?.read_to_string(&mut refusal)?;
            bail!(refusal)
        }
    }
}

/// The marker goes first, so a task that finishes too late for the second step removes its own file.
pub(in crate::sink) fn end(files: &Files, staging: &StagingDirectory) {
    remove(files, &marker(staging));
    remove(files, staging.path());
}

/// A task that outlives its write has made the directory again.
pub(in crate::sink) fn abort_task(files: &Files, part: &Part) -> Result<()> {
    files.delete(&part.path())?;
    if files.status(&marker(&part.staging))?.is_none() {
        remove(files, part.staging.path());
    }
    Ok(())
}

/// The file that says that the write has not ended.
fn marker(staging: &StagingDirectory) -> PathBuf {
    staging.path().join(".open")
}
