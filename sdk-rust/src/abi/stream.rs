//! A partition's batches as an Arrow C stream.
//!
//! Arrow's own exporter would need the schema before the first batch, and lets a panic abort the host.

use std::ffi::{CString, c_char, c_int};
use std::ptr;

use arrow::array::{Array, ArrayData};
use arrow::datatypes::DataType;
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow::ffi_stream::FFI_ArrowArrayStream;

use super::failure::{c_string, describe, dispose, guard, try_drop};
use crate::objects::PartitionBatches;
use crate::{Error, Result};

/// The stream interface asks for an `errno` value.
const EIO: c_int = 5;

struct Stream {
    /// `None` after the last batch or a failure.
    batches: Option<PartitionBatches>,
    /// The struct type of every array. The first batch settles it.
    row_type: DataType,
    started: bool,
    /// The first batch, when it was read to answer `get_schema`.
    first: Option<FFI_ArrowArray>,
    failure: Option<CString>,
}

impl Stream {
    /// The next array, or a released one at the end and after a failure.
    fn next(&mut self) -> FFI_ArrowArray {
        if let Some(first) = self.first.take() {
            return first;
        }
        guard(|| self.pull()).unwrap_or_else(|error| {
            self.fail(error);
            FFI_ArrowArray::empty()
        })
    }

    fn pull(&mut self) -> Result<FFI_ArrowArray> {
        self.started = true;
        let Some(batches) = &mut self.batches else {
            return Ok(FFI_ArrowArray::empty());
        };
        let Some((rows, columns)) = batches.next()? else {
            // Dropped now, a reader that panics can still fail its stream.
            try_drop(self.batches.take())?;
            return Ok(FFI_ArrowArray::empty());
        };
        self.row_type = DataType::Struct(batches.fields().clone());
        let children = columns.iter().map(|column| column.to_data()).collect();
        let builder = ArrayData::builder(self.row_type.clone())
            .len(rows)
            .child_data(children);
        // SAFETY: the columns come from one batch of `rows` rows, and have the fields' layouts.
        Ok(FFI_ArrowArray::new(&unsafe { builder.build_unchecked() }))
    }

    fn schema(&mut self) -> Result<FFI_ArrowSchema> {
        if !self.started {
            // A failure here is reported by `get_next`, where the host expects it.
            self.first = Some(self.next());
        }
        Ok(FFI_ArrowSchema::try_from(&self.row_type)?)
    }

    fn fail(&mut self, error: Error) {
        self.failure
            .get_or_insert_with(|| c_string(&describe(error)));
        dispose((self.first.take(), self.batches.take()));
    }
}

pub(super) fn export(batches: PartitionBatches) -> FFI_ArrowArrayStream {
    let stream = Box::new(Stream {
        row_type: DataType::Struct(batches.fields().clone()),
        batches: Some(batches),
        started: false,
        first: None,
        failure: None,
    });
    // SAFETY: the callbacks follow the stream interface, and `release` frees the box.
    unsafe {
        FFI_ArrowArrayStream::new_unchecked(
            Some(get_schema),
            Some(get_next),
            Some(get_last_error),
            Some(release),
            Box::into_raw(stream).cast(),
        )
    }
}

unsafe fn state<'call>(stream: *mut FFI_ArrowArrayStream) -> &'call mut Stream {
    // SAFETY: callbacks get a live stream that `export` made, and never overlap.
    unsafe { &mut *(*stream).private_data().cast() }
}

unsafe extern "C" fn get_schema(
    stream: *mut FFI_ArrowArrayStream,
    out: *mut FFI_ArrowSchema,
) -> c_int {
    // SAFETY: this is a callback of the stream.
    let stream = unsafe { state(stream) };
    match guard(|| stream.schema()) {
        Ok(schema) => {
            // SAFETY: `out` is writable.
            unsafe { out.write(schema) };
            0
        }
        Err(error) => {
            stream.fail(error);
            EIO
        }
    }
}

unsafe extern "C" fn get_next(
    stream: *mut FFI_ArrowArrayStream,
    out: *mut FFI_ArrowArray,
) -> c_int {
    // SAFETY: this is a callback of the stream.
    let stream = unsafe { state(stream) };
    // SAFETY: `out` is writable.
    unsafe { out.write(stream.next()) };
    if stream.failure.is_some() { EIO } else { 0 }
}

unsafe extern "C" fn get_last_error(stream: *mut FFI_ArrowArrayStream) -> *const c_char {
    // SAFETY: this is a callback of the stream.
    let stream = unsafe { state(stream) };
    stream
        .failure
        .as_ref()
        .map_or(ptr::null(), |text| text.as_ptr())
}

unsafe extern "C" fn release(stream: *mut FFI_ArrowArrayStream) {
    // SAFETY: the host releases a stream once. `write` marks it so, without releasing it again.
    unsafe {
        dispose(Box::from_raw(state(stream)));
        stream.write(FFI_ArrowArrayStream::empty());
    }
}
