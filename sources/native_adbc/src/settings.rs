//! The options that are not secrets.

use nativesource::{Context, Options, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;

const DEFAULT_PARTITIONS: usize = 8;
/// Each takes a connection and a statement.
const MAX_PARTITIONS: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub driver: String,
    pub dialect: Dialect,
    pub username: Option<String>,
    /// The table or the query, as it stands after `FROM`. A catalog has none.
    pub relation: Option<String>,
    pub partition_column: Option<String>,
    pub partitions: usize,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Self> {
        options.refuse_unknown(&[
            "driver",
            "uri",
            "username",
            "password",
            "catalog",
            "namespace",
            "table",
            "query",
            "partitionColumn",
            "partitions",
            // Spark gives each table of its own catalog a location.
            "path",
        ])?;
        options.require("uri")?;
        let driver = options.require("driver")?;
        let is_plain = |letter: u8| letter.is_ascii_alphanumeric() || b"_-".contains(&letter);
        ensure!(
            !driver.is_empty() && driver.bytes().all(is_plain),
            "the option 'driver' must be the name of an ADBC manifest, such as postgresql, and not a path"
        );
        let dialect = Dialect::of(driver);
        let partition_column = options.get("partitionColumn").map(String::from);
        let partitions = options.parse("partitions")?;
        ensure!(
            partitions.is_none() || partition_column.is_some(),
            "the option 'partitions' needs 'partitionColumn'"
        );
        let partitions = partitions.unwrap_or(DEFAULT_PARTITIONS);
        ensure!(
            (1..=MAX_PARTITIONS).contains(&partitions),
            "the option 'partitions' must be from 1 to {MAX_PARTITIONS}"
        );
        Ok(Self {
            driver: driver.into(),
            dialect,
            username: options.get("username").map(String::from),
            relation: relation(options, dialect)?,
            partition_column,
            partitions,
        })
    }

    pub fn require_relation(&self) -> Result<&str> {
        let relation = self.relation.as_deref();
        relation.context("the option 'table' or 'query' is required")
    }
}

fn relation(options: &Options, dialect: Dialect) -> Result<Option<String>> {
    let relation = match (options.get("table"), options.get("query")) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => bail!("give the option 'table' or 'query', and not both"),
        (Some(_), None) => {
            let names = ["catalog", "namespace", "table"].map(|key| options.get(key));
            let names = names.into_iter().flatten().map(|name| dialect.quote(name));
            Vec::from_iter(names).join(".")
        }
        // The line break ends a comment.
        (None, Some(query)) => {
            let is_filler = |letter: char| letter == ';' || letter.is_whitespace();
            format!("({}\n)", query.trim_end_matches(is_filler))
        }
    };
    ensure!(
        !relation.contains('\0'),
        "a table's name or a query cannot hold a NUL character"
    );
    Ok(Some(format!("{relation} t")))
}
