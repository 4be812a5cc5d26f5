//! Spark's JSON of a schema, from which its reader takes intervals and collations.

use arrow::datatypes::{DataType, Field, Fields, TimeUnit};
use nativesource::schema::{COLLATION_KEY, END_FIELD_KEY, START_FIELD_KEY};
use nativesource::{Result, ensure};
use parquet::basic::LogicalType;
use serde_json::{Map, Value, json};

use crate::format::schema::{ADJUSTED_TO_UTC_KEY, any_field, extension, spark_footer};

/// Spark believes the footer, so there is no JSON unless its types are those that Spark would infer.
/// The fields must be ones that a layout takes.
pub(super) fn of_schema(fields: &Fields) -> Option<String> {
    (!any_field(fields, &is_unknown)).then(|| of_fields(fields).to_string())
}

/// Whether some release of Spark lacks the type.
fn is_unknown(field: &Field) -> bool {
    match field.data_type() {
        DataType::Time64(TimeUnit::Microsecond) => {
            field.metadata().contains_key(ADJUSTED_TO_UTC_KEY)
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _)
        | DataType::Time32(_)
        | DataType::Time64(_)
        | DataType::Float16
        | DataType::Decimal256(..) => true,
        _ => matches!(
            extension::annotation(field),
            Some(LogicalType::Uuid | LogicalType::Geometry(_) | LogicalType::Geography(_))
        ),
    }
}

fn of_fields(fields: &Fields) -> Value {
    let fields = fields.iter().map(|field| {
        let mut collations = Map::new();
        let data_type = of_type(field, field.name(), &mut collations);
        let metadata = match collations.is_empty() {
            true => json!({}),
            false => json!({"__COLLATIONS": collations}),
        };
        json!({"name": field.name(), "type": data_type, "nullable": field.is_nullable(), "metadata": metadata})
    });
    json!({"type": "struct", "fields": Vec::from_iter(fields)})
}

/// Readers believe the footer, so JSON from elsewhere must describe these very columns.
pub(super) fn check(json: &str, fields: &Fields) -> Result<()> {
    let own = spark_footer::fields(&of_fields(fields).to_string());
    let are_alike = spark_footer::fields(json)
        .zip(own)
        .is_some_and(|(given, own)| {
            let is_alike = |(given, own): (&Field, &Field)| {
                given.name() == own.name() && given.data_type().equals_datatype(own.data_type())
            };
            given.len() == own.len() && given.iter().zip(&own).all(is_alike)
        });
    ensure!(
        are_alike,
        "the option 'sparkSchema' has other columns than those that are written"
    );
    Ok(())
}

/// `collations` belongs to the nearest struct field, and has keys such as `tags.element`.
fn of_type(field: &Field, path: &str, collations: &mut Map<String, Value>) -> Value {
    let note = |key, default| field.metadata().get(key).map_or(default, |v| v.as_str());
    let interval = |first, last| match (note(START_FIELD_KEY, first), note(END_FIELD_KEY, last)) {
        (start, end) if start == end => format!("interval {start}").into(),
        (start, end) => format!("interval {start} to {end}").into(),
    };
    let mut part = |name, field: &Field| of_type(field, &format!("{path}.{name}"), collations);
    match field.data_type() {
        _ if is_unknown(field) => "unknown".into(),
        DataType::Struct(_) if extension::is_variant(field) => "variant".into(),
        DataType::Struct(fields) => of_fields(fields),
        DataType::List(element) | DataType::FixedSizeList(element, _) => json!({
            "type": "array",
            "elementType": part("element", element),
            "containsNull": element.is_nullable(),
        }),
        DataType::Map(entries, _) => {
            let DataType::Struct(entry) = entries.data_type() else {
                unreachable!("the layout has checked the entries");
            };
            json!({
                "type": "map",
                "keyType": part("key", &entry[0]),
                "valueType": part("value", &entry[1]),
                "valueContainsNull": entry[1].is_nullable(),
            })
        }
        DataType::Utf8 => {
            if let Some(name) = field.metadata().get(COLLATION_KEY) {
                let is_sparks_own = name.to_uppercase().starts_with("UTF8_");
                let provider = if is_sparks_own { "spark" } else { "icu" };
                collations.insert(path.into(), format!("{provider}.{name}").into());
            }
            "string".into()
        }
        DataType::Decimal128(precision, scale) => format!("decimal({precision},{scale})").into(),
        DataType::Interval(_) => interval("year", "month"),
        DataType::Duration(TimeUnit::Microsecond) => interval("day", "second"),
        DataType::Time64(_) => "time(6)".into(),
        DataType::Null => "void".into(),
        DataType::Boolean => "boolean".into(),
        DataType::Int8 => "byte".into(),
        DataType::Int16 => "short".into(),
        DataType::Int32 => "integer".into(),
        DataType::Int64 | DataType::Duration(_) => "long".into(),
        DataType::Float32 => "float".into(),
        DataType::Float64 => "double".into(),
        DataType::Binary | DataType::FixedSizeBinary(_) => "binary".into(),
        DataType::Date32 => "date".into(),
        DataType::Timestamp(_, Some(_)) => "timestamp".into(),
        DataType::Timestamp(_, None) => "timestamp_ntz".into(),
        other => unreachable!("the layout has refused {other}"),
    }
}
