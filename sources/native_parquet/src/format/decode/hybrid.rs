//! Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indices.

use arrow::buffer::{BooleanBuffer, Buffer};
use bytes::Bytes;
use nativesource::{Context, Result, bail, ensure};

use super::pages::PAGE_TOO_SHORT;

/// How many bits one load yields, wherever in a byte they start.
const WORD_BITS: usize = 56;

pub(super) struct Hybrid {
    data: Bytes,
    width: usize,
    next_header: usize,
    run: Run,
    /// The values that the run has left.
    left: usize,
}

#[derive(Clone, Copy)]
enum Run {
    Repeated(u32),
    /// The position of the next value, in bits.
    Packed(usize),
}

impl Hybrid {
    pub fn new(data: Bytes, width: u8) -> Result<Self> {
        ensure!(
            width <= 32,
            "it is corrupt: a page has indices of {width} bits"
        );
        Ok(Self {
            data,
            width: width.into(),
            next_header: 0,
            run: Run::Repeated(0),
            left: 0,
        })
    }

    /// The values of a page that uses the dictionary. A page of nulls may lack even their width.
    pub fn indices(values: Bytes) -> Result<Self> {
        match values.first() {
            Some(&width) => Self::new(values.slice(1..), width),
            None => Self::new(values, 0),
        }
    }

    pub fn read(&mut self, mut out: &mut [u32]) -> Result<()> {
        while !out.is_empty() {
            let (run, count) = self.take(out.len())?;
            let (now, later) = out.split_at_mut(count);
            match run {
                Run::Repeated(value) => now.fill(value),
                Run::Packed(bit) => unpack(&self.data, bit, self.width, now),
            }
            out = later;
        }
        Ok(())
    }

    /// For each level from one to `highest`, which of the next `length` values have at least that level.
    /// `None` stands for all of them.
    pub fn read_masks(&mut self, length: usize, highest: u8) -> Result<Vec<Option<BooleanBuffer>>> {
        while self.left == 0 {
            self.next_run()?;
        }
        if matches!(self.run, Run::Repeated(level) if level == u32::from(highest))
            && self.left >= length
        {
            self.left -= length;
            return Ok(vec![None; highest.into()]);
        }
        let mask = |bits: Buffer| BooleanBuffer::new(bits, 0, length);
        if self.width == 1 {
            let mask = mask(self.read_bits(length)?.into());
            return Ok(vec![mask.has_false().then_some(mask)]);
        }
        ensure!(self.width < 8, "its schema is nested too deeply");
        let levels = self.read_bytes(length)?;
        let extremes = |(low, high): (u8, u8), &level: &u8| (low.min(level), high.max(level));
        let (low, high) = levels[..length].iter().fold((u8::MAX, 0), extremes);
        ensure!(
            high <= highest,
            "it is corrupt: a page has the level {high}, but its column's end at {highest}"
        );
        let masks = (1..=highest).map(|level| (level > low).then(|| at_least(&levels, level)));
        Ok(masks
            .map(|bits| bits.map(Buffer::from_vec).map(mask))
            .collect())
    }

