//! Reading into memory that was never filled, from the host's files and from the system's.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{ErrorKind, Result};
use std::ops::Range;

use bytes::Bytes;
use prost::Message;

use super::Sink;
use crate::files::{Files, host_failure};
use crate::wire::files::{FileReply, FileRequest, Read, Write};
use crate::wire::{self, FileCall};

/// `NATIVESOURCE_MAX_BUFFER_BYTES`
const MAX_BUFFER_BYTES: usize = 1 << 30;

/// `NativeSourceBuffer`
#[repr(C)]
pub struct Buffer {
    pub data: *mut u8,
    pub length: i64,
}

/// `NativeSourceFileCall`
pub type FileFunction = unsafe extern "C" fn(
    context: i64,
    request: *const u8,
    length: i64,
    buffers: *const Buffer,
    buffer_count: i64,
    reply: Sink,
    sink: *mut c_void,
) -> c_int;

/// The files that a host offers.
///
/// # Safety
///
/// The function must be zero, or behave as `nativesource_files.h` describes.
pub unsafe fn connect(offer: wire::HostFiles) -> Files {
    let connection = Connection {
        function: offer.function as usize,
        context: offer.context,
    };
    Files::through((offer.function != 0).then_some(connection))
}

/// One handle's way to the host's files. It stays safe to use after the handle is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Connection {
    function: usize,
    context: i64,
}

impl Connection {
    pub fn call(self, request: FileCall) -> Result<FileReply> {
        // SAFETY: there are no buffers.
        unsafe { self.exchange(request, &[]) }
    }

    pub fn write(self, file: i64, bytes: &[u8]) -> Result<()> {
        let buffers = Vec::from_iter(buffers(bytes.as_ptr().cast_mut(), bytes.len()));
        // SAFETY: the host only reads the buffers of a Write.
        unsafe { self.exchange(FileCall::Write(Write { file }), &buffers) }.map(drop)
    }

    unsafe fn read(self, file: i64, targets: &[Target]) -> Result<()> {
        let (mut offsets, mut parts) = (Vec::new(), Vec::new());
        for target in targets {
            let starts = (target.offset..).step_by(MAX_BUFFER_BYTES);
            for (buffer, start) in buffers(target.data, target.length).zip(starts) {
                offsets.push(wire::saturate(start));
                parts.push(buffer);
            }
        }
        if parts.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller vouches for the targets.
        unsafe { self.exchange(FileCall::Read(Read { file, offsets }), &parts) }.map(drop)
    }

    unsafe fn exchange(self, request: FileCall, buffers: &[Buffer]) -> Result<FileReply> {
        let request = Some(request);
        let request = FileRequest { request }.encode_to_vec();
        let mut answer: Option<FileReply> = None;
        // SAFETY: `connect` was given the address of such a function, which lives as long as the process.
        // The caller vouches for the buffers, and the sink has the type that `receive` expects.
        let status = unsafe {
            std::mem::transmute::<usize, FileFunction>(self.function)(
                self.context,
                request.as_ptr(),
                request.len() as i64,
                buffers.as_ptr(),
                buffers.len() as i64,
                Some(receive),
                (&raw mut answer).cast(),
            )
        };
        let unanswered = || host_failure(ErrorKind::Other, "the host did not answer for its files");
        let mut reply = answer.filter(|_| status == 0).ok_or_else(unanswered)?;
        reply.failure.take().map_or(Ok(reply), |it| Err(it.into()))
    }
}

fn buffers(data: *mut u8, length: usize) -> impl Iterator<Item = Buffer> {
    let starts = (0..length).step_by(MAX_BUFFER_BYTES);
    starts.map(move |start| Buffer {
        data: data.wrapping_add(start),
        length: (length - start).min(MAX_BUFFER_BYTES) as i64,
    })
}

unsafe extern "C" fn receive(sink: *mut c_void, data: *const u8, length: i64) {
    let bytes = match usize::try_from(length) {
        // An empty message may come as NULL.
        Ok(0) => &[],
        // SAFETY: the host passes that many bytes.
        Ok(length) if !data.is_null() => unsafe { std::slice::from_raw_parts(data, length) },
        _ => return,
    };
    // SAFETY: `exchange` has passed this sink, and waits.
    unsafe { *sink.cast::<Option<FileReply>>() = FileReply::decode(bytes).ok() };
}

/// Memory for the bytes of a file from `offset` on.
struct Target {
    offset: u64,
    data: *mut u8,
    length: usize,
}

/// An open file of the system or of the host.
#[derive(Clone, Copy)]
pub(crate) enum Descriptor<'a> {
    Local(&'a File),
    Host(Connection, i64),
}

impl Descriptor<'_> {
    pub fn read_exact_at(self, buffer: &mut [u8], offset: u64) -> Result<()> {
        let target = Target {
            offset,
            data: buffer.as_mut_ptr(),
            length: buffer.len(),
        };
        // SAFETY: the target is a slice that nothing else borrows.
        unsafe { self.fill(&[target]) }
    }

    /// No range may end before it starts.
    pub fn read_ranges(self, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        let (mut vectors, mut targets) = (Vec::new(), Vec::new());
        for range in ranges {
            let (mut vector, length) = (Vec::<u8>::new(), (range.end - range.start) as usize);
            vector.try_reserve_exact(length)?;
            targets.push(Target {
                offset: range.start,
                data: vector.as_mut_ptr(),
                length,
            });
            vectors.push(vector);
        }
        // SAFETY: each target is the capacity of a vector.
        unsafe { self.fill(&targets) }?;
        for (vector, target) in vectors.iter_mut().zip(targets) {
            // SAFETY: all of those bytes have been written.
            unsafe { vector.set_len(target.length) };
        }
        Ok(vectors.into_iter().map(Bytes::from).collect())
    }

    /// Writes each target to its end, or fails. They must be writable.
    unsafe fn fill(self, targets: &[Target]) -> Result<()> {
        // SAFETY: the caller vouches for the targets.
        unsafe {
            match self {
                Self::Local(file) => targets.iter().try_for_each(|it| read_local(file, it)),
                Self::Host(connection, file) => connection.read(file, targets),
            }
        }
    }
}

/// Reads ranges of a local file that lie within it, for a source that watches the file itself.
pub fn read_local_ranges(file: &File, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
    Descriptor::Local(file).read_ranges(ranges)
}

unsafe fn read_local(file: &File, target: &Target) -> Result<()> {
    let mut done = 0;
    while done < target.length {
        let length = (target.length - done).min(MAX_BUFFER_BYTES);
        let offset = target.offset + done as u64;
        // SAFETY: the caller vouches for the target, and this is the rest of it.
        match unsafe { read_at(file, target.data.add(done), length, offset) } {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => done += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The standard library reads only into memory that has been filled.
#[cfg(unix)]
unsafe fn read_at(file: &File, data: *mut u8, length: usize, offset: u64) -> Result<usize> {
    use std::os::fd::AsRawFd;
    let offset = wire::saturate(offset);
    // SAFETY: the caller vouches for the memory.
    let count = unsafe { libc::pread(file.as_raw_fd(), data.cast(), length, offset) };
    usize::try_from(count).map_err(|_| std::io::Error::last_os_error())
}

#[cfg(windows)]
unsafe fn read_at(file: &File, data: *mut u8, length: usize, offset: u64) -> Result<usize> {
    use std::os::windows::fs::FileExt;
    // SAFETY: the caller vouches for the memory, and it is filled before it becomes a slice.
    let buffer = unsafe {
        data.write_bytes(0, length);
        std::slice::from_raw_parts_mut(data, length)
    };
    file.seek_read(buffer, offset)
}
