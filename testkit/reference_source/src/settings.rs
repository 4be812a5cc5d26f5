//! The options.

use std::path::PathBuf;

use nativesource::{Options, Result, ensure};
use serde::{Deserialize, Serialize};

const SWITCHES: [&str; 9] = [
    "filters",
    "columns",
    "limit",
    "fields",
    "aggregates",
    "top_n",
    "runtime_filters",
    "attributes",
    "catalog",
];

/// A way to break the contract.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    /// A listed table cannot be found.
    LostTable,
    /// A pruned struct is never null.
    FieldsLoseNulls,
    /// A count of a column counts its nulls.
    CountsNulls,
    /// A minimum and a maximum pass over the first row of a group.
    BoundsMissRow,
    /// A sum passes over the first row of a group.
    SumMissesRow,
    /// The group of nulls is left out.
    LostNullGroup,
    /// An order with a limit puts nulls at the other end.
    NullOrder,
    /// Runtime filters also drop the first row that passes them.
    HintsDropRow,
    /// Each partition reports the key values of the first.
    WrongKeys,
    /// The partitions are not sorted.
    Unsorted,
    /// The password is in the reader's state.
    StoredSecret,
}

const FAULTS: [(&str, Fault); 11] = [
    ("lost_table", Fault::LostTable),
    ("fields_lose_nulls", Fault::FieldsLoseNulls),
    ("counts_nulls", Fault::CountsNulls),
    ("bounds_miss_row", Fault::BoundsMissRow),
    ("sum_misses_row", Fault::SumMissesRow),
    ("lost_null_group", Fault::LostNullGroup),
    ("null_order", Fault::NullOrder),
    ("hints_drop_row", Fault::HintsDropRow),
    ("wrong_keys", Fault::WrongKeys),
    ("unsorted", Fault::Unsorted),
    ("stored_secret", Fault::StoredSecret),
];

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub path: PathBuf,
    off: Vec<String>,
    pub keys: Vec<String>,
    pub order: Option<String>,
    pub hosts: Vec<String>,
    fault: Option<Fault>,
    password_checksum: Option<u32>,
    leaked_password: Option<String>,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Self> {
        let list = |key| -> Vec<String> {
            let items = options.get(key).unwrap_or_default().split(',');
            items.filter(|it| !it.is_empty()).map(Into::into).collect()
        };
        let off = list("off");
        for name in &off {
            ensure!(
                SWITCHES.contains(&name.as_str()),
                "'{name}' cannot be turned off"
            );
        }
        let fault = options.choice("fault", &FAULTS)?;
        let leaked = options
            .get("password")
            .filter(|_| fault == Some(Fault::StoredSecret));
        Ok(Self {
            path: options.require("path")?.into(),
            off,
            keys: list("keys"),
            order: options.get("order").map(Into::into),
            hosts: list("hosts"),
            fault,
            password_checksum: checksum(options),
            leaked_password: leaked.map(Into::into),
        })
    }

    pub fn takes(&self, switch: &str) -> bool {
        !self.off.iter().any(|name| name == switch)
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    pub fn authenticate(&self, secrets: &Options) -> Result<()> {
        let (found, expected) = (checksum(secrets), self.password_checksum);
        ensure!(
            found == expected,
            "the task has another password than its planner"
        );
        Ok(())
    }
}

fn checksum(options: &Options) -> Option<u32> {
    Some(crc32fast::hash(options.get("password")?.as_bytes()))
}
