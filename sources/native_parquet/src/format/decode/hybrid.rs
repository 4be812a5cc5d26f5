//! Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indices.

use arrow::buffer::{BooleanBuffer, Buffer};
use bytes::Bytes;
use nativesource::{Context, Result, bail, ensure};

use super::pages::PAGE_TOO_SHORT;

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

    /// Reads values that are one bit wide. `None` stands for all ones.
    pub fn into_bits(mut self, length: usize) -> Result<Option<BooleanBuffer>> {
        let mut words = Vec::new();
        // Runs are short where nulls are scattered, so bits gather in a register.
        let (mut word, mut done) = (0_u64, 0);
        while done < length {
            let (run, count) = self.take(length - done)?;
            if count == length && matches!(run, Run::Repeated(1)) {
                return Ok(None);
            }
            for start in (0..count).step_by(32) {
                let (width, shift) = ((count - start).min(32), done % 64);
                let bits = match run {
                    Run::Repeated(value) => u64::from(value != 0) * ((1 << width) - 1),
                    Run::Packed(bit) => value_at(&self.data, bit + start, width).into(),
                };
                word |= bits << shift;
                if shift + width >= 64 {
                    words.push(word.to_le());
                    word = bits >> (64 - shift);
                }
                done += width;
            }
        }
        words.push(word.to_le());
        let bits = BooleanBuffer::new(Buffer::from_vec(words), 0, length);
        Ok(Some(bits).filter(|bits| bits.count_set_bits() < length))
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

#[inline]
fn value_at(data: &[u8], bit: usize, width: usize) -> u32 {
    let bytes = &data[bit / 8..];
    let word = match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().rfold(0, |word, &b| word << 8 | u64::from(b)),
    };
    ((word >> (bit % 8)) & ((1 << width) - 1)) as u32
}

pub(super) fn unpack(data: &[u8], mut bit: usize, width: usize, out: &mut [u32]) {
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
