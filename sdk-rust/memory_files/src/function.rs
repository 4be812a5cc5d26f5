//! The `NativeSourceFileCall` that all stores share.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, Mutex, Weak};
use std::{ptr, slice};

use nativesource::__private::{Buffer, FileFunction, Sink};
use nativesource::wire::files::{FileReply, FileRequest};
use prost::Message;

use crate::{FailureKind, MemoryFiles, State, failure};

/// By context.
static STORES: Mutex<Vec<Weak<Mutex<State>>>> = Mutex::new(Vec::new());

pub(crate) fn register(state: &Arc<Mutex<State>>) -> i64 {
    let mut stores = STORES.lock().unwrap();
    stores.push(Arc::downgrade(state));
    stores.len() as i64 - 1
}

pub(crate) fn address() -> u64 {
    call as FileFunction as usize as u64
}

/// The library's memory, during one call.
pub(crate) struct Buffers<'call>(&'call [Buffer]);

impl Buffers<'_> {
    pub fn lengths(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|buffer| buffer.length as u64)
    }

    /// Those of a Write.
    pub fn contents(&self) -> impl Iterator<Item = &[u8]> {
        // SAFETY: the library has filled them.
        (self.0.iter()).map(|it| unsafe { slice::from_raw_parts(it.data, it.length as usize) })
    }

    /// Fills one of a Read from the start of `bytes`, and says whether those were enough.
    pub fn fill(&self, index: usize, bytes: &[u8]) -> bool {
        let Buffer { data, length } = self.0[index];
        let Some(bytes) = bytes.get(..length as usize) else {
            return false;
        };
        // SAFETY: the buffer is writable, and has that length.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), data, bytes.len()) };
        true
    }
}

unsafe extern "C" fn call(
    context: i64,
    request: *const u8,
    length: i64,
    buffers: *const Buffer,
    buffer_count: i64,
    reply: Sink,
    sink: *mut c_void,
) -> c_int {
    // SAFETY: the SDK passes the parts of slices.
    let (request, buffers) = unsafe {
        (
            slice::from_raw_parts(request, length as usize),
            slice::from_raw_parts(buffers, buffer_count as usize),
        )
    };
    let request = FileRequest::decode(request).ok().and_then(|it| it.request);
    let (Some(request), Some(reply)) = (request, reply) else {
        return 1;
    };
    let state = STORES.lock().unwrap()[context as usize].upgrade();
    let answer = match state {
        Some(state) => MemoryFiles { context, state }.answer(request, Buffers(buffers)),
        None => Err(failure(FailureKind::Cancelled, "the store is gone".into())),
    };
    let answer = answer.unwrap_or_else(|failure| FileReply {
        failure: Some(failure),
        ..FileReply::default()
    });
    let answer = answer.encode_to_vec();
    // SAFETY: the sink is valid during the call.
    unsafe { reply(sink, answer.as_ptr(), answer.len() as i64) };
    0
}