    /// Reads values that are one bit wide, and leaves them packed.
    pub fn read_bits(&mut self, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length / 8 + 8];
        // Runs are short where nulls are scattered, so each is written as one word, without a branch.
        let (mut word, mut done) = (0, 0);
        while done < length {
            let (run, count) = self.take(WORD_BITS.min(length - done))?;
            let bits = match run {
                Run::Repeated(value) => u64::from(value != 0).wrapping_neg(),
                Run::Packed(bit) => bits_at(&self.data, bit),
            };
            word |= (bits & ((1 << count) - 1)) << (done % 8);
            bytes[done / 8..][..8].copy_from_slice(&word.to_le_bytes());
            word >>= (done % 8 + count) / 8 * 8;
            done += count;
        }
        Ok(bytes)
    }

    /// Reads values of less than eight bits. At least 64 bytes of any value follow them.
    fn read_bytes(&mut self, length: usize) -> Result<Vec<u8>> {
        let (mut bytes, mut done, width) = (vec![0; length + 64], 0, self.width);
        // A short run is written as one block, and the next run overwrites the excess.
        while done < length {
            let (run, count) = self.take(length - done)?;
            let (mut at, end) = (done, done + count);
            match run {
                Run::Repeated(value) => {
                    while at < end {
                        bytes[at..][..64].fill(value as u8);
                        at += 64;
                    }
                }
                Run::Packed(mut bit) => {
                    while at < end {
                        for group in bytes[at..][..24].as_chunks_mut().0 {
                            *group = widen(bits_at(&self.data, bit), width).to_le_bytes();
                            bit += 8 * width;
                        }
                        at += 24;
                    }
                }
            }
            done = end;
        }
        Ok(bytes)
    }

    pub fn skip(&mut self, mut count: usize) -> Result<()> {
        while count > 0 {
            count -= self.take(count)?.1;
        }
        Ok(())
    }

    /// Passes over as many of the wanted values as one run has.
    #[inline(always)]
    fn take(&mut self, wanted: usize) -> Result<(Run, usize)> {
        while self.left == 0 {
            self.next_run()?;
        }
        let (run, count) = (self.run, wanted.min(self.left));
        self.left -= count;
        if let Run::Packed(bit) = &mut self.run {
            *bit += count * self.width;
        }
        Ok((run, count))
    }

    #[inline(always)]
    fn next_run(&mut self) -> Result<()> {
        let header = self.header()?;
        let (start, count) = (self.next_header, header >> 1);
        let available = self.data.len() - start;
        if header & 1 == 0 {
            let length = self.width.div_ceil(8);
            ensure!(length <= available, PAGE_TOO_SHORT);
            self.run = Run::Repeated(value_at(&self.data, start * 8, length * 8));
            self.left = count;
            self.next_header += length;
        } else {
            self.run = Run::Packed(start * 8);
            self.left = count * 8;
            self.next_header += count * self.width;
            // Some writers leave out the padding of the last group.
            if count * self.width > available {
                self.left = available * 8 / self.width;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn header(&mut self) -> Result<usize> {
        let mut header = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = *self.data.get(self.next_header).context(PAGE_TOO_SHORT)?;
            self.next_header += 1;
            header |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(header);
            }
        }
        bail!("it is corrupt: a page has a run that is too long")
    }
}

/// The bits from a position on, of which at least `WORD_BITS` count. Past the end, they are zero.
#[inline]
pub(super) fn bits_at(data: &[u8], bit: usize) -> u64 {
    let bytes = data.get(bit / 8..).unwrap_or_default();
    let word = match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => last_bytes(bytes),
    };
    word >> (bit % 8)
}

#[cold]
fn last_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &b| word << 8 | u64::from(b))
}

#[inline]
fn value_at(data: &[u8], bit: usize, width: usize) -> u32 {
    (bits_at(data, bit) & ((1 << width) - 1)) as u32
}

/// Gives each of the first eight values a byte, by moving halves apart three times.
#[inline]
fn widen(bits: u64, width: usize) -> u64 {
    let steps = [(4, 1), (2, 1 << 32 | 1), (1, 0x0001_0001_0001_0001)];
    steps.iter().fold(bits, |bits, &(values, lanes)| {
        let half: u64 = ((1 << (values * width)) - 1) * lanes;
        bits & half | (bits >> (values * width) & half) << (values * 8)
    })
}

/// A bit for each of the levels, which are below 128, in whole groups of eight.
fn at_least(levels: &[u8], level: u8) -> Vec<u8> {
    let bias = u64::from_le_bytes([128 - level; 8]);
    let bits = |group: &[u8; 8]| {
        let tops = u64::from_le_bytes(*group).wrapping_add(bias) & u64::from_le_bytes([128; 8]);
        // The product has all eight in its highest byte.
        (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    };
    levels.as_chunks().0.iter().map(bits).collect()
}

fn unpack(data: &[u8], mut bit: usize, width: usize, out: &mut [u32]) {
    let mut done = 0;
    while done < out.len() {
        if bit.is_multiple_of(8) && out.len() - done >= 8 {
            let count = UNPACKERS[width](&data[bit / 8..], &mut out[done..]);
            done += count;
            bit += count * width;
            if done == out.len() {
                break;
            }
        }
        out[done] = value_at(data, bit, width);
        done += 1;
        bit += width;
    }
}

/// Unpacks groups of eight while whole words can be loaded, and returns the number of values. With a
/// constant width, every shift and offset is a constant too.
fn unpack_groups<const WIDTH: usize>(data: &[u8], out: &mut [u32]) -> usize {
    let mut done = 0;
    for group in out.as_chunks_mut::<8>().0 {
        let start = done / 8 * WIDTH;
        let Some(bytes) = data.get(start..start + WIDTH + 8) else {
            break;
        };
        for (at, value) in group.iter_mut().enumerate() {
            *value = value_at(bytes, at * WIDTH, WIDTH);
        }
        done += 8;
    }
    done
}

type Unpacker = fn(&[u8], &mut [u32]) -> usize;

macro_rules! unpackers {
    ($($width:literal)*) => { [$(unpack_groups::<$width>),*] };
}

static UNPACKERS: [Unpacker; 33] = unpackers!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
);
