//! Running the requests of a schedule a bounded way ahead of the reads, and letting go of them behind.

use std::collections::VecDeque;
use std::ops::Range;
use std::{io, mem, slice};

use bytes::Bytes;
use file_listing::{Background, InputFile};

use super::schedule::Request;
use super::{length, within};

/// The most that is requested and not yet read from.
const AHEAD_BYTES: u64 = 64 << 20;
/// A scan may end after its first rows, so it starts with this much beyond what they need, and earns
/// the rest by reading.
const FIRST_AHEAD_BYTES: u64 = 16 << 20;
/// Each call of the host takes a thread, and the host runs its requests at the same time.
const CALLS: usize = 8;
const REQUESTS_OF_A_CALL: usize = 16;
/// A call ends with its last request, so it takes no more once it has this much.
const CALL_BYTES: u64 = 2 << 20;
/// A read of a page takes in the next header, so the next read starts a little before its end.
const REREAD_BYTES: u64 = 4 << 10;

pub(super) struct Window {
    file: InputFile,
    /// In the order of the file.
    slots: Vec<Slot>,
    /// The positions of the slots to request, in the order of need.
    queue: VecDeque<usize>,
    calls: Vec<Call>,
    /// The positions of the slots that have been requested, and whose row groups have not ended.
    live: Vec<usize>,
    row_group: usize,
    ahead_bytes: u64,
    allowed_bytes: u64,
    pub bytes_fetched: u64,
}

struct Slot {
    request: Request,
    state: State,
}

enum State {
    Planned,
    Running,
    Arrived(Bytes),
    InUse(Bytes),
    Released,
}

struct Call {
    slots: Vec<usize>,
    outcome: Background<io::Result<Vec<Bytes>>>,
}

impl Window {
    pub fn new(file: InputFile) -> Self {
        Self {
            file,
            slots: Vec::new(),
            queue: VecDeque::new(),
            calls: Vec::new(),
            live: Vec::new(),
            row_group: 0,
            ahead_bytes: 0,
            allowed_bytes: 0,
            bytes_fetched: 0,
        }
    }

    /// Takes the file's one schedule.
    pub fn follow(&mut self, requests: Vec<Request>) {
        // The bits of floats that are not negative are ordered as those are.
        let need = |&at: &usize| (requests[at].groups.0, requests[at].progress.to_bits());
        let needed = (0..requests.len()).filter(|&at| !requests[at].is_beyond_limit);
        let mut queue = Vec::from_iter(needed);
        queue.sort_by_key(need);
        let first = queue.iter().take_while(|at| need(at) == need(&queue[0]));
        let first_bytes: u64 = first.map(|&at| length(&requests[at].range)).sum();
        self.allowed_bytes = AHEAD_BYTES.min(first_bytes + FIRST_AHEAD_BYTES);
        self.queue = queue.into();
        let slots = requests.into_iter().map(|request| Slot {
            request,
            state: State::Planned,
        });
        self.slots = slots.collect();
    }

    pub fn enter_row_group(&mut self, index: usize) -> io::Result<()> {
        self.row_group = index;
        for at in mem::take(&mut self.live) {
            match self.slots[at].request.groups.1 < index {
                true => self.release(at)?,
                false => self.live.push(at),
            }
        }
        self.fetch_ahead(self.allowed_bytes);
        Ok(())
    }

    /// The bytes are a copy, since a slice would keep its whole request in memory.
    pub fn read(&mut self, range: Range<u64>) -> io::Result<Bytes> {
        let (mut bytes, mut position) = (Vec::new(), range.start);
        while position < range.end {
            let at = (self.slots).partition_point(|slot| slot.request.range.end <= position);
            let Some(held) = self.take_up(at, position..range.end)? else {
                let rest = self.fetch_one(position..range.end)?;
                if bytes.is_empty() {
                    return Ok(rest);
                }
                bytes.extend_from_slice(&rest);
                break;
            };
            let Range { start, end } = self.slots[at].request.range;
            bytes.reserve_exact((range.end - position) as usize);
            bytes.extend_from_slice(within(&held, start, &(position..end.min(range.end))));
            position = end;
            self.release_before(at, range.start.max(range.end.saturating_sub(REREAD_BYTES)))?;
        }
        Ok(bytes.into())
    }

