//! Seeded random columns of any shape and encoding, which must read as the `parquet` crate reads them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::{concat_batches, filter_record_batch};
use arrow::datatypes::{Field, Fields, Schema};
use fastrand::Rng;
use nativesource::predicate::{Comparison, Literal};
use nativesource::schema::convert;
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::Int32Type;
use parquet::file::properties::*;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use crate::files::Folder;
use crate::pages::{append_chunk, plain_page};
use crate::scan::{compare, query};

/// Stretches in which none, few, half, most or all are set.
fn flags(random: &mut Rng, length: usize) -> Vec<bool> {
    let mut flags = Vec::new();
    while flags.len() < length {
        let share = random.choice([0, 0, 1, 10, 19, 20]).unwrap();
        flags.extend((0..random.usize(1..length / 3 + 9)).map(|_| random.u8(..20) < share));
    }
    flags.truncate(length);
    flags
}

fn field(name: &str, array: &ArrayRef) -> Arc<Field> {
    Field::new(name, array.data_type().clone(), array.null_count() > 0).into()
}

struct Shapes {
    random: Rng,
    /// One makes every leaf an integer of 32 bits.
    leaf_kinds: u8,
}

impl Shapes {
    fn array(&mut self, length: usize, depth: u8) -> ArrayRef {
        let random = &mut self.random;
        let nulls = (random.u8(..4) > 0).then(|| flags(random, length));
        let nulls = nulls.map(|nulls| nulls.iter().map(|is_null| !is_null).collect());
        let kind = if depth == 0 { 0 } else { random.u8(..6) };
        let empty = flags(random, length).into_iter();
        let lengths = empty.map(|is_empty| if is_empty { 0 } else { random.usize(1..5) });
        let offsets = OffsetBuffer::<i32>::from_lengths(lengths);
        let elements = offsets[length] as usize;
        match kind {
            0 => self.leaf(length, nulls),
            1 | 2 => {
                let parts = (0..random.u8(1..4)).map(|_| self.array(length, depth - 1));
                Arc::new(structs(&["a", "b", "c"], parts.collect(), nulls))
            }
            3 | 4 => {
                let values = self.array(elements, depth - 1);
                Arc::new(ListArray::new(
                    field("element", &values),
                    offsets,
                    values,
                    nulls,
                ))
            }
            _ => {
                let keys = Arc::new(Int32Array::from_iter_values(0..elements as i32));
                let parts = vec![keys, self.array(elements, depth - 1)];
                let entries = structs(&["key", "value"], parts, None);
                let field = Field::new("entries", entries.data_type().clone(), false);
                Arc::new(MapArray::new(field.into(), offsets, entries, nulls, false))
            }
        }
    }

    fn leaf(&mut self, length: usize, nulls: Option<NullBuffer>) -> ArrayRef {
        let (kind, shift) = (self.random.u8(..self.leaf_kinds), self.random.u8(..64));
        let numbers = (0..length).map(|_| self.random.i64(..) >> shift);
        let values: ArrayRef = match kind {
            0 => Arc::new(Int32Array::from_iter_values(numbers.map(|n| n as i32))),
            1 => Arc::new(Int64Array::from_iter_values(numbers)),
            2 => Arc::new(Float64Array::from_iter_values(
                numbers.map(|n| n as f64 / 100.0),
            )),
            3 => Arc::new(Float32Array::from_iter_values(numbers.map(|n| n as f32))),
            4 => Arc::new(BooleanArray::from_iter(numbers.map(|n| Some(n % 3 == 0)))),
            5 => Arc::new(Decimal128Array::from_iter_values(numbers.map(i128::from))),
            6 => {
                let bytes = Vec::from_iter(numbers.flat_map(i64::to_be_bytes));
                Arc::new(FixedSizeBinaryArray::new(8, bytes.into(), None))
            }
            _ => {
                let text = |n: i64| format!("é{n}").repeat(n.rem_euclid(5) as usize);
                Arc::new(StringArray::from_iter_values(numbers.map(text)))
            }
        };
        make_array(
            values
                .to_data()
                .into_builder()
                .nulls(nulls)
                .build()
                .unwrap(),
        )
    }

