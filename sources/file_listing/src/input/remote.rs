//! A file of a store, where many small reads must become a few large requests.

use std::collections::VecDeque;
use std::io::Result;
use std::ops::Range;
use std::path::Path;
use std::slice;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nativesource::files::{Bytes, Files, InputFile};

use crate::{Background, Version};

/// The size of each request for a range that is read in order.
pub const PIECE_BYTES: u64 = 4 << 20;
/// How many are under way besides the one that is being read.
const PIECES_AHEAD: usize = 3;
/// The least that any other read fetches. It takes about as long as one of a few bytes.
const PROBE_BYTES: u64 = 64 << 10;

pub(super) struct RemoteFile {
    file: Arc<InputFile>,
    buffers: Mutex<Buffers>,
}

#[derive(Default)]
struct Buffers {
    /// What will be read in order.
    planned: Range<u64>,
    current: Piece,
    /// The pieces that follow the current one, without gaps.
    ahead: VecDeque<(Range<u64>, Background<Result<Piece>>)>,
    /// The last fetch outside the plan.
    probe: Piece,
}

#[derive(Default)]
struct Piece {
    start: u64,
    bytes: Bytes,
}

impl Piece {
    fn fetch(file: &InputFile, range: Range<u64>) -> Result<Self> {
        Ok(Self {
            bytes: file.read_ranges(slice::from_ref(&range))?.remove(0),
            start: range.start,
        })
    }

    fn holds(&self, position: u64) -> bool {
        (self.start..self.start + self.bytes.len() as u64).contains(&position)
    }
}

impl RemoteFile {
    pub fn open(files: &Files, path: &Path, planned: Option<&Version>) -> Result<Self> {
        let file = match planned.and_then(|version| version.entry(path)) {
            Some(entry) => files.open_entry(&entry),
            None => files.open(path),
        };
        Ok(Self {
            file: file?.into(),
            buffers: Mutex::default(),
        })
    }

    pub fn size(&self) -> u64 {
        self.file.size()
    }

    /// All machines see the same version, so no byte need be read.
    pub fn fingerprint(&self) -> u32 {
        crc32fast::hash(self.file.entry().version.as_bytes())
    }

    pub fn read_ranges(&self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        self.file.read_ranges(ranges)
    }

    pub fn read_ahead(&self, range: Range<u64>) {
        let mut buffers = self.buffers();
        buffers.planned = range.start..range.end.min(self.size());
        buffers.ahead.clear();
    }

    pub fn fetch(&self) -> Result<()> {
        let start = self.buffers().planned.start;
        self.read_at(&mut [0], start).map(drop)
    }

    pub fn read_at(&self, buffer: &mut [u8], position: u64) -> Result<usize> {
        let wanted = self
            .size()
            .saturating_sub(position)
            .min(buffer.len() as u64);
        if wanted == 0 {
            return Ok(0);
        }
        let buffers = &mut *self.buffers();
        let piece = if buffers.current.holds(position) {
            &buffers.current
        } else if buffers.probe.holds(position) {
            &buffers.probe
        } else if buffers.planned.contains(&position) {
            buffers.advance(&self.file, position)?;
            &buffers.current
        } else if wanted < PROBE_BYTES {
            // Near the end this takes what comes before, which is where a footer starts.
            let end = self.size().min(position + PROBE_BYTES);
            buffers.probe = Piece::fetch(&self.file, end.saturating_sub(PROBE_BYTES)..end)?;
            &buffers.probe
        } else {
            let buffer = &mut buffer[..wanted as usize];
            return self
                .file
                .read_exact_at(buffer, position)
                .map(|()| buffer.len());
        };
        let bytes = &piece.bytes[(position - piece.start) as usize..];
        let count = bytes.len().min(buffer.len());
        buffer[..count].copy_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn buffers(&self) -> MutexGuard<'_, Buffers> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Buffers {
    /// Makes a piece with this position the current one, and starts those after it.
    fn advance(&mut self, file: &Arc<InputFile>, position: u64) -> Result<()> {
        self.current = Piece::default();
        let mut started = std::iter::from_fn(|| self.ahead.pop_front());
        let started = started.find(|(range, _)| range.contains(&position));
        let piece_at = |start: u64| start..self.planned.end.min(start + PIECE_BYTES);
        let range = (started.as_ref()).map_or_else(|| piece_at(position), |it| it.0.clone());

        let mut end = self.ahead.back().map_or(range.end, |(last, _)| last.end);
        while self.ahead.len() < PIECES_AHEAD && end < self.planned.end {
            let (file, next) = (file.clone(), piece_at(end));
            end = next.end;
            let range = next.clone();
            let fetch = Background::start(move || Piece::fetch(&file, next));
            self.ahead.push_back((range, fetch));
        }
        self.current = match started {
            Some((_, fetch)) => fetch.wait(),
            None => Piece::fetch(file, range),
        }?;
        Ok(())
    }
}
