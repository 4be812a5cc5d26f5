//! The text of a field's `[default = ...]`, as protoc writes it.

use super::{Constant, Number};

pub fn number(number: Number, text: &str) -> Option<Constant> {
    use Number::*;
    let bits = match number {
        Int32 | SInt32 | SFixed32 => text.parse::<i32>().ok()? as u64,
        UInt32 | Fixed32 => text.parse::<u32>().ok()?.into(),
        Int64 | SInt64 | SFixed64 => text.parse::<i64>().ok()? as u64,
        UInt64 | Fixed64 => text.parse().ok()?,
        Float => text.parse::<f32>().ok()?.to_bits().into(),
        Double => text.parse::<f64>().ok()?.to_bits(),
        Bool => text.parse::<bool>().ok()?.into(),
    };
    Some(Constant::of_bits(bits))
}

/// Undoes the escapes of C.
pub fn bytes(text: &str) -> Option<Constant> {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    while let Some(&byte) = rest.split_off_first() {
        bytes.push(match (byte, rest.first()) {
            (b'\\', Some(b'0'..=b'7')) => digits(&mut rest, 8, 3)?,
            (b'\\', _) => match *rest.split_off_first()? {
                b'x' => digits(&mut rest, 16, 2)?,
                b'a' => 7,
                b'b' => 8,
                b't' => b'\t',
                b'n' => b'\n',
                b'v' => 11,
                b'f' => 12,
                b'r' => b'\r',
                same @ (b'\\' | b'\'' | b'"' | b'?') => same,
                _ => return None,
            },
            _ => byte,
        });
    }
    Some(Constant::of_bytes(bytes))
}

fn digits(rest: &mut &[u8], radix: u32, most: usize) -> Option<u8> {
    let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
    let count = rest.iter().take(most).take_while(is_digit).count();
    u8::from_str_radix(str::from_utf8(rest.split_off(..count)?).ok()?, radix).ok()
}
