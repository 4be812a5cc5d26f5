//! The loop that takes a record apart.

use super::columns::Columns;
use super::table::{DOUBTFUL, Kind, Place, Step, Table};
use crate::descriptor::Enum;
use crate::text;
use crate::wire::{DELIMITED, FIXED32, FIXED64, Fault, Input, Parsed};

/// Fewer seconds than these fit in 64 bits as microseconds, with any nanos.
const SAFE_SECONDS: u64 = 9_000_000_000_000;

/// Reads one record.
pub struct Parser<'a> {
    pub tables: &'a [Table],
    pub enums: &'a [Enum],
    pub columns: &'a mut Columns,
    /// Whether the record may be bad in a way that a later piece of it could still put right.
    pub in_doubt: bool,
    /// After a fault: the innermost message and field number that were being read.
    pub culprit: Option<(usize, u32)>,
}

impl Parser<'_> {
    /// Reads fields into a row, and returns the position where they end.
    pub fn fields(&mut self, table: u32, body: Input, row: usize, depth: u32) -> Parsed<usize> {
        let table = &self.tables[table as usize];
        let (mut input, mut marks) = (body, 0);
        while let Some(tag) = input.next_tag()? {
            let outcome = match table.step(tag >> 3) {
                Some(step) if step.tag == tag => self.value(step, &mut input, row, depth),
                step => self.irregular(step, tag, input, row, depth).map(|end| {
                    input.seek(end);
                    0
                }),
            };
            match outcome {
                Ok(mark) => marks |= mark,
                Err(fault) => {
                    self.culprit.get_or_insert((table.message, tag >> 3));
                    return Err(fault);
                }
            }
        }
        self.in_doubt |= marks != table.marks;
        Ok(input.position())
    }

    /// Reads one value, and returns its mark.
    #[inline(always)]
    fn value(&mut self, step: &Step, input: &mut Input, row: usize, depth: u32) -> Parsed<u64> {
        match step.kind {
            Kind::Varint => self.number(step, row, input.varint()?)?,
            Kind::Fixed32 => self.number(step, row, input.number(FIXED32)?)?,
            Kind::Fixed64 => self.number(step, row, input.number(FIXED64)?)?,
            Kind::Seconds => {
                let seconds = input.varint()?;
                self.number(step, row, seconds)?;
                if (seconds as i64).unsigned_abs() >= SAFE_SECONDS {
                    return Ok(DOUBTFUL);
                }
            }
            Kind::ClosedEnum(index) => {
                return self.closed_enum(step, index, input.varint()?, row, depth);
            }
            Kind::Bytes => self.bytes(step, row, input.delimited()?.bytes())?,
            Kind::VerifiedText => {
                let bytes = input.delimited()?.bytes();
                if !text::is_valid(bytes) {
                    return Err(Fault::InvalidText);
                }
                self.bytes(step, row, bytes)?;
            }
            Kind::RepairedText => {
                self.bytes(step, row, &text::repair(input.delimited()?.bytes()))?;
            }
            Kind::Message(table) => {
                let row = self.place(step, row)?;
                if let Some(row) = row {
                    self.columns.cells[step.column].present[row] = true;
                }
                // The table of a pruned message stores nothing, so any row will do.
                let read = |body, depth| self.fields(table, body, row.unwrap_or(0), depth);
                input.nested(step.tag, depth, read)?;
            }
            Kind::Any(table) => {
                let read = |body, depth| self.fields(table, body, 0, depth);
                let body = input.nested(step.tag, depth, read)?;
                if let Some(row) = self.place(step, row)? {
                    self.columns.cells[step.column].append_bytes(row, body.bytes());
                }
            }
        }
        Ok(step.mark)
    }

    /// Reads a field that is packed, unknown, or of the wrong wire type, and returns its end.
    #[inline(never)]
    fn irregular(
        &mut self,
        step: Option<&Step>,
        tag: u32,
        mut input: Input,
        row: usize,
        depth: u32,
    ) -> Parsed<usize> {
        match step {
            Some(step) if step.packable && tag & 7 == DELIMITED => {
                self.packed(step, input.delimited()?, row, depth)?;
            }
            // Spark looks for these among the record's own fields only.
            Some(_) if depth == 0 => return Err(Fault::WrongWireType),
            _ => input.skip(tag, depth)?,
        }
        Ok(input.position())
    }

    #[inline(always)]
    fn packed(&mut self, step: &Step, mut values: Input, row: usize, depth: u32) -> Parsed<()> {
        let wire_type = step.tag & 7;
        match (step.kind, step.place) {
            (Kind::ClosedEnum(index), _) => {
                while !values.is_empty() {
                    self.closed_enum(step, index, values.varint()?, row, depth)?;
                }
            }
            (_, Place::Element(level)) => {
                let bytes = values.bytes();
                let count = match wire_type {
                    FIXED32 => bytes.len() / 4,
                    FIXED64 => bytes.len() / 8,
                    _ => bytes.iter().filter(|&&byte| byte < 0x80).count(),
                };
                let first = self.elements(step, level, row, count)?;
                let cells = &mut self.columns.cells[step.column];
                let rows = first..first + count;
                for (slot, present) in cells.slots[rows.clone()]
                    .iter_mut()
                    .zip(&mut cells.present[rows])
                {
                    (*slot, *present) = (values.number(wire_type)?, true);
                }
            }
            _ => {}
        }
        // These are the values of a pruned field, or the remains of a value that was cut.
        while !values.is_empty() {
            values.number(wire_type)?;
        }
        Ok(())
    }

    /// A number that the enum lacks makes the field an unknown one.
    fn closed_enum(
        &mut self,
        step: &Step,
        index: u32,
        bits: u64,
        row: usize,
        depth: u32,
    ) -> Parsed<u64> {
        match self.enums[index as usize].name_of(bits as i32) {
            Some(_) => self.number(step, row, bits).map(|()| step.mark),
            None if depth == 0 => Err(Fault::UnknownEnumNumber),
            None => Ok(0),
        }
    }

    #[inline(always)]
    fn number(&mut self, step: &Step, row: usize, bits: u64) -> Parsed<()> {
        if let Some(row) = self.place(step, row)? {
            self.columns.cells[step.column].set_number(row, bits);
        }
        Ok(())
    }

    #[inline(always)]
    fn bytes(&mut self, step: &Step, row: usize, bytes: &[u8]) -> Parsed<()> {
        if let Some(row) = self.place(step, row)? {
            self.columns.cells[step.column].set_bytes(row, bytes);
        }
        Ok(())
    }

    /// The row for a value, given that of its message.
    #[inline(always)]
    fn place(&mut self, step: &Step, row: usize) -> Parsed<Option<usize>> {
        if let Place::Row = step.place {
            return Ok(Some(row));
        }
        if let Place::Pruned = step.place {
            return Ok(None);
        }
        self.make_room(step, row)
    }

    #[inline(never)]
    fn make_room(&mut self, step: &Step, row: usize) -> Parsed<Option<usize>> {
        Ok(match step.place {
            Place::Pruned => None,
            Place::Row => Some(row),
            Place::Element(level) => Some(self.elements(step, level, row, 1)?),
            Place::Oneof(case) => {
                self.choose(case, row, step.column);
                Some(row)
            }
            Place::PrunedOneof(case) => {
                self.choose(case, row, 0);
                None
            }
        })
    }

    /// Adds elements to the list in a row, and returns the row of the first.
    #[inline(always)]
    fn elements(&mut self, step: &Step, level: u32, row: usize, count: usize) -> Parsed<usize> {
        let first = self.columns.add_rows(level as usize, count)?;
        self.columns.cells[step.column - 1].slots[row] += count as u64;
        Ok(first)
    }

    /// Column 0 belongs to the record itself, so here it stands for no member.
    #[inline(always)]
    fn choose(&mut self, case: u32, row: usize, member: usize) {
        let slot = &mut self.columns.cells[case as usize].slots[row];
        let earlier = std::mem::replace(slot, member as u64) as usize;
        if earlier != 0 && earlier != member {
            self.columns.clear(earlier, row);
        }
    }
}
