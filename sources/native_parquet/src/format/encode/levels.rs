//! Taking a column apart into the values of its leaves, and the levels that say where those belong.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::buffer::OffsetBuffer;
use arrow::compute::filter;
use arrow::datatypes::{DataType, Field};
use nativesource::{Result, ensure};

/// One slot for each value, and for each null or empty list on the way down to the values.
#[derive(Clone)]
pub(super) struct Levels {
    pub definitions: Vec<u8>,
    /// Empty outside lists.
    pub repetitions: Vec<u8>,
    /// The definition level of the slots that have got this far. The array at hand has one row for each.
    defined: u8,
    lists: u8,
}

type Visit<'a> = dyn FnMut(&Levels, &ArrayRef) -> Result<()> + 'a;

/// Visits the leaves in order, each with an array that has no nulls.
pub(super) fn for_each_leaf(field: &Field, array: &ArrayRef, visit: &mut Visit) -> Result<()> {
    let levels = Levels {
        definitions: vec![0; array.len()],
        repetitions: Vec::new(),
        defined: 0,
        lists: 0,
    };
    descend(field, array, levels, visit)
}

fn descend(field: &Field, array: &ArrayRef, mut levels: Levels, visit: &mut Visit) -> Result<()> {
    let array = levels.pass_nulls(field, array)?;
    let (element, offsets, values) = match field.data_type() {
        DataType::Struct(fields) => {
            let mut children = fields.iter().zip(array.as_struct().columns());
            return children
                .try_for_each(|(field, child)| descend(field, child, levels.clone(), visit));
        }
        DataType::List(element) => {
            let list = array.as_list::<i32>();
            (element, list.value_offsets(), list.values().clone())
        }
        DataType::FixedSizeList(element, length) => {
            let offsets = OffsetBuffer::<i32>::from_repeated_length(*length as usize, array.len());
            let values = array.as_fixed_size_list().values();
            return descend(element, values, levels.enter_lists(&offsets), visit);
        }
        DataType::Map(entries, _) => {
            let map = array.as_map();
            (
                entries,
                map.value_offsets(),
                Arc::new(map.entries().clone()) as _,
            )
        }
        _ => return visit(&levels, &array),
    };
    let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
    let values = values.slice(first, last - first);
    descend(element, &values, levels.enter_lists(offsets), visit)
}

impl Levels {
    /// Returns the rows that are not null, whose slots go one level down.
    fn pass_nulls(&mut self, field: &Field, array: &ArrayRef) -> Result<ArrayRef> {
        let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0);
        if !field.is_nullable() {
            ensure!(
                nulls.is_none(),
                "'{}' is not nullable but holds a null",
                field.name()
            );
            return Ok(array.clone());
        }
        let defined = self.defined;
        self.defined += 1;
        let Some(nulls) = nulls else {
            for level in &mut self.definitions {
                *level += u8::from(*level == defined);
            }
            return Ok(array.clone());
        };
        let slots = self
            .definitions
            .iter_mut()
            .filter(|level| **level == defined);
        for (level, is_valid) in slots.zip(&nulls) {
            *level += u8::from(is_valid);
        }
        Ok(filter(array, &BooleanArray::new(nulls.into_inner(), None))?)
    }

    /// Gives each element a slot of its own.
    fn enter_lists(&self, offsets: &[i32]) -> Self {
        let slots = self.definitions.len() + (offsets[offsets.len() - 1] - offsets[0]) as usize;
        let (defined, lists) = (self.defined + 1, self.lists + 1);
        // Most slots are later elements, so only the others are written.
        let (mut definitions, mut repetitions) = (vec![defined; slots], vec![lists; slots]);
        let (mut slot, mut list) = (0, 0);
        for (at, &level) in self.definitions.iter().enumerate() {
            let mut length = 0;
            if level == self.defined {
                length = (offsets[list + 1] - offsets[list]) as usize;
                list += 1;
            }
            definitions[slot] = if length == 0 { level } else { defined };
            repetitions[slot] = self.repetitions.get(at).copied().unwrap_or(0);
            slot += length.max(1);
        }
        definitions.truncate(slot);
        repetitions.truncate(slot);
        Self {
            definitions,
            repetitions,
            defined,
            lists,
        }
    }
}
