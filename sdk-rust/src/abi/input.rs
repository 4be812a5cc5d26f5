//! The Arrow C stream of a write, as batches.
//!
//! Arrow's own importer would take the stream over, and trusts the bytes of its strings.

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use arrow::array::{Array, RecordBatch, RecordBatchOptions, StructArray};
use arrow::datatypes::{DataType, Schema, SchemaRef};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow::ffi_stream::FFI_ArrowArrayStream;

use crate::Result;

/// Borrows the stream, which the host releases. Its batches may outlive it.
pub(super) struct HostStream<'call> {
    stream: &'call mut FFI_ArrowArrayStream,
    schema: Option<SchemaRef>,
}

impl<'call> HostStream<'call> {
    /// # Safety
    /// The stream must follow the Arrow C stream interface.
    pub(super) unsafe fn new(stream: &'call mut FFI_ArrowArrayStream) -> Self {
        Self {
            stream,
            schema: None,
        }
    }

    fn schema(&mut self) -> Result<SchemaRef> {
        if let Some(schema) = &self.schema {
            return Ok(schema.clone());
        }
        ensure!(self.stream.release().is_some(), "the input is released");
        let get_schema = self
            .stream
            .get_schema()
            .context("the input has no schema")?;
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the stream is live, and `schema` is writable.
        let status = unsafe { get_schema(self.stream, &mut schema) };
        self.check(status)?;
        let schema = Arc::new(Schema::try_from(&schema)?);
        Ok(self.schema.insert(schema).clone())
    }

    fn pull(&mut self) -> Result<Option<RecordBatch>> {
        let schema = self.schema()?;
        let get_next = self.stream.get_next().context("the input has no batches")?;
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: the stream is live, and `array` is writable.
        let status = unsafe { get_next(self.stream, &mut array) };
        self.check(status)?;
        if array.is_released() {
            return Ok(None);
        }
        let row_type = DataType::Struct(schema.fields().clone());
        // SAFETY: an array has the type of its stream. Buffers that are not aligned are copied.
        let data = unsafe { from_ffi_and_data_type(array, row_type) }?;
        // Spark lets a string hold any bytes, but a `&str` that is not UTF-8 is undefined behaviour.
        for (column, field) in data.child_data().iter().zip(schema.fields()) {
            column
                .validate_full()
                .with_context(|| format!("column '{}'", field.name()))?;
        }
        let rows = StructArray::from(data);
        ensure!(rows.null_count() == 0, "a whole row of the input is null");
        let count = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let (_, columns, _) = rows.into_parts();
        let batch = RecordBatch::try_new_with_options(schema, columns, &count)?;
        Ok(Some(batch))
    }

    fn check(&mut self, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let get_last_error = self.stream.get_last_error();
        // SAFETY: the stream is live, and its last call has failed.
        let text = get_last_error.map(|get| unsafe { get(self.stream) });
        let Some(text) = text.filter(|text| !text.is_null()) else {
            bail!("the input failed with status {status}");
        };
        // SAFETY: the text ends with a NUL, and lasts until the stream's next call.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
        bail!("the input failed: {text}")
    }
}

impl Iterator for HostStream<'_> {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.pull().transpose()
    }
}
