//! Reading the header of a page. The `parquet` crate's reader keeps its sizes to itself, and makes new
//! decompressors for each chunk.

use bytes::Bytes;
use parquet::basic::{Encoding, PageType};
use parquet::column::page::Page;

use crate::format::thrift::{FALSE, I32, Reader, STRUCT, TRUE};

pub(super) struct PageHeader {
    pub plain_bytes: usize,
    pub stored_bytes: usize,
    pub checksum: Option<u32>,
    /// Without its bytes. `None` for an index page, which no reader uses.
    pub page: Option<Page>,
}

/// The integers and booleans among the first fields of a struct, by their numbers.
#[derive(Clone, Copy, Default)]
struct Fields([Option<i32>; 9]);

impl Fields {
    /// `on_struct` gets the first fields that are structs, and must pass over them.
    fn read(
        input: &mut Reader,
        mut on_struct: impl FnMut(usize, &mut Reader) -> Option<()>,
    ) -> Option<Self> {
        let (mut fields, mut id) = (Self::default(), 0);
        while let kind @ 1.. = input.field(&mut id)? {
            match (kind, fields.0.get_mut(id as usize)) {
                (I32, Some(field)) => *field = Some(input.integer()? as i32),
                (TRUE | FALSE, Some(field)) => *field = Some((kind == TRUE).into()),
                (STRUCT, Some(_)) => on_struct(id as usize, input)?,
                _ => input.value(kind).map(drop)?,
            }
        }
        Some(fields)
    }

    fn count(&self, id: usize) -> Option<u32> {
        self.0[id]?.try_into().ok()
    }

    fn encoding(&self, id: usize) -> Option<Encoding> {
        let mut known = Encoding::VARIANTS.iter().copied();
        known.find(|&encoding| Some(encoding as i32) == self.0[id])
    }
}

impl PageHeader {
    /// Takes a header off the front of the input. `None` if it is cut off or not valid.
    pub fn read(input: &mut Reader) -> Option<Self> {
        let mut details = [Fields::default(); 9];
        let header = Fields::read(input, |id, input| {
            details[id] = Fields::read(input, |_, statistics| statistics.value(STRUCT).map(drop))?;
            Some(())
        })?;
        let mut types = PageType::VARIANTS.iter();
        let (buf, [.., data, _, dictionary, version_2]) = (Bytes::new(), details);
        let page = match types.find(|&&known| Some(known as i32) == header.0[1])? {
            PageType::INDEX_PAGE => None,
            PageType::DATA_PAGE => Some(Page::DataPage {
                buf,
                num_values: data.count(1)?,
                encoding: data.encoding(2)?,
                def_level_encoding: data.encoding(3)?,
                rep_level_encoding: data.encoding(4)?,
                statistics: None,
            }),
            PageType::DICTIONARY_PAGE => Some(Page::DictionaryPage {
                buf,
                num_values: dictionary.count(1)?,
                encoding: dictionary.encoding(2)?,
                is_sorted: false,
            }),
            PageType::DATA_PAGE_V2 => Some(Page::DataPageV2 {
                buf,
                num_values: version_2.count(1)?,
                num_nulls: version_2.count(2)?,
                num_rows: version_2.count(3)?,
                encoding: version_2.encoding(4)?,
                def_levels_byte_len: version_2.count(5)?,
                rep_levels_byte_len: version_2.count(6)?,
                is_compressed: version_2.0[7] != Some(0),
                statistics: None,
            }),
        };
        Some(Self {
            plain_bytes: header.count(2)? as usize,
            stored_bytes: header.count(3)? as usize,
            checksum: header.0[4].map(|checksum| checksum as u32),
            page,
        })
    }
}
