//! Filters that arrive after planning.

use super::{Expression, KeySet};
use crate::{Result, wire};

/// Hints that a host has found while its query runs, such as the keys of a join's other side. A reader
/// may leave out a row that fails one. [`Filter::with_hints`](super::Filter::with_hints) evaluates them.
#[derive(Clone, Debug, Default)]
pub struct RuntimeFilters {
    /// Predicates over the columns of the reader's batches.
    pub predicates: Vec<Expression>,
    /// Sets of values for those columns.
    pub key_sets: Vec<KeySet>,
}

impl RuntimeFilters {
    pub(crate) fn decode(filters: wire::RuntimeFilters) -> Result<Self> {
        let predicates = filters.predicates_json.iter();
        let key_sets = filters.key_sets.into_iter().map(KeySet::decode);
        Ok(Self {
            // They are only hints, so a form from a later host does no harm.
            predicates: predicates
                .filter_map(|json| Expression::from_json(json).ok())
                .collect(),
            key_sets: key_sets.collect::<Result<_>>()?,
        })
    }
}
