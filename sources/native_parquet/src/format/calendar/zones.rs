//! Rebasing timestamps before 1900, where the result depends on the writer's time zone.
//!
//! Spark goes by tables that were fixed once, so the system's zone database would not agree with it.

use std::collections::HashMap;
use std::sync::LazyLock;

use arrow::error::ArrowError;

use super::{MICROS_PER_DAY, too_ancient};

/// Where Spark's tables begin: the first day of the year 1, in each calendar.
const FIRST_HYBRID_DAY: i64 = -719_164;
const FIRST_GREGORIAN_DAY: i64 = -719_162;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::format) enum Zone {
    Utc,
    Listed(&'static Rules),
    /// Spark would ask its JVM's zone database.
    Unlisted,
    /// Spark would take its JVM's default zone.
    Unnamed,
}

/// All in microseconds.
#[derive(PartialEq)]
pub(in crate::format) struct Rules {
    /// The legacy classes know only one offset for all times before 1900.
    offset: i64,
    reading: Shifts,
    writing: Shifts,
}

/// A first shift, and then pairs of an instant and the shift from there on.
#[derive(PartialEq)]
struct Shifts(Vec<i64>);

static RULES: LazyLock<HashMap<&str, Rules>> = LazyLock::new(|| {
    let micros = |seconds: &str| seconds.parse::<i64>().expect("a number") * 1_000_000;
    let shifts = |numbers: &str| Shifts(numbers.split(' ').map(micros).collect());
    let mut rules = HashMap::new();
    let lines = include_str!("zones.txt").lines();
    for line in lines.filter(|line| !line.starts_with('#')) {
        let parts: Vec<_> = line.split('|').collect();
        rules.extend(parts[0].split(' ').map(|name| {
            let rules = Rules {
                offset: micros(parts[1]),
                reading: shifts(parts[2]),
                writing: shifts(parts[3]),
            };
            (name, rules)
        }));
    }
    rules
});

impl Zone {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "UTC" | "Etc/UTC" | "GMT" | "Etc/GMT" | "Z" => Self::Utc,
            // Spark passes the name to `java.util.TimeZone`, which takes a bare offset for GMT.
            _ if name.starts_with(['+', '-']) => Self::Utc,
            _ => RULES.get(name).map_or(Self::Unlisted, Self::Listed),
        }
    }

    pub fn is_utc(self) -> bool {
        self == Self::Utc
    }

    pub(super) fn to_gregorian(self, micros: i64) -> Result<i64, ArrowError> {
        let (day, shift) = self.day_and_shift(micros, FIRST_HYBRID_DAY, |rules| {
            (rules.offset, &rules.reading)
        })?;
        moved(micros, super::to_gregorian(day) - day, shift)
    }

    pub(super) fn to_hybrid(self, micros: i64) -> Result<i64, ArrowError> {
        let (day, shift) = self.day_and_shift(micros, FIRST_GREGORIAN_DAY, |rules| {
            (rules.offset + rules.writing.0[0], &rules.writing)
        })?;
        moved(micros, super::to_hybrid(day) - day, shift)
    }

    /// The local day of an instant, and what the zone adds to the difference between the calendars.
    fn day_and_shift(
        self,
        micros: i64,
        first_day: i64,
        direction: fn(&Rules) -> (i64, &Shifts),
    ) -> Result<(i64, i64), ArrowError> {
        let problem = match self {
            Self::Utc => return Ok((micros.div_euclid(MICROS_PER_DAY), 0)),
            Self::Listed(rules) => {
                let (offset, shifts) = direction(rules);
                let day = micros.saturating_add(offset).div_euclid(MICROS_PER_DAY);
                if day >= first_day {
                    return Ok((day, shifts.at(micros)));
                }
                "before the year 1, which the legacy calendar can have only in UTC"
            }
            Self::Unlisted => {
                "before 1900, which the legacy calendar can have only in a time zone with a name \
                 such as Europe/Paris"
            }
            Self::Unnamed => {
                "before 1900 in the legacy calendar, and does not say in which time zone. Give the \
                 zone of the JVM that wrote it as the option 'legacyTimeZone'"
            }
        };
        let message = format!("it holds a timestamp {problem}");
        Err(ArrowError::CastError(message))
    }
}

impl Shifts {
    fn at(&self, micros: i64) -> i64 {
        let latest = self.0[1..].chunks(2).rfind(|pair| pair[0] <= micros);
        latest.map_or(self.0[0], |pair| pair[1])
    }
}

fn moved(micros: i64, days: i64, shift: i64) -> Result<i64, ArrowError> {
    let moved = micros.checked_add(days * MICROS_PER_DAY + shift);
    moved.ok_or_else(too_ancient)
}
