//! The options that say how one file is decoded or encoded, and the Spark settings behind them.

use std::num::NonZeroUsize;

use nativesource::{Context, Options, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::format::{Codec, FieldIds};

/// Each option, and the Spark or Hadoop setting that supplies it. Of Spark's other settings for
/// Parquet, none changes a value or a type that the contract has.
#[rustfmt::skip]
pub(crate) const SPARK_SETTINGS: &[(&str, &str)] = &[
    ("sparkSchema", "spark.sql.schema"),
    ("standIn", "spark.sql.dataSource.native.standIn"),
    ("standInFor", "spark.sql.dataSource.native.standInFor"),
    ("filterPushdown", "spark.sql.parquet.filterPushdown"),
    ("timeZone", "spark.sql.session.timeZone"),
    ("inferDirectoryTypes", "spark.sql.sources.partitionColumnTypeInference.enabled"),
    ("timestampType", "spark.sql.timestampType"),
    ("caseSensitive", "spark.sql.caseSensitive"),
    ("ignoreCorruptFiles", "spark.sql.files.ignoreCorruptFiles"),
    ("mergeSchema", "spark.sql.parquet.mergeSchema"),
    ("binaryAsString", "spark.sql.parquet.binaryAsString"),
    ("int96AsTimestamp", "spark.sql.parquet.int96AsTimestamp"),
    ("int96TimestampConversion", "spark.sql.parquet.int96TimestampConversion"),
    ("inferTimestampNTZ", "spark.sql.parquet.inferTimestampNTZ.enabled"),
    ("nanosAsLong", "spark.sql.legacy.parquet.nanosAsLong"),
    ("respectUnknownTypeAnnotation", "spark.sql.parquet.reader.respectUnknownTypeAnnotation.enabled"),
    ("returnNullStructIfAllFieldsMissing", "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing"),
    ("readFieldIds", "spark.sql.parquet.fieldId.read.enabled"),
    ("ignoreMissingFieldIds", "spark.sql.parquet.fieldId.read.ignoreMissing"),
    ("datetimeRebaseMode", "spark.sql.parquet.datetimeRebaseModeInRead"),
    ("int96RebaseMode", "spark.sql.parquet.int96RebaseModeInRead"),
    ("datetimeRebaseModeInWrite", "spark.sql.parquet.datetimeRebaseModeInWrite"),
    ("int96RebaseModeInWrite", "spark.sql.parquet.int96RebaseModeInWrite"),
    ("outputTimestampType", OUTPUT_TIMESTAMP_TYPE),
    ("writeLegacyFormat", WRITE_LEGACY_FORMAT),
    ("writeFieldIds", WRITE_FIELD_IDS),
    // This order of precedence is Spark's: `compression`, `parquet.compression`, the session's.
    ("parquet.compression", "spark.sql.parquet.compression.codec"),
    ("parquet.block.size", "parquet.block.size"),
    ("parquet.page.size", "parquet.page.size"),
    ("parquet.page.row.count.limit", "parquet.page.row.count.limit"),
    ("parquet.dictionary.page.size", "parquet.dictionary.page.size"),
    ("parquet.enable.dictionary", "parquet.enable.dictionary"),
    (ENCRYPTION, ENCRYPTION),
];

/// Only a file format can stand in for Spark's.
pub(crate) const STAND_IN_OPTIONS: &[&str] = &["standIn", "standInFor"];

/// The options that no setting supplies.
pub(crate) const OWN_OPTIONS: &[&str] = &["compression", "legacyTimeZone"];

// Spark's writer takes these three as options too.
const OUTPUT_TIMESTAMP_TYPE: &str = "spark.sql.parquet.outputTimestampType";
const WRITE_LEGACY_FORMAT: &str = "spark.sql.parquet.writeLegacyFormat";
const WRITE_FIELD_IDS: &str = "spark.sql.parquet.fieldId.write.enabled";
pub(crate) const ENCRYPTION: &str = "parquet.crypto.factory.class";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum RebaseMode {
    #[default]
    Corrected,
    Legacy,
    Exception,
}

/// How the names in a schema are matched with those in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Case {
    Sensitive,
    Insensitive,
    /// Without case, unless the file has several such names.
    #[default]
    PreferExact,
}

