//! The options `path` and `paths`.

use std::fmt;
use std::io::Result;

use crate::{ListedFile, invalid, list};

/// The one or more paths that a source reads.
#[derive(Clone, Debug)]
pub struct Paths(Vec<String>);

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

    /// [Lists](list) each path in turn. A file that two paths name is listed twice.
    pub fn list(&self) -> Result<Vec<ListedFile>> {
        let mut files = Vec::new();
        for path in &self.0 {
            files.extend(list(path)?);
        }
        Ok(files)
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
