//! Thrift's compact protocol, for the few places where the `parquet` crate's own use of it falls short.

// The types of values. A boolean field is of the type `TRUE` or `FALSE`, and has no further value.
pub(super) const TRUE: u8 = 1;
pub(super) const FALSE: u8 = 2;
const BYTE: u8 = 3;
pub(super) const I16: u8 = 4;
pub(super) const I32: u8 = 5;
pub(super) const I64: u8 = 6;
pub(super) const DOUBLE: u8 = 7;
pub(super) const BINARY: u8 = 8;
pub(super) const LIST: u8 = 9;
const SET: u8 = 10;
const MAP: u8 = 11;
pub(super) const STRUCT: u8 = 12;

const MAX_DEPTH: usize = 100;

/// The rest of a message. Each method gives `None` if that is not valid.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// Moves to the value of a field of this struct, and returns its type.
    pub fn find(&mut self, wanted: i64) -> Option<u8> {
        let mut id = 0;
        loop {
            match self.field(&mut id)? {
                kind if id == wanted => return Some(kind),
                kind => self.skip(kind, 0)?,
            }
        }
    }

    /// The type of the next field, or zero at the end of a struct. `id` becomes its number.
    #[inline]
    pub fn field(&mut self, id: &mut i64) -> Option<u8> {
        let header = *self.0.split_off_first()?;
        *id = match header {
            0 => 0,
            1..16 => self.integer()?,
            _ => id.checked_add((header >> 4).into())?,
        };
        Some(header & 15)
    }

    /// The length and the type of the elements.
    pub fn list(&mut self) -> Option<(u64, u8)> {
        let header = *self.0.split_off_first()?;
        let length = match header >> 4 {
            15 => self.varint()?,
            short => short.into(),
        };
        Some((length, header & 15))
    }

    /// The bytes of the next value.
    #[inline]
    pub fn value(&mut self, kind: u8) -> Option<&'a [u8]> {
        let start = self.0;
        self.skip(kind, 0)?;
        Some(&start[..start.len() - self.0.len()])
    }

    /// Most values are scalars, which are not worth a call.
    #[inline(always)]
    fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        let bytes = match kind {
            TRUE | FALSE => 0,
            BYTE => 1,
            I16 | I32 | I64 => self.varint().map(|_| 0)?,
            DOUBLE => 8,
            BINARY => self.varint()? as usize,
            _ => return self.skip_container(kind, depth),
        };
        self.0.split_off(..bytes).map(drop)
    }

    fn skip_container(&mut self, kind: u8, depth: usize) -> Option<()> {
        // A boolean in a collection takes a byte.
        let element = |reader: &mut Self, kind: u8| reader.skip(kind.max(BYTE), depth + 1);
        match kind {
            _ if depth >= MAX_DEPTH => None,
            LIST | SET => {
                let (length, kind) = self.list()?;
                (0..length).try_for_each(|_| element(self, kind))
            }
            MAP => {
                let length = self.varint()?;
                let kinds = match length {
                    0 => 0,
                    _ => *self.0.split_off_first()?,
                };
                let entry = |_| element(self, kinds >> 4).and_then(|()| element(self, kinds & 15));
                (0..length).try_for_each(entry)
            }
            STRUCT => {
                while let kind @ 1.. = self.field(&mut 0)? {
                    self.skip(kind, depth + 1)?;
                }
                Some(())
            }
            _ => None,
        }
    }

    pub fn integer(&mut self) -> Option<i64> {
        let zigzag = self.varint()?;
        Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    #[inline]
    pub fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}

/// A message so far.
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    /// Starts a field. `last` is the number of the one before it in its struct, and becomes `id`.
    #[inline]
    pub fn field(&mut self, last: &mut i64, id: i64, kind: u8) {
        match id.wrapping_sub(*last) {
            delta @ 1..16 => self.0.push((delta as u8) << 4 | kind),
            _ => {
                self.0.push(kind);
                self.integer(id);
            }
        }
        *last = id;
    }

    pub fn end_struct(&mut self) {
        self.0.push(0);
    }

    pub fn list(&mut self, length: u64, kind: u8) {
        self.0.push((length.min(15) as u8) << 4 | kind);
        if length >= 15 {
            varint(length, &mut self.0);
        }
    }

    pub fn integer(&mut self, value: i64) {
        varint((value << 1 ^ value >> 63) as u64, &mut self.0);
    }
}

pub(super) fn varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
