//! Spark's legacy calendar, which is Julian before 15 October 1582.
//!
//! Rebasing keeps a value's year, month, day and time, and gives them their meaning in the other
//! calendar.

mod zones;

use arrow::error::ArrowError;
use parquet::file::metadata::{KeyValue, ParquetMetaData};

use super::schema::footer_value;
use crate::settings::{ReadSettings, RebaseMode, WriteSettings};
use zones::Zone;

pub(super) const MICROS_PER_DAY: i64 = 86_400_000_000;
/// The number that INT96 gives to 1 January 1970.
pub(super) const JULIAN_DAY_OF_EPOCH: i64 = 2_440_588;
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// Before 1900, Java's old and new classes also disagree about the offsets of time zones.
pub(super) const YEAR_1900: i64 = -25_567 * MICROS_PER_DAY;

pub(super) const VERSION_KEY: &str = "org.apache.spark.version";
const TIME_ZONE_KEY: &str = "org.apache.spark.timeZone";
const LEGACY_KEY: &str = "org.apache.spark.legacyDateTime";
const LEGACY_INT96_KEY: &str = "org.apache.spark.legacyINT96";
/// The release of Spark whose conventions written files follow. Without a version, Spark would take
/// the calendar from the reader's settings.
const WRITTEN_VERSION: &str = "4.0.0";

/// The calendar of the values in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Calendar {
    Gregorian,
    Hybrid(Zone),
    /// Either, so values that differ between the two are refused. The named option would settle it.
    Undecided(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Calendars {
    pub int96: Calendar,
    pub other: Calendar,
}

impl Calendars {
    /// The modes count only for a file that does not say which release of Spark wrote it.
    pub fn of(metadata: &ParquetMetaData, settings: &ReadSettings) -> Self {
        let value = |key| footer_value(metadata, key);
        let zone = value(TIME_ZONE_KEY).or(settings.legacy_time_zone.as_deref());
        let mode = |first_gregorian_version, legacy_key, configured| match value(VERSION_KEY) {
            None => configured,
            // Spark compares the versions as text too.
            Some(version) if version < first_gregorian_version => RebaseMode::Legacy,
            Some(_) if value(legacy_key).is_some() => RebaseMode::Legacy,
            Some(_) => RebaseMode::Corrected,
        };
        let int96 = mode("3.1.0", LEGACY_INT96_KEY, settings.int96_rebase);
        let other = mode("3.0.0", LEGACY_KEY, settings.datetime_rebase);
        Self {
            int96: Calendar::new(int96, zone, "int96RebaseMode"),
            other: Calendar::new(other, zone, "datetimeRebaseMode"),
        }
    }

    /// The calendars to write in, and the footer keys that tell readers.
    pub fn for_writing(settings: &WriteSettings) -> (Self, Vec<KeyValue>) {
        let (int96, other) = (settings.int96_rebase, settings.datetime_rebase);
        let zone = settings.time_zone.as_str();
        let mut pairs = vec![(VERSION_KEY, WRITTEN_VERSION)];
        pairs.extend((other == RebaseMode::Legacy).then_some((LEGACY_KEY, "")));
        pairs.extend((int96 == RebaseMode::Legacy).then_some((LEGACY_INT96_KEY, "")));
        pairs.extend((pairs.len() > 1).then_some((TIME_ZONE_KEY, zone)));
        let calendars = Self {
            int96: Calendar::new(int96, Some(zone), "int96RebaseModeInWrite"),
            other: Calendar::new(other, Some(zone), "datetimeRebaseModeInWrite"),
        };
        let pair = |(key, value): (&str, &str)| KeyValue::new(key.into(), value.to_owned());
        (calendars, pairs.into_iter().map(pair).collect())
    }
}

impl Calendar {
    fn new(mode: RebaseMode, zone: Option<&str>, option: &'static str) -> Self {
        match mode {
            RebaseMode::Corrected => Self::Gregorian,
            RebaseMode::Legacy => Self::Hybrid(zone.map_or(Zone::Unnamed, Zone::named)),
            RebaseMode::Exception => Self::Undecided(option),
        }
    }

    pub fn read_days(self, days: i32) -> Result<i32, ArrowError> {
        self.rebase_days(days, to_gregorian)
    }

    pub fn write_days(self, days: i32) -> Result<i32, ArrowError> {
        self.rebase_days(days, to_hybrid)
    }

    pub fn read_micros(self, micros: i64) -> Result<i64, ArrowError> {
        self.rebase_micros(micros, Zone::to_gregorian)
    }

    pub fn write_micros(self, micros: i64) -> Result<i64, ArrowError> {
        self.rebase_micros(micros, Zone::to_hybrid)
    }

    fn rebase_days(self, days: i32, rebase: fn(i64) -> i64) -> Result<i32, ArrowError> {
        match self {
            Self::Gregorian => Ok(days),
            _ if i64::from(days) >= FIRST_GREGORIAN_DAY => Ok(days),
            Self::Hybrid(_) => i32::try_from(rebase(days.into())).map_err(|_| too_ancient()),
            Self::Undecided(option) => Err(ambiguous("a date before 1582-10-15", option)),
        }
    }

    fn rebase_micros(
        self,
        micros: i64,
        rebase: fn(Zone, i64) -> Result<i64, ArrowError>,
    ) -> Result<i64, ArrowError> {
        match self {
            Self::Gregorian => Ok(micros),
            _ if micros >= YEAR_1900 => Ok(micros),
            Self::Hybrid(zone) => rebase(zone, micros),
            Self::Undecided(option) => Err(ambiguous("a timestamp before 1900", option)),
        }
    }
}

/// With years that start in March, the calendars differ only by whole skipped leap days.
fn to_gregorian(days: i64) -> i64 {
    const JULIAN_MARCH_OF_YEAR_0: i64 = -719_470;
    if days >= FIRST_GREGORIAN_DAY {
        return days;
    }
    let year = (4 * (days - JULIAN_MARCH_OF_YEAR_0) + 3).div_euclid(1461);
    days + 2 - year.div_euclid(100) + year.div_euclid(400)
}

/// The ten days that the hybrid calendar lacks all become the day after them.
fn to_hybrid(days: i64) -> i64 {
    const GREGORIAN_MARCH_OF_YEAR_0: i64 = -719_468;
    if days >= FIRST_GREGORIAN_DAY {
        return days;
    }
    let century = (4 * (days - GREGORIAN_MARCH_OF_YEAR_0) + 3).div_euclid(146_097);
    (days - 2 + century - century.div_euclid(4)).min(FIRST_GREGORIAN_DAY)
}

fn ambiguous(value: &str, option: &str) -> ArrowError {
    ArrowError::CastError(format!(
        "it holds {value}, which differs between the legacy and the Gregorian calendar, and \
         '{option}' is EXCEPTION. Set it to LEGACY to rebase such values, or to CORRECTED to keep them"
    ))
}

fn too_ancient() -> ArrowError {
    ArrowError::CastError("it holds a value that is too ancient to rebase".into())
}
