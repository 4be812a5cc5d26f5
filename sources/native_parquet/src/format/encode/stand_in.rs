//! Writing in place of Spark's own writer. A file must then be what Spark would have written, so a
//! write for which that is in doubt is refused when it is planned, and Spark keeps it.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, FieldRef, Fields, Schema, SchemaRef, TimeUnit};
use nativesource::{Context, Options, Result, bail, ensure};
use parquet::arrow::ARROW_SCHEMA_META_KEY;
use serde::{Deserialize, Serialize};

use super::{Codec, Layout};
use crate::format::calendar::{Calendar, VERSION_KEY};
use crate::format::schema::{any_field, children, extension, spark_footer, with_children};
use crate::settings::{Release, SPARK_SETTINGS, TimestampType, WriteSettings};

/// How those of parquet-java's keys start that decide nothing about a data file's contents.
const IDLE_KEYS: &[&str] = &[
    "parquet.enable.summary-metadata",
    "parquet.filter.",
    "parquet.hadoop.vectored.io.",
    "parquet.memory.",
    "parquet.metadata.read.",
    "parquet.page.size.check.",
    "parquet.page.size.row.check.",
    "parquet.page.verify-checksum.",
    "parquet.read.",
    "parquet.summary.metadata.level",
    "parquet.write.support.class",
];

/// The Spark whose writer is replaced.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WriteStandIn {
    /// Without a vendor's suffix, as in Spark's footers.
    version: String,
}

impl WriteStandIn {
    /// `None` unless the host has asked for a stand-in.
    pub fn parse(options: &Options) -> Result<Option<Self>> {
        if Release::stood_in_for(options)?.is_none() {
            return Ok(None);
        }
        let version = options.require("standIn")?;
        if let Some((key, _)) = options.iter().find(|&(key, value)| !honours(key, value)) {
            bail!("native_parquet does not honour '{key}'");
        }
        let numbers = version.split(|c: char| !c.is_ascii_digit()).take(3);
        let version = Vec::from_iter(numbers).join(".");
        Ok(Some(Self { version }))
    }

    /// Spark writes values that Arrow's types forbid, so `schema` has binaries for strings, and the
    /// unscaled longs of decimals that fit one.
    pub fn layout(&self, schema: &SchemaRef, settings: &WriteSettings) -> Result<Layout> {
        // Spark has no such codec unless the user installs one.
        ensure!(settings.codec != Codec::Brotli, "the codec is brotli");
        let json = settings.spark_schema.json().unwrap_or_default();
        let sparks = spark_footer::fields(json).context("Spark's schema cannot be parsed")?;
        ensure!(
            !(json.contains(r#""type":"udt""#) && json.contains("parquet.field.id")),
            "there are both field ids and user-defined types"
        );
        let fields = with_sparks_types(schema.fields(), &sparks.into());
        for field in &fields {
            ensure!(
                !any_field(&vec![field.clone()].into(), &is_stored_otherwise),
                "native_parquet would store the type of column '{}' in another way than Spark",
                field.name()
            );
        }
        let mut layout = Layout::new(&Arc::new(Schema::new(fields)), settings)?;
        check_calendar(&layout)?;
        layout.footer.retain(|it| it.key != ARROW_SCHEMA_META_KEY);
        for pair in layout.footer.iter_mut().filter(|it| it.key == VERSION_KEY) {
            pair.value = Some(self.version.clone());
        }
        Ok(layout)
    }
}

fn honours(key: &str, value: &str) -> bool {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
    match key {
        "parquet.writer.version" => matches!(value, "PARQUET_1_0" | "v1"),
        "parquet.page.write-checksum.enabled" => is_any(&["true"]),
        "parquet.bloom.filter.enabled" => is_any(&["false"]),
        _ => {
            !key.starts_with("parquet.")
                || SPARK_SETTINGS.iter().any(|&(option, _)| option == key)
                || IDLE_KEYS.iter().any(|start| key.starts_with(start))
        }
    }
}

fn with_sparks_types(fields: &Fields, sparks: &Fields) -> Fields {
    let restore = |(at, field): (usize, &FieldRef)| match sparks.get(at) {
        Some(spark) if matches!(spark.data_type(), DataType::Utf8 | DataType::Decimal128(..)) => {
            Arc::new(Field::clone(field).with_data_type(spark.data_type().clone()))
        }
        Some(spark) => with_children(field, with_sparks_types(&children(field), &children(spark))),
        None => field.clone(),
    };
    fields.iter().enumerate().map(restore).collect()
}

/// Spark's releases differ in how they store these, and may shred a variant.
fn is_stored_otherwise(field: &Field) -> bool {
    extension::annotation(field).is_some()
        || matches!(
            field.data_type(),
            DataType::Null
                | DataType::Time32(_)
                | DataType::Time64(_)
                | DataType::Timestamp(TimeUnit::Nanosecond, _)
        )
}

/// Spark asks its JVM about timestamps that its tables lack, and a task could not do the same.
fn check_calendar(layout: &Layout) -> Result<()> {
    let calendar = match layout.settings.timestamp_type {
        TimestampType::Int96 => layout.calendars.int96,
        _ => layout.calendars.other,
    };
    let is_instant = |field: &Field| matches!(field.data_type(), DataType::Timestamp(_, Some(_)));
    ensure!(
        !matches!(calendar, Calendar::Hybrid(zone) if !zone.is_utc())
            || !any_field(layout.schema.fields(), &is_instant),
        "timestamps are rebased to the legacy calendar in another time zone than UTC"
    );
    Ok(())
}
