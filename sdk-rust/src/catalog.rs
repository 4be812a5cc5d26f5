//! Listing the tables of a source.

use crate::{Result, Source};

/// A source that has several tables.
///
/// The host opens the catalog with the user's options, which name no table. It opens a table as the same
/// source with more options, so nothing else in the source needs to know of the catalog.
///
/// A namespace has one exact name for each level, and none at the root.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares the operation `catalog` but does not implement `Catalog`",
    label = "add `impl Catalog for {Self}`, or take `.catalog()` out of its `OPERATIONS`"
)]
pub trait Catalog: Source {
    /// Every namespace that can hold tables. By default that is the root alone.
    fn namespaces(&self) -> Result<Vec<Vec<String>>> {
        Ok(vec![Vec::new()])
    }

    /// The names of the tables directly in a namespace. An unknown namespace has none.
    fn tables(&self, namespace: &[String]) -> Result<Vec<String>>;

    /// The options to add to the catalog's to open a table, or `None` if there is no such table. The
    /// names are a user's text, so do not take them for a path or a query.
    fn find_table(&self, namespace: &[String], name: &str)
    -> Result<Option<Vec<(String, String)>>>;
}
