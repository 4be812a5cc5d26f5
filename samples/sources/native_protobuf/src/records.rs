//! Cutting a file into records, through a window that holds little more than the largest of them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use nativesource::{Context, Result, bail, ensure};

use crate::layout::Layout;
use crate::settings::Framing;
use crate::tree::Tree;
use crate::wire::{DELIMITED, END_GROUP, Fault, Input, MAX_VARINT_BYTES, START_GROUP};

/// Small enough to stay in the processor's cache between the read and the decoding.
pub const WINDOW_BYTES: usize = 128 << 10;

/// Protobuf's own limit.
const MAX_MESSAGE_BYTES: u64 = i32::MAX as u64;

/// Where a record lies in its file.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The position of its first byte, which is that of its length if it has one.
    pub start: u64,
    pub length: usize,
}

pub struct Records {
    window: Window,
    single: bool,
    started: bool,
}

impl Records {
    pub fn open(path: &Path, layout: &Layout) -> Result<Self> {
        let framing = layout.settings.framing;
        if framing == Framing::Unstated && is_one_message(Window::open(path)?, layout)? {
            bail!(
                "it can be read as a single {}: set the option 'framing' to 'single' if it is one, \
                 or to 'delimited' if it holds messages that each come after their length",
                layout.message().full_name
            );
        }
        Ok(Self {
            window: Window::open(path)?,
            single: framing == Framing::Single,
            started: false,
        })
    }

    /// How much of the file has been consumed.
    pub fn position(&self) -> u64 {
        self.window.position
    }

    /// Finds the next record. Its [`body`](Self::body) must be taken before another is looked for.
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Frame>> {
        let (start, size) = (self.window.position, self.window.size);
        if start == size && (self.started || !self.single) {
            return Ok(None);
        }
        self.started = true;
        let length = if self.single { size } else { self.length()? };
        ensure!(
            length <= self.window.remaining(),
            "it is cut off: the record at byte {start} has {length} bytes, but the file ends at byte {size}"
        );
        ensure!(
            length <= MAX_MESSAGE_BYTES,
            "the record at byte {start} has {length} bytes, but a message must have less than 2 GiB"
        );
        let length = length as usize;
        Ok(Some(Frame { start, length }))
    }

    #[inline]
    fn length(&mut self) -> Result<u64> {
        let start = self.window.position;
        let mut input = self.window.peek(MAX_VARINT_BYTES)?;
        match input.varint() {
            Ok(length) => {
                let width = input.position();
                self.window.take(width)?;
                Ok(length)
            }
            Err(Fault::Truncated) => {
                bail!("it is cut off in the length of the record at byte {start}")
            }
            Err(fault) => bail!("the length of the record at byte {start} is not valid: {fault}"),
        }
    }

    #[inline]
    pub fn body(&mut self, frame: Frame) -> Result<Input<'_>> {
        self.window.take(frame.length)
    }
}

/// Whether a file is well-formed as one message. Length-delimited records hardly ever are, and show it
/// within a few bytes. An empty file is taken for no records.
fn is_one_message(mut window: Window, layout: &Layout) -> Result<bool> {
    if !(1..=MAX_MESSAGE_BYTES).contains(&window.size) {
        return Ok(false);
    }
    // Only a short file is likely to pass by chance, so only that is examined to its full depth.
    if window.size <= WINDOW_BYTES as u64 {
        let bytes = window.peek(WINDOW_BYTES)?.bytes();
        if Tree::parse(&layout.pool, layout.message(), bytes).is_err() {
            return Ok(false);
        }
    }
    let mut open_groups = 0;
    while window.remaining() > 0 {
        let mut input = window.peek(2 * MAX_VARINT_BYTES)?;
        let Ok(tag @ 8..) = input.short_varint() else {
            return Ok(false);
        };
        let field = layout.message().field(tag >> 3);
        if open_groups == 0 && field.is_some_and(|field| !field.accepts(tag)) {
            return Ok(false);
        }
        let payload = match tag & 7 {
            DELIMITED => input.short_varint(),
            START_GROUP => {
                open_groups += 1;
                Ok(0)
            }
            END_GROUP if open_groups > 0 => {
                open_groups -= 1;
                Ok(0)
            }
            wire_type => input.number(wire_type).map(|_| 0),
        };
        match payload.map(|payload| input.position() as u64 + u64::from(payload)) {
            Ok(length) if length <= window.remaining() => window.skip(length)?,
            _ => return Ok(false),
        }
    }
    Ok(open_groups == 0)
}

struct Window {
    file: File,
    size: u64,
    buffer: Vec<u8>,
    /// The first byte of the buffer that has not been consumed, and its position in the file.
    start: usize,
    position: u64,
}

impl Window {
    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        Ok(Self {
            size: file.metadata()?.len(),
            file,
            buffer: Vec::new(),
            start: 0,
            position: 0,
        })
    }

    fn remaining(&self) -> u64 {
        self.size - self.position
    }

    /// The next bytes, or as many as the file has.
    #[inline]
    fn peek(&mut self, length: usize) -> Result<Input<'_>> {
        let length = self.remaining().min(length as u64) as usize;
        self.load(length)?;
        Ok(Input::first(&self.buffer[self.start..], length))
    }

    #[inline]
    fn take(&mut self, length: usize) -> Result<Input<'_>> {
        self.load(length)?;
        let start = self.start;
        self.start += length;
        self.position += length as u64;
        Ok(Input::first(&self.buffer[start..], length))
    }

    fn skip(&mut self, length: u64) -> Result<()> {
        self.position += length;
        if length <= (self.buffer.len() - self.start) as u64 {
            self.start += length as usize;
        } else {
            self.start = self.buffer.len();
            self.file.seek(SeekFrom::Start(self.position))?;
        }
        Ok(())
    }

    #[inline]
    fn load(&mut self, length: usize) -> Result<()> {
        if self.buffer.len() - self.start < length {
            self.refill(length)?;
        }
        Ok(())
    }

    #[cold]
    fn refill(&mut self, length: usize) -> Result<()> {
        let kept = self.buffer.len() - self.start;
        self.buffer.copy_within(self.start.., 0);
        self.start = 0;
        let wanted = self.remaining().min(length.max(WINDOW_BYTES) as u64);
        self.buffer.resize(wanted as usize, 0);
        let read = self.file.read_exact(&mut self.buffer[kept..]);
        read.with_context(|| format!("reading failed after byte {}", self.position))
    }
}
