//! What a source can say of its partitions.

use anyhow::{Context, ensure};

use crate::predicate::Literal;
use crate::{Result, SortKey, Statistics, wire};

/// How a scan's rows are spread over its partitions. Hosts skip partitions, shuffles and sorts by the
/// keys and the order, so a false claim gives wrong results.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// Top-level columns, selected or not, in which all rows of a partition are equal. Several
    /// partitions may have the same values.
    pub key_columns: Vec<String>,
    /// The order of the rows within each partition.
    pub order: Vec<SortKey>,
    /// One for each partition, by position. With no key columns, there may be none.
    pub partitions: Vec<PartitionAttributes>,
}

/// What is known of one partition.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartitionAttributes {
    /// Estimates of its size.
    pub size: Statistics,
    /// The names of the machines on which it is cheapest to read.
    pub hosts: Vec<String>,
    /// One for each key column, of that column's type or null.
    pub key_values: Vec<Literal>,
}

impl Layout {
    /// `None` if it says nothing.
    pub(crate) fn encode(&self, partitions: usize) -> Result<Option<wire::ScanLayout>> {
        let described = self.partitions.len();
        ensure!(
            described == partitions || (described == 0 && self.key_columns.is_empty()),
            "expected the attributes of {partitions} partitions but found {described}"
        );
        let attributes = self.partitions.iter();
        let layout = wire::ScanLayout {
            key_columns: self.key_columns.clone(),
            order: self.order.iter().map(SortKey::encode).collect(),
            partitions: attributes
                .map(|partition| partition.encode(&self.key_columns))
                .collect::<Result<_>>()?,
        };
        Ok((*self != Self::default()).then_some(layout))
    }
}

impl PartitionAttributes {
    fn encode(&self, keys: &[String]) -> Result<wire::PartitionAttributes> {
        ensure!(
            self.key_values.len() == keys.len(),
            "expected {} key values for a partition but found {}",
            keys.len(),
            self.key_values.len()
        );
        let values = keys.iter().zip(&self.key_values).map(|(key, value)| {
            let json = value
                .to_json()
                .with_context(|| format!("the key '{key}'"))?;
            Ok(json.unwrap_or_default())
        });
        let wire::Statistics { rows, bytes } = self.size.encode();
        Ok(wire::PartitionAttributes {
            rows,
            bytes,
            hosts: self.hosts.clone(),
            key_values_json: values.collect::<Result<_>>()?,
        })
    }
}
