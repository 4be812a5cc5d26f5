//! LZ4 in Hadoop's framing. The `parquet` crate reads it only while each block has one piece, and
//! Spark's pages of more than 256 KiB have several.

/// No byte of LZ4 stands for more than this many.
const MAX_RATIO: usize = 255;

/// Appends the decompressed bytes to `prefix`. `None` if the input is not valid.
pub(super) fn decompress(prefix: &[u8], mut input: &[u8]) -> Option<Vec<u8>> {
    let mut output = prefix.to_vec();
    while !input.is_empty() {
        let block = length(&mut input).filter(|&block| block <= input.len() * MAX_RATIO)?;
        let mut written = output.len();
        output.resize(written + block, 0);
        while written < output.len() {
            let piece = length(&mut input)?;
            let piece = input.split_off(..piece)?;
            written += lz4_flex::block::decompress_into(piece, &mut output[written..]).ok()?;
        }
    }
    Some(output)
}

fn length(input: &mut &[u8]) -> Option<usize> {
    Some(u32::from_be_bytes(input.split_off(..4)?.try_into().ok()?) as usize)
}
