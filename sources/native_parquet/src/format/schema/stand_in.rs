//! The columns that Spark reads as this library does, with its vectorized and its row-based reader alike.

use arrow::datatypes::{DataType, Field, TimeUnit};
use nativesource::{Result, ensure};
use parquet::basic::Type as Physical;

use super::leaf::{Leaf, Stored};
use super::tree::{Node, Shape};
use crate::settings::Release;

/// The most digits that Spark keeps in an int, and in a long.
const INT_DIGITS: i32 = 9;
const LONG_DIGITS: i32 = 18;

/// parquet-java may refuse a whole file for an annotation that is newer than itself.
pub(super) fn check_annotations(nodes: &[Node], spark: Release) -> Result<()> {
    for node in nodes {
        let is_known = match &node.shape {
            Shape::Leaf(leaf) => match leaf.stored {
                Stored::Float16 => spark >= Release(4, 0),
                Stored::Wkb => spark >= Release(4, 1),
                _ => leaf.stored != Stored::Unknown,
            },
            _ => !node.is_variant || spark >= Release(4, 1),
        };
        ensure!(is_known, "Spark may not know the type of '{}'", node.name);
        check_annotations(node.children(), spark)?;
    }
    Ok(())
}

/// Judges one level of a column.
pub(super) fn check_type(node: &Node, field: &Field, spark: Release) -> Result<()> {
    let target = field.data_type();
    let is_alike = match (&node.shape, target) {
        (Shape::Leaf(leaf), _) => reads_alike(leaf, target, spark),
        (Shape::List(element), DataType::List(_)) => is_usual_list(node, element),
        (Shape::Struct(_), DataType::Struct(_)) => !node.is_variant,
        (Shape::Map(_), DataType::Map(..)) => true,
        _ => false,
    };
    ensure!(is_alike, "Spark may read it otherwise as {target}");
    Ok(())
}

/// Spark has its own rules for bare repeated fields and the other lists of two levels, and applies them
/// after it has pruned the fields of the elements.
fn is_usual_list(list: &Node, element: &Node) -> bool {
    let is_named =
        element.name == "array" || element.name.strip_suffix("_tuple") == Some(list.name);
    !list.is_repeated
        && match element.shape {
            _ if !element.is_repeated => true,
            Shape::Leaf(_) => true,
            Shape::Struct(_) => is_named,
            _ => false,
        }
}

/// A value that Spark would wrap or pass on unchecked fails when it is decoded.
fn reads_alike(leaf: &Leaf, target: &DataType, spark: Release) -> bool {
    use {DataType as T, Physical as P, Stored as S};
    let widens = spark >= Release(4, 0);
    match (leaf.physical, &leaf.stored, target) {
        (_, _, T::Null) => leaf.is_untyped && spark >= Release(4, 1),
        (P::BOOLEAN, S::Plain, T::Boolean)
        | (
            P::INT32,
            S::Plain | S::Signed(_) | S::Unsigned(8 | 16),
            T::Int8 | T::Int16 | T::Int32,
        )
        | (P::INT32, S::Plain | S::Signed(_), T::Interval(_))
        | (P::INT32, S::Unsigned(32), T::Int64)
        | (P::INT32, S::Date, T::Date32)
        | (P::INT64, S::Plain | S::Signed(_), T::Int64 | T::Duration(_))
        | (P::INT64, S::Unsigned(64), T::Decimal128(20, 0))
        | (P::INT96, S::Plain, T::Timestamp(_, Some(_)))
        | (P::FLOAT, S::Plain, T::Float32)
        | (P::DOUBLE, S::Plain, T::Float64)
        | (P::BYTE_ARRAY, S::Plain | S::Text | S::Bson, T::Utf8 | T::Binary)
        | (P::FIXED_LEN_BYTE_ARRAY, S::Plain, T::Binary) => true,
        (P::INT32, S::Plain | S::Signed(_), T::Int64 | T::Float64)
        | (P::INT32, S::Date, T::Timestamp(_, None))
        | (P::INT96, S::Plain, T::Timestamp(_, None))
        | (P::FLOAT, S::Plain, T::Float64) => widens,
        (P::INT64, S::Timestamp { unit, .. }, _) if *unit == TimeUnit::Nanosecond => {
            *target == T::Int64
        }
        (P::INT64, S::Timestamp { is_instant, .. }, T::Timestamp(_, zone)) => {
            zone.is_some() || !is_instant || widens
        }
        (_, &S::Decimal { precision, scale }, &T::Decimal128(digits, wanted_scale)) => {
            let (digits, is_rescaled) = (i32::from(digits), i32::from(wanted_scale) != scale);
            let fits = |most| digits <= most && !is_rescaled;
            match leaf.physical {
                P::INT32 => widens || fits(INT_DIGITS),
                // Spark takes the dictionary of such a column for one of ints.
                P::INT64 if precision <= INT_DIGITS => fits(INT_DIGITS),
                P::INT64 => widens || fits(LONG_DIGITS),
                // Spark decodes shorter decimals into a long, which only eight fixed bytes are sure to fit.
                _ if precision <= LONG_DIGITS && leaf.width().is_none_or(|bytes| bytes > 8) => {
                    false
                }
                _ => widens || !is_rescaled,
            }
        }
        _ => false,
    }
}
