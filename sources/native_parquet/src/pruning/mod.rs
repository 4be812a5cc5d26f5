//! What a predicate can evaluate to for rows of which only bounds are known.
//!
//! The answer is a set of truth values that holds at least the real ones, so rows may be skipped when
//! it lacks true. Keeping false and null apart is what makes `NOT` safe.

mod condition;
mod members;
mod rank;
mod zone;

pub(crate) use condition::{ColumnPath, Condition, locate};
pub(crate) use rank::{Rank, Standing};
pub(crate) use zone::{Value, Zone};

/// Which truth values some row may give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outcomes {
    pub may_be_true: bool,
    may_be_false: bool,
    may_be_null: bool,
}

impl Outcomes {
    const ANY: Self = Self::new(true, true, true);
    const NULL: Self = Self::new(false, false, true);

    const fn new(may_be_true: bool, may_be_false: bool, may_be_null: bool) -> Self {
        Self {
            may_be_true,
            may_be_false,
            may_be_null,
        }
    }

    pub fn is_always_true(self) -> bool {
        self == Self::new(true, false, false)
    }

    fn not(self) -> Self {
        Self::new(self.may_be_false, self.may_be_true, self.may_be_null)
    }

    fn and(self, other: Self) -> Self {
        let may_pass = |side: Self| side.may_be_true || side.may_be_null;
        Self::new(
            self.may_be_true && other.may_be_true,
            self.may_be_false || other.may_be_false,
            (self.may_be_null && may_pass(other)) || (other.may_be_null && may_pass(self)),
        )
    }

    fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }
}
