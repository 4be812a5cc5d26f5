//! Written files, read back by the `parquet` crate's own reader.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::concat_batches;
use arrow::datatypes::*;
use fastrand::Rng;
use nativesource::Metric;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::{ColumnOrder, Encoding};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use crate::files::{Folder, longs};
use crate::scan::query;
use crate::writing::{assert_fails, batch, write_file};

fn footer(path: &Path) -> ParquetMetaData {
    let file = File::open(path).unwrap();
    ParquetMetaDataReader::new()
        .parse_and_finish(&file)
        .unwrap()
}

fn read_back(path: &Path, schema: SchemaRef) -> RecordBatch {
    let options = ArrowReaderOptions::new().with_schema(schema.clone());
    let reader =
        ParquetRecordBatchReaderBuilder::try_new_with_options(File::open(path).unwrap(), options);
    let batches: Vec<_> = reader
        .unwrap()
        .build()
        .unwrap()
        .map(Result::unwrap)
        .collect();
    concat_batches(&schema, &batches).unwrap()
}

/// A column of a random type. Null lists cover elements, and null structs have values within.
fn column(
    random: &mut Rng,
    name: &str,
    rows: usize,
    depth: u8,
    is_nullable: bool,
) -> (Field, ArrayRef) {
    let null_share = random.choice([0, 1, 7, 8]).unwrap();
    let nulls =
        is_nullable.then(|| NullBuffer::from_iter((0..rows).map(|_| random.u8(..8) >= null_share)));
    let (spread, mut value) = (random.choice([0, 2, 200, i32::MAX]).unwrap(), 0);
    let stickiness = random.choice([1, 40]).unwrap();
    let numbers = Int32Array::from_iter_values((0..rows).map(|_| {
        if random.u8(..stickiness) == 0 {
            value = random.i32(-spread..=spread);
        }
        value
    }));
    let offsets = OffsetBuffer::from_lengths((0..rows).map(|_| random.usize(..4)));
    let elements = offsets[rows] as usize;
    let kind = random.u8(..if depth == 0 { 16 } else { 28 });
    let mut child = |name, rows, may_be_nullable: bool| {
        let is_nullable = may_be_nullable && random.bool();
        column(random, name, rows, depth - 1, is_nullable)
    };
    let decimals = |factor: i128, precision| {
        let values = numbers.unary::<_, Decimal128Type>(|n| i128::from(n / 4) * factor);
        Arc::new(values.with_precision_and_scale(precision, 2).unwrap())
    };
    let padding = if kind == 7 { "é" } else { "" };
    let text = |n: &i32| format!("{}{n}", padding.repeat(n.unsigned_abs() as usize % 45));
    let array: ArrayRef = match kind {
        0 => Arc::new(BooleanArray::from_unary(&numbers, |n| n > 0)),
        1 => Arc::new(numbers.unary::<_, Int8Type>(|n| n as i8)),
        2 => Arc::new(numbers.unary::<_, Int64Type>(|n| i64::from(n) << 31)),
        3 => Arc::new(numbers.unary::<_, Float32Type>(|n| f32::from_bits(n as u32))),
        4 => decimals(1, 9),
        5 => decimals(1 << 28, 18),
        6 => decimals(1 << 50, 25),
        7 | 8 => Arc::new(StringArray::from_iter_values(
            numbers.values().iter().map(text),
        )),
        9 => Arc::new(numbers.unary::<_, TimestampNanosecondType>(|n| i64::from(n) << 31)),
        10 => Arc::new(numbers.unary::<_, Time32MillisecondType>(|n| n.rem_euclid(86_400_000))),
        11 => Arc::new(numbers.unary::<_, DurationNanosecondType>(i64::from)),
        12 => {
            let from_bits = <Float16Type as ArrowPrimitiveType>::Native::from_bits;
            Arc::new(numbers.unary::<_, Float16Type>(|n| from_bits(n as u16)))
        }
        13 => {
            let values = numbers.unary::<_, Decimal256Type>(|n| i256::from(n) << 130);
            Arc::new(values.with_precision_and_scale(50, 2).unwrap())
        }
        14 | 15 => {
            let repeats = if kind == 14 { 1 } else { 20 };
            let values = numbers
                .values()
                .iter()
                .map(|n| n.to_be_bytes().repeat(repeats));
            let values = values.map(Some);
            Arc::new(
                FixedSizeBinaryArray::try_from_sparse_iter_with_size(values, 4 * repeats as i32)
                    .unwrap(),
            )
        }
        26.. => {
            let (element, values) = child("element", rows * 3, true);
            Arc::new(FixedSizeListArray::new(element.into(), 3, values, None))
        }
        16..19 => {
            let (element, values) = child("element", elements, true);
            Arc::new(ListArray::new(element.into(), offsets, values, None))
        }
        19..23 => {
            let (fields, arrays): (Vec<_>, _) = ["a", "b"]
                .map(|name| child(name, rows, true))
                .into_iter()
                .unzip();
            Arc::new(StructArray::new(fields.into(), arrays, None))
        }
        _ => {
            let (key, value) = (
                child("key", elements, false),
                child("value", elements, true),
            );
            let entries = StructArray::new(vec![key.0, value.0].into(), vec![key.1, value.1], None);
            let field = Field::new("key_value", entries.data_type().clone(), false);
            Arc::new(MapArray::new(field.into(), offsets, entries, None, false))
        }
    };
    let array = make_array(array.to_data().into_builder().nulls(nulls).build().unwrap());
    (
        Field::new(name, array.data_type().clone(), is_nullable),
        array,
    )
}

