//! The system's allocator returns batch-sized buffers to the kernel, and then faults them in again.

use std::ffi::{c_int, c_long};
use std::sync::Once;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

unsafe extern "C" {
    fn mi_option_set_default(option: c_int, value: c_long);
}

/// By default mimalloc gives memory back after 10 ms, which is often before the next page or row group
/// would use it again: an engine can spend longer than 100 ms on the rows of one. It waits ten times
/// the delay for whole segments.
pub(crate) fn keep_freed_memory_longer() {
    const PURGE_DELAY: c_int = 15;
    const MILLISECONDS: c_long = 1000;
    static DONE: Once = Once::new();
    // SAFETY: this stores a number in a table of mimalloc's, unless the environment has set it.
    DONE.call_once(|| unsafe { mi_option_set_default(PURGE_DELAY, MILLISECONDS) });
}
