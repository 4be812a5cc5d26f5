//! Standing in for Spark's reader: giving its values, or failing so that it reads the file itself.
//!
//! Only what is known to match is read. This module judges a scan and a file's row groups, and
//! `schema::stand_in` judges a file's columns.

use std::ops::Range;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Fields, IntervalUnit, TimeUnit};
use nativesource::{Context, Options, Result, bail, ensure};
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use serde_json::Value;

use super::file::ParquetFile;
use super::predicates::{Predicate, Role};
use super::range::BoundFile;
use super::schema::{BoundLeaf, any_field, follows_parquet_java};
use super::statistics;
use crate::settings::{ENCRYPTION, ReadSettings, Release};

/// Spark's reader fills a column of this name with the number of each row.
const ROW_INDEX: &str = "_tmp_metadata_row_index";

/// Refuses a scan that Spark must keep whatever the files hold. `EXPLAIN` shows the message.
pub(crate) fn check_scan(
    fields: &Fields,
    options: &Options,
    settings: &ReadSettings,
) -> Result<()> {
    ensure!(
        !settings.ignore_corrupt_files,
        "ignoreCorruptFiles is set, and which rows of a damaged file count is up to Spark"
    );
    ensure!(
        options.get(ENCRYPTION).is_none(),
        "{ENCRYPTION} is set, and encryption is not supported"
    );
    ensure!(
        fields.find(ROW_INDEX).is_none(),
        "row_index is not supported"
    );
    for field in fields {
        ensure!(
            !any_field(&[field.clone()].into(), &|part| !is_supported(part)),
            "the type of column '{}' is not supported",
            field.name()
        );
    }
    let Some(json) = options.get("sparkSchema") else {
        return Ok(());
    };
    let json: Value = serde_json::from_str(json).context("the option 'sparkSchema'")?;
    for column in json["fields"].as_array().into_iter().flatten() {
        if let Some(feature) = unsupported_feature(column)
            && let Some(name) = column["name"].as_str()
            && fields.find(name).is_some()
        {
            bail!("column '{name}' has {feature}");
        }
    }
    Ok(())
}

fn is_supported(field: &Field) -> bool {
    use DataType::*;
    match field.data_type() {
        _ if field.extension_type_name().is_some() => false,
        Null | Boolean | Int8 | Int16 | Int32 | Int64 | Float32 | Float64 | Decimal128(..) => true,
        Utf8 | Binary | Date32 | Struct(_) | List(_) | Map(..) => true,
        Timestamp(unit, _) | Duration(unit) => *unit == TimeUnit::Microsecond,
        other => *other == Interval(IntervalUnit::YearMonth),
    }
}

/// What Spark's JSON of a field or a type says and Arrow's schema does not.
fn unsupported_feature(json: &Value) -> Option<&'static str> {
    let has = |key| json["metadata"].get(key).is_some();
    match json {
        _ if has("EXISTS_DEFAULT") => Some("a default value"),
        _ if has("__VARIANT_METADATA_KEY") => Some("a variant"),
        // Spark does not match the fields of its storage by name.
        _ if json["type"] == "udt" => Some("a user-defined type"),
        Value::Object(parts) => parts.values().find_map(unsupported_feature),
        Value::Array(fields) => fields.iter().find_map(unsupported_feature),
        _ => None,
    }
}

/// The row groups that parquet-java gives to the range. Spark may take over one range of a file and
/// leave the others, so the two must agree even where a footer's offsets and sizes are wrong.
pub(super) fn row_groups(file: &ParquetFile, range: &Range<u64>) -> Result<Vec<usize>> {
    let groups = file.metadata.row_groups();
    let sizes = match range.start == 0 && range.end >= file.input.size {
        true => vec![None; groups.len()],
        false => (file.recorded_group_sizes()).context("its footer is corrupt")?,
    };
    ensure!(sizes.len() == groups.len(), "its footer is corrupt");
    let mut within = Vec::new();
    for (index, (group, size)) in groups.iter().zip(sizes).enumerate() {
        let first = group.columns().first().context("it has no columns")?;
        let dictionary = first.dictionary_page_offset().unwrap_or(i64::MAX);
        let start = dictionary.min(first.data_page_offset());
        let middle = start.wrapping_add(size.unwrap_or_else(|| group.compressed_size()) / 2);
        if group.num_rows() > 0 && range.contains(&(middle as u64)) {
            within.push(index);
        }
    }
    Ok(within)
}

/// Fails if Spark might not decode the row groups as this library does. Otherwise says whether hints
/// may remove single rows, which they may not if Spark could fail on one of those. Runtime filters are
/// then dropped, since Spark would not even skip a row group by them.
pub(super) fn check_chunks(file: &mut BoundFile, groups: &[usize], spark: Release) -> Result<bool> {
    let mut leaves = Vec::new();
    for column in &file.columns {
        column.collect_leaves(&mut leaves);
    }
    let is_planned = |predicate: &Arc<Predicate>| predicate.role != Role::RuntimeHint;
    let has_filter = file.decoder.predicates.iter().any(is_planned);
    let mut may_remove_rows = true;
    for &index in groups {
        let group = file.file.metadata.row_group(index);
        for leaf in &leaves {
            let chunk = group.column(leaf.column.index);
            let name = || format!("column '{}'", chunk.column_path().string());
            check_storage(&file.file, chunk, spark).with_context(name)?;
            if may_hide_failure(file, group, leaf) {
                // INT96 never has bounds. Any other column probably holds such a value.
                ensure!(
                    !has_filter || leaf.column.physical == Physical::INT96,
                    "{} may hold a date or a timestamp that Spark refuses",
                    name()
                );
                may_remove_rows = false;
            }
        }
    }
    if !may_remove_rows {
        file.decoder.predicates.retain(is_planned);
    }
    Ok(may_remove_rows)
}

fn check_storage(file: &ParquetFile, chunk: &ColumnChunkMetaData, spark: Release) -> Result<()> {
    let codec = chunk.compression();
    let is_readable = match codec {
        // Other writers have meant other formats by this name.
        Compression::LZ4 => follows_parquet_java(&file.metadata),
        Compression::BROTLI(_) | Compression::LZO => false,
        _ => true,
    };
    ensure!(is_readable, "Spark may lack its codec, {codec}");
    for encoding in chunk.encodings() {
        let is_readable = match encoding {
            Encoding::BYTE_STREAM_SPLIT => spark >= Release(4, 3),
            Encoding::ALP => false,
            _ => true,
        };
        ensure!(is_readable, "Spark may lack its encoding, {encoding}");
    }
    Ok(())
}

/// Whether Spark could fail on a value of the chunk that a hint keeps from being decoded here.
fn may_hide_failure(file: &BoundFile, group: &RowGroupMetaData, leaf: &BoundLeaf) -> bool {
    !file.decoder.predicates.is_empty()
        && leaf.conversion.fails_in_spark_too()
        && !statistics::bounds_convert(file, group, leaf)
}
