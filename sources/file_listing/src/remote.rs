//! Finding the files of a location, in few requests.

use std::io::Result;
use std::path::{Component, Path, PathBuf};

use nativesource::files::{Entry, Files, is_location};

use crate::table_log::TableLog;
use crate::version::Seen;
use crate::walk::{ListedFile, Root, is_summary};
use crate::{is_hidden, pattern, try_concurrently};

/// What a location names, if anything.
pub(crate) fn root(files: &Files, path: &Path) -> Result<Option<Root>> {
    // A name without an extension is seldom a file's, and a listing shows a directory to be one.
    let mut listed = path.extension().is_none().then(|| below(files, path));
    if let Some(Ok(entries)) = listed.take_if(|it| it.as_ref().is_ok_and(|it| !it.is_empty())) {
        return Ok(Some(directory(path, entries)));
    }
    match (files.status(path)?, listed) {
        (None, _) => Ok(None),
        (Some(entry), Some(listed)) if entry.is_directory => Ok(Some(directory(path, listed?))),
        (Some(entry), _) => root_of(files, entry).map(Some),
    }
}

/// What an entry of a listing stands for.
pub(crate) fn root_of(files: &Files, entry: Entry) -> Result<Root> {
    if entry.is_directory {
        return Ok(directory(&entry.path, below(files, &entry.path)?));
    }
    Ok(Root {
        path: entry.path.clone(),
        files: vec![listed(entry, Vec::new())],
        ..Root::default()
    })
}

/// Some hosts list a file as itself.
fn below(files: &Files, directory: &Path) -> Result<Vec<Entry>> {
    let mut entries = files.list(directory, true)?;
    entries.retain(|entry| !entry.is_directory && entry.path != directory);
    Ok(entries)
}

fn directory(path: &Path, entries: Vec<Entry>) -> Root {
    let mut root = Root {
        path: path.to_owned(),
        logs: TableLog::among(path, &entries),
        searched: Vec::from_iter(parent(path).map(Path::to_owned)),
        ..Root::default()
    };
    for entry in entries {
        let mut directories = Vec::from_iter(names_below(path, &entry.path).map(String::from));
        let name = directories.pop().unwrap_or_default();
        if directories.iter().any(|name| is_hidden(name)) {
            continue;
        }
        if is_summary(&entry.path) {
            root.summaries.push(entry.path);
        } else if !is_hidden(&name) {
            root.files.push(listed(entry, directories));
        }
    }
    root
}

fn listed(entry: Entry, directories: Vec<String>) -> ListedFile {
    ListedFile {
        path: entry.path,
        size: entry.size,
        directories,
        seen: Seen::Remote(entry.version),
    }
}

/// The names that lead from a directory to one of its entries.
pub(crate) fn names_below<'a>(
    directory: &Path,
    entry: &'a Path,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let names = entry.iter().skip(directory.iter().count());
    names.filter_map(|name| name.to_str())
}

/// The directory that holds a location. A bucket has none, nor has the inside of an archive.
pub(crate) fn parent(location: &Path) -> Option<&Path> {
    let is_archive = location.to_string_lossy().ends_with('!');
    location
        .parent()
        .filter(|it| is_location(it) && !is_archive)
}

/// Resolves `..` by the text of a location, and never leaves its store.
pub(crate) fn normalize(location: &Path) -> PathBuf {
    match (location.components().next_back(), parent(location)) {
        _ if location.iter().all(|name| name != "..") => location.to_owned(),
        (Some(Component::ParentDir), Some(above)) => {
            let above = normalize(above);
            parent(&above).unwrap_or(&above).to_owned()
        }
        (Some(name), Some(above)) => normalize(above).join(name),
        _ => location.to_owned(),
    }
}

/// The entries below `base` that match the names of a glob without alternatives. Only the directories
/// that can hold a match are listed.
pub(crate) fn find(files: &Files, base: &Path, glob: &str, shown: &str) -> Result<Vec<Entry>> {
    let mut parts = glob.split('/').filter(|part| !part.is_empty()).peekable();
    let (mut directories, mut found) = (vec![base.to_owned()], Vec::new());
    while let Some(part) = parts.next() {
        let wildcard = pattern::compile(part, shown)?;
        let is_last = parts.peek().is_none();
        if !is_last && !pattern::is_glob(part) {
            directories.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        if part == "**" {
            let rest = pattern::compile(
                &Vec::from_iter([part].into_iter().chain(parts)).join("/"),
                shown,
            )?;
            let deep = try_concurrently(&directories, |it| find_deep(files, it, &rest))?;
            found = deep.concat();
            break;
        }
        let matching = |directory: &PathBuf| -> Result<Vec<Entry>> {
            if !pattern::is_glob(part) {
                return Ok(Vec::from_iter(files.status(&directory.join(part))?));
            }
            let mut entries = files.list(directory, false)?;
            entries.retain(|it| names_below(directory, &it.path).any(|it| wildcard.matches(it)));
            Ok(entries)
        };
        found = try_concurrently(&directories, matching)?.concat();
        let inner = found.iter().filter(|entry| entry.is_directory);
        directories = inner.map(|entry| entry.path.clone()).collect();
    }
    found.retain(|entry| entry.is_directory || !glob.ends_with('/'));
    Ok(found)
}

/// The files at any depth that match, and the directories on the way to any file that do.
fn find_deep(files: &Files, directory: &Path, glob: &glob::Pattern) -> Result<Vec<Entry>> {
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    let matches = |path: &Path| {
        let names = Vec::from_iter(names_below(directory, path));
        !names.is_empty() && glob.matches_with(&names.join("/"), options)
    };
    let mut found = Vec::new();
    for entry in below(files, directory)? {
        let above = entry.path.ancestors().skip(1).filter(|path| matches(path));
        found.extend(above.map(|path| Entry {
            path: path.to_owned(),
            is_directory: true,
            size: 0,
            version: String::new(),
        }));
        found.extend(matches(&entry.path).then_some(entry));
    }
    Ok(found)
}
