//! Taking a data page apart.

use bytes::{Buf, Bytes};
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use super::hybrid::Hybrid;
use super::pages::PAGE_TOO_SHORT;

/// A column whose highest level is zero has no levels of that kind.
pub(super) struct PageParts {
    pub repetitions: Option<Hybrid>,
    pub definitions: Option<Hybrid>,
    pub values: Bytes,
}

impl PageParts {
    pub fn of(page: &Page, column: &ColumnDescriptor) -> Result<Self> {
        let (mut rest, count) = (page.buffer().clone(), page.num_values() as usize);
        let (max_repetition, max_definition) = (column.max_rep_level(), column.max_def_level());
        let (repetitions, definitions) = match *page {
            Page::DataPage {
                rep_level_encoding,
                def_level_encoding,
                ..
            } => (
                version_1_levels(&mut rest, max_repetition, rep_level_encoding, count)?,
                version_1_levels(&mut rest, max_definition, def_level_encoding, count)?,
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
            repetitions,
            definitions,
            values: rest,
        })
    }
}

#[expect(deprecated, reason = "the earliest writers used BIT_PACKED")]
fn version_1_levels(
    page: &mut Bytes,
    highest: i16,
    encoding: Encoding,
    count: usize,
) -> Result<Option<Hybrid>> {
    match encoding {
        _ if highest == 0 => Ok(None),
        Encoding::RLE => {
            let length = page.try_get_u32_le().ok().context(PAGE_TOO_SHORT)?;
            runs(page, highest, length)
        }
        Encoding::BIT_PACKED => {
            let levels = take(page, (count * usize::from(width(highest))).div_ceil(8))?;
            Hybrid::packed(levels, width(highest), count).map(Some)
        }
        other => bail!("it is corrupt: a page has levels in the encoding {other}"),
    }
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
