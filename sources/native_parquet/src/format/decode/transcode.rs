//! The rarer encodings, which are turned into PLAIN, as many values at a time as a batch takes.

use bytes::{Buf, Bytes};
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::{Encoding, Type as Physical};
use parquet::data_type::{DoubleType, FloatType};
use parquet::schema::types::ColumnDescriptor;

use super::alp::Alp;
use super::deltas::{DeltaLengths, Deltas};
use super::hybrid::Hybrid;
use super::pages::PAGE_TOO_SHORT;
use super::values::check_size;

/// What is left of the values of a page.
pub(super) trait Transcoder: Send {
    fn read(&mut self, count: usize) -> Result<Vec<u8>>;

    fn skip(&mut self, count: usize) -> Result<()> {
        self.read(count).map(drop)
    }
}

pub(super) fn open(
    encoding: Encoding,
    column: &ColumnDescriptor,
    mut values: Bytes,
    slots: u32,
) -> Result<Box<dyn Transcoder>> {
    use {Encoding::*, Physical::*};
    let physical = column.physical_type();
    let width = match physical {
        INT32 | FLOAT => Some(4),
        INT64 | DOUBLE => Some(8),
        FIXED_LEN_BYTE_ARRAY => Some(column.type_length() as usize),
        BOOLEAN | INT96 | BYTE_ARRAY => None,
    };
    Ok(match (encoding, physical, width) {
        (RLE, BOOLEAN, _) => {
            // A page of nulls may lack even the length.
            let length = values.try_get_u32_le().unwrap_or(0) as usize;
            ensure!(length <= values.len(), PAGE_TOO_SHORT);
            Box::new(Booleans(Hybrid::new(values.slice(..length), 1)?))
        }
        (DELTA_BINARY_PACKED, INT32, _) => Box::new(Integers::<4>(Deltas::new(values)?)),
        (DELTA_BINARY_PACKED, INT64, _) => Box::new(Integers::<8>(Deltas::new(values)?)),
        (DELTA_LENGTH_BYTE_ARRAY, BYTE_ARRAY, _)
        | (DELTA_BYTE_ARRAY, BYTE_ARRAY | FIXED_LEN_BYTE_ARRAY, _) => {
            let (lengths, suffixes) = DeltaLengths::split(encoding, values)?;
            Box::new(ByteArrays {
                lengths,
                suffixes,
                width,
                last: Vec::new(),
            })
        }
        (BYTE_STREAM_SPLIT, _, Some(width @ 1..)) => {
            ensure!(values.len().is_multiple_of(width), PAGE_TOO_SHORT);
            Box::new(Streams {
                values,
                width,
                used: 0,
            })
        }
        (ALP, FLOAT, _) => Box::new(Alp::<FloatType>::new(values, slots)?),
        (ALP, DOUBLE, _) => Box::new(Alp::<DoubleType>::new(values, slots)?),
        _ => bail!("a page has {physical} values in the encoding {encoding}, which cannot be read"),
    })
}

struct Booleans(Hybrid);

impl Transcoder for Booleans {
    fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        self.0.read_bits(count)
    }
}

struct Integers<const WIDTH: usize>(Deltas);

impl<const WIDTH: usize> Transcoder for Integers<WIDTH> {
    fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut plain = vec![0; count * WIDTH];
        for (bytes, value) in plain.chunks_exact_mut(WIDTH).zip(self.0.read(count)?) {
            bytes.copy_from_slice(&value.to_le_bytes()[..WIDTH]);
        }
        Ok(plain)
    }
}

struct ByteArrays {
    lengths: DeltaLengths,
    suffixes: Bytes,
    /// Unless each value has a length of its own.
    width: Option<usize>,
    last: Vec<u8>,
}

impl ByteArrays {
    fn visit(&mut self, count: usize, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut rest = &self.suffixes[..];
        for (prefix, suffix) in self.lengths.read(count)? {
            let (prefix, suffix) = (prefix as usize, suffix as usize);
            ensure!(
                prefix <= self.last.len() && self.width.is_none_or(|n| n == prefix + suffix),
                "it is corrupt: a page holds a value of an impossible length"
            );
            self.last.truncate(prefix);
            self.last
                .extend(rest.split_off(..suffix).context(PAGE_TOO_SHORT)?);
            visit(&self.last)?;
        }
        self.suffixes.advance(self.suffixes.len() - rest.len());
        Ok(())
    }
}

impl Transcoder for ByteArrays {
    fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        let (mut plain, has_lengths) = (Vec::new(), self.width.is_none());
        self.visit(count, |value| {
            if has_lengths {
                plain.extend((value.len() as u32).to_le_bytes());
            }
            plain.extend(value);
            check_size(&plain)
        })?;
        Ok(plain)
    }

    fn skip(&mut self, count: usize) -> Result<()> {
        self.visit(count, |_| Ok(()))
    }
}

/// The first bytes of all values, then the second bytes, and so on.
struct Streams {
    values: Bytes,
    width: usize,
    used: usize,
}

impl Transcoder for Streams {
    fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        self.skip(count)?;
        let (total, mut plain) = (self.values.len() / self.width, vec![0; count * self.width]);
        for at in 0..self.width {
            let stream = &self.values[at * total..][self.used - count..self.used];
            for (value, &byte) in plain.chunks_exact_mut(self.width).zip(stream) {
                value[at] = byte;
            }
        }
        Ok(plain)
    }

    fn skip(&mut self, count: usize) -> Result<()> {
        self.used += count;
        ensure!(self.used <= self.values.len() / self.width, PAGE_TOO_SHORT);
        Ok(())
    }
}
