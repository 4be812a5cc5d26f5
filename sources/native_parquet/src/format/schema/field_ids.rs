//! The field ids in Spark's JSON of a schema. The contract's own schemas have no place for them.

use std::collections::BTreeMap;

use nativesource::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The id of a field and those within it. Branches without any are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FieldIds {
    pub id: Option<i32>,
    /// By the name of a struct's field, or as `element`, `key` and `value`.
    children: BTreeMap<String, FieldIds>,
}

static NONE: FieldIds = FieldIds {
    id: None,
    children: BTreeMap::new(),
};

impl FieldIds {
    pub fn parse(json: &str) -> Result<Self> {
        let json = serde_json::from_str::<Value>(json).ok();
        let json = json.filter(|json| json["fields"].is_array());
        Self::of_type(&json.context("it is not Spark's JSON of a schema")?)
    }

    pub fn child(&self, name: &str) -> &Self {
        self.children.get(name).unwrap_or(&NONE)
    }

    pub fn is_empty(&self) -> bool {
        self.id.is_none() && self.children.is_empty()
    }

    fn of_type(json: &Value) -> Result<Self> {
        let mut children = BTreeMap::new();
        for name in ["element", "key", "value"] {
            if let Some(part) = json.get(format!("{name}Type")) {
                children.insert(name.to_owned(), Self::of_type(part)?);
            }
        }
        for field in json["fields"].as_array().into_iter().flatten() {
            let name = field["name"].as_str().context("a field has no name")?;
            let mut child = Self::of_type(&field["type"])?;
            if let Some(id) = field["metadata"].get("parquet.field.id") {
                let id = id.as_i64().and_then(|id| id.try_into().ok());
                let invalid =
                    || format!("the parquet.field.id of '{name}' is not a 32-bit integer");
                child.id = Some(id.with_context(invalid)?);
            }
            children.insert(name.to_owned(), child);
        }
        children.retain(|_, child| !child.is_empty());
        Ok(Self { id: None, children })
    }
}
