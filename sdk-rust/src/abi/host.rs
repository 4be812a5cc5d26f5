//! What the host offers: its log, and the state of its tasks.

use std::ffi::{c_char, c_int};
use std::sync::Once;

use log::{LevelFilter, Log, Metadata, Record};

use super::failure::c_string;
use crate::objects::redact;

/// `SparkDsHost`. The contract makes both callbacks safe to call from any thread, at any time.
#[repr(C)]
pub struct Host {
    pub size: i64,
    pub log: Option<unsafe extern "C" fn(level: i32, message: *const c_char)>,
    pub is_interrupted: Option<extern "C" fn(task_attempt_id: i64) -> bool>,
}

impl Host {
    /// Sends the records of the `log` crate to the first host that is seen.
    pub(super) fn connect_log(&self) {
        static CONNECTED: Once = Once::new();
        let Some(write) = self.log else { return };
        CONNECTED.call_once(|| {
            // If the library has set a logger of its own, that one stays.
            if log::set_logger(Box::leak(Box::new(HostLog(write)))).is_ok() {
                log::set_max_level(LevelFilter::Trace);
            }
        });
    }
}

struct HostLog(unsafe extern "C" fn(i32, *const c_char));

impl Log for HostLog {
    fn enabled(&self, _: &Metadata) -> bool {
        // The contract has no way to ask, so the host does the filtering.
        true
    }

    fn log(&self, record: &Record) {
        let message = c_string(&redact(record.args().to_string()));
        // SAFETY: the callback lives as long as the process, and the message outlives the call.
        // The `log` crate numbers its levels as the header does.
        unsafe { (self.0)(record.level() as c_int, message.as_ptr()) }
    }

    fn flush(&self) {}
}
