//! The precision of decimals, which Arrow's own validation leaves out.

use nativesource::arrow::array::{ArrayData, PrimitiveArray, RecordBatch};
use nativesource::arrow::datatypes::{
    DataType, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, DecimalType,
};
use nativesource::{Context, Result};

/// Fails if a decimal at any depth has more digits than its type allows.
pub fn check(batch: &RecordBatch) -> Result<()> {
    for (field, column) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        let data_type = field.data_type();
        if data_type.is_decimal()
            || data_type.is_nested()
            || matches!(data_type, DataType::RunEndEncoded(..))
        {
            check_array(&column.to_data()).with_context(|| format!("column '{}'", field.name()))?;
        }
    }
    Ok(())
}

fn check_array(data: &ArrayData) -> Result<()> {
    match *data.data_type() {
        DataType::Decimal32(precision, _) => check_values::<Decimal32Type>(data, precision),
        DataType::Decimal64(precision, _) => check_values::<Decimal64Type>(data, precision),
        DataType::Decimal128(precision, _) => check_values::<Decimal128Type>(data, precision),
        DataType::Decimal256(precision, _) => check_values::<Decimal256Type>(data, precision),
        // Its values came in a batch of their own.
        DataType::Dictionary(..) => Ok(()),
        _ => data.child_data().iter().try_for_each(check_array),
    }
}

fn check_values<T: DecimalType>(data: &ArrayData, precision: u8) -> Result<()> {
    let array = PrimitiveArray::<T>::from(data.clone());
    // This is quicker for not looking at nulls, whose values may be anything.
    let fits = |value: &T::Native| T::is_valid_decimal_precision(*value, precision);
    if !array.values().iter().all(fits) {
        array.validate_decimal_precision(precision)?;
    }
    Ok(())
}
