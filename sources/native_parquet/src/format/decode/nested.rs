//! Putting structs, lists and maps together from their leaves.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::take;
use arrow::datatypes::DataType;
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::Repetition;

use super::leaf::LeafColumn;
use super::levels::{Levels, Place};
use super::variant;
use crate::format::failure::refusal;
use crate::format::schema::Binding;

/// Reads ascending runs of rows. `leaves` are those of the binding, depth first.
pub(super) fn read(
    binding: &Binding,
    leaves: &mut [LeafColumn],
    runs: &[Range<usize>],
) -> Result<ArrayRef> {
    let leaves = leaves.iter_mut();
    Ok(Assembly { leaves, runs }.read(binding, Place::ROW, 0)?.0)
}

struct Assembly<'a> {
    leaves: slice::IterMut<'a, LeafColumn>,
    runs: &'a [Range<usize>],
}

impl Assembly<'_> {
    /// The array, and the levels of its first leaf. Its parent is not null from the level `parent` on.
    fn read(
        &mut self,
        binding: &Binding,
        place: Place,
        parent: usize,
    ) -> Result<(ArrayRef, Levels)> {
        let own = |repetition| parent + usize::from(repetition == &Repetition::OPTIONAL);
        match binding {
            Binding::Leaf(_) => self.read_leaf(place),
            Binding::Shredded { stored, fields } => {
                let (stored, levels) = self.read(stored, place, parent)?;
                Ok((variant::unshred(&stored, fields).map_err(refusal)?, levels))
            }
            Binding::Struct {
                repetition,
                fields,
                children,
                witness,
            } => {
                let own = own(repetition);
                let (columns, levels) = match witness {
                    Some(_) => (Vec::new(), self.read_leaf(place)?.1),
                    None => self.read_fields(binding, place, own)?,
                };
                let (mut columns, length) = (columns.into_iter(), levels.count(place));
                let columns = children.iter().filter_map(|child| match child {
                    Binding::Missing(data_type) => Some(new_null_array(data_type, length)),
                    _ => columns.next(),
                });
                let (columns, nulls) = (columns.collect(), levels.nulls(place, own));
                let array =
                    StructArray::try_new_with_length(fields.clone(), columns, nulls, length);
                Ok((Arc::new(array.map_err(refusal)?), levels))
            }
            Binding::List {
                repetition,
                data_type,
                element,
            } => {
                let own = own(repetition);
                let inside = Place {
                    depth: place.depth + 1,
                    definition: own + 1,
                };
                let (values, levels) = self.read(element, inside, inside.definition)?;
                let (offsets, nulls) = (levels.offsets(place, inside)?, levels.nulls(place, own));
                let array = list(data_type, offsets, values, nulls);
                Ok((array.map_err(refusal)?, levels))
            }
            Binding::Missing(_) | Binding::Constant(_) => bail!("the column is not in the file"),
        }
    }

    fn read_leaf(&mut self, place: Place) -> Result<(ArrayRef, Levels)> {
        let leaf = self.leaves.next().context("a field was not opened")?;
        leaf.read(self.runs, place)
    }

    /// The fields of a struct that are in the file.
    fn read_fields(
        &mut self,
        binding: &Binding,
        place: Place,
        own: usize,
    ) -> Result<(Vec<ArrayRef>, Levels)> {
        let mut fields = binding.parts().map(|field| self.read(field, place, own));
        let (first, levels) = fields.next().context("a struct has no fields")??;
        let (mut columns, outline) = (vec![first], levels.outline(place.depth, own));
        for field in fields {
            let (column, levels) = field?;
            ensure!(
                levels.outline(place.depth, own) == outline,
                "it is corrupt: the fields of a struct disagree on its nulls or its lists"
            );
            columns.push(column);
        }
        Ok((columns, levels))
    }
}

fn list(
    data_type: &DataType,
    offsets: OffsetBuffer<i32>,
    values: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    Ok(match data_type.clone() {
        DataType::Map(field, sorted) => {
            let entries = values.as_struct().clone();
            Arc::new(MapArray::try_new(field, offsets, entries, nulls, sorted)?)
        }
        DataType::List(field) => Arc::new(ListArray::try_new(field, offsets, values, nulls)?),
        DataType::FixedSizeList(field, length) => {
            let values = padded(&values, &offsets, length as usize, nulls.as_ref())?;
            let rows = offsets.len() - 1;
            Arc::new(FixedSizeListArray::try_new_with_length(
                field, length, values, nulls, rows,
            )?)
        }
        other => bail!("{other} is not a list"),
    })
}

/// The elements of lists of a fixed size, where a null list takes up as many as any other.
fn padded(
    values: &ArrayRef,
    offsets: &[i32],
    length: usize,
    nulls: Option<&NullBuffer>,
) -> Result<ArrayRef> {
    let is_valid = |row| nulls.is_none_or(|nulls| nulls.is_valid(row));
    let rows = offsets.windows(2).enumerate();
    let rows = rows.map(|(row, ends)| is_valid(row).then(|| ends[0] as u32..ends[1] as u32));
    for list in rows.clone().flatten() {
        ensure!(
            list.len() == length,
            "it holds a list of {} elements, but its type has {length}; \
             a schema with a plain array can read it, and so can 'mergeSchema'",
            list.len()
        );
    }
    if nulls.is_none_or(|nulls| nulls.null_count() == 0) {
        return Ok(values.slice(offsets[0] as usize, rows.len() * length));
    }
    let mut indices = UInt32Builder::with_capacity(rows.len() * length);
    for list in rows {
        match list {
            Some(list) => indices.extend(list.map(Some)),
            None => indices.append_nulls(length),
        }
    }
    Ok(take(values, &indices.finish(), None)?)
}
