//! The header of a page. The `parquet` crate's writer has no way to put a checksum in it.

use parquet::basic::{Encoding, PageType};

use crate::format::thrift::{I32, STRUCT, Writer};

pub(super) enum Contents {
    Data { slots: i32, encoding: Encoding },
    Dictionary { entries: i32 },
}

/// The header and then the compressed page. `None` if a size does not fit the format's 32 bits.
pub(super) fn prepend(contents: Contents, plain_bytes: usize, body: &[u8]) -> Option<Vec<u8>> {
    const LEVELS: i32 = Encoding::RLE as i32;
    let (page_type, field, details): (_, _, &[i32]) = match contents {
        Contents::Data { slots, encoding } => (
            PageType::DATA_PAGE,
            5,
            &[slots, encoding as i32, LEVELS, LEVELS],
        ),
        Contents::Dictionary { entries } => (
            PageType::DICTIONARY_PAGE,
            7,
            &[entries, Encoding::PLAIN as i32],
        ),
    };
    let common = [
        page_type as i32,
        plain_bytes.try_into().ok()?,
        body.len().try_into().ok()?,
        crc32fast::hash(body) as i32,
    ];
    let mut page = Writer(Vec::with_capacity(body.len() + 64));
    let mut last = first_fields(&mut page, &common);
    page.field(&mut last, field, STRUCT);
    first_fields(&mut page, details);
    page.end_struct();
    page.end_struct();
    page.0.extend(body);
    i32::try_from(page.0.len()).is_ok().then_some(page.0)
}

/// Writes the fields numbered from one, and returns the last number.
fn first_fields(writer: &mut Writer, values: &[i32]) -> i64 {
    let mut last = 0;
    for (id, &value) in (1..).zip(values) {
        writer.field(&mut last, id, I32);
        writer.integer(value.into());
    }
    last
}
