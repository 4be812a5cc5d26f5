//! Putting shredded variants together again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, StructArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, FieldRef, Fields};
use nativesource::{Context, Result};
use parquet_variant_compute::{VariantArray, unshred_variant};

const REFUSAL: &str = "its shredded variant cannot be put together";

/// The variants as a struct of `fields`, which are the binaries `metadata` and `value` in any order.
pub(super) fn unshred(stored: &ArrayRef, fields: &Fields) -> Result<ArrayRef> {
    let unshred = || unshred_variant(&VariantArray::try_new(stored)?);
    // The crate panics at some values, such as a key that the metadata lacks.
    let whole = catch_unwind(AssertUnwindSafe(unshred)).ok();
    let whole = whole.context(REFUSAL)?.context(REFUSAL)?.into_inner();
    let part = |field: &FieldRef| -> Result<ArrayRef> {
        let part = whole.column_by_name(field.name());
        let part = part.with_context(|| format!("a variant has no field '{}'", field.name()))?;
        Ok(cast(part, &DataType::Binary)?)
    };
    let parts = fields.iter().map(part).collect::<Result<_>>()?;
    let (nulls, rows) = (whole.nulls().cloned(), whole.len());
    let variants = StructArray::try_new_with_length(fields.clone(), parts, nulls, rows)?;
    Ok(Arc::new(variants))
}
