//! Taking a data page apart.

use bytes::{Buf, Bytes};
use nativesource::{Context, Result, ensure};
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use super::hybrid::Hybrid;
use super::levels::LevelReader;
use super::pages::PAGE_TOO_SHORT;
use crate::format::encode::hybrid;

pub(super) struct PageParts {
    pub levels: LevelReader,
    pub values: Bytes,
}

impl PageParts {
    pub fn of(page: &Page, column: &ColumnDescriptor) -> Result<Self> {
        let mut rest = page.buffer().clone();
        let (max_repetition, max_definition) = (column.max_rep_level(), column.max_def_level());
        let (repetitions, definitions) = match *page {
            Page::DataPage {
                rep_level_encoding,
                def_level_encoding,
                ..
            } => (
                version_1_levels(&mut rest, max_repetition, rep_level_encoding)?,
                version_1_levels(&mut rest, max_definition, def_level_encoding)?,
            ),
            Page::DataPageV2 {
                rep_levels_byte_len,
                def_levels_byte_len,
                ..
            } => (
                runs(&mut rest, max_repetition, rep_levels_byte_len)?,
                runs(&mut rest, max_definition, def_levels_byte_len)?,
            ),
            Page::DictionaryPage { .. } => (None, None),
        };
        Ok(Self {
            levels: LevelReader {
                repetitions,
                definitions,
                slots: page.num_values() as usize,
            },
            values: rest,
        })
    }
}

fn version_1_levels(page: &mut Bytes, highest: i16, encoding: Encoding) -> Result<Option<Hybrid>> {
    if highest == 0 {
        return Ok(None);
    }
    ensure!(
        encoding == Encoding::RLE,
        "it is corrupt: a page has levels in the encoding {encoding}"
    );
    let length = page.try_get_u32_le().ok().context(PAGE_TOO_SHORT)?;
    runs(page, highest, length)
}

/// Rewrites levels in the encoding BIT_PACKED as RLE. They start at the most significant bit of each
/// byte, but the `parquet` crate would read them from the least.
#[expect(deprecated, reason = "the earliest writers used BIT_PACKED")]
pub(super) fn replace_bit_packed_levels(page: &mut Page, column: &ColumnDescriptor) -> Result<()> {
    let Page::DataPage {
        buf,
        num_values,
        rep_level_encoding,
        def_level_encoding,
        ..
    } = page
    else {
        return Ok(());
    };
    let mut rest = buf.clone();
    for (highest, encoding) in [
        (column.max_rep_level(), rep_level_encoding),
        (column.max_def_level(), def_level_encoding),
    ] {
        if highest == 0 || *encoding != Encoding::BIT_PACKED {
            version_1_levels(&mut rest, highest, *encoding)?;
            continue;
        }
        let before = &buf[..buf.len() - rest.len()];
        let (count, width) = (*num_values as usize, usize::from(width(highest)));
        let packed = take(&mut rest, (count * width).div_ceil(8))?;
        let with_bit =
            |level: u16, at: usize| level << 1 | u16::from(packed[at / 8] >> (7 - at % 8) & 1);
        let level = |slot: usize| (slot * width..(slot + 1) * width).fold(0, with_bit);
        let mut runs = Vec::new();
        hybrid::encode(&Vec::from_iter((0..count).map(level)), width, &mut runs);
        let length = (runs.len() as u32).to_le_bytes();
        (*buf, *encoding) = (
            [before, &length, &runs, &rest].concat().into(),
            Encoding::RLE,
        );
    }
    Ok(())
}

fn runs(page: &mut Bytes, highest: i16, length: u32) -> Result<Option<Hybrid>> {
    let levels = take(page, length as usize)?;
    (highest > 0)
        .then(|| Hybrid::new(levels, width(highest)))
        .transpose()
}

fn width(highest: i16) -> u8 {
    highest.ilog2() as u8 + 1
}

fn take(page: &mut Bytes, length: usize) -> Result<Bytes> {
    ensure!(length <= page.len(), PAGE_TOO_SHORT);
    Ok(page.split_to(length))
}
