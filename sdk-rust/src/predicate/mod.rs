//! The filters that a host pushes down, and their evaluation with Spark SQL's semantics:
//! three-valued logic, NaN equal to itself and above everything else, -0.0 equal to 0.0, and strings
//! in the order of their UTF-8 bytes.

mod column;
mod filter;
mod key_set;
mod literal;
mod operand;
mod parse;
mod runtime;
mod value_set;

use arrow::datatypes::TimeUnit;

pub use column::{column_field, column_values};
pub use filter::Filter;
pub use key_set::{KeySet, Keys};
pub use runtime::RuntimeFilters;

/// A node of a predicate. The host usually compares a column with a literal of the column's type, but
/// any child can be any node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expression {
    /// A column, with one name for each level of nesting.
    Column(Vec<String>),
    /// A constant.
    Literal(Literal),
    /// Compares the left with the right.
    Compare(Comparison, Box<Expression>, Box<Expression>),
    /// Whether the value equals one of the candidates.
    In(Box<Expression>, Vec<Expression>),
    /// Never null itself.
    IsNull(Box<Expression>),
    /// Never null itself.
    IsNotNull(Box<Expression>),
    /// Whether the left starts with the right.
    StartsWith(Box<Expression>, Box<Expression>),
    /// Whether the left ends with the right.
    EndsWith(Box<Expression>, Box<Expression>),
    /// Whether the left contains the right.
    Contains(Box<Expression>, Box<Expression>),
    /// False if either side is, and otherwise null if either side is.
    And(Box<Expression>, Box<Expression>),
    /// True if either side is, and otherwise null if either side is.
    Or(Box<Expression>, Box<Expression>),
    /// Null for null.
    Not(Box<Expression>),
}

/// How two values are compared. The result is null if either is, except for `NullSafeEqual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `<>`
    NotEqual,
    /// `<=>`: null equals null and nothing else.
    NullSafeEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

impl Comparison {
    /// The comparison that gives the same answer when the two sides change places.
    pub fn swapped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }
}

/// A constant with its type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Literal {
    /// A null of any type.
    Null,
    /// `boolean`
    Boolean(bool),
    /// `tinyint`
    Byte(i8),
    /// `smallint`
    Short(i16),
    /// `int`
    Integer(i32),
    /// `bigint`
    Long(i64),
    /// `float`, never NaN or infinite.
    Float(f32),
    /// `double`, never NaN or infinite.
    Double(f64),
    /// `decimal(precision,scale)`
    Decimal {
        /// The value times ten to the power of `scale`.
        unscaled: i128,
        /// The most digits that the type holds.
        precision: u8,
        /// The digits after the point.
        scale: i8,
    },
    /// `string`
    String(String),
    /// `binary`
    Binary(Vec<u8>),
    /// `date`, in days since the epoch.
    Date(i32),
    /// `timestamp`, in microseconds since the epoch.
    Timestamp(i64),
    /// `timestamp_ntz`, in microseconds since the epoch.
    TimestampNtz(i64),
    /// `timestamp(0)`, `timestamp(3)` or `timestamp(9)`, in that unit since the epoch. Only a source
    /// with [`arrow_types`](crate::Operations::arrow_types) gets this literal and those below.
    TimestampIn(TimeUnit, i64),
    /// `timestamp_ntz(0)`, `timestamp_ntz(3)` or `timestamp_ntz(9)`, in that unit since the epoch.
    TimestampNtzIn(TimeUnit, i64),
    /// `time(0)`, `time(3)`, `time(6)` or `time(9)`, in that unit since midnight.
    Time(TimeUnit, i64),
    /// `uuid`, with the bytes in the order of its text. UUIDs are ordered as those bytes are.
    Uuid([u8; 16]),
}

impl Expression {
    /// The columns that the expression reads, from left to right and with repeats.
    pub fn columns(&self) -> Vec<&[String]> {
        let mut columns = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            match node {
                Self::Column(path) => columns.push(path.as_slice()),
                Self::Literal(_) => {}
                Self::IsNull(child) | Self::IsNotNull(child) | Self::Not(child) => {
                    pending.push(child);
                }
                Self::In(value, candidates) => {
                    pending.extend(candidates.iter().rev());
                    pending.push(value);
                }
                Self::Compare(_, left, right)
                | Self::StartsWith(left, right)
                | Self::EndsWith(left, right)
                | Self::Contains(left, right)
                | Self::And(left, right)
                | Self::Or(left, right) => pending.extend([&**right, &**left]),
            }
        }
        columns
    }
}
