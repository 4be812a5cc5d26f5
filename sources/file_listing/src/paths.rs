//! The options `path` and `paths`.

use std::fmt;
use std::io::Result;

use crate::invalid;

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

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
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
