//! A directory as a catalog.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use nativesource::{Catalog, Result};

use crate::Reference;
use crate::settings::Fault;

/// The file of each table, by namespace and name.
type Tables = BTreeMap<Vec<String>, BTreeMap<String, PathBuf>>;

impl Catalog for Reference {
    fn namespaces(&self) -> Result<Vec<Vec<String>>> {
        Ok(self.list()?.into_keys().collect())
    }

    fn tables(&self, namespace: &[String]) -> Result<Vec<String>> {
        let tables = self.list()?.remove(namespace).unwrap_or_default();
        Ok(tables.into_keys().collect())
    }

    fn find_table(
        &self,
        namespace: &[String],
        name: &str,
    ) -> Result<Option<Vec<(String, String)>>> {
        let file = self
            .list()?
            .remove(namespace)
            .and_then(|mut it| it.remove(name));
        let file = file.filter(|_| !self.0.has(Fault::LostTable));
        Ok(file.map(|file| vec![("path".into(), file.display().to_string())]))
    }
}

impl Reference {
    fn list(&self) -> Result<Tables> {
        let mut all = Tables::new();
        let mut pending = vec![(Vec::new(), self.0.path.clone())];
        while let Some((namespace, directory)) = pending.pop() {
            let tables = all.entry(namespace.clone()).or_default();
            for entry in fs::read_dir(directory)? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if entry.file_type()?.is_dir() {
                    pending.push(([namespace.clone(), vec![name]].concat(), entry.path()));
                } else if let Some(table) = name.strip_suffix(".arrow") {
                    tables.insert(table.into(), entry.path());
                }
            }
        }
        Ok(all)
    }
}
