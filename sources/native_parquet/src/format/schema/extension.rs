//! Arrow's extension types, and the Parquet annotations that stand for some of them.

use arrow::datatypes::{DataType, Field};
use parquet::basic::{EdgeInterpolationAlgorithm, LogicalType};
use parquet::file::metadata::ParquetMetaData;
use serde_json::{Value, json};

use super::footer_value;

const NAME_KEY: &str = "ARROW:extension:name";
const METADATA_KEY: &str = "ARROW:extension:metadata";

const UUID: &str = "arrow.uuid";
const JSON: &str = "arrow.json";
const VARIANT: &str = "arrow.parquet.variant";
const WKB: &str = "geoarrow.wkb";

/// The field of a variant that holds what was shredded.
pub(in crate::format) const TYPED_VALUE: &str = "typed_value";

/// What Parquet means by no coordinate reference system, and how it names an unknown one.
const DEFAULT_CRS: &str = "OGC:CRS84";
const UNKNOWN_CRS: &str = "srid:0";

/// The field with the extension type that the annotation stands for, if any.
pub(super) fn annotated(field: Field, annotation: &LogicalType) -> Field {
    let (name, metadata) = match annotation {
        LogicalType::Uuid => (UUID, String::new()),
        LogicalType::Json => (JSON, String::new()),
        LogicalType::Variant(_) => (VARIANT, String::new()),
        LogicalType::Geometry(geometry) => (WKB, geoarrow(&geometry.crs, None)),
        LogicalType::Geography(geography) => (WKB, geoarrow(&geography.crs, geography.algorithm())),
        _ => return field,
    };
    let keys = field.metadata().clone();
    field.with_metadata(keys.with(NAME_KEY, name).with(METADATA_KEY, metadata))
}

/// The annotation of the field's extension type, if Parquet has one and the storage suits it.
pub(in crate::format) fn annotation(field: &Field) -> Option<LogicalType> {
    match (field.extension_type_name()?, field.data_type()) {
        (UUID, DataType::FixedSizeBinary(16)) => Some(LogicalType::Uuid),
        (JSON, DataType::Utf8) => Some(LogicalType::Json),
        (VARIANT, DataType::Struct(_)) => Some(LogicalType::variant(Some(1))),
        (WKB, DataType::Binary) => geospatial(field.extension_type_metadata().unwrap_or_default()),
        _ => None,
    }
}

pub(in crate::format) fn is_variant(field: &Field) -> bool {
    field.extension_type_name() == Some(VARIANT)
}

/// Whether the key is one of the two that make a field an extension type.
pub(in crate::format) fn is_key(key: &str) -> bool {
    key == NAME_KEY || key == METADATA_KEY
}

pub(super) fn without(mut field: Field) -> Field {
    field.metadata_mut().retain(|key, _| !is_key(key));
    field
}

/// Whether both fields are extension types that give their values different meanings.
pub(super) fn conflict(left: &Field, right: &Field) -> bool {
    let names = left.extension_type_name().zip(right.extension_type_name());
    names.is_some_and(|(left_name, right_name)| {
        left_name != right_name
            || match annotation(left).zip(annotation(right)) {
                Some((left, right)) => left != right,
                None => left.extension_type_metadata() != right.extension_type_metadata(),
            }
    })
}

/// The extension type of a field that has one, for a message.
pub(super) fn describe(field: &Field) -> String {
    let parts = [field.extension_type_name(), field.extension_type_metadata()];
    parts.map(Option::unwrap_or_default).join(" ").trim().into()
}

/// A coordinate reference system may be a key of the footer, which a copy of the column would lack.
pub(super) fn inline_crs(annotation: &mut LogicalType, file: &ParquetMetaData) {
    let crs = match annotation {
        LogicalType::Geometry(geometry) => &mut geometry.crs,
        LogicalType::Geography(geography) => &mut geography.crs,
        _ => return,
    };
    let key = crs.as_deref().and_then(|crs| crs.strip_prefix("projjson:"));
    if let Some(definition) = key.and_then(|key| footer_value(file, key)) {
        *crs = Some(definition.into());
    }
}

/// GeoArrow's metadata for the parameters of a geometry or a geography.
fn geoarrow(crs: &Option<String>, edges: Option<EdgeInterpolationAlgorithm>) -> String {
    let crs = crs.as_deref().unwrap_or(DEFAULT_CRS);
    let mut metadata = match (crs.strip_prefix("srid:"), serde_json::from_str(crs)) {
        _ if crs == UNKNOWN_CRS => json!({}),
        (Some(id), _) => json!({"crs": id, "crs_type": "srid"}),
        (_, Ok(Value::Object(definition))) => json!({"crs": definition, "crs_type": "projjson"}),
        _ => json!({"crs": crs}),
    };
    if let Some(edges) = edges {
        metadata["edges"] = edges.to_string().to_lowercase().into();
    }
    metadata.to_string()
}

/// The inverse of [`geoarrow`].
fn geospatial(metadata: &str) -> Option<LogicalType> {
    let metadata: Value = match metadata {
        "" => json!({}),
        text => serde_json::from_str(text).ok()?,
    };
    let crs = match &metadata["crs"] {
        Value::Null => Some(UNKNOWN_CRS.into()),
        Value::String(id) if metadata["crs_type"] == "srid" => Some(format!("srid:{id}")),
        Value::String(name) => Some(name.clone()).filter(|name| name != DEFAULT_CRS),
        definition => Some(definition.to_string()),
    };
    Some(match metadata["edges"].as_str() {
        None | Some("planar") => LogicalType::geometry(crs),
        Some(edges) => LogicalType::geography(crs, Some(edges.parse().ok()?)),
    })
}
