//! The files that Spark's own readers would take, after its `PartitioningAwareFileIndex`.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use nativesource::files::{Files, is_host_failure, is_location};
use nativesource::{Result, bail, ensure};

use crate::location::{self, Location};
use crate::paths::Paths;
use crate::walk::{Root, is_summary, not_found};
use crate::{ListedFile, is_hidden, pattern, remote};

/// What some paths name for Spark.
#[derive(Default)]
pub(crate) struct SparkIndex {
    pub roots: Vec<Root>,
    /// The roots in whose names a wildcard stood for a hidden one.
    hidden: HashSet<PathBuf>,
}

impl SparkIndex {
    pub fn new(files: &Files, paths: &Paths) -> Result<Self> {
        let mut index = Self::default();
        for (root, is_hidden) in paths.flat_map(|path| roots(files, path))? {
            index.hidden.extend(is_hidden.then(|| root.path.clone()));
            index.push(root);
        }
        Ok(index)
    }

    /// Spark passes over a stream's log, and over a hidden file even if it is named outright.
    fn push(&mut self, mut root: Root) {
        if is_file(&root) && is_hidden(&name_of(&root.path)) {
            root.summaries
                .extend(is_summary(&root.path).then(|| root.path.clone()));
            root.files.clear();
        }
        if root.path.iter().all(|name| name != "_spark_metadata") {
            self.roots.push(root);
        }
    }

    /// The data files, each with only its `key=value` directories, and the summaries.
    pub fn select(
        mut self,
        base: Option<&Path>,
        recursive: bool,
    ) -> Result<(Vec<ListedFile>, Vec<PathBuf>)> {
        let is_flat = !recursive && !self.find_partitions(base)?;
        let (mut files, mut summaries, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for root in self.roots {
            // A flat table has what each path holds directly, as often as it is named.
            let mut is_taken = |path: &Path| match is_flat {
                true => path == root.path || path.parent() == Some(&root.path),
                false => seen.insert(path.to_owned()),
            };
            summaries.extend(root.summaries.into_iter().filter(|path| is_taken(path)));
            for file in root.files.into_iter().filter(|file| is_taken(&file.path)) {
                ensure!(
                    !self.hidden.contains(&root.path),
                    "Spark would read {}, though a wildcard matched its hidden directory: \
                     narrow the glob, or spell the directory out",
                    file.path.display()
                );
                files.push(file);
            }
        }
        Ok((files, summaries))
    }

    /// Gives each file its `key=value` directories, and says whether any has one.
    fn find_partitions(&mut self, base: Option<&Path>) -> Result<bool> {
        let own_base = |root: &Root| match is_file(root) {
            true => root.files[0].directory().to_owned(),
            false => root.path.clone(),
        };
        let bases: HashSet<_> = match base {
            Some(base) => HashSet::from([base.to_owned()]),
            None => self.roots.iter().map(own_base).collect(),
        };
        let (mut first, mut other, mut is_partitioned) = (None, None, false);
        for file in self.roots.iter_mut().flat_map(|root| &mut root.files) {
            let (directories, table) = partition(file.directory(), &bases)?;
            if *first.get_or_insert_with(|| table.to_owned()) != table {
                other.get_or_insert_with(|| table.to_owned());
            }
            is_partitioned |= !directories.is_empty();
            file.directories = directories;
        }
        if let (true, Some(first), Some(other)) = (is_partitioned, first, other) {
            bail!(
                "the directories have conflicting structures, as Spark finds one table in {} and \
                 another in {}. Read them apart, or set 'basePath' if they are parts of one",
                first.display(),
                other.display()
            );
        }
        Ok(is_partitioned)
    }
}

/// Each with whether a wildcard stood for a hidden name in its path. Spark takes even a name that exists
/// for a glob, so it stands for itself only if it matches nothing.
fn roots(files: &Files, path: &str) -> Result<Vec<(Root, bool)>> {
    let location = location::resolve(path)?;
    let name = match &location {
        Location::Existing(path) => path.to_string_lossy().into_owned(),
        Location::Missing(name) | Location::Remote(name) => name.clone(),
    };
    let mut matches = match pattern::is_glob(&name) {
        true => pattern::expand_as_hadoop(files, &name),
        false => Ok(Vec::new()),
    };
    if let Ok(matches @ [_, ..]) = matches.as_deref_mut() {
        for found in matches.iter_mut() {
            found.path = normalize(&found.path)?;
            (found.entry.iter_mut()).for_each(|entry| entry.path.clone_from(&found.path));
        }
        let hidden = matches.iter().map(|found| found.is_hidden);
        return Ok(Root::of_matches(files, matches)?
            .into_iter()
            .zip(hidden)
            .collect());
    }
    let named = match location {
        Location::Existing(path) => Some(Root::named(&normalize(&path)?)?),
        Location::Missing(_) => None,
        // The store's failure must not pass for a glob that matches nothing.
        Location::Remote(_) if matches.as_ref().is_err_and(|it| is_host_failure(it)) => None,
        Location::Remote(_) => remote::root(files, &normalize(&location::trimmed(&name))?)?,
    };
    match named {
        Some(root) => Ok(vec![(root, false)]),
        None => Err(matches.err().unwrap_or_else(|| not_found(&name)).into()),
    }
}

/// The innermost run of `key=value` directories below a base, and the directory of its table.
fn partition<'a>(directory: &'a Path, bases: &HashSet<PathBuf>) -> Result<(Vec<String>, &'a Path)> {
    let (mut run, mut table) = (Vec::new(), directory);
    for current in directory.ancestors() {
        let name = name_of(current);
        if bases.contains(current) || !(run.is_empty() || name.contains('=')) {
            break;
        }
        if let Some((_, value)) = name.split_once('=') {
            let path = current.display();
            ensure!(
                !value.is_empty(),
                "Spark needs a value in the name of the directory {path}"
            );
            run.insert(0, name);
            table = current.parent().unwrap_or(current);
        }
    }
    Ok((run, table))
}

/// Hadoop resolves `..` by the text of a path.
pub(crate) fn normalize(path: &Path) -> Result<PathBuf> {
    if is_location(path) {
        return Ok(remote::normalize(path));
    }
    let mut normal = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    Ok(normal)
}

fn is_file(root: &Root) -> bool {
    root.files
        .first()
        .is_some_and(|file| file.path == root.path)
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