#[test]
fn random_columns_read_back_equal() {
    const ROWS: usize = 400;
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let columns = [("x", true), ("y", false)]
            .map(|(name, nullable)| column(random, name, ROWS, 3, nullable));
        let (fields, arrays): (Vec<_>, _) = columns.into_iter().unzip();
        let whole = RecordBatch::try_new(Schema::new(fields).into(), arrays).unwrap();
        let cut = random.usize(1..ROWS);
        let mut any = |values: &[&'static str]| values[random.usize(..values.len())];
        let options = [
            (
                "compression",
                any(&["none", "snappy", "gzip", "zstd", "lz4", "lz4_raw", "brotli"]),
            ),
            ("parquet.block.size", any(&["20000", "90000000"])),
            ("parquet.page.size", any(&["300", "1000000"])),
            ("parquet.page.row.count.limit", any(&["37", "20000"])),
            ("parquet.dictionary.page.size", any(&["200", "1000000"])),
        ];
        write_file(
            &path,
            &[whole.slice(0, cut), whole.slice(cut, ROWS - cut)],
            &options,
        )
        .unwrap();
        assert!(read_back(&path, whole.schema()) == whole, "seed {seed}");
        let fields = whole
            .schema_ref()
            .fields()
            .iter()
            .map(|field| field.as_ref().clone());
        assert!(
            query(&path).fields(fields.collect()).batch() == whole,
            "seed {seed}"
        );
    }
}

#[test]
fn dictionary_indices_of_each_width_are_packed() {
    let folder = Folder::new();
    let (path, mut random) = (folder.as_ref().join("f"), Rng::with_seed(1));
    for width in 0..=18 {
        let values = (0..1 << width).flat_map(|n| [n, random.i64(0..=n)]);
        let written = [batch(vec![("v", longs(values.chain([0; 3])))])];
        write_file(
            &path,
            &written,
            &[("parquet.dictionary.page.size", "9000000")],
        )
        .unwrap();
        assert!(
            read_back(&path, written[0].schema()) == written[0],
            "width {width}"
        );
        let encodings = Vec::from_iter(footer(&path).row_group(0).column(0).encodings());
        assert!(
            encodings.contains(&Encoding::RLE_DICTIONARY),
            "width {width}"
        );
    }
}

#[test]
fn a_large_page_of_hadoop_lz4_is_read_back() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    let text = StringArray::from_iter_values((0..9000).map(|n| format!("{n:50}")));
    let written = [batch(vec![("v", Arc::new(text))])];
    write_file(&path, &written, &[("compression", "lz4")]).unwrap();
    assert!(query(&path).batch() == written[0]);
}

