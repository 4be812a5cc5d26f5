//! The schema that Spark leaves in a footer, as JSON.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, IntervalUnit, TimeUnit};
use nativesource::schema::{COLLATION_KEY, END_FIELD_KEY, START_FIELD_KEY};
use parquet::basic::LogicalType;
use serde_json::Value;

use super::{extension, map, timestamp, unsupported};

/// Notes the digits of a time, whose type is otherwise left to the file's own schema.
const TIME_DIGITS_KEY: &str = "time digits";

/// `None` if the text is not such a schema. Spark then goes by Parquet's own schema too.
pub(in crate::format) fn fields(json: &str) -> Option<Vec<Field>> {
    struct_fields(&serde_json::from_str(json).ok()?)
}

/// Spark stores every time in microseconds, and this is its type if it has fewer digits.
pub(super) fn coarse_time(field: &Field) -> Option<DataType> {
    match field.metadata().get(TIME_DIGITS_KEY)?.as_str() {
        "0" => Some(DataType::Time32(TimeUnit::Second)),
        "3" => Some(DataType::Time32(TimeUnit::Millisecond)),
        _ => None,
    }
}

fn struct_fields(json: &Value) -> Option<Vec<Field>> {
    let fields = json["fields"].as_array()?.iter().map(|json| {
        let name = json["name"].as_str()?;
        field(name, &json["type"], name, &json["metadata"]["__COLLATIONS"])
    });
    fields.collect()
}

/// `collations` belongs to the nearest struct field, and has keys such as `tags.element`.
fn field(name: &str, json: &Value, path: &str, collations: &Value) -> Option<Field> {
    let child = |name, key| field(name, &json[key], &format!("{path}.{name}"), collations);
    let data_type = match json.as_str().or(json["type"].as_str())? {
        "struct" => DataType::Struct(struct_fields(json)?.into()),
        "array" => DataType::List(child("element", "elementType")?.into()),
        "map" => map(child("key", "keyType")?, child("value", "valueType")?),
        "udt" => return field(name, &json["sqlType"], path, collations),
        // Only the file's own schema says how it is stored.
        "variant" => {
            let field = Field::new(name, unsupported(), true);
            return Some(extension::annotated(field, &LogicalType::variant(None)));
        }
        simple => return simple_field(name, simple, collations[path].as_str()),
    };
    Some(Field::new(name, data_type, true))
}

fn simple_field(name: &str, type_name: &str, collation: Option<&str>) -> Option<Field> {
    let mut words = type_name
        .split(['(', ',', ')', ' '])
        .filter(|w| !w.is_empty());
    let mut metadata = HashMap::new();
    let mut note = |key: &str, value: &str| metadata.insert(key.to_owned(), value.to_owned());
    let data_type = match words.next()? {
        "void" => DataType::Null,
        "boolean" => DataType::Boolean,
        "byte" => DataType::Int8,
        "short" => DataType::Int16,
        "integer" => DataType::Int32,
        "long" => DataType::Int64,
        "float" => DataType::Float32,
        "double" => DataType::Float64,
        "decimal" => DataType::Decimal128(words.next()?.parse().ok()?, words.next()?.parse().ok()?),
        "string" | "char" | "varchar" => {
            // Such as `spark.UTF8_LCASE`: the provider, then the name.
            if let Some((_, collation)) = collation.and_then(|c| c.split_once('.')) {
                note(COLLATION_KEY, collation);
            }
            DataType::Utf8
        }
        "binary" => DataType::Binary,
        "date" => DataType::Date32,
        "timestamp" if words.next().is_none() => timestamp(true),
        "timestamp_ntz" if words.next().is_none() => timestamp(false),
        "time" => {
            note(TIME_DIGITS_KEY, words.next().unwrap_or_default());
            unsupported()
        }
        "interval" => match words.next() {
            Some(start) => {
                note(START_FIELD_KEY, start);
                note(END_FIELD_KEY, words.next_back().unwrap_or(start));
                match start {
                    "year" | "month" => DataType::Interval(IntervalUnit::YearMonth),
                    _ => DataType::Duration(TimeUnit::Microsecond),
                }
            }
            None => unsupported(),
        },
        _ => unsupported(),
    };
    Some(Field::new(name, data_type, true).with_metadata(metadata))
}
