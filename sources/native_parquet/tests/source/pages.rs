//! Pages that the `parquet` crate does not write.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};

use crate::files::Folder;
use crate::scan::query;

/// A page of the first version. The encodings are those of the repetition and the definition levels.
pub fn plain_page(bytes: Vec<u8>, slots: usize, encodings: [Encoding; 2]) -> Page {
    Page::DataPage {
        buf: bytes.into(),
        num_values: slots as u32,
        encoding: Encoding::PLAIN,
        rep_level_encoding: encodings[0],
        def_level_encoding: encodings[1],
        statistics: None,
    }
}

/// Adds a chunk that claims `rows` rows. `column` declares its one leaf.
pub fn append_pages(
    group: &mut SerializedRowGroupWriter<File>,
    column: &str,
    rows: usize,
    pages: impl IntoIterator<Item = Page>,
) {
    append_chunk(group, leaf(column), rows, pages);
}

fn leaf(column: &str) -> ColumnDescPtr {
    let schema = parse_message_type(&format!("message m {{ {column} }}")).unwrap();
    SchemaDescriptor::new(schema.into()).column(0)
}

pub fn append_chunk(
    group: &mut SerializedRowGroupWriter<File>,
    column: ColumnDescPtr,
    rows: usize,
    pages: impl IntoIterator<Item = Page>,
) {
    let pages = pages.into_iter().map(|page| {
        let size = page.buffer().len();
        CompressedPage::new(page, size)
    });
    append_compressed(group, column, Compression::UNCOMPRESSED, rows, pages);
}

fn append_compressed(
    group: &mut SerializedRowGroupWriter<File>,
    column: ColumnDescPtr,
    codec: Compression,
    rows: usize,
    pages: impl IntoIterator<Item = CompressedPage>,
) {
    let (mut bytes, mut slots) = (TrackedWrite::new(Vec::new()), 0);
    for page in pages {
        slots += i64::from(page.num_values());
        SerializedPageWriter::new(&mut bytes)
            .write_page(page)
            .unwrap();
    }
    let bytes = Bytes::from(bytes.into_inner().unwrap());
    let metadata = ColumnChunkMetaData::builder(column)
        .set_encodings(vec![Encoding::PLAIN])
        .set_compression(codec)
        .set_num_values(slots)
        .set_total_compressed_size(bytes.len() as i64);
    let chunk = ColumnCloseResult {
        bytes_written: bytes.len() as u64,
        rows_written: rows as u64,
        metadata: metadata.build().unwrap(),
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    group.append_column(&bytes, chunk).unwrap();
}

#[test]
#[expect(deprecated, reason = "the earliest writers used BIT_PACKED")]
fn bit_packed_levels_start_at_the_most_significant_bit() {
    use Encoding::{BIT_PACKED, RLE};
    let read = |column, rows, levels: &[u8], slots, encodings| {
        let values = [1, 2, 3].map(i32::to_le_bytes);
        let page = plain_page([levels, values.as_flattened()].concat(), slots, encodings);
        let folder = Folder::new();
        query(folder.write_raw(column, |group| append_pages(group, column, rows, [page]))).rows()
    };
    let flat = read("optional int32 v;", 5, &[0b1100_1000], 5, [BIT_PACKED; 2]);
    assert_eq!(flat, ["1", "2", "null", "null", "3"]);

    // The repetition levels are 0 1 0 0 0, and the definition levels 2 2 0 1 2.
    let column = "optional group g { repeated int32 v; }";
    let repetitions: [(_, &[u8]); 2] =
        [(BIT_PACKED, &[0b0100_0000]), (RLE, &[2, 0, 0, 0, 3, 0b10])];
    let definitions: [(_, &[u8]); 2] = [
        (BIT_PACKED, &[0b1010_0001, 0b1000_0000]),
        (RLE, &[3, 0, 0, 0, 3, 0b0100_1010, 0b10]),
    ];
    for (first, repetitions) in repetitions {
        for (second, definitions) in definitions {
            let levels = [repetitions, definitions].concat();
            let rows = read(column, 4, &levels, 5, [first, second]);
            assert_eq!(rows, ["{v: [1, 2]}", "null", "{v: []}", "{v: [3]}"]);
        }
    }
}

#[test]
fn headers_of_any_length_are_read() {
    let folder = Folder::new();
    for length in [0, 100, 1000, 100_000] {
        let values = ["a", "b", "c"].map(|letter| letter.repeat(length));
        let values: ArrayRef = Arc::new(StringArray::from_iter_values(values));
        let properties = WriterProperties::builder()
            .set_write_page_header_statistics(true)
            .set_statistics_truncate_length(None)
            .set_write_batch_size(1)
            .set_data_page_row_count_limit(1);
        let path = folder.write_with("f", vec![("v", values.clone())], properties);
        assert_eq!(query(path).batch().column(0), &values);
    }
}

/// Old writers stored frames or bare blocks under the name that stands for Hadoop's framing.
#[test]
fn lz4_in_each_framing_must_have_the_size_in_its_header() {
    let plain = [1, 2, 3].map(i32::to_le_bytes).concat();
    let block = lz4_flex::block::compress(&plain);
    let sizes = [plain.len(), block.len()].map(|size| (size as u32).to_be_bytes());
    let mut frame = lz4_flex::frame::FrameEncoder::new(Vec::new());
    frame.write_all(&plain).unwrap();
    let (column, folder) = ("required int32 v;", Folder::new());
    for stored in [
        [sizes.as_flattened(), &block].concat(),
        frame.finish().unwrap(),
        block,
    ] {
        let read = |size| {
            let page = CompressedPage::new(plain_page(stored.clone(), 3, [Encoding::RLE; 2]), size);
            query(folder.write_raw(column, |group| {
                append_compressed(group, leaf(column), Compression::LZ4, 3, [page]);
            }))
        };
        assert_eq!(read(12).rows(), ["1", "2", "3"]);
        read(11).fails_with("invalid compressed data");
        read(13).fails_with("invalid compressed data");
    }
}

/// The footer has no histogram of levels here, so it only bounds the rows of a list.
#[test]
fn the_pages_of_a_list_must_have_the_rows_that_the_footer_claims() {
    // Two rows of two values each.
    let (repetitions, definitions, values) = (&[3, 0b1010][..], &[8, 1][..], &[0; 16][..]);
    let length = &[2, 0, 0, 0][..];
    let version_1 = [length, repetitions, length, definitions, values].concat();
    let version_2 = Page::DataPageV2 {
        buf: [repetitions, definitions, values].concat().into(),
        num_values: 4,
        encoding: Encoding::PLAIN,
        num_nulls: 0,
        num_rows: 2,
        def_levels_byte_len: 2,
        rep_levels_byte_len: 2,
        is_compressed: false,
        statistics: None,
    };
    let (column, folder) = ("repeated int32 v;", Folder::new());
    for page in [plain_page(version_1, 4, [Encoding::RLE; 2]), version_2] {
        let write = |claimed| {
            let pages = [page.clone(), page.clone()];
            folder.write_raw(column, |group| append_pages(group, column, claimed, pages))
        };
        assert_eq!(query(write(4)).columns(&[]).batch().num_rows(), 4);
        assert_eq!(query(write(4)).rows(), ["[0, 0]"; 4]);
        for claimed in [2, 3, 5] {
            let path = write(claimed);
            let message = format!("claims {claimed} rows, but its column 'v' has 4");
            query(&path).columns(&[]).fails_with(&message);
            query(&path).fails_with("rows than its row group");
        }
    }
}
