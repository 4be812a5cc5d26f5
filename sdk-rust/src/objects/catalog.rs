//! The calls of a source that is a catalog.

use anyhow::bail;

use crate::wire::{self, ExtensionCall, ExtensionReply};
use crate::{Catalog, Result};

/// [`catalog_call`] for one type of source.
pub(crate) type CatalogCall<S> = fn(&S, ExtensionCall) -> Result<ExtensionReply>;

pub(crate) fn catalog_call<S: Catalog>(catalog: &S, call: ExtensionCall) -> Result<ExtensionReply> {
    Ok(match call {
        ExtensionCall::ListNamespaces(_) => {
            let namespaces = catalog.namespaces()?.into_iter();
            ExtensionReply::ListNamespaces(wire::Namespaces {
                namespaces: namespaces.map(|names| wire::Namespace { names }).collect(),
            })
        }
        ExtensionCall::ListTables(request) => ExtensionReply::ListTables(wire::Tables {
            names: catalog.tables(&request.namespace.unwrap_or_default().names)?,
        }),
        ExtensionCall::FindTable(request) => {
            let namespace = request.namespace.unwrap_or_default().names;
            let table = catalog.find_table(&namespace, &request.name)?;
            ExtensionReply::FindTable(wire::FoundTable {
                found: table.is_some(),
                options: (table.into_iter().flatten())
                    .map(|(key, value)| (key.to_lowercase(), value))
                    .collect(),
            })
        }
        _ => bail!("a data source does not take this call"),
    })
}
