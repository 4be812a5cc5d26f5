//! Putting shredded variants together again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, StructArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, FieldRef, Fields};
use nativesource::{Context, Result, ensure};
use parquet_variant_compute::{VariantArray, unshred_variant};

const REFUSAL: &str = "its shredded variant cannot be put together";

/// Spark searches an object of this many keys by bisection.
const BISECTED_KEYS: usize = 32;

/// The variants as a struct of `fields`, which are the binaries `metadata` and `value` in any order.
pub(super) fn unshred(stored: &ArrayRef, fields: &Fields) -> Result<ArrayRef> {
    let unshred = || unshred_variant(&VariantArray::try_new(stored)?);
    // The crate panics at some values, such as a key that the metadata lacks.
    let whole = catch_unwind(AssertUnwindSafe(unshred)).ok();
    let whole = whole.context(REFUSAL)?.context(REFUSAL)?;
    check_key_order(&whole).context(REFUSAL)?;
    let whole = whole.into_inner();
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

/// The format orders keys by UTF-8 and Spark by UTF-16, so Spark would miss keys where those differ.
fn check_key_order(variants: &VariantArray) -> Result<()> {
    for row in (0..variants.len()).filter(|&row| variants.is_valid(row)) {
        let variant = variants.value(row);
        if variant.metadata().len() >= BISECTED_KEYS {
            let keys = variant.metadata().iter();
            let mut keys = Vec::from_iter(keys.filter(|key| !key.is_ascii()));
            keys.sort_unstable();
            ensure!(
                keys.is_sorted_by(|left, right| left.encode_utf16().le(right.encode_utf16())),
                "its keys have one order in UTF-8 and another in UTF-16"
            );
        }
    }
    Ok(())
}
