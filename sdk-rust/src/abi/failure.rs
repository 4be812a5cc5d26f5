//! Keeping errors and panics on this side of the boundary.

use std::any::Any;
use std::cell::Cell;
use std::ffi::CString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::anyhow;

use crate::{Error, Result};

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    /// The message and the location of this thread's last guarded panic.
    static LAST_PANIC: Cell<Option<(String, String)>> = const { Cell::new(None) };
}

/// Runs an author's code, and turns a panic into an error.
pub(crate) fn guard<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    catch(action)
}

/// The same, but it leaves the panic hook alone, so that an author's unit test keeps its messages.
pub(crate) fn catch<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_guarded = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(action));
    GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|payload| {
        let message = message_of(&*payload).to_owned();
        if let Err(second) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            std::mem::forget(second);
        }
        // A panic that was resumed from another thread did not pass through the hook on this one.
        Err(match LAST_PANIC.try_with(Cell::take).ok().flatten() {
            Some((seen, location)) if seen == message => {
                anyhow!("panicked at {location}: {message}")
            }
            _ => anyhow!("panicked: {message}"),
        })
    })
}

/// A shared library has its own copy of the standard library, so this hook affects no other library.
fn install_hook() {
    panic::set_hook(Box::new(|panic| {
        let message = message_of(panic.payload()).to_owned();
        let location = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        if GUARDED.get() {
            let _ = LAST_PANIC.try_with(|last| last.set(Some((message, location))));
        } else {
            log::error!("a thread panicked at {location}: {message}");
        }
    }));
}

fn message_of(payload: &dyn Any) -> &str {
    let owned = || payload.downcast_ref::<String>().map(String::as_str);
    payload
        .downcast_ref::<&str>()
        .copied()
        .or_else(owned)
        .unwrap_or("no message")
}

/// The error with its causes, on one line.
pub(crate) fn describe(error: Error) -> String {
    // Showing and dropping an error runs its author's code too.
    let text = guard(move || {
        let mut text = String::new();
        for cause in error.chain().map(ToString::to_string) {
            // Many errors, Arrow's among them, already quote their cause.
            if text.is_empty() {
                text = cause;
            } else if !text.ends_with(&cause) {
                text = format!("{text}: {cause}");
            }
        }
        Ok(text)
    });
    text.unwrap_or_else(|panic| panic.to_string())
}

/// A NUL would cut the text short, so it is spelled out.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Drops an author's value where the host expects no answer.
pub(super) fn dispose<T>(value: T) {
    if let Err(panic) = try_drop(value) {
        log::error!("closing failed: {panic}");
    }
}

pub(super) fn try_drop<T>(value: T) -> Result<()> {
    guard(move || {
        drop(value);
        Ok(())
    })
}
