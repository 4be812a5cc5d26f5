//! Telling whether a file is still the one that was seen before.

use std::fs::Metadata;
use std::io::{Error, Result};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use nativesource::files::Entry;
use serde::{Deserialize, Serialize};

use crate::key_type;

/// The clock that dates changes to files.
#[cfg(target_os = "linux")]
const FILE_CLOCK: libc::clockid_t = libc::CLOCK_REALTIME_COARSE;
#[cfg(not(target_os = "linux"))]
const FILE_CLOCK: libc::clockid_t = libc::CLOCK_REALTIME;

/// In nanoseconds, as are all times here. A file further ahead was dated by another machine.
const LONGEST_TICK: i64 = 10_000_000;

/// What a listing says of a file's contents.
#[derive(Clone, Debug)]
pub(crate) enum Seen {
    Local(Stamp),
    /// The store's own version.
    Remote(String),
}

/// What the file system says of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub size: u64,
    pub modified: i64,
    /// Of the last change of any kind. Unlike `modified`, no program can set it back.
    pub changed: i64,
}

/// Which of a file's times counts as that of its last change.
#[derive(Clone, Copy)]
pub(crate) enum Clock {
    AnyChange,
    Writes,
}

impl Clock {
    /// An append to a partitioned table gives its files new links, which must not fail a scan. Those
    /// that a partitioned write has made are never rewritten in place, and a file that replaces one has
    /// another time of modification.
    pub fn of(path: &Path) -> Self {
        match key_type::recorded_name(path, 0) {
            Some(_) => Self::Writes,
            None => Self::AnyChange,
        }
    }
}

impl Stamp {
    pub fn of(metadata: &Metadata, clock: Clock) -> Self {
        let stamp = Self {
            size: metadata.len(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        };
        stamp.by(clock)
    }

    fn by(self, clock: Clock) -> Self {
        let changed = match clock {
            Clock::AnyChange => self.changed,
            Clock::Writes => self.modified,
        };
        Self { changed, ..self }
    }

    /// Waits for the clock to pass a file that was just written, as a second write within the same
    /// tick would leave the same stamp.
    pub fn settled(self) -> Self {
        while (0..=LONGEST_TICK).contains(&self.changed.saturating_sub(now())) {
            sleep(Duration::from_micros(500));
        }
        self
    }
}

/// Where and when a listing was made.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Observer {
    /// A hash of the host's name.
    machine: u32,
    time: i64,
}

impl Observer {
    pub fn now() -> Self {
        static MACHINE: LazyLock<u32> = LazyLock::new(|| {
            let mut name = [0; 256];
            // SAFETY: the buffer has that length.
            unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
            crc32fast::hash(&name)
        });
        Self {
            machine: *MACHINE,
            time: now(),
        }
    }
}

/// A file as the planner of a scan saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version(Planned);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Planned {
    Local { stamp: Stamp, planner: Observer },
    Remote { size: u64, version: String },
}

impl Version {
    pub(crate) fn new(seen: Seen, size: u64, planner: Observer) -> Self {
        Self(match seen {
            Seen::Local(stamp) => Planned::Local {
                stamp: stamp.settled(),
                planner,
            },
            Seen::Remote(version) => Planned::Remote { size, version },
        })
    }

    /// What opens this version of a remote file.
    pub(crate) fn entry(&self, path: &Path) -> Option<Entry> {
        let Planned::Remote { size, version } = self.0.clone() else {
            return None;
        };
        Some(Entry {
            path: path.to_owned(),
            is_directory: false,
            size,
            version,
        })
    }

    /// Another machine sees the same file over a mount, or else a copy with times of its own. A copy
    /// must have been there when the scan was planned. A file may be written before that and moved into
    /// place after it, so `found` has the time of any change, whatever the file's `clock`.
    pub(crate) fn check(&self, found: Stamp, clock: Clock, reader: Observer) -> Result<()> {
        const CHANGED: &str = "it changed after the scan was planned";
        let Planned::Local {
            stamp: expected,
            planner,
        } = self.0
        else {
            return Err(Error::other(CHANGED));
        };
        let is_same = match reader.machine == planner.machine {
            true => found.by(clock) == expected,
            false => found.modified == expected.modified || found.changed < planner.time,
        };
        match (expected.size, found.size) {
            (expected, found) if expected != found => Err(Error::other(format!(
                "{CHANGED}: expected {expected} bytes but found {found}"
            ))),
            _ if is_same => Ok(()),
            _ => Err(Error::other(CHANGED)),
        }
    }
}

fn now() -> i64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a value of the right type.
    unsafe { libc::clock_gettime(FILE_CLOCK, &mut time) };
    nanoseconds(time.tv_sec, time.tv_nsec)
}

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds.wrapping_mul(1_000_000_000).wrapping_add(fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_takes_a_mount_or_an_earlier_copy() {
        let stamp = |size, modified, changed| Stamp {
            size,
            modified,
            changed,
        };
        let on = |machine| Observer { machine, time: 100 };
        let version = Version::new(Seen::Local(stamp(5, 10, 20)), 5, on(1));
        for (found, here, elsewhere) in [
            (stamp(5, 10, 20), true, true),
            // Copies from before the plan, with the time of the original and without.
            (stamp(5, 10, 30), false, true),
            (stamp(5, 30, 30), false, true),
            // Written after the plan, and moved into place after it.
            (stamp(5, 110, 110), false, false),
            (stamp(5, 30, 110), false, false),
            (stamp(6, 10, 20), false, false),
        ] {
            assert_eq!(
                version.check(found, Clock::AnyChange, on(1)).is_ok(),
                here,
                "{found:?}"
            );
            assert_eq!(
                version.check(found, Clock::AnyChange, on(2)).is_ok(),
                elsewhere,
                "{found:?}"
            );
        }
    }

    #[test]
    fn a_partition_s_file_may_gain_links_but_not_be_replaced() {
        let stamp = |modified, changed| Stamp {
            size: 5,
            modified,
            changed,
        };
        let on = |machine| Observer { machine, time: 100 };
        let version = Version::new(Seen::Local(stamp(10, 20).by(Clock::Writes)), 5, on(1));
        for machine in [1, 2] {
            let accepts = |found| version.check(found, Clock::Writes, on(machine)).is_ok();
            assert!(accepts(stamp(10, 110)));
            // Written before the plan, and renamed to the same name after it.
            assert!(!accepts(stamp(90, 110)));
        }
    }
}
