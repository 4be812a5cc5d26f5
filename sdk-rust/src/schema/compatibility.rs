//! Which Arrow types may stand for a declared type.

use anyhow::{Context, ensure};
use arrow::datatypes::{DataType, Field, IntervalUnit, TimeUnit};

use super::{decimal_shape, has_zone, list_element, map_fields, value_type};
use crate::Result;

/// Who can turn a type into the declared one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// A host that has the extension for encodings.
    Host,
    /// Only [`convert`](super::convert).
    Conversion,
}

/// Fails unless a batch may hold the column `actual` where the host asked for `declared`.
///
/// The SDK checks every batch in this way. A source can check earlier, to say which of its files is
/// at fault. Nulls and ranges are a matter of the values, and are not judged here.
pub fn check_field(actual: &Field, declared: &Field) -> Result<()> {
    ensure!(
        actual.name() == declared.name(),
        "expected the column '{}' but found '{}'",
        declared.name(),
        actual.name()
    );
    fit(actual.data_type(), declared.data_type()).with_context(|| {
        format!(
            "column '{}': expected {} but found {}",
            declared.name(),
            declared.data_type(),
            actual.data_type()
        )
    })?;
    Ok(())
}

/// `None` if `actual` cannot stand for `declared`.
pub(crate) fn fit(actual: &DataType, declared: &DataType) -> Option<Fit> {
    let fit = fit_values(value_type(actual), declared)?;
    // The extension for encodings widens only to the basic types.
    Some(if is_basic(declared) {
        fit
    } else {
        Fit::Conversion
    })
}

/// An array of another type would not carry the declared extension's keys to the host.
fn child(actual: &Field, declared: &Field) -> Option<Fit> {
    let fit = fit(actual.data_type(), declared.data_type())?;
    Some(
        declared
            .extension_type_name()
            .map_or(fit, |_| Fit::Conversion),
    )
}

/// Whether version 1 has a plain type, leaving aside its children.
fn is_basic(plain: &DataType) -> bool {
    use DataType::*;
    match plain {
        Timestamp(TimeUnit::Microsecond, zone) => matches!(zone.as_deref(), None | Some("UTC")),
        Duration(unit) => *unit == TimeUnit::Microsecond,
        Timestamp(..) | Time32(_) | Time64(_) | Float16 | Decimal256(..) | FixedSizeBinary(_)
        | FixedSizeList(..) => false,
        _ => true,
    }
}

fn fit_values(actual: &DataType, declared: &DataType) -> Option<Fit> {
    use DataType::*;
    let widens = match (actual, declared) {
        (Null, _) => true,
        (FixedSizeList(_, actual), FixedSizeList(_, declared)) if actual != declared => false,
        (_, List(element) | FixedSizeList(element, _)) => {
            return child(list_element(actual)?, element);
        }
        (Map(actual, _), Map(declared, _)) => {
            let (actual, declared) = (map_fields(actual)?, map_fields(declared)?);
            return Some(child(actual.0, declared.0)?.max(child(actual.1, declared.1)?));
        }
        (Struct(actual), Struct(declared)) if actual.len() == declared.len() => {
            let mut pairs = actual.iter().zip(declared);
            return pairs.try_fold(Fit::Host, |worst, (actual, declared)| {
                let same_name = actual.name() == declared.name();
                Some(worst.max(child(actual, declared).filter(|_| same_name)?))
            });
        }
        (_, Decimal128(_, scale) | Decimal256(_, scale)) if !actual.is_integer() => {
            let same_scale = decimal_shape(actual)?.1 == i32::from(*scale);
            return Some(if same_scale {
                Fit::Host
            } else {
                Fit::Conversion
            });
        }
        (_, Int8 | Int16 | Int32 | Int64 | Decimal128(..) | Decimal256(..)) => actual.is_integer(),
        (Timestamp(_, actual), Timestamp(_, declared)) => {
            has_zone(actual.as_deref()) == has_zone(declared.as_deref())
        }
        (Float16, Float32 | Float64)
        | (Float32, Float16 | Float64)
        | (LargeUtf8 | Utf8View, Utf8)
        | (LargeBinary | BinaryView | FixedSizeBinary(_), Binary)
        | (Binary | LargeBinary | BinaryView, FixedSizeBinary(_))
        | (Date64, Date32)
        | (Time32(_) | Time64(_), Time32(_) | Time64(_))
        | (Duration(_), Duration(_))
        | (Interval(_), Interval(IntervalUnit::MonthDayNano)) => true,
        _ => actual == declared,
    };
    widens.then_some(Fit::Host)
}
