//! The columns of a set of files, as Spark infers them.

use arrow::datatypes::Fields;
use nativesource::{Context, Result};

use super::failure::{in_file, is_host_failure, refusal, skip_corrupt};
use super::opener::{FileRef, Opener, map_files};
use super::schema::{self, MergedFields, untyped};
use crate::settings::InferenceSettings;

/// Those of the first file, or of all when merging. `None` if there is no file that counts.
pub(crate) fn infer_fields<'a>(
    opener: &Opener,
    files: impl Iterator<Item = impl Into<FileRef<'a>>>,
    settings: &InferenceSettings,
) -> Result<Option<Fields>> {
    let files = Vec::from_iter(files.map(Into::into));
    infer(opener, &files, settings, false)
}

/// Spark goes by the order of the paths, prefers a summary file unless it merges, and passes over
/// empty files.
pub(crate) fn infer_as_spark<'a>(
    opener: &Opener,
    files: impl Iterator<Item = FileRef<'a>>,
    settings: &InferenceSettings,
) -> Result<Option<Fields>> {
    let mut files = Vec::from_iter(files);
    files.sort_by_cached_key(|&FileRef { path, .. }| {
        let rank = match path.file_name().and_then(|name| name.to_str()) {
            Some("_common_metadata") => 2,
            Some("_metadata") => 1,
            _ => 0,
        };
        (if settings.merge { rank } else { -rank }, path.as_os_str())
    });
    infer(opener, &files, settings, true)
}

fn infer(
    opener: &Opener,
    files: &[FileRef],
    settings: &InferenceSettings,
    skips_empty: bool,
) -> Result<Option<Fields>> {
    let read = |&file: &FileRef| {
        in_file(file.path, || {
            let input = opener.input(file)?;
            if skips_empty && input.size == 0 {
                return Ok(None);
            }
            let opened = opener.read_footer(file, input, settings.hadoop_checksums)?;
            let fields = schema::fields(&opened.metadata, settings);
            fields.map(Some).map_err(refusal)
        })
    };
    // The first file usually settles it, so the others are not fetched along with it.
    let (first, others) = files.split_at(files.len().min(usize::from(!settings.merge)));
    let others = map_files(others, |file| file.path, read);
    let mut outcomes = files.iter().zip(first.iter().map(read).chain(others));

    let (mut merged, mut any_untyped) = (None::<MergedFields>, false);
    for (file, outcome) in outcomes.by_ref() {
        let outcome = skip_corrupt(outcome, settings.ignore_corrupt_files)?;
        let Some((fields, has_untyped)) = outcome.flatten() else {
            continue;
        };
        any_untyped |= has_untyped;
        match &mut merged {
            None => merged = Some(MergedFields::new(&fields, settings.case)),
            Some(merged) => merged
                .add(&fields)
                .with_context(|| format!("cannot merge the schema of {}", file.path.display()))?,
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
        && let Some((_, outcome)) = outcomes.next()
    {
        match outcome {
            Ok(Some((others, _))) => fields = untyped::fill(&fields, &others),
            Err(error) if is_host_failure(&error) => return Err(error),
            _ => {}
        }
    }
    Ok(Some(untyped::settle(&fields)))
}
