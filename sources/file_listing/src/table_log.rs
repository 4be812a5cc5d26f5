//! Tables that record their files in a log. Their directories also hold deleted and uncommitted rows.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

const ICEBERG_LOG: &str = "metadata";

/// The name of each log, and the kind of table that has it.
const KINDS: [(&str, &str); 4] = [
    ("_delta_log", "a Delta Lake table"),
    ("_spark_metadata", "the output of a Spark streaming query"),
    (".hoodie", "a Hudi table"),
    (ICEBERG_LOG, "an Iceberg table"),
];

/// The log of a table. It prints as "a Hudi table, whose files are recorded in /t/.hoodie".
#[derive(Debug)]
pub struct TableLog {
    kind: &'static str,
    path: PathBuf,
}

impl TableLog {
    /// That of a table which is one of these absolute paths, or holds one at any depth. They need not
    /// exist. Each directory is examined once, however many of the paths are in it.
    pub fn around<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<Self> {
        let (mut given, mut examined) = (HashSet::new(), HashSet::new());
        let mut paths = paths.into_iter().filter(|path| given.insert(*path));
        paths.find_map(|path| {
            let real = path.ancestors().find_map(|part| part.canonicalize().ok())?;
            real.ancestors()
                .take_while(|directory| examined.insert(directory.to_path_buf()))
                .find_map(Self::of)
        })
    }

    fn of(directory: &Path) -> Option<Self> {
        KINDS.into_iter().find_map(|(name, kind)| {
            let path = directory.join(name);
            let is_log = match name {
                ICEBERG_LOG => is_iceberg_log(&path),
                _ => path.is_dir(),
            };
            is_log.then_some(Self { kind, path })
        })
    }
}

impl fmt::Display for TableLog {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, path) = (self.kind, self.path.display());
        write!(formatter, "{kind}, whose files are recorded in {path}")
    }
}

/// The one log whose name is not hidden, and may as well be that of a directory of data, with a file
/// such as `trips.metadata.json`. Iceberg numbers those files, and keeps its manifests beside them.
pub(crate) fn is_iceberg_log(directory: &Path) -> bool {
    if !directory.ends_with(ICEBERG_LOG) {
        return false;
    }
    let (mut has_metadata, mut has_manifest) = (false, false);
    directory
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_metadata = name.trim_end_matches(".gz").ends_with(".metadata.json");
            has_metadata |= is_metadata;
            has_manifest |= name.ends_with(".avro");
            (is_metadata && is_numbered(&name)) || (has_metadata && has_manifest)
        })
}

/// As are `v3.metadata.json` and `00003-UUID.metadata.json`.
fn is_numbered(name: &str) -> bool {
    let number = match name.strip_prefix('v') {
        Some(rest) => rest.split('.').next(),
        None => name.split('-').next().filter(|digits| digits.len() >= 5),
    };
    number.is_some_and(|digits| digits.parse::<u64>().is_ok())
}
