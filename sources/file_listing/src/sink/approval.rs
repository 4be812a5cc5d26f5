//! Sparing an append to a large directory the look at its files.
//!
//! Columns that passed the check pass it again for as long as only such appends change the directory.
//! So a commit notes them, with the time at which it changed the directory.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nativesource::arrow::datatypes::Schema;
use serde::{Deserialize, Serialize};

use super::Workspace;

/// A smaller directory is quick to list, and gets no note.
pub(super) const FEWEST_FILES: usize = 64;
const VERSION: u32 = 1;

/// It is only a shortcut, so one that is torn, outdated or missing is passed over.
#[derive(Serialize, Deserialize)]
pub(super) struct Approval {
    version: u32,
    directory: Option<Stamp>,
    settings: String,
    /// The hashes of the schemas.
    schemas: Vec<u64>,
}

/// Changes when an entry is added, removed or renamed.
type Stamp = (u64, u64, i64, i64);

impl Approval {
    /// What is approved for the directory as it is, which may be nothing.
    pub fn load(workspace: Workspace, directory: &Path, settings: String) -> Self {
        let stamp = stamp(directory);
        let stored = fs::read(path(workspace, directory)).ok();
        let stored = stored.and_then(|text| serde_json::from_slice::<Self>(&text).ok());
        stored
            .filter(|it| it.version == VERSION && it.directory == stamp && it.settings == settings)
            .unwrap_or(Self {
                version: VERSION,
                directory: stamp,
                settings,
                schemas: Vec::new(),
            })
    }

    /// Returns whether the schema was approved before.
    pub fn add(&mut self, schema: &Schema) -> bool {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(schema.fields());
        let is_known = self.schemas.contains(&hash);
        self.schemas.extend((!is_known).then_some(hash));
        is_known
    }

    /// Whether nobody has changed the directory since this was loaded.
    pub fn is_current(&self, directory: &Path) -> bool {
        self.directory == stamp(directory)
    }

    /// Follows the commit's own change at once. Its turn keeps the workspace in place.
    pub fn store(mut self, workspace: Workspace, directory: &Path) {
        self.directory = stamp(directory);
        if let Ok(text) = serde_json::to_vec(&self) {
            let _ = fs::write(path(workspace, directory), text);
        }
    }

    pub fn remove(workspace: Workspace, directory: &Path) {
        let _ = fs::remove_file(path(workspace, directory));
    }
}

fn path(workspace: Workspace, directory: &Path) -> PathBuf {
    workspace.at(directory).join("approved.json")
}

fn stamp(directory: &Path) -> Option<Stamp> {
    let it = directory.metadata().ok()?;
    Some((it.ino(), it.nlink(), it.mtime(), it.mtime_nsec()))
}
