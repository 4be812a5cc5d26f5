//! Reading a file through a buffer that holds little more than the largest piece that is asked for.

use std::io::{Read, Seek, SeekFrom};

use file_listing::InputFile;
use nativesource::{Context, Result};

use crate::wire::Input;

/// Small enough to stay in the processor's cache between the read and the decoding.
pub const WINDOW_BYTES: usize = 128 << 10;

pub struct Window {
    file: InputFile,
    size: u64,
    buffer: Vec<u8>,
    /// The first byte of the buffer that has not been consumed, and its position in the file.
    start: usize,
    position: u64,
}

impl Window {
    pub fn new(file: &InputFile) -> Self {
        Self {
            size: file.size(),
            file: file.clone(),
            buffer: Vec::new(),
            start: 0,
            position: 0,
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn remaining(&self) -> u64 {
        self.size - self.position
    }

    /// The next bytes, or as many as the file has.
    #[inline]
    pub fn peek(&mut self, length: usize) -> Result<Input<'_>> {
        let length = self.remaining().min(length as u64) as usize;
        self.load(length)?;
        Ok(Input::first(&self.buffer[self.start..], length))
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<Input<'_>> {
        self.load(length)?;
        let start = self.start;
        self.start += length;
        self.position += length as u64;
        Ok(Input::first(&self.buffer[start..], length))
    }

    pub fn skip(&mut self, length: u64) -> Result<()> {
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
