//! Where rows fall in an order, as far as the bounds of its first key tell.

use std::cmp::{Ordering, Reverse};

use arrow::array::Array;
use nativesource::SortKey;

use super::{Value, Zone};

/// A place in the order of one key. The lesser comes first.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(crate) enum Rank {
    NullFirst,
    /// NaN in a descending order, or a value without an early bound.
    Front,
    Ascending(Value),
    Descending(Reverse<Value>),
    /// NaN in an ascending order, or a value without a late bound.
    Back,
    NullLast,
}

impl Rank {
    /// That of the array's one value.
    pub fn of(key: &SortKey, array: &dyn Array) -> Self {
        match (array.is_null(0), key.descending) {
            (true, _) => Self::of_null(key),
            (_, false) => Value::of_array(array, 0).map_or(Self::Back, Self::Ascending),
            (_, true) => Value::of_array(array, 0)
                .map(Reverse)
                .map_or(Self::Front, Self::Descending),
        }
    }

    fn of_null(key: &SortKey) -> Self {
        match key.nulls_first {
            true => Self::NullFirst,
            false => Self::NullLast,
        }
    }

    /// A total order, since no [`Value`] is NaN.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

/// What a run of rows can add to the first rows of an order.
#[derive(Clone, Debug)]
pub(crate) struct Standing {
    /// None of its rows comes earlier.
    pub best: Rank,
    /// For its nulls and for its other rows: how many are sure to come no later than a rank.
    promises: [(Rank, u64); 2],
}

impl Standing {
    pub const UNKNOWN: Self = Self {
        best: Rank::NullFirst,
        promises: [(Rank::NullLast, 0), (Rank::NullLast, 0)],
    };

    /// That of `rows` rows. `all_match` says that no filter removes any of them.
    pub fn of(key: &SortKey, zone: Zone, rows: u64, all_match: bool) -> Self {
        let null = Rank::of_null(key);
        let nulls = zone.null_count(rows);
        let (first, last) = match (zone.bounds, key.descending, zone.may_have_nan) {
            _ if !zone.may_have_value => (null.clone(), null.clone()),
            (None, ..) => (Rank::Front, Rank::Back),
            (Some((min, _)), false, true) => (Rank::Ascending(min), Rank::Back),
            (Some((min, max)), false, false) => (Rank::Ascending(min), Rank::Ascending(max)),
            (Some((min, _)), true, true) => (Rank::Front, Rank::Descending(Reverse(min))),
            (Some((min, max)), true, false) => (
                Rank::Descending(Reverse(max)),
                Rank::Descending(Reverse(min)),
            ),
        };
        let best = match zone.may_have_null && key.nulls_first {
            true => Rank::NullFirst,
            false => first,
        };
        let (nulls, others) = match nulls {
            _ if !all_match => (0, 0),
            Some(nulls) => (nulls, rows - nulls),
            None if key.nulls_first => (0, rows),
            None => (rows, 0),
        };
        let promises = [(null, nulls), (last, others)];
        Self { best, promises }
    }

    /// A rank that `limit` rows of these runs are sure to reach. No row after it is needed.
    pub fn cutoff<'a>(runs: impl Iterator<Item = &'a Self>, limit: usize) -> Rank {
        let mut promises = Vec::from_iter(runs.flat_map(|run| &run.promises));
        promises.sort_unstable_by(|a, b| a.0.compare(&b.0));
        let mut missing = limit as u64;
        let last = promises.into_iter().find(|(_, rows)| {
            missing = missing.saturating_sub(*rows);
            missing == 0
        });
        last.map_or(Rank::NullLast, |(rank, _)| rank.clone())
    }
}
