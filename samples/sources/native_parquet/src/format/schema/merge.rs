//! Uniting the schemas of files, by the rules of Spark's `mergeSchema`.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, FieldRef, Fields};
use nativesource::{Context, Result, bail, ensure};

use crate::settings::Case;

/// The left fields in their order, and then those that only the right has.
pub(crate) fn merge(left: &Fields, right: &Fields, case: Case) -> Result<Fields> {
    if left == right {
        return Ok(left.clone());
    }
    let key = |field: &FieldRef| case.key(field.name());
    let positions: HashMap<_, _> = left.iter().map(key).zip(0_usize..).collect();
    let mut merged = left.to_vec();
    for field in right {
        match positions.get(&key(field)) {
            Some(&at) => {
                let both = merge_field(&merged[at], field, case);
                merged[at] = both.with_context(|| format!("'{}'", field.name()))?;
            }
            None => merged.push(field.clone()),
        }
    }
    Ok(merged.into())
}

fn merge_field(left: &Field, right: &Field, case: Case) -> Result<FieldRef> {
    use DataType::*;
    let data_type = match (left.data_type(), right.data_type()) {
        (Null, _) => return Ok(right.clone().with_name(left.name()).into()),
        (_, Null) => return Ok(left.clone().into()),
        (Struct(left), Struct(right)) => Struct(merge(left, right, case)?),
        (List(left), List(right)) => List(merge_field(left, right, case)?),
        (Map(left, _), Map(right, _)) => Map(merge_field(left, right, case)?, false),
        (&Decimal128(left, scale), &Decimal128(right, other)) if scale == other => {
            Decimal128(left.max(right), scale)
        }
        (left, right) if left == right => left.clone(),
        (left, right) => bail!("the types {left} and {right} cannot be merged"),
    };
    ensure!(
        left.metadata() == right.metadata(),
        "its collations or its interval units differ"
    );
    Ok(left.clone().with_data_type(data_type).into())
}
