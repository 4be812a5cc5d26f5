//! The contract's JSON form of a predicate.

use std::str::FromStr;

use anyhow::{Context, bail, ensure};
use arrow::datatypes::TimeUnit;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Comparison, Expression, Literal};
use crate::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Node<'json> {
    r#type: NodeType,
    #[serde(default)]
    name: serde_json::Value,
    #[serde(default)]
    data_type: String,
    /// Kept as text, so that a number is rounded once, and to its own type.
    #[serde(borrow, default, deserialize_with = "present")]
    value: Option<&'json RawValue>,
    #[serde(borrow, default)]
    children: Vec<Node<'json>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum NodeType {
    Column,
    Literal,
    Function,
}

/// Tells a JSON null from a missing key.
fn present<'json, D: Deserializer<'json>>(json: D) -> Result<Option<&'json RawValue>, D::Error> {
    Deserialize::deserialize(json).map(Some)
}

impl Expression {
    /// Parses a predicate as the host sends it. Nodes nest at most 63 deep.
    pub fn from_json(json: &str) -> Result<Self> {
        expression(serde_json::from_str(json)?)
    }
}

fn expression(node: Node) -> Result<Expression> {
    match node.r#type {
        NodeType::Column => {
            let path: Vec<String> = serde_json::from_value(node.name)?;
            ensure!(!path.is_empty(), "a column needs a name");
            Ok(Expression::Column(path))
        }
        NodeType::Literal => {
            let value = node.value.context("a literal needs a value")?;
            literal(&node.data_type, value.get()).map(Expression::Literal)
        }
        NodeType::Function => {
            let children = node.children.into_iter().map(expression);
            let name = node.name.as_str().context("a function needs a name")?;
            function(name, children.collect::<Result<_>>()?)
        }
    }
}

fn function(name: &str, children: Vec<Expression>) -> Result<Expression> {
    use Expression::*;
    let count = children.len();
    let mut children = children.into_iter();
    let first = Box::new(
        children
            .next()
            .with_context(|| format!("{name} needs a child"))?,
    );
    if name == "IN" {
        return Ok(In(first, children.collect()));
    }
    Ok(match (name, children.next().map(Box::new), count) {
        ("IS_NULL", None, _) => IsNull(first),
        ("IS_NOT_NULL", None, _) => IsNotNull(first),
        ("NOT", None, _) => Not(first),
        ("AND", Some(second), 2) => And(first, second),
        ("OR", Some(second), 2) => Or(first, second),
        ("STARTS_WITH", Some(second), 2) => StartsWith(first, second),
        ("ENDS_WITH", Some(second), 2) => EndsWith(first, second),
        ("CONTAINS", Some(second), 2) => Contains(first, second),
        ("=", Some(second), 2) => Compare(Comparison::Equal, first, second),
        ("<>", Some(second), 2) => Compare(Comparison::NotEqual, first, second),
        ("<=>", Some(second), 2) => Compare(Comparison::NullSafeEqual, first, second),
        ("<", Some(second), 2) => Compare(Comparison::Less, first, second),
        ("<=", Some(second), 2) => Compare(Comparison::LessOrEqual, first, second),
        (">", Some(second), 2) => Compare(Comparison::Greater, first, second),
        (">=", Some(second), 2) => Compare(Comparison::GreaterOrEqual, first, second),
        _ => bail!("there is no function {name} with {count} children"),
    })
}

fn literal(data_type: &str, json: &str) -> Result<Literal> {
    let text = || serde_json::from_str::<String>(json);
    Ok(match data_type {
        _ if json == "null" => Literal::Null,
        "boolean" => Literal::Boolean(json.parse()?),
        "tinyint" => Literal::Byte(json.parse()?),
        "smallint" => Literal::Short(json.parse()?),
        "int" => Literal::Integer(json.parse()?),
        "bigint" => Literal::Long(json.parse()?),
        "float" => Literal::Float(finite(json)?),
        "double" => Literal::Double(finite(json)?),
        "string" => Literal::String(text()?),
        "binary" => Literal::Binary(BASE64_STANDARD.decode(text()?)?),
        "date" => Literal::Date(json.parse()?),
        "timestamp" | "timestamp(6)" => Literal::Timestamp(json.parse()?),
        "timestamp_ntz" | "timestamp_ntz(6)" => Literal::TimestampNtz(json.parse()?),
        "uuid" => Literal::Uuid(uuid(&text()?).context("the value is not a uuid")?),
        _ => match with_unit(data_type) {
            Some(("timestamp", unit)) => Literal::TimestampIn(unit, json.parse()?),
            Some(("timestamp_ntz", unit)) => Literal::TimestampNtzIn(unit, json.parse()?),
            Some(("time", unit)) => Literal::Time(unit, json.parse()?),
            _ => {
                let shape = decimal_type(data_type)
                    .with_context(|| format!("there is no literal of type {data_type}"))?;
                decimal(&text()?, shape)
                    .with_context(|| format!("the value is not a {data_type}"))?
            }
        },
    })
}

/// Splits a type such as `time(3)`.
fn with_unit(data_type: &str) -> Option<(&str, TimeUnit)> {
    let (name, digits) = data_type.strip_suffix(')')?.split_once('(')?;
    let unit = match digits {
        "0" => TimeUnit::Second,
        "3" => TimeUnit::Millisecond,
        "6" => TimeUnit::Microsecond,
        "9" => TimeUnit::Nanosecond,
        _ => return None,
    };
    Some((name, unit))
}

fn uuid(text: &str) -> Option<[u8; 16]> {
    let canonical = text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && !text.starts_with('+');
    let number = u128::from_str_radix(&text.replace('-', ""), 16).ok()?;
    canonical.then_some(number.to_be_bytes())
}

fn finite<F: FromStr + Into<f64> + Copy>(json: &str) -> Result<F> {
    let number = json
        .parse()
        .ok()
        .filter(|&number: &F| number.into().is_finite());
    number.context("the value is not a finite number")
}

fn decimal_type(name: &str) -> Option<(u8, u8)> {
    let arguments = name.strip_prefix("decimal(")?.strip_suffix(')')?;
    let (precision, scale) = arguments.split_once(',')?;
    let (precision, scale) = (precision.parse().ok()?, scale.parse().ok()?);
    ((1..=38).contains(&precision) && scale <= precision).then_some((precision, scale))
}

/// Arrow's parser would round away digits beyond the scale.
fn decimal(text: &str, (precision, scale): (u8, u8)) -> Option<Literal> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let fraction = fraction.trim_end_matches('0');
    let width = usize::from(scale);
    let well_formed =
        whole.ends_with(|last: char| last.is_ascii_digit()) && fraction.len() <= width;
    let unscaled: i128 = format!("{whole}{fraction:0<width$}").parse().ok()?;
    let fits = unscaled.unsigned_abs() < 10u128.pow(precision.into());
    (well_formed && fits).then_some(Literal::Decimal {
        unscaled,
        precision,
        scale: scale as i8,
    })
}
