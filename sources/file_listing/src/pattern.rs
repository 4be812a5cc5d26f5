//! Globs: `*`, `?`, `[a-z]`, `**` and Hadoop's `{a,b}`.

use std::io::{Error, Result};
use std::path::{Path, PathBuf};

use nativesource::files::{Entry, Files, is_location};

use crate::walk::not_utf8;
use crate::{invalid, is_hidden, location, remote, try_concurrently, unreadable};

const MAX_ALTERNATIVES: usize = 10_000;

/// The length of the start of a pattern that is taken as it is.
type Split<'a> = &'a dyn Fn(&str) -> usize;

/// What a glob matches.
pub(crate) struct Match {
    pub path: PathBuf,
    /// Whether a wildcard stood for a hidden name.
    pub is_hidden: bool,
    /// What a store has said of it, which spares asking again.
    pub entry: Option<Entry>,
}

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub(crate) fn is_glob(name: &str) -> bool {
    name.contains(WILDCARDS)
}

/// Returns the matches in order, without any that lies inside another, so no file is read twice.
/// A hidden name counts only where the pattern spells it out.
pub(crate) fn expand(files: &Files, pattern: &str) -> Result<Vec<Match>> {
    let mut outermost = match is_location(pattern.as_ref()) {
        true => {
            let length = existing_in_store(files, pattern)?;
            matches(files, pattern, &|_| length)
        }
        false => matches(files, pattern, &existing_directory),
    }?;
    outermost.retain(|found| !found.is_hidden);
    outermost.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
    Ok(outermost)
}

/// All that Hadoop matches.
pub(crate) fn expand_as_hadoop(files: &Files, pattern: &str) -> Result<Vec<Match>> {
    if pattern.contains("**") {
        return Err(invalid(format!(
            "Spark reads ** as *, in {pattern}: to read to any depth, set 'recursiveFileLookup'"
        )));
    }
    if pattern.contains('\\') {
        return Err(invalid(format!(
            "a glob cannot escape with a backslash, in {pattern}: write [*] for the character *"
        )));
    }
    let length = match is_location(pattern.as_ref()) {
        true => plain_in_store(pattern),
        false => 0,
    };
    matches(files, &pattern.replace("[^", "[!"), &|_| length)
}

fn matches(files: &Files, pattern: &str, split: Split) -> Result<Vec<Match>> {
    let alternatives = alternatives(pattern, split)?;
    let parts = Vec::from_iter(alternatives.iter().map(|alternative| {
        let (base, rest) = alternative.split_at(split(alternative));
        // At the end of a pattern, the crate's `**` would pass over the files beside the directories.
        let files = if rest.ends_with("**") { "/*" } else { "" };
        (base, rest.to_owned() + files)
    }));
    let search = |(base, rest): &(&str, String)| -> Result<Vec<_>> {
        if is_location(base.as_ref()) {
            let entries = remote::find(files, &location::trimmed(base), rest, pattern)?;
            return Ok(Vec::from_iter(
                entries.into_iter().map(|it| (it.path.clone(), Some(it))),
            ));
        }
        let paths = [
            find(base, rest, pattern)?,
            passed_over(base, rest, pattern)?,
        ]
        .concat();
        Ok(paths.into_iter().map(|path| (path, None)).collect())
    };
    let found = match is_location(pattern.as_ref()) {
        true => try_concurrently(&parts, search),
        false => parts.iter().map(search).collect(),
    };
    let mut matches = Vec::new();
    for (alternative, found) in alternatives.iter().zip(found?) {
        for (path, entry) in found {
            let literal = Path::new(alternative);
            let is_hidden = path.iter().any(|name| {
                is_hidden(&name.to_string_lossy()) && !literal.iter().any(|part| part == name)
            });
            if !is_hidden && path.to_str().is_none() {
                return Err(not_utf8(&path));
            }
            matches.push(Match {
                path,
                is_hidden,
                entry,
            });
        }
    }
    // A name is not hidden if any alternative spells it out.
    matches.sort_by(|one, other| (&one.path, one.is_hidden).cmp(&(&other.path, other.is_hidden)));
    matches.dedup_by(|later, first| later.path == first.path);
    Ok(matches)
}

/// `pattern` is the user's, for messages.
pub(crate) fn compile(part: &str, pattern: &str) -> Result<glob::Pattern> {
    glob::Pattern::new(part).map_err(|cause| invalid_glob(pattern, cause))
}