#[test]
fn float_bounds_cover_both_zeros_and_are_left_out_for_nan() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    let bounds = |values: Vec<f64>| {
        write_file(
            &path,
            &[batch(vec![("v", Arc::new(Float64Array::from(values)))])],
            &[],
        )
        .unwrap();
        let footer = footer(&path);
        let order = footer.file_metadata().column_order(0);
        assert!(matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_)));
        let chunk = footer.row_group(0).column(0);
        let statistics = chunk.statistics().unwrap();
        let bounds = statistics.min_bytes_opt().zip(statistics.max_bytes_opt());
        assert_eq!(chunk.column_index_offset().is_some(), bounds.is_some());
        let number = |bytes: &[u8]| f64::from_le_bytes(bytes.try_into().unwrap());
        format!("{:?}", bounds.map(|(min, max)| (number(min), number(max))))
    };
    assert_eq!(bounds(vec![0.0, 2.0]), "Some((-0.0, 2.0))");
    assert_eq!(bounds(vec![-0.0, -2.0]), "Some((-2.0, 0.0))");
    assert_eq!(bounds(vec![1.0, f64::NAN]), "None");
    assert_eq!(bounds(vec![1.0, -f64::NAN]), "None");
}

#[test]
fn row_groups_stay_within_the_block_size() {
    let folder = Folder::new();
    let (path, mut random) = (folder.as_ref().join("f"), Rng::with_seed(1));
    let written = [batch(vec![(
        "v",
        longs((0..500_000).map(|_| random.i64(..))),
    )])];
    let task = write_file(&path, &written, &[("parquet.block.size", "1000000")]).unwrap();
    let footer = footer(&path);
    let sizes = Vec::from_iter(
        footer
            .row_groups()
            .iter()
            .map(|group| group.compressed_size()),
    );
    assert!(
        sizes.len() <= 5 && sizes.iter().all(|&size| size < 1_130_000),
        "{sizes:?}"
    );
    let total = |name| task.counter(&Metric::count(name, "")).total();
    assert_eq!(total("row_groups_written"), sizes.len() as u64);
    assert_eq!(total("bytes_written"), path.metadata().unwrap().len());
}

#[test]
fn what_cannot_be_written_is_refused_by_name() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    let ids = [batch(vec![("id", longs([1]))])];
    for (option, value, message) in [
        ("compression", "lzo", "'compression' must be one of: none"),
        (
            "parquet.block.size",
            "0",
            "'parquet.block.size' must be a whole number",
        ),
        ("writeLegacyFormat", "true", "set 'writeLegacyFormat'"),
        (
            "spark.sql.parquet.writeLegacyFormat",
            "true",
            "set 'writeLegacyFormat'",
        ),
        (
            "parquet.encryption.footer.key",
            "k",
            "encrypted files cannot be written",
        ),
        (
            "sparkSchema",
            "id BIGINT",
            "'sparkSchema': it is not Spark's JSON",
        ),
        (
            "sparkSchema",
            r#"{"fields":[{"name":"id","type":"string"}]}"#,
            "has other columns",
        ),
    ] {
        assert_fails(write_file(&path, &ids, &[(option, value)]), message);
    }
    let wide = Decimal128Array::from(vec![1 << 40]).with_precision_and_scale(5, 0);
    let wide = RecordBatch::try_from_iter([("v", Arc::new(wide.unwrap()) as _)]).unwrap();
    assert_fails(
        write_file(&path, &[wide], &[]),
        "column 'v': it holds a decimal of more than 5 digits",
    );
    for (array, message) in [
        (
            new_null_array(&DataType::Interval(IntervalUnit::MonthDayNano), 1),
            "'v': Parquet has no type",
        ),
        (
            Arc::new(StructArray::new_empty_fields(1, None)),
            "'v': Parquet needs at least one field",
        ),
    ] {
        assert_fails(
            write_file(&path, &[batch(vec![("v", array)])], &[]),
            message,
        );
    }
    let twice = batch(vec![("v", longs([1])), ("v", longs([2]))]);
    assert_fails(write_file(&path, &[twice], &[]), "two columns named 'v'");
}