    /// The first column selects rows: scattered, in runs, or none for a long way.
    fn columns(&mut self, rows: usize) -> Vec<(&'static str, ArrayRef)> {
        let rarity = self.random.choice([1, 1, 30]).unwrap();
        let wanted = flags(&mut self.random, rows).into_iter();
        let wanted = wanted.map(|flag| i32::from(flag && self.random.u8(..rarity) == 0));
        let wanted = Arc::new(Int32Array::from_iter_values(wanted));
        let [flat, nested] = [0, 3].map(|depth| self.array(rows, depth));
        vec![("wanted", wanted), ("flat", flat), ("nested", nested)]
    }
}

fn structs(names: &[&str], parts: Vec<ArrayRef>, nulls: Option<NullBuffer>) -> StructArray {
    let fields = names.iter().zip(&parts).map(|(name, a)| field(name, a));
    StructArray::new(Fields::from_iter(fields), parts, nulls)
}

fn properties(random: &mut Rng, columns: &[(&str, ArrayRef)]) -> WriterPropertiesBuilder {
    use Encoding::*;
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::ZSTD(Default::default()),
    ];
    let versions = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];
    let statistics = [EnabledStatistics::None, EnabledStatistics::Page];
    let page_rows = random.choice([7, 100, 1 << 20]).unwrap();
    let mut properties = WriterProperties::builder()
        .set_compression(random.choice(codecs).unwrap())
        .set_writer_version(random.choice(versions).unwrap())
        .set_statistics_enabled(random.choice(statistics).unwrap())
        .set_dictionary_page_size_limit(random.choice([200, 1 << 20]).unwrap())
        .set_write_batch_size(page_rows.min(1000))
        .set_data_page_row_count_limit(page_rows);
    let schema = Schema::new(Fields::from_iter(columns.iter().map(|(n, a)| field(n, a))));
    for leaf in ArrowSchemaConverter::new()
        .convert(&schema)
        .unwrap()
        .columns()
    {
        let encodings: &[_] = match leaf.physical_type() {
            Physical::BOOLEAN => &[PLAIN, RLE],
            Physical::INT32 | Physical::INT64 => &[PLAIN, DELTA_BINARY_PACKED, BYTE_STREAM_SPLIT],
            Physical::FLOAT | Physical::DOUBLE => &[PLAIN, BYTE_STREAM_SPLIT, ALP],
            Physical::BYTE_ARRAY => &[PLAIN, DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY],
            _ => &[PLAIN, DELTA_BYTE_ARRAY, BYTE_STREAM_SPLIT],
        };
        properties = properties
            .set_column_encoding(leaf.path().clone(), *random.choice(encodings).unwrap())
            .set_column_dictionary_enabled(leaf.path().clone(), random.bool());
    }
    properties
}

/// Compares all rows, and the wanted ones, with those that the `parquet` crate finds in `model`.
fn check(path: &Path, model: &Path, seed: u64) {
    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(model).unwrap()).unwrap();
    let schema = reader.schema().clone();
    let batches = Vec::from_iter(reader.build().unwrap().map(Result::unwrap));
    let all = concat_batches(&schema, &batches).unwrap();
    let wanted = arrow::compute::kernels::cmp::eq(all.column(0), &Int32Array::new_scalar(1));
    let selected = filter_record_batch(&all, &wanted.unwrap()).unwrap();
    let selection = query(path).filter(compare("wanted", Comparison::Equal, Literal::Long(1)));
    for (found, expected) in [(query(path).batch(), all), (selection.batch(), selected)] {
        assert_eq!(found.num_columns(), expected.num_columns());
        for (found, expected) in found.columns().iter().zip(expected.columns()) {
            let expected = convert(expected, found.data_type()).unwrap();
            assert!(found == &expected, "seed {seed}: {}", found.data_type());
        }
    }
}