fn invalid_glob(pattern: &str, cause: glob::PatternError) -> Error {
    invalid(format!("invalid glob {pattern}: {}", cause.msg))
}

/// What the crate matches below `base`.
fn find(base: &str, rest: &str, pattern: &str) -> Result<Vec<PathBuf>> {
    let paths = glob::glob(&(glob::Pattern::escape(base) + rest))
        .map_err(|cause| invalid_glob(pattern, cause))?;
    paths
        .map(|path| path.map_err(|e| unreadable(Path::new(pattern), e.into())))
        .collect()
}

/// The names that a wildcard stands for, but that the crate skips because they are not UTF-8.
fn passed_over(base: &str, rest: &str, pattern: &str) -> Result<Vec<PathBuf>> {
    let (mut skipped, mut start) = (Vec::new(), 0);
    for part in rest.split('/') {
        let (parents, is_last) = (&rest[..start], start + part.len() == rest.len());
        start += part.len() + 1;
        let wildcard = glob::Pattern::new(part).ok();
        let Some(wildcard) = wildcard.filter(|_| is_glob(part) && part != "**") else {
            continue;
        };
        // A final `**` leaves out the directory in which it starts.
        let mut directories = match parents.trim_end_matches("**/") {
            "" if base.is_empty() => vec![PathBuf::from(".")],
            above => find(base, above, pattern)?,
        };
        if parents.ends_with("**/") {
            directories.extend(find(base, parents, pattern)?);
        }
        for directory in directories.iter().filter(|path| path.is_dir()) {
            let failure = |cause| unreadable(directory, cause);
            for entry in directory.read_dir().map_err(failure)? {
                let name = entry.map_err(failure)?.file_name();
                if name.to_str().is_none() && wildcard.matches(&name.to_string_lossy()) {
                    let path = directory.strip_prefix(".").unwrap_or(directory).join(name);
                    skipped.extend(Some(path).filter(|path| is_last || path.is_dir()));
                }
            }
        }
    }
    Ok(skipped)
}

/// The length of the longest leading directory that exists, whose name is then taken as it is.
fn existing_directory(pattern: &str) -> usize {
    let end = directory_ends(pattern).find(|&end| Path::new(&pattern[..end]).is_dir());
    end.unwrap_or(0)
}

/// The same in a store, which is asked only about names that could be globs.
fn existing_in_store(files: &Files, pattern: &str) -> Result<usize> {
    let plain = plain_in_store(pattern);
    for end in directory_ends(pattern).take_while(|&end| end > plain) {
        let found = files.status(&location::trimmed(&pattern[..end]))?;
        if found.is_some_and(|entry| entry.is_directory) {
            return Ok(end);
        }
    }
    Ok(plain)
}

/// The length of the leading directories without a wildcard. The name of a bucket is never a glob.
fn plain_in_store(pattern: &str) -> usize {
    let slash = pattern.find('/').map_or(0, |at| at + 1);
    let store = match pattern[slash..].strip_prefix('/') {
        Some(rest) => rest.find('/').map_or(pattern.len(), |at| slash + at + 2),
        None => slash,
    };
    let wildcard = pattern[store..].find(WILDCARDS);
    let plain = &pattern[..wildcard.map_or(pattern.len(), |at| store + at)];
    directory_ends(plain).next().unwrap_or(0).max(store)
}

/// From the last to the first.
fn directory_ends(pattern: &str) -> impl Iterator<Item = usize> {
    pattern.rmatch_indices('/').map(|(at, _)| at + 1)
}

fn alternatives(pattern: &str, split: Split) -> Result<Vec<String>> {
    let mut pending = vec![pattern.to_owned()];
    let mut done = Vec::new();
    while let Some(text) = pending.pop() {
        let (base, rest) = text.split_at(split(&text));
        let innermost = rest.split_once('}').and_then(|(head, after)| {
            let (before, choices) = head.rsplit_once('{')?;
            Some((before, choices, after))
        });
        match innermost {
            Some((before, choices, after)) => {
                let choices = choices.split(',');
                pending.extend(choices.map(|choice| format!("{base}{before}{choice}{after}")));
            }
            None => done.push(text),
        }
        if pending.len() + done.len() > MAX_ALTERNATIVES {
            return Err(invalid(format!(
                "the glob {pattern} has more than {MAX_ALTERNATIVES} alternatives"
            )));
        }
    }
    Ok(done)
}
