//! Turning what a driver sends into values that are true.

use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::compute::{CastOptions, cast_with_options};
use nativesource::arrow::datatypes::*;
use nativesource::schema::convert;
use nativesource::{Context, Result, ensure};

use crate::dialect::Dialect;

/// PostgreSQL counts from 2000, and its driver's move to 1970 wraps the infinities around to this far
/// above the least integer. DuckDB's are the greatest integer and its negative.
const EPOCH_DAYS: i32 = 10_957;
const EPOCH_MICROSECONDS: i64 = EPOCH_DAYS as i64 * 86_400_000_000;

pub fn accept(dialect: Dialect, values: &ArrayRef, declared: &DataType) -> Result<ArrayRef> {
    match (dialect, values.data_type()) {
        (Dialect::Sqlite, DataType::Utf8) => {
            values
                .to_data()
                .validate_full()
                .context("a string is not UTF-8")?;
        }
        (Dialect::PostgreSql, DataType::Utf8) if declared.is_numeric() => {
            return convert(&parse_decimals(values)?, declared);
        }
        (Dialect::PostgreSql | Dialect::DuckDb, _) => refuse_infinite_times(values)?,
        _ => {}
    }
    Ok(values.clone())
}

/// Parses at the largest scale that the texts have, since Arrow would round to a smaller one.
fn parse_decimals(texts: &ArrayRef) -> Result<ArrayRef> {
    let scale = |text: &str| {
        text.bytes()
            .rev()
            .position(|letter| letter == b'.')
            .unwrap_or(0)
    };
    let (mut longest, mut finest) = (0, 0);
    for text in texts.as_string::<i32>().iter().flatten() {
        (longest, finest) = (longest.max(text.len()), finest.max(scale(text)));
    }
    let scale = finest.try_into().context("a number has too many digits")?;
    let wide_enough = match longest + finest <= DECIMAL128_MAX_PRECISION.into() {
        true => DataType::Decimal128(DECIMAL128_MAX_PRECISION, scale),
        false => DataType::Decimal256(DECIMAL256_MAX_PRECISION, scale),
    };
    let strict = CastOptions {
        safe: false,
        ..Default::default()
    };
    cast_with_options(texts, &wide_enough, &strict).context("a value is not a finite decimal")
}

fn refuse_infinite_times(values: &ArrayRef) -> Result<()> {
    fn all<T: ArrowPrimitiveType>(values: &ArrayRef, test: impl Fn(T::Native) -> bool) -> bool {
        let values = values.as_primitive::<T>();
        values.values().iter().all(|&it| test(it)) || values.iter().flatten().all(test)
    }
    let finite = match values.data_type() {
        DataType::Date32 => all::<Date32Type>(values, |days| {
            days > i32::MIN + EPOCH_DAYS && days < i32::MAX
        }),
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            all::<TimestampMicrosecondType>(values, |it| {
                it > i64::MIN + EPOCH_MICROSECONDS && it < i64::MAX
            })
        }
        nested if nested.is_nested() => {
            let children = values.to_data().child_data().to_vec();
            return children
                .into_iter()
                .try_for_each(|child| refuse_infinite_times(&make_array(child)));
        }
        _ => true,
    };
    ensure!(
        finite,
        "a date or a timestamp is infinite, which Arrow cannot hold"
    );
    Ok(())
}

/// Adds the parts of a split sum. It is null where both are.
pub fn join_sum(upper: &ArrayRef, shift: i32, lower: &ArrayRef) -> Result<ArrayRef> {
    fn join<T: ArrowPrimitiveType, R: ArrowPrimitiveType>(
        [upper, lower]: [&ArrayRef; 2],
        add: impl Fn(T::Native, T::Native) -> R::Native,
    ) -> Option<PrimitiveArray<R>> {
        let parts = upper
            .as_primitive_opt::<T>()?
            .iter()
            .zip(lower.as_primitive_opt::<T>()?);
        let add = |(upper, lower): (Option<_>, Option<_>)| {
            upper
                .or(lower)
                .map(|_| add(upper.unwrap_or_default(), lower.unwrap_or_default()))
        };
        Some(parts.map(add).collect())
    }
    let parts = [upper, lower];
    if let Some(sums) =
        join::<Float64Type, Float64Type>(parts, |upper, lower| upper * 2f64.powi(shift) + lower)
    {
        return Ok(Arc::new(sums));
    }
    let sums = join::<Int64Type, Decimal128Type>(parts, |upper, lower| {
        (i128::from(upper) << shift) + i128::from(lower)
    });
    let sums = sums.context("a sum has an unexpected type")?;
    Ok(Arc::new(
        sums.with_precision_and_scale(DECIMAL128_MAX_PRECISION, 0)?,
    ))
}