    /// Starts calls while there is room for them.
    pub fn fetch_ahead(&mut self, allowed_bytes: u64) {
        while self.calls.len() < CALLS {
            let (mut slots, mut ranges, mut bytes) = (Vec::new(), Vec::new(), 0);
            while slots.len() < REQUESTS_OF_A_CALL
                && bytes < CALL_BYTES
                && let Some(&at) = self.queue.front()
            {
                let Slot { request, state } = &mut self.slots[at];
                if matches!(state, State::Planned) && request.groups.1 >= self.row_group {
                    if self.ahead_bytes + bytes + length(&request.range) > allowed_bytes {
                        break;
                    }
                    *state = State::Running;
                    bytes += length(&request.range);
                    ranges.push(request.range.clone());
                    slots.push(at);
                }
                self.queue.pop_front();
            }
            if slots.is_empty() {
                return;
            }
            self.ahead_bytes += bytes;
            self.bytes_fetched += bytes;
            self.live.extend(&slots);
            let file = self.file.clone();
            let outcome = Background::start(move || file.read_ranges(&ranges));
            self.calls.push(Call { slots, outcome });
        }
    }

    pub fn fetch_now(&mut self, ranges: &[Range<u64>]) -> io::Result<Vec<Bytes>> {
        let mut fetched = Vec::with_capacity(ranges.len());
        for ranges in ranges.chunks(CALLS * REQUESTS_OF_A_CALL) {
            fetched.extend(self.file.read_ranges(ranges)?);
            self.bytes_fetched += ranges.iter().map(length).sum::<u64>();
        }
        Ok(fetched)
    }

    fn fetch_one(&mut self, range: Range<u64>) -> io::Result<Bytes> {
        Ok(self.fetch_now(slice::from_ref(&range))?.swap_remove(0))
    }

    /// The bytes of a slot, if it has the start of what is being read.
    fn take_up(&mut self, at: usize, read: Range<u64>) -> io::Result<Option<Bytes>> {
        let slot = self.slots.get(at);
        if slot.is_none_or(|slot| slot.request.range.start > read.start) {
            return Ok(None);
        }
        loop {
            let Slot { request, state } = &mut self.slots[at];
            match state {
                State::Planned => self.fetch_out_of_turn(at, read.end)?,
                State::Running => self.wait_for(at)?,
                State::Arrived(bytes) => {
                    *state = State::InUse(mem::take(bytes));
                    self.ahead_bytes -= length(&request.range);
                    let earned = self.allowed_bytes + length(&request.range);
                    self.allowed_bytes = AHEAD_BYTES.min(earned);
                    self.fetch_ahead(self.allowed_bytes);
                }
                State::InUse(bytes) => return Ok(Some(bytes.clone())),
                State::Released => return Ok(None),
            }
        }
    }

    /// One column may be far ahead of the others, and one page may span many slots.
    fn fetch_out_of_turn(&mut self, first: usize, read_end: u64) -> io::Result<()> {
        let Range { start, mut end } = self.slots[first].request.range;
        let mut slots = first..first + 1;
        while end < read_end
            && let Some(next) = self.slots.get(slots.end)
            && matches!(next.state, State::Planned)
            && next.request.range.start == end
        {
            (end, slots.end) = (next.request.range.end, slots.end + 1);
        }
        let bytes = self.fetch_one(start..end)?;
        self.ahead_bytes += end - start;
        self.live.extend(slots.clone());
        for Slot { request, state } in &mut self.slots[slots.clone()] {
            *state = State::Arrived(match slots.len() {
                1 => bytes.clone(),
                _ => Bytes::copy_from_slice(within(&bytes, start, &request.range)),
            });
        }
        Ok(())
    }

    fn wait_for(&mut self, at: usize) -> io::Result<()> {
        let call = self.calls.iter().position(|call| call.slots.contains(&at));
        let call = self.calls.remove(call.expect("a running slot has a call"));
        for (at, bytes) in call.slots.into_iter().zip(call.outcome.wait()?) {
            self.slots[at].state = State::Arrived(bytes);
        }
        Ok(())
    }

    /// Releases the earlier pieces of a slot's chunk that end by `position`.
    fn release_before(&mut self, mut at: usize, position: u64) -> io::Result<()> {
        while at > 0 && self.slots[at].request.progress > 0.0 {
            at -= 1;
            if let State::Released = self.slots[at].state {
                break;
            }
            if self.slots[at].request.range.end <= position {
                self.release(at)?;
            }
        }
        Ok(())
    }

    fn release(&mut self, at: usize) -> io::Result<()> {
        if let State::Running = self.slots[at].state {
            self.wait_for(at)?;
        }
        if let State::Arrived(bytes) = mem::replace(&mut self.slots[at].state, State::Released) {
            self.ahead_bytes -= bytes.len() as u64;
        }
        Ok(())
    }
}
