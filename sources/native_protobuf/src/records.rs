//! Cutting a file into records.

use file_listing::InputFile;
use nativesource::{Result, bail, ensure};

use crate::settings::Framing;
use crate::window::Window;
use crate::wire::{Fault, Input, MAX_MESSAGE_BYTES, MAX_VARINT_BYTES};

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
    pub fn new(file: &InputFile, framing: Framing) -> Self {
        Self {
            window: Window::new(file),
            single: framing == Framing::Single,
            started: false,
        }
    }

    /// How much of the file has been consumed.
    pub fn position(&self) -> u64 {
        self.window.position()
    }

    /// Finds the next record. Its [`body`](Self::body) must be taken before another is looked for.
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Frame>> {
        let (start, size) = (self.window.position(), self.window.size());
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
        let start = self.window.position();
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
