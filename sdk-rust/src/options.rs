//! The options that a user gave to a source.

use std::any::type_name;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, anyhow, bail};

use crate::Result;
use crate::files::Files;

/// Options by key. Keys match without case.
///
/// Values may be secrets, so neither errors nor `Debug` show them.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Options {
    values: BTreeMap<String, String>,
    spark_version: Option<String>,
    arrow_types: bool,
    files: Files,
}

impl Options {
    /// The version of Spark, if that is the host. A source that stands in for one of Spark's own takes
    /// Spark's defaults there.
    pub fn spark_version(&self) -> Option<&str> {
        self.spark_version.as_deref()
    }

    /// The same options, as that version of Spark would give them. Other hosts send an empty version.
    #[must_use]
    pub fn with_spark_version(mut self, version: &str) -> Self {
        self.spark_version = (!version.is_empty()).then(|| version.to_owned());
        self
    }

    /// Whether the host takes Arrow's types: the source declares
    /// [`arrow_types`](crate::Operations::arrow_types), and the host has that extension.
    pub fn has_arrow_types(&self) -> bool {
        self.arrow_types
    }

    /// The same options, as a host with or without Arrow's types would give them.
    #[must_use]
    pub fn with_arrow_types(mut self, in_force: bool) -> Self {
        self.arrow_types = in_force;
        self
    }

    /// The files that the instance can reach while it plans or commits. A task has
    /// [its own](crate::TaskContext::files).
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The same options, as a host with these files would give them.
    #[must_use]
    pub fn with_files(mut self, files: Files) -> Self {
        self.files = files;
        self
    }

    /// The text of an option.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(&key.to_lowercase()).map(String::as_str)
    }

    /// The text of an option that must be there.
    pub fn require(&self, key: &str) -> Result<&str> {
        self.get(key)
            .with_context(|| format!("the option '{key}' is required"))
    }

    /// An option as a number or any other type that parses. Surrounding spaces are ignored.
    pub fn parse<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        // The parser's own error is dropped, since it may quote the value.
        let invalid = |_| {
            anyhow!(
                "the option '{key}' is not a valid {}",
                unqualified(type_name::<T>())
            )
        };
        self.get(key)
            .map(|text| text.trim().parse().map_err(invalid))
            .transpose()
    }

    /// An option that is `true` or `false`, in any case.
    pub fn boolean(&self, key: &str) -> Result<Option<bool>> {
        self.choice(key, &[("true", true), ("false", false)])
    }

    /// An option that is one of a few words, in any case.
    pub fn choice<T: Clone>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.get(key) else {
            return Ok(None);
        };
        for (word, value) in choices {
            if word.eq_ignore_ascii_case(text.trim()) {
                return Ok(Some(value.clone()));
            }
        }
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        bail!("the option '{key}' must be one of: {}", words.join(", "))
    }

    /// Fails if there is an option other than the `known` ones, which is usually a misspelling.
    pub fn refuse_unknown(&self, known: &[&str]) -> Result<()> {
        let is_known = |key: &str| known.iter().any(|name| name.to_lowercase() == key);
        match self.values.keys().find(|key| !is_known(key)) {
            None => Ok(()),
            Some(key) if known.is_empty() => bail!("unknown option '{key}'; there are no options"),
            Some(key) => bail!(
                "unknown option '{key}'; the options are: {}",
                known.join(", ")
            ),
        }
    }

    /// The keys, in lower case and in order, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

fn unqualified(name: &str) -> &str {
    let generics = name.find('<').unwrap_or(name.len());
    &name[name[..generics].rfind(':').map_or(0, |colon| colon + 1)..]
}

impl<K: AsRef<str>, V: Into<String>> FromIterator<(K, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let entry = |(key, value): (K, V)| (key.as_ref().to_lowercase(), value.into());
        Self {
            values: pairs.into_iter().map(entry).collect(),
            ..Self::default()
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.values.keys()).finish()
    }
}
