//! The wire format, read as protobuf-java reads it.

use std::fmt;

pub const VARINT: u32 = 0;
pub const FIXED64: u32 = 1;
pub const DELIMITED: u32 = 2;
pub const START_GROUP: u32 = 3;
pub const END_GROUP: u32 = 4;
pub const FIXED32: u32 = 5;

/// How many messages and groups may nest inside a record.
pub const MAX_DEPTH: u32 = 100;

pub const MAX_VARINT_BYTES: usize = 10;

/// Protobuf's own limit.
pub const MAX_MESSAGE_BYTES: u64 = i32::MAX as u64;

/// Why a record could not be read. It is as wide as a position, so that a result fits two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Fault {
    Truncated,
    LongVarint,
    InvalidTag,
    UnpairedGroup,
    TooDeep,
    InvalidText,
    WrongWireType,
    UnknownEnumNumber,
    /// A limit of this library. The record may be sound, so no mode turns it into nulls.
    TooLarge,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Truncated => "a value runs past the end of its message",
            Self::LongVarint => "a varint is longer than 10 bytes",
            Self::InvalidTag => "a tag is not valid",
            Self::UnpairedGroup => "the start and the end of a group do not match",
            Self::TooDeep => "messages are nested more than 100 deep",
            Self::InvalidText => "a string is not UTF-8",
            Self::WrongWireType => "its wire type is not the one that the descriptor declares",
            Self::UnknownEnumNumber => "its number is not a value of its closed enum",
            // By these first words, Spark's `ignoreCorruptFiles` knows not to skip the file.
            Self::TooLarge => "out of memory: its repeated fields would take more than 1 GiB",
        })
    }
}

impl std::error::Error for Fault {}

pub type Parsed<T> = Result<T, Fault>;

/// The unread part of a message. Its buffer may go on after it, which lets a varint be loaded as one
/// word.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    buffer: &'a [u8],
    at: usize,
    end: usize,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::first(bytes, bytes.len())
    }

    /// The first `length` bytes of a buffer.
    pub fn first(buffer: &'a [u8], length: usize) -> Self {
        Self {
            buffer,
            at: 0,
            end: length,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.at == self.end
    }

    #[inline(always)]
    pub fn bytes(&self) -> &'a [u8] {
        &self.buffer[self.at..self.end]
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// Moves to a position that a copy of this input has reached.
    pub fn seek(&mut self, position: usize) {
        self.at = position;
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> Parsed<Self> {
        if length > self.end - self.at {
            return Err(Fault::Truncated);
        }
        let start = self.at;
        self.at += length;
        Ok(Self {
            buffer: self.buffer,
            at: start,
            end: self.at,
        })
    }

    /// Takes no branch that depends on the length, which varies at random in most data.
    #[inline(always)]
    pub fn varint(&mut self) -> Parsed<u64> {
        if let Some(bytes) = self.buffer[self.at..].first_chunk() {
            let word = u64::from_le_bytes(*bytes);
            let last_bytes = !word & 0x8080_8080_8080_8080;
            if last_bytes != 0 {
                self.take(last_bytes.trailing_zeros() as usize / 8 + 1)?;
                return Ok(join_septets(word & (last_bytes ^ (last_bytes - 1))));
            }
        }
        let (value, length) = varint_by_bytes(self.bytes())?;
        self.at += length;
        Ok(value)
    }

    /// A tag or a length. Java drops the bits above these 32.
    #[inline(always)]
    pub fn short_varint(&mut self) -> Parsed<u32> {
        if self.is_empty() {
            return Err(Fault::Truncated);
        }
        let byte = self.buffer[self.at];
        if byte < 0x80 {
            self.at += 1;
            return Ok(byte.into());
        }
        Ok(self.varint()? as u32)
    }

    #[inline(always)]
    fn fixed<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let bytes = self.take(N)?.bytes().first_chunk();
        bytes.copied().ok_or(Fault::Truncated)
    }

    /// The bits of a value whose wire type is that of a number.
    #[inline(always)]
    pub fn number(&mut self, wire_type: u32) -> Parsed<u64> {
        match wire_type {
            VARINT => self.varint(),
            FIXED64 => Ok(u64::from_le_bytes(self.fixed()?)),
            FIXED32 => Ok(u32::from_le_bytes(self.fixed()?).into()),
            _ => Err(Fault::InvalidTag),
        }
    }

    #[inline(always)]
    pub fn delimited(&mut self) -> Parsed<Self> {
        let length = self.short_varint()?;
        self.take(length as usize)
    }

    /// The next tag, or `None` at the end of the input and before the end of a group.
    #[inline(always)]
    pub fn next_tag(&mut self) -> Parsed<Option<u32>> {
        if self.is_empty() {
            return Ok(None);
        }
        let start = self.at;
        let tag = self.short_varint()?;
        if tag & 7 == END_GROUP {
            self.at = start;
            return Ok(None);
        }
        Ok(Some(tag))
    }

    /// Reads the message or the group that `tag` starts, and returns its body. `read` gets the fields
    /// and their depth, and returns the position at which [`next_tag`](Self::next_tag) ran out.
    #[inline(always)]
    pub fn nested(
        &mut self,
        tag: u32,
        depth: u32,
        read: impl FnOnce(Self, u32) -> Parsed<usize>,
    ) -> Parsed<Self> {
        if depth >= MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        let is_group = tag & 7 == START_GROUP;
        let body = if is_group { *self } else { self.delimited()? };
        let end = read(body, depth + 1)?;
        if is_group {
            self.at = end;
            if self.is_empty() || self.short_varint()? != (tag & !7 | END_GROUP) {
                return Err(Fault::UnpairedGroup);
            }
        } else {
            body.expect_end(end)?;
        }
        Ok(Self { end, ..body })
    }

    /// Checks that reading a message did not stop at the end of a group that never started.
    #[inline(always)]
    pub fn expect_end(&self, position: usize) -> Parsed<()> {
        if position != self.end {
            return Err(Fault::UnpairedGroup);
        }
        Ok(())
    }

    /// Passes over the value of an unknown field.
    pub fn skip(&mut self, tag: u32, depth: u32) -> Parsed<()> {
        match tag & 7 {
            _ if tag >> 3 == 0 => Err(Fault::InvalidTag),
            DELIMITED => self.delimited().map(drop),
            START_GROUP => self.nested(tag, depth, Self::skip_fields).map(drop),
            wire_type => self.number(wire_type).map(drop),
        }
    }

    fn skip_fields(mut self, depth: u32) -> Parsed<usize> {
        while let Some(tag) = self.next_tag()? {
            self.skip(tag, depth)?;
        }
        Ok(self.at)
    }
}

/// Packs the low seven bits of each byte together.
#[inline(always)]
fn join_septets(word: u64) -> u64 {
    let word = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let word = (word & 0x0000_3fff_0000_3fff) | (word & 0x3fff_0000_3fff_0000) >> 2;
    (word & 0x0000_0000_0fff_ffff) | (word & 0x0fff_ffff_0000_0000) >> 4
}

#[inline(never)]
fn varint_by_bytes(bytes: &[u8]) -> Parsed<(u64, usize)> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(MAX_VARINT_BYTES).enumerate() {
        // Java sets the highest bit whenever there is a tenth byte, whatever that byte holds.
        let bits = if index == 9 { 1 } else { byte & 0x7f };
        value |= u64::from(bits) << (7 * index);
        if byte < 0x80 {
            return Ok((value, index + 1));
        }
    }
    Err(match bytes.len() {
        ..MAX_VARINT_BYTES => Fault::Truncated,
        _ => Fault::LongVarint,
    })
}