fn write_random(folder: &Folder, seed: u64, rows: usize) -> PathBuf {
    let random = Rng::with_seed(seed);
    let mut shapes = Shapes {
        random,
        leaf_kinds: 9,
    };
    let columns = shapes.columns(rows);
    let properties = properties(&mut shapes.random, &columns);
    folder.write_with(&format!("{seed}.f"), columns, properties)
}

#[test]
fn columns_of_any_shape_and_encoding() {
    let folder = Folder::new();
    // The large files have several batches, and pages of more levels than are decoded at once.
    let rows = |seed| {
        if seed % 20 == 0 {
            40_000
        } else {
            1 + seed as usize * 3
        }
    };
    let paths = Vec::from_iter((0..300).map(|seed| write_random(&folder, seed, rows(seed))));
    paths
        .iter()
        .zip(0..)
        .for_each(|(path, seed)| check(path, path, seed));
}

#[test]
fn damage_gives_an_error_or_valid_arrays() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(1));
    let mut paths = Vec::new();
    for seed in 0..60 {
        let whole = fs::read(write_random(&folder, seed, 100)).unwrap();
        let metadata = SerializedFileReader::new(bytes::Bytes::from(whole.clone())).unwrap();
        let end = 4 + metadata.metadata().row_group(0).compressed_size() as usize;
        for copy in 0..30 {
            let mut bytes = whole.clone();
            bytes[random.usize(4..end)] = random.u8(..);
            paths.push(folder.as_ref().join(format!("{seed}.{copy}")));
            fs::write(&paths[paths.len() - 1], bytes).unwrap();
        }
    }
    let failures = paths
        .iter()
        .filter(|path| query(path).partitions().is_err());
    assert!(failures.count() > 300);
}

/// A page of 32-bit integers, with a run for each level.
fn page(
    version: WriterVersion,
    column: &ColumnDescriptor,
    slots: &[(i16, i16)],
    values: &mut &[i32],
) -> Page {
    let (mut bytes, length) = (Vec::new(), 2 * slots.len() as u32);
    let (repetitions, definitions): (Vec<_>, Vec<_>) = slots.iter().copied().unzip();
    let count = definitions
        .iter()
        .filter(|&&d| d == column.max_def_level())
        .count();
    for (levels, highest) in [
        (repetitions, column.max_rep_level()),
        (definitions, column.max_def_level()),
    ] {
        if highest > 0 {
            if version == WriterVersion::PARQUET_1_0 {
                bytes.extend(length.to_le_bytes());
            }
            bytes.extend(levels.iter().flat_map(|&level| [2, level as u8]));
        }
    }
    let values = values.split_off(..count).unwrap();
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    match version {
        WriterVersion::PARQUET_1_0 => plain_page(bytes, slots.len(), [Encoding::RLE; 2]),
        WriterVersion::PARQUET_2_0 => Page::DataPageV2 {
            buf: bytes.into(),
            num_values: slots.len() as u32,
            encoding: Encoding::PLAIN,
            num_nulls: (slots.len() - count) as u32,
            num_rows: slots.iter().filter(|slot| slot.0 == 0).count() as u32,
            def_levels_byte_len: length * u32::from(column.max_def_level() > 0),
            rep_levels_byte_len: length * u32::from(column.max_rep_level() > 0),
            is_compressed: false,
            statistics: None,
        },
    }
}

