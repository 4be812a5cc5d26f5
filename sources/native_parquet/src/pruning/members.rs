//! The values that an equality, an `IN` or a key set looks for.

use std::cmp::Ordering;
use std::ops::Range;

use nativesource::predicate::{KeySet, Keys};

use super::Value;

/// Beyond this many values, a bloom filter would nearly always mistake one for present.
const MAX_PROBES: usize = 256;

/// Distinct values in ascending order.
pub(super) enum Members {
    Values(Vec<Value>),
    /// There may be millions, so they stay as they came.
    Keys(KeySet),
}

impl Members {
    pub fn of(mut values: Vec<Value>) -> Self {
        values.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        values.dedup();
        Self::Values(values)
    }

    /// Whether a value within the bounds may be a member, and whether one may be none.
    pub fn evaluate(
        &self,
        bounds: Option<&(Value, Value)>,
        may_hold: impl Fn(&Value) -> bool,
    ) -> (bool, bool) {
        let Some(mut within) = self.within(bounds) else {
            return (true, true);
        };
        let fill_bounds = match bounds {
            Some((Value::Integer(min), Value::Integer(max))) => {
                within.len() as u128 > max.abs_diff(*min)
            }
            Some((min, max)) => min == max && !within.is_empty(),
            None => false,
        };
        let may_pass = fill_bounds
            || within.len() > MAX_PROBES
            || within.any(|at| self.get(at).is_none_or(|value| may_hold(&value)));
        (may_pass, !fill_bounds)
    }

    /// The positions of those within the bounds. `None` if they do not compare with these.
    fn within(&self, bounds: Option<&(Value, Value)>) -> Option<Range<usize>> {
        fn between<T: PartialOrd>(all: &[T], min: &T, max: &T) -> Range<usize> {
            all.partition_point(|it| it < min)..all.partition_point(|it| it <= max)
        }
        let keys = match (self, bounds) {
            (Self::Values(all), Some((min, max))) => return Some(between(all, min, max)),
            (Self::Values(all), None) => return Some(0..all.len()),
            (Self::Keys(keys), _) => keys.keys(),
        };
        match (keys, bounds) {
            (Keys::Integers(all), Some((Value::Integer(min), Value::Integer(max)))) => Some(
                between(all, &i64::try_from(*min).ok()?, &i64::try_from(*max).ok()?),
            ),
            (Keys::Binaries(all), Some((Value::Bytes(min), Value::Bytes(max)))) => {
                Some(between(all, min, max))
            }
            (Keys::Integers(all), _) => {
                Some(0..all.len()).filter(|_| bounds.is_none() || all.is_empty())
            }
            (Keys::Binaries(all), _) => {
                Some(0..all.len()).filter(|_| bounds.is_none() || all.is_empty())
            }
            _ => None,
        }
    }

    fn get(&self, at: usize) -> Option<Value> {
        match self {
            Self::Values(all) => Some(all[at].clone()),
            Self::Keys(keys) => match keys.keys() {
                Keys::Integers(all) => Some(Value::Integer(all[at].into())),
                Keys::Binaries(all) => Some(Value::Bytes(all[at].clone())),
                _ => None,
            },
        }
    }
}
