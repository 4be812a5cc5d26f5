//! The columns of a set of files, as Spark infers them.

use std::path::Path;

use arrow::datatypes::Fields;
use nativesource::{Context, Result};

use super::failure::{in_file, refusal, skip_corrupt};
use super::file::ParquetFile;
use super::schema::{self, MergedFields, untyped};
use crate::settings::InferenceSettings;

/// Those of the first file, or of all when merging. `None` if there is no file that counts.
pub(crate) fn infer_fields<'a>(
    mut paths: impl Iterator<Item = &'a Path>,
    settings: &InferenceSettings,
) -> Result<Option<Fields>> {
    let read = |path| {
        in_file(path, || {
            let file = ParquetFile::open_with(path, settings.hadoop_checksums)?;
            schema::fields(&file.metadata, settings).map_err(refusal)
        })
    };
    let (mut merged, mut any_untyped) = (None::<MergedFields>, false);
    for path in paths.by_ref() {
        let Some((fields, has_untyped)) = skip_corrupt(read(path), settings.ignore_corrupt_files)?
        else {
            continue;
        };
        any_untyped |= has_untyped;
        match &mut merged {
            None => merged = Some(MergedFields::new(&fields, settings.case)),
            Some(merged) => merged
                .add(&fields)
                .with_context(|| format!("cannot merge the schema of {}", path.display()))?,
        }
        if !settings.merge {
            break;
        }
    }
    let mut fields = match merged.map(MergedFields::finish) {
        Some(fields) if any_untyped => fields,
        fields => return Ok(fields),
    };
    // Later files give the types that are lacking. A bad one is reported by the scans that read it.
    while untyped::remains(&fields)
        && let Some(path) = paths.next()
    {
        if let Ok((others, _)) = read(path) {
            fields = untyped::fill(&fields, &others);
        }
    }
    Ok(Some(untyped::settle(&fields)))
}
