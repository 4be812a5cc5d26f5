//! What a host is told of partitions: their sizes, and the directories that they keep to.

use std::collections::HashMap;

use arrow::array::Array;
use arrow::datatypes::{DataType, Schema};
use nativesource::predicate::Literal;
use nativesource::{Layout, PartitionAttributes, Statistics};

use super::Table;
use super::estimate::scale;
use super::plan::{Part, pack};
use crate::format::is_ordered;
use crate::pruning::Value;

/// Keeping directories apart may add one partition to this many.
const PARTITIONS_FOR_EACH_ADDED: usize = 4;
/// Spark may read all partitions of a key in one task.
const MAX_PARTITIONS_OF_A_KEY: usize = 4;

type Partitions<'a> = Vec<&'a [Part<'a>]>;

/// Replaces the `packed` partitions by ones with key values, if that costs little.
pub(super) fn describe<'a>(
    table: &Table,
    schema: &Schema,
    parts: &'a [Part<'a>],
    packed: Partitions<'a>,
    target: u64,
) -> (Partitions<'a>, Layout) {
    let mut keys = Vec::from_iter(
        parts
            .iter()
            .take(1)
            .flat_map(|it| it.constants.keys().copied()),
    );
    keys.retain(|&at| {
        is_ordered(&[schema.field(at).name().clone()], schema)
            && parts.iter().all(|it| literal(&it.constants[&at]).is_some())
    });
    keys.sort_unstable();
    let values =
        |part: &Part| Vec::from_iter(keys.iter().filter_map(|at| literal(&part.constants[at])));
    let most = packed.len() + packed.len() / PARTITIONS_FOR_EACH_ADDED;
    let apart = (!keys.is_empty()).then(|| {
        let directories = parts.chunk_by(|a, b| values(a) == values(b));
        Vec::from_iter(directories.flat_map(|parts| pack(parts, target)))
    });
    let apart = apart.filter(|partitions| {
        let mut counts = HashMap::new();
        partitions.len() <= most
            && partitions.iter().all(|parts| {
                let count = counts
                    .entry(format!("{:?}", values(&parts[0])))
                    .or_insert(0);
                *count += 1;
                *count <= MAX_PARTITIONS_OF_A_KEY
            })
    });
    let has_keys = apart.is_some();
    let partitions = apart.unwrap_or(packed);
    let (whole, total) = (
        table.estimate.get().copied().unwrap_or_default(),
        weight(parts),
    );
    let attributes = partitions.iter().map(|parts| {
        let share = |amount| scale(amount, weight(parts), total);
        let rows = parts
            .iter()
            .try_fold(0, |sum: u64, it| sum.checked_add(it.piece.rows?));
        PartitionAttributes {
            size: Statistics {
                rows: rows.or(whole.rows.map(share)),
                bytes: whole.bytes.map(share),
            },
            hosts: Vec::new(),
            key_values: if has_keys {
                values(&parts[0])
            } else {
                Vec::new()
            },
        }
    });
    let names = keys.iter().map(|&at| schema.field(at).name().clone());
    let layout = Layout {
        key_columns: names.filter(|_| has_keys).collect(),
        order: Vec::new(),
        partitions: attributes.collect(),
    };
    (partitions, layout)
}

fn weight(parts: &[Part]) -> u64 {
    parts
        .iter()
        .map(|part| part.piece.weight)
        .fold(0, u64::saturating_add)
}

/// The array's one value, for the types that usually name directories.
fn literal(array: &dyn Array) -> Option<Literal> {
    if array.logical_null_count() > 0 {
        return Some(Literal::Null);
    }
    Some(match (Value::of_array(array, 0)?, array.data_type()) {
        (Value::Integer(value), DataType::Int32) => Literal::Integer(value as i32),
        (Value::Integer(value), DataType::Int64) => Literal::Long(value as i64),
        (Value::Integer(value), DataType::Date32) => Literal::Date(value as i32),
        (Value::Bytes(text), DataType::Utf8) => Literal::String(String::from_utf8(text).ok()?),
        _ => return None,
    })
}
