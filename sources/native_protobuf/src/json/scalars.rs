//! The JSON of single values.

use std::fmt::{LowerExp, Write};
use std::str::FromStr;

use nativesource::arrow::temporal_conversions::timestamp_s_to_datetime;
use nativesource::{Context, Result, ensure};

use crate::descriptor::Number;

const NANOS_PER_SECOND: u32 = 1_000_000_000;

/// Escapes what Gson does, which includes the characters that matter in HTML.
pub fn string(json: &mut String, text: &str) {
    json.push('"');
    for character in text.chars() {
        match character {
            '"' => json.push_str("\\\""),
            '\\' => json.push_str("\\\\"),
            '\t' => json.push_str("\\t"),
            '\n' => json.push_str("\\n"),
            '\r' => json.push_str("\\r"),
            '\u{8}' => json.push_str("\\b"),
            '\u{c}' => json.push_str("\\f"),
            ..' ' | '<' | '>' | '&' | '=' | '\'' | '\u{2028}' | '\u{2029}' => {
                json.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => json.push(character),
        }
    }
    json.push('"');
}

pub fn number(json: &mut String, number: Number, bits: u64) -> Result<()> {
    use Number::*;
    match number {
        Bool => write!(json, "{}", bits != 0)?,
        Int32 | SInt32 | SFixed32 | UInt32 | Fixed32 => write!(json, "{}", bits as i64)?,
        Int64 | SInt64 | SFixed64 => write!(json, "\"{}\"", bits as i64)?,
        UInt64 | Fixed64 => write!(json, "\"{bits}\"")?,
        Float => float(json, f32::from_bits(bits as u32))?,
        Double => float(json, f64::from_bits(bits))?,
    }
    Ok(())
}

/// Java's `toString`: of the shortest decimals with at least two digits, the nearest.
fn float<T>(json: &mut String, value: T) -> Result<()>
where
    T: Copy + Into<f64> + LowerExp + FromStr + PartialEq,
{
    let wide: f64 = value.into();
    let sign = if wide.is_sign_negative() { "-" } else { "" };
    if wide.is_nan() {
        return Ok(write!(json, "\"NaN\"")?);
    }
    if wide.is_infinite() {
        return Ok(write!(json, "\"{sign}Infinity\"")?);
    }
    let shortest = format!("{value:e}");
    let decimals = split(&shortest)?.0.len().max(2) - 1;
    let nearest = format!("{value:.decimals$e}");
    let is_exact = nearest.parse().is_ok_and(|parsed: T| parsed == value);
    let (digits, exponent) = split(if is_exact { &nearest } else { &shortest })?;
    let digits = digits.trim_end_matches('0');

    let (digits, point, suffix) = match exponent {
        -3..0 => ("0".repeat(-exponent as usize) + digits, 1, String::new()),
        0..7 => (digits.to_owned(), exponent as usize + 1, String::new()),
        _ => (digits.to_owned(), 1, format!("E{exponent}")),
    };
    let digits = format!("{digits:0<width$}", width = point + 1);
    let (whole, fraction) = digits.split_at(point);
    Ok(write!(json, "{sign}{whole}.{fraction}{suffix}")?)
}

/// The digits and the exponent of a number in scientific notation.
fn split(number: &str) -> Result<(String, i32)> {
    let (mantissa, exponent) = number.split_once('e').context("no exponent")?;
    Ok((mantissa.replace(['-', '.'], ""), exponent.parse()?))
}

pub fn timestamp(json: &mut String, (seconds, nanos): (i64, i32)) -> Result<()> {
    let is_valid = (-62_135_596_800..=253_402_300_799).contains(&seconds)
        && (0..NANOS_PER_SECOND as i32).contains(&nanos);
    let time = timestamp_s_to_datetime(seconds).filter(|_| is_valid);
    let time =
        time.with_context(|| format!("{seconds} s and {nanos} ns are no valid Timestamp"))?;
    let fraction = fraction(nanos.unsigned_abs());
    Ok(write!(
        json,
        "\"{}T{}{fraction}Z\"",
        time.date(),
        time.time()
    )?)
}

pub fn duration(json: &mut String, (seconds, nanos): (i64, i32)) -> Result<()> {
    ensure!(
        seconds.unsigned_abs() <= 315_576_000_000
            && nanos.unsigned_abs() < NANOS_PER_SECOND
            && seconds.signum() * i64::from(nanos) >= 0,
        "{seconds} s and {nanos} ns are no valid Duration"
    );
    let sign = if seconds < 0 || nanos < 0 { "-" } else { "" };
    let fraction = fraction(nanos.unsigned_abs());
    Ok(write!(json, "\"{sign}{}{fraction}s\"", seconds.abs())?)
}

fn fraction(nanos: u32) -> String {
    match nanos {
        0 => String::new(),
        _ if nanos.is_multiple_of(1_000_000) => format!(".{:03}", nanos / 1_000_000),
        _ if nanos.is_multiple_of(1000) => format!(".{:06}", nanos / 1000),
        _ => format!(".{nanos:09}"),
    }
}

pub fn field_mask<'a>(json: &mut String, paths: impl Iterator<Item = &'a str>) {
    let camel_case = |path: &str| {
        let mut words = path.split('_').map(str::to_ascii_lowercase);
        let mut joined = words.next().unwrap_or_default();
        for mut word in words {
            if let Some(initial) = word.get_mut(..1) {
                initial.make_ascii_uppercase();
            }
            joined.push_str(&word);
        }
        joined
    };
    let paths: Vec<_> = paths.filter(|p| !p.is_empty()).map(camel_case).collect();
    string(json, &paths.join(","));
}
