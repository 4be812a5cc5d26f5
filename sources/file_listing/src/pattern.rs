//! Globs: `*`, `?`, `[a-z]`, `**` and Hadoop's `{a,b}`.

use std::collections::BTreeMap;
use std::io::Result;
use std::path::{Path, PathBuf};

use crate::walk::not_utf8;
use crate::{invalid, is_hidden, unreadable};

const MAX_ALTERNATIVES: usize = 10_000;

/// Divides a pattern into a start that is taken as it is, and the rest.
type Split = fn(&str) -> (&str, &str);

pub(crate) fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', '{'])
}

/// Returns the matches in order, without any that lies inside another, so no file is read twice.
/// A hidden name counts only where the pattern spells it out.
pub(crate) fn expand(pattern: &str) -> Result<Vec<PathBuf>> {
    let matches = matches(pattern, split_at_glob)?.into_iter();
    let mut outermost =
        Vec::from_iter(matches.filter_map(|(path, hidden)| (!hidden).then_some(path)));
    outermost.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(outermost)
}

/// All that Hadoop matches, and for each whether a wildcard stood for a hidden name.
pub(crate) fn expand_as_hadoop(pattern: &str) -> Result<BTreeMap<PathBuf, bool>> {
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
    matches(&pattern.replace("[^", "[!"), |pattern| ("", pattern))
}

fn matches(pattern: &str, split: Split) -> Result<BTreeMap<PathBuf, bool>> {
    let mut matches = BTreeMap::new();
    for alternative in alternatives(pattern, split)? {
        let (base, rest) = split(&alternative);
        // At the end of a pattern, the crate's `**` would pass over the files beside the directories.
        let files = if rest.ends_with("**") { "/*" } else { "" };
        let rest = rest.to_owned() + files;
        let mut paths = find(base, &rest, pattern)?;
        paths.extend(passed_over(base, &rest, pattern)?);
        for path in paths {
            let literal = Path::new(&alternative);
            let hidden = path.iter().any(|name| {
                is_hidden(&name.to_string_lossy()) && !literal.iter().any(|part| part == name)
            });
            if !hidden && path.to_str().is_none() {
                return Err(not_utf8(&path));
            }
            *matches.entry(path).or_insert(true) &= hidden;
        }
    }
    Ok(matches)
}

/// What the crate matches below `base`. `pattern` is the user's, for messages.
fn find(base: &str, rest: &str, pattern: &str) -> Result<Vec<PathBuf>> {
    let paths = glob::glob(&(glob::Pattern::escape(base) + rest))
        .map_err(|cause| invalid(format!("invalid glob {pattern}: {}", cause.msg)))?;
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

/// Splits off the longest leading directory that exists, whose name is then taken as it is.
fn split_at_glob(pattern: &str) -> (&str, &str) {
    let mut ends = pattern.rmatch_indices('/').map(|(at, _)| at + 1);
    let end = ends.find(|&end| Path::new(&pattern[..end]).is_dir());
    pattern.split_at(end.unwrap_or(0))
}

fn alternatives(pattern: &str, split: Split) -> Result<Vec<String>> {
    let mut pending = vec![pattern.to_owned()];
    let mut done = Vec::new();
    while let Some(text) = pending.pop() {
        let (base, rest) = split(&text);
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
