//! The schemas and tables of a database.

use std::collections::BTreeMap;

use adbc_core::Connection;
use adbc_core::options::ObjectDepth;
use nativesource::arrow::array::{AsArray, StructArray};
use nativesource::{Catalog, Context, Result};

use crate::Adbc;
use crate::session::message;

/// The options that name a schema, from the outermost, and the schema's tables.
type Schemas = BTreeMap<Vec<String>, (Vec<(String, String)>, Vec<String>)>;

impl Catalog for Adbc {
    fn namespaces(&self) -> Result<Vec<Vec<String>>> {
        Ok(self.list(ObjectDepth::Schemas, None)?.into_keys().collect())
    }

    fn tables(&self, namespace: &[String]) -> Result<Vec<String>> {
        let mut schemas = self.list(ObjectDepth::Tables, namespace.last())?;
        Ok(schemas.remove(namespace).unwrap_or_default().1)
    }

    fn find_table(
        &self,
        namespace: &[String],
        name: &str,
    ) -> Result<Option<Vec<(String, String)>>> {
        let mut schemas = self.list(ObjectDepth::Tables, namespace.last())?;
        let (mut options, tables) = schemas.remove(namespace).unwrap_or_default();
        options.push(("table".into(), name.into()));
        Ok(tables.iter().any(|table| table == name).then_some(options))
    }
}

impl Adbc {
    /// Lists at least the schema of this name. Where a connection reads one catalog, namespaces lack its name.
    fn list(&self, depth: ObjectDepth, schema: Option<&String>) -> Result<Schemas> {
        let mut session = self.session()?;
        let current = self.settings.dialect.current_catalog();
        let current = current.map(|sql| session.text(sql)).transpose()?;
        // The driver takes a pattern, and some write it into their SQL.
        let is_plain = |name: &&str| {
            name.bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        let pattern = schema
            .map(String::as_str)
            .filter(is_plain)
            .filter(|_| current.is_some());
        let objects = session
            .connection
            .get_objects(depth, None, pattern, None, None, None);
        let mut schemas = Schemas::new();
        for batch in objects.map_err(message)? {
            for (catalog, its_schemas) in entries(&batch?.into())? {
                if current.as_ref().is_some_and(|current| *current != catalog) {
                    continue;
                }
                let catalog = if current.is_some() {
                    String::new()
                } else {
                    catalog
                };
                for (schema, tables) in its_schemas
                    .as_ref()
                    .map(entries)
                    .transpose()?
                    .unwrap_or_default()
                {
                    let levels = [
                        ("catalog".to_owned(), catalog.clone()),
                        ("namespace".to_owned(), schema),
                    ];
                    let options =
                        Vec::from_iter(levels.into_iter().filter(|(_, name)| !name.is_empty()));
                    let namespace = options.iter().map(|(_, name)| name.clone()).collect();
                    let tables = tables.as_ref().map(names).transpose()?.unwrap_or_default();
                    schemas.insert(namespace, (options, tables));
                }
            }
        }
        Ok(schemas)
    }
}

const MALFORMED: &str = "the driver's list of tables is malformed";

/// Each level of ADBC's listing starts with a name.
fn names(level: &StructArray) -> Result<Vec<String>> {
    let names = level
        .columns()
        .first()
        .and_then(|it| it.as_string_opt::<i32>());
    Ok(names
        .context(MALFORMED)?
        .iter()
        .map(|it| it.unwrap_or_default().into())
        .collect())
}

/// The names of one level, each with the level below it.
fn entries(level: &StructArray) -> Result<Vec<(String, Option<StructArray>)>> {
    let lists = level
        .columns()
        .get(1)
        .and_then(|it| it.as_list_opt::<i32>());
    let lists = lists
        .filter(|it| it.values().as_struct_opt().is_some())
        .context(MALFORMED)?;
    let below = lists.iter().map(|list| Some(list?.as_struct().clone()));
    Ok(names(level)?.into_iter().zip(below).collect())
}
