//! The encoding ALP, whose decoder the `parquet` crate offers only as a reader of whole columns.

use bytes::Bytes;
use nativesource::{Result, ensure};
use parquet::basic::{Encoding, Repetition};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{DataType, SliceAsBytes};
use parquet::errors::Result as CrateResult;
use parquet::schema::types::{ColumnDescriptor, Type};

use super::pages::PAGE_TOO_SHORT;
use super::transcode::Transcoder;

pub(super) struct Alp<T: DataType>(ColumnReaderImpl<T>);

impl<T: DataType> Alp<T> {
    /// The values, of which there are at most `slots`, become the only page of a column without levels.
    pub fn new(values: Bytes, slots: u32) -> Result<Self> {
        let column = Type::primitive_type_builder("value", T::get_physical_type());
        let column = column.with_repetition(Repetition::REQUIRED).build()?;
        let column = ColumnDescriptor::new(column.into(), 0, 0, "value".into());
        let page = OnePage(Some(Page::DataPage {
            buf: values,
            num_values: slots,
            encoding: Encoding::ALP,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        }));
        Ok(Self(ColumnReaderImpl::new(column.into(), Box::new(page))))
    }
}

impl<T: DataType> Transcoder for Alp<T> {
    fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut values = Vec::with_capacity(count);
        self.0.read_records(count, None, None, &mut values)?;
        ensure!(values.len() == count, PAGE_TOO_SHORT);
        Ok(T::T::slice_as_bytes(&values).to_vec())
    }
}

struct OnePage(Option<Page>);

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> CrateResult<Option<Page>> {
        Ok(self.0.take())
    }

    fn peek_next_page(&mut self) -> CrateResult<Option<PageMetadata>> {
        Ok(self.0.as_ref().map(|page| PageMetadata {
            num_rows: None,
            num_levels: Some(page.num_values() as usize),
            is_dict: false,
        }))
    }

    fn skip_next_page(&mut self) -> CrateResult<()> {
        self.get_next_page().map(drop)
    }
}

impl Iterator for OnePage {
    type Item = CrateResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}
