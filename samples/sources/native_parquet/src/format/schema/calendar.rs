//! Dates that Spark wrote in the hybrid calendar, which is Julian before 15 October 1582.
//!
//! Rebasing keeps a value's year, month and day, and gives them their Gregorian meaning.

use arrow::error::ArrowError;
use parquet::file::metadata::ParquetMetaData;

use super::footer_value;

pub(super) const MICROS_PER_DAY: i64 = 86_400_000_000;
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// Before 1900, Java's old and new classes also disagree about the offsets of time zones.
pub(super) const YEAR_1900: i64 = -25_567 * MICROS_PER_DAY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Calendar {
    Gregorian,
    HybridInUtc,
    /// In another time zone, or in one that the file does not name.
    Hybrid,
}

#[derive(Clone, Copy)]
pub(super) struct Calendars {
    pub int96: Calendar,
    pub other: Calendar,
}

impl Calendars {
    pub fn of(metadata: &ParquetMetaData) -> Self {
        let value = |key| footer_value(metadata, key);
        let calendar = |first_gregorian_version, legacy_key| {
            // Spark compares the versions as text too.
            let is_hybrid = value("org.apache.spark.version")
                .is_some_and(|v| v < first_gregorian_version || value(legacy_key).is_some());
            match value("org.apache.spark.timeZone") {
                _ if !is_hybrid => Calendar::Gregorian,
                Some("UTC" | "Etc/UTC" | "GMT" | "Etc/GMT" | "Z" | "+00:00") => {
                    Calendar::HybridInUtc
                }
                _ => Calendar::Hybrid,
            }
        };
        Self {
            int96: calendar("3.1.0", "org.apache.spark.legacyINT96"),
            other: calendar("3.0.0", "org.apache.spark.legacyDateTime"),
        }
    }
}

impl Calendar {
    pub fn rebase_days(self, days: i64) -> i64 {
        if self == Self::Gregorian || days >= FIRST_GREGORIAN_DAY {
            return days;
        }
        // With years that start in March, the calendars differ only by whole skipped leap days.
        const JULIAN_MARCH_OF_YEAR_0: i64 = -719_470;
        let year = (4 * (days - JULIAN_MARCH_OF_YEAR_0) + 3).div_euclid(1461);
        days + 2 - year.div_euclid(100) + year.div_euclid(400)
    }

    pub fn rebase_micros(self, micros: i64) -> Result<i64, ArrowError> {
        match self {
            Self::HybridInUtc => {
                let days = micros.div_euclid(MICROS_PER_DAY);
                Ok(micros + (self.rebase_days(days) - days) * MICROS_PER_DAY)
            }
            Self::Hybrid if micros < YEAR_1900 => Err(ArrowError::CastError(
                "it holds a timestamp before 1900 that Spark wrote in its legacy calendar, in a time \
                 zone other than UTC. Rewrite the file with Spark in the rebase mode CORRECTED"
                    .into(),
            )),
            _ => Ok(micros),
        }
    }
}
