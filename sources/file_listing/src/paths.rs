//! The options `path` and `paths`.

use std::fmt;
use std::io::Result;

use nativesource::files::is_location;

use crate::{invalid, try_concurrently};

/// The one or more paths that a source reads.
#[derive(Clone, Debug)]
pub(crate) struct Paths(Vec<String>);

impl Paths {
    /// Takes the values of the options. `paths` is a JSON array of strings, which is how Spark
    /// passes several. If both are given, `path` comes last, as in Spark.
    pub fn from_options(path: Option<&str>, paths: Option<&str>) -> Result<Self> {
        // The parser's own error is dropped, since it may quote the value.
        let mut all: Vec<String> = serde_json::from_str(paths.unwrap_or("[]")).map_err(|_| {
            invalid(r#"the option 'paths' must be a JSON array of strings: ["a", "b"]"#.into())
        })?;
        all.extend(path.map(str::to_owned));
        match (all.is_empty(), paths) {
            (true, None) => Err(invalid("the option 'path' is required".into())),
            (true, Some(_)) => Err(invalid("the option 'paths' holds no path".into())),
            (false, _) => Ok(Self(all)),
        }
    }

    /// What `find` gives for each path in turn. A store is asked about several at once.
    pub fn flat_map<T: Send, E: Send>(
        &self,
        find: impl Fn(&str) -> std::result::Result<Vec<T>, E> + Sync,
    ) -> std::result::Result<Vec<T>, E> {
        let found = match self.0.iter().any(|path| is_location(path.as_ref())) {
            true => try_concurrently(&self.0, |path| find(path)),
            false => self.0.iter().map(|path| find(path)).collect(),
        };
        Ok(found?.into_iter().flatten().collect())
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.len() {
            1 => formatter.write_str(&self.0[0]),
            count => write!(formatter, "the {count} paths from {} on", self.0[0]),
        }
    }
}
