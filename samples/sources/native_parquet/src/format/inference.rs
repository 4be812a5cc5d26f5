//! The columns of a set of files, as Spark infers them.

use std::path::Path;

use arrow::datatypes::Fields;
use nativesource::{Context, Result};

use super::failure::{in_file, refusal, skip_corrupt};
use super::file::ParquetFile;
use super::schema::{self, merge, untyped};
use crate::settings::InferenceSettings;

/// Those of the first file, or of all when merging. `None` if there is no file that counts.
pub(crate) fn infer_fields<'a>(
    mut paths: impl Iterator<Item = &'a Path>,
    settings: &InferenceSettings,
) -> Result<Option<Fields>> {
    let read = |path| {
        in_file(path, || {
            let file = ParquetFile::open(path)?;
            schema::fields(&file.metadata, settings).map_err(refusal)
        })
    };
    let mut found: Option<(Fields, bool)> = None;
    for path in paths.by_ref() {
        let Some((fields, has_untyped)) = skip_corrupt(read(path), settings.ignore_corrupt_files)?
        else {
            continue;
        };
        found = Some(match found {
            None => (fields, has_untyped),
            Some((known, had_untyped)) => {
                let merged = merge(&known, &fields, settings.case);
                let context = || format!("cannot merge the schema of {}", path.display());
                (merged.with_context(context)?, had_untyped || has_untyped)
            }
        });
        if !settings.merge {
            break;
        }
    }
    let Some((mut fields, true)) = found else {
        return Ok(found.map(|(fields, _)| fields));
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
