//! The constants of an `IN`.

use std::collections::HashSet;

use anyhow::Context;
use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::DataType;

use super::operand::Operand;
use crate::Result;

/// Values of one type, by their bytes. A look-up takes the same time however many there are.
pub(super) struct ValueSet {
    data_type: DataType,
    values: HashSet<Box<[u8]>>,
    has_null: bool,
}

impl ValueSet {
    pub(super) fn new(data_type: DataType) -> Self {
        Self {
            data_type,
            values: HashSet::new(),
            has_null: false,
        }
    }

    pub(super) fn insert(&mut self, constant: ArrayRef) -> Result<()> {
        if constant.logical_null_count() > 0 {
            self.has_null = true;
        } else {
            let constant = Operand::constant(constant).coerce(&self.data_type)?;
            test_bytes(&constant.array, |bytes| self.values.insert(bytes.into()))?;
        }
        Ok(())
    }

    pub(super) fn contains(&self, value: Operand) -> Result<BooleanArray> {
        if self.values.is_empty() && !self.has_null {
            // Nothing is in an empty list, not even null.
            return Ok(BooleanBuffer::new_unset(value.array.len()).into());
        }
        let array = value.coerce(&self.data_type)?.array;
        let found = test_bytes(&array, |bytes| self.values.contains(bytes))?;
        // A value that was not found might be the null.
        let known = self.has_null.then(|| NullBuffer::new(found.clone()));
        Ok(BooleanArray::new(
            found,
            NullBuffer::union(array.nulls(), known.as_ref()),
        ))
    }
}

/// Runs a test on the bytes of each slot, null or not.
fn test_bytes(array: &ArrayRef, mut test: impl FnMut(&[u8]) -> bool) -> Result<BooleanBuffer> {
    let rows = array.len();
    Ok(match array.data_type() {
        DataType::Boolean => {
            let array = array.as_boolean();
            BooleanBuffer::collect_bool(rows, |row| test(&[array.value(row).into()]))
        }
        DataType::Utf8 => {
            let array = array.as_string::<i32>();
            BooleanBuffer::collect_bool(rows, |row| test(array.value(row).as_bytes()))
        }
        DataType::Binary => {
            let array = array.as_binary::<i32>();
            BooleanBuffer::collect_bool(rows, |row| test(array.value(row)))
        }
        DataType::FixedSizeBinary(_) => {
            let array = array.as_fixed_size_binary();
            BooleanBuffer::collect_bool(rows, |row| test(array.value(row)))
        }
        other => {
            let width = other
                .primitive_width()
                .with_context(|| format!("cannot compare {other}"))?;
            let data = array.to_data();
            let bytes = &data.buffers()[0][data.offset() * width..];
            BooleanBuffer::collect_bool(rows, |row| test(&bytes[row * width..][..width]))
        }
    })
}
