//! What to do with each field of a message.

/// In [`Step::mark`]: the record needs a second look if this field comes.
pub const DOUBTFUL: u64 = 1 << 63;
/// In [`Table::marks`]: no field has this mark, so every such message needs a second look.
pub const UNREACHABLE: u64 = 1 << 62;

#[derive(Clone, Copy)]
pub struct Step {
    /// The tag of a value that is not packed.
    pub tag: u32,
    pub kind: Kind,
    pub place: Place,
    pub packable: bool,
    pub column: usize,
    /// A bit of its own for a required field.
    pub mark: u64,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Kind {
    Varint,
    Fixed32,
    Fixed64,
    /// The seconds of a timestamp or a duration, which may overflow.
    Seconds,
    ClosedEnum(u32),
    Bytes,
    VerifiedText,
    RepairedText,
    /// A message or a group, with its table.
    Message(u32),
    /// The same, kept as bytes until the record is complete.
    Any(u32),
}

/// Where a value goes.
#[derive(Clone, Copy)]
pub enum Place {
    /// Nowhere: it is only checked.
    Pruned,
    /// In its message's row.
    Row,
    /// In a new row of this level. The column before its own is that of the list.
    Element(u32),
    /// In its message's row, in place of another member. This column holds the member's column.
    Oneof(u32),
    /// Nowhere, but it takes the place of another member.
    PrunedOneof(u32),
}

pub struct Table {
    pub message: usize,
    /// What the marks of a message's fields add up to when nothing is in doubt.
    pub marks: u64,
    by_number: Vec<Option<Step>>,
    /// Those with numbers too high for that, in order.
    sparse: Vec<Step>,
}

impl Table {
    pub fn new(message: usize, marks: u64, mut steps: Vec<Step>) -> Self {
        steps.sort_by_key(|step| step.tag);
        let number = |step: &Step| (step.tag >> 3) as usize;
        let dense = steps.partition_point(|step| number(step) < 16 + 4 * steps.len());
        let sparse = steps.split_off(dense);
        let mut by_number = Vec::new();
        for step in steps {
            by_number.resize(number(&step), None);
            by_number.push(Some(step));
        }
        Self {
            message,
            marks,
            by_number,
            sparse,
        }
    }

    #[inline(always)]
    pub fn step(&self, number: u32) -> Option<&Step> {
        match self.by_number.get(number as usize) {
            Some(step) => step.as_ref(),
            None => self.search(number),
        }
    }

    #[inline(never)]
    fn search(&self, number: u32) -> Option<&Step> {
        let index = (self.sparse).binary_search_by_key(&number, |step| step.tag >> 3);
        Some(&self.sparse[index.ok()?])
    }
}
