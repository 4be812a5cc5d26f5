//! UTF-8 in string fields.

use std::borrow::Cow;

#[inline(always)]
pub fn is_valid(bytes: &[u8]) -> bool {
    is_ascii(bytes) || simdutf8::basic::from_utf8(bytes).is_ok()
}

/// Tests a short string as two words that may overlap, since a loop over it would be mispredicted.
#[inline(always)]
fn is_ascii(bytes: &[u8]) -> bool {
    if let (..=16, Some(head), Some(tail)) = (bytes.len(), bytes.first_chunk(), bytes.last_chunk())
    {
        return (u64::from_ne_bytes(*head) | u64::from_ne_bytes(*tail)) & 0x8080_8080_8080_8080
            == 0;
    }
    if let (..8, Some(head), Some(tail)) = (bytes.len(), bytes.first_chunk(), bytes.last_chunk()) {
        return (u32::from_ne_bytes(*head) | u32::from_ne_bytes(*tail)) & 0x8080_8080 == 0;
    }
    bytes.is_ascii()
}

/// Replaces what is not UTF-8, as Java does. Unlike Rust, it takes an encoded surrogate for one fault.
pub fn repair(mut bytes: &[u8]) -> Cow<'_, [u8]> {
    if is_valid(bytes) {
        return Cow::Borrowed(bytes);
    }
    let mut text = String::with_capacity(bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        bytes = &bytes[chunk.valid().len()..];
        let faulty = match bytes {
            [] => break,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => 3,
            [0xed, 0xa0..=0xbf, ..] => 2,
            _ => chunk.invalid().len(),
        };
        text.push(char::REPLACEMENT_CHARACTER);
        bytes = &bytes[faulty..];
    }
    Cow::Owned(text.into_bytes())
}
