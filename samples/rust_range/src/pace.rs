//! How far a stream has come by the clock.

use std::time::{SystemTime, UNIX_EPOCH};

use nativesource::{Options, Result, bail};

pub struct Pace {
    rows_per_second: i64,
    /// In milliseconds since 1970.
    start_time: i64,
}

impl Pace {
    pub fn from_options(options: &Options) -> Result<Option<Self>> {
        let rate = options.parse::<i64>("rows_per_second")?;
        match (rate, options.parse("start_time")?) {
            (None, None) => Ok(None),
            (None, Some(_)) => bail!("the option 'start_time' needs 'rows_per_second'"),
            (Some(..1), _) => bail!("the option 'rows_per_second' must be at least 1"),
            (Some(_), None) => {
                bail!("the option 'rows_per_second' needs 'start_time', in milliseconds since 1970")
            }
            (Some(rows_per_second), Some(start_time)) => Ok(Some(Self {
                rows_per_second,
                start_time,
            })),
        }
    }

    /// The first id that is not available yet.
    pub fn reach(&self, start: i64) -> Result<i64> {
        let now = i128::try_from(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis())?;
        let elapsed = (now - i128::from(self.start_time)).max(0);
        let rows = elapsed * i128::from(self.rows_per_second) / 1000;
        Ok(i64::try_from(i128::from(start) + rows).unwrap_or(i64::MAX))
    }
}
