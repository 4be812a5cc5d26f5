//! Decompressing pages.

use std::io::{Cursor, Read};
use std::sync::{Mutex, PoisonError};

use parquet::basic::Compression;
use zstd::bulk::Decompressor;

use super::snappy;

/// No byte of LZ4 stands for more than this many.
const MAX_LZ4_RATIO: usize = 255;

/// `prefix`, and then the decompressed input. `None` if that is not valid, or has not `length` bytes.
pub(super) fn decompress(
    codec: Compression,
    prefix: &[u8],
    input: &[u8],
    length: usize,
) -> Option<Vec<u8>> {
    let end = prefix.len() + length;
    let with = |append: &dyn Fn(&mut Vec<u8>) -> Option<()>| {
        let mut output = Vec::with_capacity(end);
        output.extend_from_slice(prefix);
        append(&mut output)?;
        (output.len() == end).then_some(output)
    };
    // One byte more shows that the input is too long, and makes a stream verify its checksum.
    let read = |stream: &mut dyn Read, output: &mut Vec<u8>| {
        let mut stream = stream.take(length as u64 + 1);
        stream.read_to_end(output).ok().map(drop)
    };
    match codec {
        Compression::SNAPPY => snappy::decompress(prefix, input).filter(|all| all.len() == end),
        Compression::ZSTD(_) => with(&|output| zstd(input, output)),
        Compression::GZIP(_) => {
            with(&|output| read(&mut flate2::bufread::MultiGzDecoder::new(input), output))
        }
        Compression::BROTLI(_) => {
            with(&|output| read(&mut brotli::Decompressor::new(input, 32 << 10), output))
        }
        Compression::LZ4_RAW => with(&|output| lz4(input, length, output)),
        // Writers have meant three formats by this name.
        Compression::LZ4 => with(&|output| hadoop_lz4(input, length, output))
            .or_else(|| with(&|out| read(&mut lz4_flex::frame::FrameDecoder::new(input), out)))
            .or_else(|| with(&|output| lz4(input, length, output))),
        Compression::UNCOMPRESSED | Compression::LZO => None,
    }
}

/// Making a context takes longer than decompressing a small page, so all chunks share them.
fn zstd(input: &[u8], output: &mut Vec<u8>) -> Option<()> {
    static IDLE: Mutex<Vec<Decompressor<'static>>> = Mutex::new(Vec::new());
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let context = idle().pop();
    let (mut context, start) = (context.unwrap_or_default(), output.len());
    let mut output = Cursor::new(output);
    output.set_position(start as u64);
    let written = context.decompress_to_buffer(input, &mut output);
    idle().push(context);
    written.ok().map(drop)
}

fn lz4(input: &[u8], length: usize, output: &mut Vec<u8>) -> Option<()> {
    let room = lz4_room(input, length, output)?;
    (lz4_flex::block::decompress_into(input, room).ok()? == length).then_some(())
}

/// Each block has one piece or more. Spark's have several in pages of more than 256 KiB.
fn hadoop_lz4(mut input: &[u8], length: usize, output: &mut Vec<u8>) -> Option<()> {
    let number = |input: &mut &[u8]| {
        Some(u32::from_be_bytes(input.split_off(..4)?.try_into().ok()?) as usize)
    };
    let mut room = lz4_room(input, length, output)?;
    while !input.is_empty() {
        let mut block = room.split_off_mut(..number(&mut input)?)?;
        while !block.is_empty() {
            let piece = number(&mut input)?;
            let written = lz4_flex::block::decompress_into(input.split_off(..piece)?, block);
            block.split_off_mut(..written.ok()?)?;
        }
    }
    room.is_empty().then_some(())
}

fn lz4_room<'a>(input: &[u8], length: usize, output: &'a mut Vec<u8>) -> Option<&'a mut [u8]> {
    let start = output.len();
    (length <= input.len() * MAX_LZ4_RATIO).then(|| {
        output.resize(start + length, 0);
        &mut output[start..]
    })
}