/// Copies a file of 32-bit integers, and ends each page at any slot.
fn cut_anywhere(from: &Path, to: &Path, version: WriterVersion, random: &mut Rng) {
    let file = SerializedFileReader::new(File::open(from).unwrap()).unwrap();
    let (group, schema) = (
        file.get_row_group(0).unwrap(),
        file.metadata().file_metadata(),
    );
    let (rows, schema) = (schema.num_rows() as usize, schema.schema_descr());
    let (output, root) = (File::create(to).unwrap(), schema.root_schema_ptr());
    let mut writer = SerializedFileWriter::new(output, root, Arc::default()).unwrap();
    let mut copy = writer.next_row_group().unwrap();
    for (at, column) in schema.columns().iter().enumerate() {
        let mut reader = get_typed_column_reader::<Int32Type>(group.get_column_reader(at).unwrap());
        let (mut repetitions, mut definitions, mut values) = (vec![], vec![], vec![]);
        let read = reader.read_records(
            rows,
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        );
        let level = |levels: &[i16], slot| levels.get(slot).copied().unwrap_or(0);
        let slots =
            (0..read.unwrap().2).map(|at| (level(&repetitions, at), level(&definitions, at)));
        let (slots, longest) = (Vec::from_iter(slots), random.choice([2, 9, 200]).unwrap());
        let (mut slots, mut values, mut pages) = (&slots[..], &values[..], Vec::new());
        while !slots.is_empty() {
            let slots = slots.split_off(..random.usize(1..=longest).min(slots.len()));
            pages.push(page(version, column, slots.unwrap(), &mut values));
        }
        append_chunk(&mut copy, column.clone(), rows, pages);
    }
    copy.close().unwrap();
    writer.close().unwrap();
}

#[test]
fn pages_that_end_within_rows() {
    let folder = Folder::new();
    let write = |seed| {
        let random = Rng::with_seed(seed);
        let mut shapes = Shapes {
            random,
            leaf_kinds: 1,
        };
        let rows = if seed % 25 == 0 { 9000 } else { 300 };
        let whole = folder.write("whole", shapes.columns(rows));
        [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0].map(|version| {
            let path = folder.as_ref().join(format!("{seed}.{}", version.as_num()));
            cut_anywhere(&whole, &path, version, &mut shapes.random);
            path
        })
    };
    for ([first, second], seed) in Vec::from_iter((0..100).map(write)).iter().zip(0..) {
        check(first, first, seed);
        check(second, first, seed);
    }
}

#[test]
fn levels_that_make_no_sense_are_refused() {
    let column = "optional group g { repeated group e { required int32 a; required int32 b; } }";
    let schema = parse_message_type(&format!("message m {{ {column} }}")).unwrap();
    let (schema, folder) = (SchemaDescriptor::new(schema.into()), Folder::new());
    let read = |leaves: [&[(i16, i16)]; 2]| {
        query(folder.write_raw(column, |group| {
            for (leaf, slots) in schema.columns().iter().zip(leaves) {
                let page = page(WriterVersion::PARQUET_1_0, leaf, slots, &mut &[1, 2, 3][..]);
                append_chunk(group, leaf.clone(), 2, [page]);
            }
        }))
    };
    let sound = &[(0, 2), (1, 2), (0, 1)][..];
    assert_eq!(
        read([sound; 2]).rows(),
        ["{e: [{a: 1, b: 1}, {a: 2, b: 2}]}", "{e: []}"]
    );
    // DuckDB writes a null array of a fixed size with a slot for each element.
    let padded = read([&[(0, 0), (1, 0), (0, 2)]; 2]);
    assert_eq!(padded.rows(), ["null", "{e: [{a: 1, b: 1}]}"]);
    for other in [
        &[(0, 1), (0, 2), (1, 2)][..],
        &[(0, 2), (1, 2), (0, 0)],
        &[(0, 2), (0, 1)],
    ] {
        read([sound, other]).fails_with("the fields of a struct disagree");
    }
    for slots in [[(0, 1), (1, 2), (0, 2)], [(0, 2), (1, 1), (0, 2)]] {
        read([&slots; 2]).fails_with("go on with a list that is empty or null");
    }
    read([&[(0, 3), (0, 2)]; 2]).fails_with("a page has the level 3");
    read([&[(1, 2), (0, 2), (0, 2)]; 2]).fails_with("starts in the middle of a row");
}