impl Case {
    /// Names that may match have the same key.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::Sensitive => name.to_owned(),
            _ => name.to_lowercase(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum TimestampType {
    Int96,
    Micros,
    Millis,
}

/// The major and the minor version of Spark.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) struct Release(pub u8, pub u8);

impl Release {
    /// The one whose own Parquet format this library stands in for, if it does.
    pub fn stood_in_for(options: &Options) -> Result<Option<Self>> {
        let Some(version) = options.get("standIn") else {
            return Ok(None);
        };
        if let Some(format) = options.get("standInFor") {
            ensure!(
                format.eq_ignore_ascii_case("parquet"),
                "native_parquet cannot stand in for the format {format}"
            );
        }
        let mut numbers = version.split('.').map(|number| number.parse().ok());
        let release = numbers.next().flatten().zip(numbers.next().flatten());
        let release = release.map(|(major, minor)| Self(major, minor));
        ensure!(
            release.is_some_and(|release| (Self(3, 5)..=Self(4, 3)).contains(&release)),
            "native_parquet stands in for Spark 3.5 to 4.3, not for {version}"
        );
        Ok(release)
    }
}

/// Stored partitions hold the first two as `false` and `true`, so their order is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Host {
    #[default]
    Other,
    Spark,
    /// Spark, which takes this library for its own reader.
    StandIn {
        release: Release,
        takes_hints: bool,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ReadSettings {
    pub case: Case,
    pub field_ids: FieldIds,
    pub match_field_ids: bool,
    pub ignore_missing_field_ids: bool,
    pub datetime_rebase: RebaseMode,
    pub int96_rebase: RebaseMode,
    pub legacy_time_zone: Option<String>,
    pub convert_int96: bool,
    pub null_pruned_structs: bool,
    pub ignore_corrupt_files: bool,
    host: Host,
}

/// What decides the types of a file that has no schema of Spark's in its footer, and which files count.
#[derive(Clone, Debug, Default)]
pub(crate) struct InferenceSettings {
    pub case: Case,
    pub merge: bool,
    pub ignore_corrupt_files: bool,
    pub hadoop_checksums: bool,
    pub binary_as_string: bool,
    pub refuse_int96: bool,
    pub local_as_instant: bool,
    pub nanos_as_long: bool,
    pub keep_untyped: bool,
    /// Whether the host takes Arrow's types. Otherwise a column that needs one is unsupported.
    pub arrow_types: bool,
    /// What Spark's own reader can read keeps the type that it gives.
    pub in_spark: bool,
}

/// Spark's JSON of the columns, for the footer. Stored writers hold the first two as an `Option`, so
/// their order is fixed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum SparkSchema {
    Absent,
    Given(String),
    /// From Spark 4.0, which fails on Parquet's annotation of a variant and goes by this alone.
    AloneMarksVariants(String),
}

impl SparkSchema {
    fn parse(options: &Options) -> Self {
        let is_4_0 = options
            .spark_version()
            .is_some_and(|it| it.starts_with("4.0."));
        match options.get("sparkSchema") {
            Some(json) if is_4_0 => Self::AloneMarksVariants(json.into()),
            Some(json) => Self::Given(json.into()),
            None => Self::Absent,
        }
    }

    pub fn json(&self) -> Option<&str> {
        match self {
            Self::Absent => None,
            Self::Given(json) | Self::AloneMarksVariants(json) => Some(json),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WriteSettings {
    pub codec: Codec,
    pub timestamp_type: TimestampType,
    pub datetime_rebase: RebaseMode,
    pub int96_rebase: RebaseMode,
    pub time_zone: String,
    pub spark_schema: SparkSchema,
    pub field_ids: FieldIds,
    pub block_bytes: usize,
    pub page_bytes: usize,
    pub page_rows: usize,
    /// Zero for no dictionaries.
    pub dictionary_bytes: usize,
}

impl ReadSettings {
    pub fn parse(options: &Options) -> Result<Self> {
        Ok(Self {
            case: case(options)?,
            field_ids: field_ids(options)?,
            match_field_ids: is_on(options, "readFieldIds")?,
            ignore_missing_field_ids: is_on(options, "ignoreMissingFieldIds")?,
            datetime_rebase: rebase_mode(options, "datetimeRebaseMode")?,
            int96_rebase: rebase_mode(options, "int96RebaseMode")?,
            legacy_time_zone: options.get("legacyTimeZone").map(str::to_owned),
            convert_int96: is_on(options, "int96TimestampConversion")?,
            null_pruned_structs: is_on(options, "returnNullStructIfAllFieldsMissing")?,
            ignore_corrupt_files: is_on(options, "ignoreCorruptFiles")?,
            host: match Release::stood_in_for(options)? {
                Some(release) => Host::StandIn {
                    release,
                    takes_hints: !is_off(options, "filterPushdown")?,
                },
                None if options.spark_version().is_some() => Host::Spark,
                None => Host::Other,
            },
        })
    }

    /// Whether a file is verified by its `.crc`, as Spark's reader does.
    pub fn hadoop_checksums(&self) -> bool {
        self.host != Host::Other
    }

    pub fn stands_in_for(&self) -> Option<Release> {
        match self.host {
            Host::StandIn { release, .. } => Some(release),
            _ => None,
        }
    }

    /// Users turn Spark's filters off for files whose statistics are wrong.
    pub fn takes_hints(&self) -> bool {
        !matches!(
            self.host,
            Host::StandIn {
                takes_hints: false,
                ..
            }
        )
    }
}

impl InferenceSettings {
    /// For a file's columns as they are, whatever the host.
    pub fn with_every_type() -> Self {
        Self {
            arrow_types: true,
            ..Self::default()
        }
    }

    pub fn parse(options: &Options) -> Result<Self> {
        Ok(Self {
            case: case(options)?,
            merge: is_on(options, "mergeSchema")?,
            ignore_corrupt_files: is_on(options, "ignoreCorruptFiles")?,
            hadoop_checksums: options.spark_version().is_some(),
            binary_as_string: is_on(options, "binaryAsString")?,
            refuse_int96: is_off(options, "int96AsTimestamp")?,
            local_as_instant: is_off(options, "inferTimestampNTZ")?,
            nanos_as_long: is_on(options, "nanosAsLong")?,
            keep_untyped: is_on(options, "respectUnknownTypeAnnotation")?,
            arrow_types: options.has_arrow_types(),
            in_spark: options.spark_version().is_some(),
        })
    }
}

impl WriteSettings {
    pub fn parse(options: &Options) -> Result<Self> {
        let first_given = |key, other| options.get(key).map_or(other, |_| key);
        refuse_encryption(options)?;
        ensure!(
            !is_on(
                options,
                first_given(WRITE_LEGACY_FORMAT, "writeLegacyFormat")
            )?,
            "the layout of Spark 1.4 cannot be written: set 'writeLegacyFormat' \
             ({WRITE_LEGACY_FORMAT}) to false"
        );
        let timestamp_types = [
            ("INT96", TimestampType::Int96),
            ("TIMESTAMP_MICROS", TimestampType::Micros),
            ("TIMESTAMP_MILLIS", TimestampType::Millis),
        ];
        let timestamp_key = first_given(OUTPUT_TIMESTAMP_TYPE, "outputTimestampType");
        let timestamp_type = options.choice(timestamp_key, &timestamp_types)?;
        Ok(Self {
            codec: codec(options)?,
            timestamp_type: timestamp_type.unwrap_or(TimestampType::Micros),
            datetime_rebase: rebase_mode(options, "datetimeRebaseModeInWrite")?,
            int96_rebase: rebase_mode(options, "int96RebaseModeInWrite")?,
            time_zone: options.get("timeZone").unwrap_or("UTC").to_owned(),
            spark_schema: SparkSchema::parse(options),
            field_ids: match is_off(options, first_given(WRITE_FIELD_IDS, "writeFieldIds"))? {
                true => FieldIds::default(),
                false => field_ids(options)?,
            },
            block_bytes: count(options, "parquet.block.size")?.unwrap_or(128 << 20),
            page_bytes: count(options, "parquet.page.size")?.unwrap_or(1 << 20),
            page_rows: count(options, "parquet.page.row.count.limit")?.unwrap_or(20_000),
            dictionary_bytes: match is_off(options, "parquet.enable.dictionary")? {
                true => 0,
                false => count(options, "parquet.dictionary.page.size")?.unwrap_or(1 << 20),
            },
        })
    }
}

pub(crate) fn codec(options: &Options) -> Result<Codec> {
    let codec = match options.choice("compression", Codec::NAMES)? {
        None => options.choice("parquet.compression", Codec::NAMES)?,
        given => given,
    };
    Ok(codec.unwrap_or(Codec::Snappy))
}

pub(crate) fn count(options: &Options, key: &str) -> Result<Option<usize>> {
    let count = options.parse(key).ok();
    let count =
        count.with_context(|| format!("the option '{key}' must be a whole number above zero"));
    Ok(count?.map(NonZeroUsize::get))
}

/// Passing over these would write in the clear what the user takes to be encrypted.
fn refuse_encryption(options: &Options) -> Result<()> {
    let mut keys = options.iter().map(|(key, _)| key);
    match keys.find(|&key| key == ENCRYPTION || key.starts_with("parquet.encryption.")) {
        Some(key) => bail!("encrypted files cannot be written, but '{key}' is set"),
        None => Ok(()),
    }
}

fn is_on(options: &Options, key: &str) -> Result<bool> {
    Ok(options.boolean(key)? == Some(true))
}

fn is_off(options: &Options, key: &str) -> Result<bool> {
    Ok(options.boolean(key)? == Some(false))
}

fn case(options: &Options) -> Result<Case> {
    let cases = [("true", Case::Sensitive), ("false", Case::Insensitive)];
    Ok(options.choice("caseSensitive", &cases)?.unwrap_or_default())
}

fn rebase_mode(options: &Options, key: &str) -> Result<RebaseMode> {
    let modes = [
        ("CORRECTED", RebaseMode::Corrected),
        ("LEGACY", RebaseMode::Legacy),
        ("EXCEPTION", RebaseMode::Exception),
    ];
    Ok(options.choice(key, &modes)?.unwrap_or_default())
}

fn field_ids(options: &Options) -> Result<FieldIds> {
    let ids = options.get("sparkSchema").map(FieldIds::parse).transpose();
    Ok(ids.context("the option 'sparkSchema'")?.unwrap_or_default())
}
