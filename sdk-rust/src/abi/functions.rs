//! The bodies of the six C functions. They move bytes and pointers; [`crate::objects`] does the rest.
//!
//! Each is safe to call with the arguments that `spark_datasource.h` describes.
#![expect(
    clippy::missing_safety_doc,
    reason = "the header is the one description"
)]

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_void};

use anyhow::{Context, ensure};
use arrow::ffi_stream::FFI_ArrowArrayStream;
use prost::Message;

use super::failure::{c_string, describe, dispose, guard};
use super::host::Host;
use super::input::HostStream;
use crate::objects::{self, Handle, Registration};
use crate::{Result, wire};

pub const ABI_VERSION: i32 = 1;

/// `SparkDsSink`
pub type Sink = Option<unsafe extern "C" fn(sink: *mut c_void, data: *const u8, length: i64)>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub fn last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|text| text.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

pub unsafe fn open(
    sources: &'static [Registration],
    host: *const Host,
    request: *const u8,
    length: i64,
    reply: Sink,
    sink: *mut c_void,
    handle: *mut *mut c_void,
) -> c_int {
    status(|| {
        ensure!(!handle.is_null(), "the host passed no place for the handle");
        // SAFETY: every version of the struct starts with its size.
        let whole = !host.is_null() && unsafe { (*host).size } >= size_of::<Host>() as i64;
        ensure!(
            whole,
            "the host passed no SparkDsHost, or one that is too small"
        );
        // SAFETY: the struct has all the fields, and the request lasts for the call.
        let (host, request) = unsafe { (&*host, bytes(request, length)?) };
        host.connect_log();
        // SAFETY: the address comes from the host's own request.
        let connect = |offer| unsafe { super::connect(offer) };
        let (opened, answer) = objects::open(sources, host.is_interrupted, connect, request)?;
        // SAFETY: the sink and the place for the handle are valid during the call.
        unsafe {
            send(reply, sink, &answer);
            handle.write(Box::into_raw(Box::new(opened)).cast());
        }
        Ok(())
    })
}

pub unsafe fn call(
    handle: *mut c_void,
    request: *const u8,
    length: i64,
    reply: Sink,
    sink: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open and not in another call, and the request lasts for this one.
        let (handle, request) = unsafe { (borrow(handle)?, bytes(request, length)?) };
        let answer = handle.call(request)?;
        // SAFETY: the sink is valid during the call.
        unsafe { send(reply, sink, &answer) };
        Ok(())
    })
}

pub unsafe fn stream(
    handle: *mut c_void,
    request: *const u8,
    length: i64,
    input: *mut FFI_ArrowArrayStream,
    output: *mut FFI_ArrowArrayStream,
) -> c_int {
    status(|| {
        // SAFETY: the handle is open and not in another call, and the request lasts for this one.
        let (handle, request) = unsafe { (borrow(handle)?, bytes(request, length)?) };
        let request = wire::StreamRequest::decode(request).context("malformed StreamRequest")?;
        let direction = request.stream;
        match direction.context("this library does not know the kind of stream")? {
            wire::Stream::Read(_) => {
                ensure!(!output.is_null(), "the host passed no stream to fill");
                let stream = super::stream::export(handle.object.read()?);
                // SAFETY: `output` is writable, and `write` does not look at what it held.
                unsafe { output.write(stream) };
                Ok(())
            }
            wire::Stream::Write(_) => {
                ensure!(!input.is_null(), "the host passed no stream to write");
                // SAFETY: `input` is an Arrow stream that lasts for the call.
                let batches = unsafe { HostStream::new(&mut *input) };
                handle.object.write(&mut batches.fuse())
            }
        }
    })
}

pub unsafe fn close(handle: *mut c_void) {
    if !handle.is_null() {
        // SAFETY: `open` made the handle from a box, and the host closes it once.
        dispose(unsafe { Box::from_raw(handle.cast::<Handle>()) });
    }
}

fn status(action: impl FnOnce() -> Result<()>) -> c_int {
    let Err(error) = guard(action) else { return 0 };
    let text = c_string(&describe(error));
    // Only a thread that is exiting has lost its slot. It still gets the status.
    let _ = LAST_ERROR.try_with(|slot| slot.replace(text));
    1
}

unsafe fn borrow<'call>(handle: *mut c_void) -> Result<&'call mut Handle> {
    // SAFETY: the caller vouches for a handle that is not NULL.
    unsafe { handle.cast::<Handle>().as_mut() }.context("the handle is NULL")
}

unsafe fn bytes<'call>(data: *const u8, length: i64) -> Result<&'call [u8]> {
    ensure!(!data.is_null(), "the request is NULL");
    let length = usize::try_from(length)
        .ok()
        .context("the request has a negative length")?;
    // SAFETY: the caller vouches for that many bytes.
    Ok(unsafe { std::slice::from_raw_parts(data, length) })
}

unsafe fn send(reply: Sink, sink: *mut c_void, message: &[u8]) {
    if let Some(reply) = reply {
        // SAFETY: the caller vouches for the sink, which copies the bytes.
        unsafe { reply(sink, message.as_ptr(), message.len() as i64) }
    }
}
