//! Globs: `*`, `?`, `[a-z]`, `**` and Hadoop's `{a,b}`.

use std::collections::BTreeSet;
use std::io::Result;
use std::path::{Path, PathBuf};

use crate::{invalid, is_hidden, unreadable};

const MAX_ALTERNATIVES: usize = 10_000;

pub(crate) fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', '{'])
}

/// Returns the matches in order, without any that lies inside another, so no file is read twice.
pub(crate) fn expand(pattern: &str) -> Result<Vec<PathBuf>> {
    let mut matches = BTreeSet::new();
    for alternative in alternatives(pattern)? {
        let (base, rest) = split_at_glob(&alternative);
        let escaped = glob::Pattern::escape(base) + rest;
        let paths = glob::glob(&escaped)
            .map_err(|cause| invalid(format!("invalid glob {pattern}: {}", cause.msg)))?;
        for path in paths {
            let path = path.map_err(|e| unreadable(Path::new(pattern), e.into()))?;
            let literal = Path::new(&alternative);
            // A hidden name counts only where the pattern spells it out.
            if !path.iter().any(|name| {
                is_hidden(&name.to_string_lossy()) && !literal.iter().any(|part| part == name)
            }) {
                matches.insert(path);
            }
        }
    }
    let mut outermost: Vec<_> = matches.into_iter().collect();
    outermost.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(outermost)
}

/// Splits off the longest leading directory that exists, whose name is then taken as it is.
fn split_at_glob(pattern: &str) -> (&str, &str) {
    let mut ends = pattern.rmatch_indices('/').map(|(at, _)| at + 1);
    let end = ends.find(|&end| Path::new(&pattern[..end]).is_dir());
    pattern.split_at(end.unwrap_or(0))
}

fn alternatives(pattern: &str) -> Result<Vec<String>> {
    let mut pending = vec![pattern.to_owned()];
    let mut done = Vec::new();
    while let Some(text) = pending.pop() {
        let (base, rest) = split_at_glob(&text);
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
