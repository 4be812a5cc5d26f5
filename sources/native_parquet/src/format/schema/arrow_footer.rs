//! The schema that Arrow's writers leave in a footer, which knows what Parquet's own cannot say.
//!
//! Other tools keep it while they change the columns, so each part counts only where it still fits.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Field, Fields};
use base64::prelude::{BASE64_STANDARD, Engine};
use nativesource::schema::plain_field;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, PARQUET_FIELD_ID_META_KEY};
use parquet::basic::Repetition;
use parquet::file::metadata::ParquetMetaData;

use super::tree::{Node, Shape};
use super::{extension, footer_value, map_parts};

/// The recorded columns, in their plain types. There are none if the schema is absent or damaged.
pub(super) fn fields(file: &ParquetMetaData) -> Fields {
    let message = footer_value(file, ARROW_SCHEMA_META_KEY).map(|it| BASE64_STANDARD.decode(it));
    let schema =
        message.and_then(|it| arrow_ipc::convert::try_schema_from_ipc_buffer(&it.ok()?).ok());
    let fields = schema.iter().flat_map(|schema| schema.fields());
    fields.filter_map(|field| plain_field(field)).collect()
}

/// Gives each node the recorded field of its name, as far as that fits. Returns whether the two lists
/// describe exactly the same columns.
pub(super) fn adopt(nodes: &mut [Node], recorded: &Fields, file: &ParquetMetaData) -> bool {
    let names = recorded.iter().map(|field| field.name().as_str());
    let mut all_fit = nodes.iter().map(|node| node.name).eq(names.clone());
    let by_name: HashMap<_, _> = names.zip(recorded).collect();
    for node in nodes {
        all_fit &= by_name
            .get(node.name)
            .is_some_and(|field| adopt_field(node, field, file));
    }
    all_fit
}

/// Returns whether the field fits in every part, which an extension type needs of its storage.
fn adopt_field(node: &mut Node, recorded: &Field, file: &ParquetMetaData) -> bool {
    let parts_fit = match (&mut node.shape, recorded.data_type()) {
        (Shape::Leaf(leaf), _) => leaf.adopt(recorded).then_some(true),
        (Shape::Struct(nodes), DataType::Struct(fields)) => Some(adopt(nodes, fields, file)),
        (Shape::List(element), DataType::List(field)) => Some(adopt_field(element, field, file)),
        (Shape::List(element), DataType::FixedSizeList(field, length)) => {
            let element_fits = adopt_field(element, field, file);
            may_have_length(element, *length, file).then_some(element_fits)
        }
        (Shape::Map(entry), DataType::Map(entries, _)) => map_parts(entries).map(|parts| {
            adopt_field(&mut entry[0], parts[0], file) & adopt_field(&mut entry[1], parts[1], file)
        }),
        _ => None,
    };
    let Some(parts_fit) = parts_fit else {
        return false;
    };
    let mut field = recorded.clone();
    // Ids belong to the file. A copy that kept them here would claim some that it does not have.
    field.metadata_mut().remove(PARQUET_FIELD_ID_META_KEY);
    node.recorded = Some(match parts_fit {
        true => field,
        false => extension::without(field),
    });
    parts_fit && (recorded.is_nullable() || node.repetition == Repetition::REQUIRED)
}

/// Whether the footer's counts allow that each list has this length. A null list counts as one value.
/// The counts of lists within lists say nothing, and a scan checks every list in any case.
fn may_have_length(element: &Node, length: i32, file: &ParquetMetaData) -> bool {
    let Shape::Leaf(leaf) = &element.shape else {
        return true;
    };
    file.row_groups().iter().all(|group| {
        let chunk = group.column(leaf.index);
        let (rows, length) = (i128::from(group.num_rows()), i128::from(length.max(1)));
        let lacking = rows * length - i128::from(chunk.num_values());
        let nulls = chunk.statistics().and_then(|it| it.null_count_opt());
        let null_lists = lacking.checked_div(length - 1).unwrap_or(0);
        chunk.column_descr().max_rep_level() > 1
            || (null_lists * (length - 1) == lacking
                && (0..=nulls.map_or(rows, i128::from)).contains(&null_lists))
    })
}
