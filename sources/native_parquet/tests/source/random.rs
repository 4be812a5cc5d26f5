//! Seeded random files and predicates. A filtered scan must give what the SDK's evaluator keeps of
//! the values that were written.

use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::*;
use fastrand::Rng;
use nativesource::predicate::{Comparison, Expression, Filter, Literal};
use nativesource::schema::convert;
use parquet::basic::Compression;
use parquet::file::properties::*;

use crate::arrow_types::extension;
use crate::files::{Folder, longs};
use crate::scan::{Query, column, query};
use crate::writing::write_file;

const ROWS: usize = 700;
const FLOATS: [f64; 9] = [
    f64::NEG_INFINITY,
    -2.5,
    -0.0,
    0.0,
    1.0,
    7.5,
    f64::INFINITY,
    f64::NAN,
    -f64::NAN,
];
const INTEGERS: [i64; 9] = [
    i32::MIN as i64,
    -300,
    -1,
    0,
    1,
    2,
    255,
    70_000,
    i32::MAX as i64,
];
const UNSIGNED: [u32; 9] = [0, 1, 2, 9, 255, 1 << 30, 1 << 31, u32::MAX - 1, u32::MAX];
const FILTERED: [&str; 16] = [
    "int", "uint", "ulong", "float", "double", "text", "bytes", "cents", "wide", "millis", "flag",
    "s.int", "nanos", "time", "clock", "uuid",
];

fn text(rank: usize) -> String {
    let long = "é".repeat(40);
    [
        "",
        "a",
        "abcdefgh",
        "abcdefghijklmnopqrstu",
        "b",
        "é",
        &long,
        "\u{fffd}",
        "😀😀",
    ][rank]
        .into()
}

fn bytes(rank: usize) -> Vec<u8> {
    let all: [&[u8]; 9] = [
        b"",
        b"\0",
        b"\0\0",
        b"a",
        b"\x7f\xff\xff\xff",
        b"\x80",
        b"\xfe\xff\xff\xff",
        b"\xff\xff\xff",
        b"\xff\xff\xff\xff\x01",
    ];
    all[rank].into()
}

fn uuid(rank: usize) -> [u8; 16] {
    (u128::from(UNSIGNED[rank]) << 96 | rank as u128).to_be_bytes()
}

/// Within a day, even in milliseconds.
fn time(rank: usize) -> i64 {
    i64::from(UNSIGNED[rank] >> 6)
}

/// Ranks among a column's nine values, in stretches, so that the statistics of pages differ.
fn ranks(random: &mut Rng) -> Vec<Option<usize>> {
    let has_nulls = random.u8(..4) > 0;
    let mut ranks = Vec::new();
    while ranks.len() < ROWS {
        let (low, spread) = (random.usize(..9), [1, 1, 2, 9][random.usize(..4)]);
        let null_share = if has_nulls {
            [0, 0, 1, 4][random.usize(..4)]
        } else {
            0
        };
        for _ in 0..random.usize(1..120) {
            ranks.push((random.u8(..4) >= null_share).then(|| (low + random.usize(..spread)) % 9));
        }
    }
    ranks.truncate(ROWS);
    ranks
}

fn array<A: FromIterator<Option<T>>, T>(random: &mut Rng, value: impl Fn(usize) -> T) -> A {
    ranks(random)
        .into_iter()
        .map(|rank| rank.map(&value))
        .collect()
}

pub fn columns(r: &mut Rng) -> Vec<(&'static str, ArrayRef)> {
    let decimals = |r: &mut Rng, factor: i128, precision| {
        let values: Decimal128Array = array(r, |at| i128::from(INTEGERS[at]) * factor);
        Arc::new(values.with_precision_and_scale(precision, 2).unwrap())
    };
    let integers = |r: &mut Rng| Arc::new(array::<Int32Array, _>(r, |at| INTEGERS[at] as i32));
    let nested = StructArray::new(
        vec![Field::new("int", DataType::Int32, true)].into(),
        vec![integers(r)],
        Some(ranks(r).iter().map(Option::is_some).collect()),
    );
    let lists = ranks(r)
        .into_iter()
        .map(|rank| rank.map(|n| (0..n as i32 % 4).map(Some)));
    let uuids = ranks(r).into_iter().map(|rank| rank.map(uuid));
    let uuids = FixedSizeBinaryArray::try_from_sparse_iter_with_size(uuids, 16).unwrap();
    let pairs = ranks(r)
        .into_iter()
        .map(|rank| rank.map(|n| [Some(n as i32), (n > 3).then_some(1)]));
    let huge: Decimal256Array = array(r, |at| i256::from(INTEGERS[at]) << 200);
    let half = <Float16Type as ArrowPrimitiveType>::Native::from_f64;
    vec![
        (
            "nanos",
            Arc::new(
                array::<TimestampNanosecondArray, _>(r, |at| INTEGERS[at]).with_timezone("+02:00"),
            ),
        ),
        ("time", Arc::new(array::<Time64NanosecondArray, _>(r, time))),
        (
            "clock",
            Arc::new(array::<Time32MillisecondArray, _>(r, |at| time(at) as i32)),
        ),
        (
            "wait",
            Arc::new(array::<DurationSecondArray, _>(r, |at| INTEGERS[at])),
        ),
        (
            "half",
            Arc::new(array::<Float16Array, _>(r, |at| half(FLOATS[at]))),
        ),
        (
            "huge",
            Arc::new(huge.with_precision_and_scale(76, 3).unwrap()),
        ),
        ("uuid", Arc::new(uuids)),
        (
            "pairs",
            Arc::new(FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(
                pairs, 2,
            )),
        ),
        ("id", longs(0..ROWS as i64)),
        ("int", integers(r)),
        (
            "tiny",
            Arc::new(array::<Int8Array, _>(r, |at| INTEGERS[at] as i8)),
        ),
        (
            "ubyte",
            Arc::new(array::<UInt8Array, _>(r, |at| UNSIGNED[at] as u8)),
        ),
        (
            "uint",
            Arc::new(array::<UInt32Array, _>(r, |at| UNSIGNED[at])),
        ),
        (
            "ulong",
            Arc::new(array::<UInt64Array, _>(r, |at| {
                u64::from(UNSIGNED[at]) << 32
            })),
        ),
        (
            "float",
            Arc::new(array::<Float32Array, _>(r, |at| FLOATS[at] as f32)),
        ),
        (
            "double",
            Arc::new(array::<Float64Array, _>(r, |at| FLOATS[at])),
        ),
        ("text", Arc::new(array::<StringArray, _>(r, text))),
        ("bytes", Arc::new(array::<BinaryArray, _>(r, bytes))),
        ("cents", decimals(r, 1, 12)),
        ("wide", decimals(r, 1 << 60, 30)),
        (
            "millis",
            Arc::new(array::<TimestampMillisecondArray, _>(r, |at| INTEGERS[at])),
        ),
        ("flag", Arc::new(array::<BooleanArray, _>(r, |at| at > 4))),
        ("s", Arc::new(nested)),
        (
            "list",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists)),
        ),
    ]
}

pub fn properties(random: &mut Rng) -> WriterPropertiesBuilder {
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::ZSTD(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
    ];
    let statistics = [
        EnabledStatistics::None,
        EnabledStatistics::Chunk,
        EnabledStatistics::Page,
    ];
    let page_rows = random.usize(5..150);
    WriterProperties::builder()
        .set_compression(random.choice(codecs).unwrap())
        .set_writer_version(
            random
                .choice([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0])
                .unwrap(),
        )
        .set_statistics_enabled(statistics[random.usize(..8).min(2)])
        .set_dictionary_enabled(random.u8(..3) > 0)
        .set_dictionary_page_size_limit(random.choice([20, 1 << 20]).unwrap())
        .set_max_row_group_row_count(random.choice([60, 250, ROWS]))
        .set_write_batch_size(random.usize(1..=page_rows))
        .set_data_page_row_count_limit(page_rows)
        .set_data_page_size_limit(random.usize(40..2000))
        .set_statistics_truncate_length(Some(random.usize(1..9)))
        .set_column_index_truncate_length(Some(random.usize(1..9)))
}

fn literal(random: &mut Rng, name: &str) -> Expression {
    let (at, nudge) = (random.usize(..9), random.i64(-1..=1) * random.i64(0..=1));
    let decimal = |unscaled, precision, scale| Literal::Decimal {
        unscaled,
        precision,
        scale,
    };
    Expression::Literal(match name {
        _ if random.u8(..15) == 0 => Literal::Null,
        "uint" => Literal::Long(i64::from(UNSIGNED[at]) + nudge),
        "ulong" => decimal((i128::from(UNSIGNED[at]) << 32) + i128::from(nudge), 20, 0),
        "float" => Literal::Float(FLOATS[1 + at % 5] as f32),
        "double" => Literal::Double(FLOATS[1 + at % 5] + nudge as f64),
        "text" => Literal::String(text(at).chars().take(random.usize(1..50)).collect()),
        "bytes" => Literal::Binary(bytes(at)),
        "cents" => decimal((INTEGERS[at] + nudge).into(), 12, random.i8(1..=3)),
        "wide" => decimal(i128::from(INTEGERS[at]) << 60, 30, 2),
        "millis" => Literal::TimestampNtz(INTEGERS[at] * 1000 + nudge),
        "nanos" if random.u8(..4) == 0 => Literal::Timestamp(INTEGERS[at] / 1000 + nudge),
        "nanos" => Literal::TimestampIn(TimeUnit::Nanosecond, INTEGERS[at] + nudge),
        "time" => Literal::Time(TimeUnit::Nanosecond, time(at) + nudge.abs()),
        "clock" => Literal::Time(TimeUnit::Millisecond, time(at) + nudge.abs()),
        "uuid" => Literal::Uuid(
            u128::from_be_bytes(uuid(at))
                .wrapping_add_signed(nudge.into())
                .to_be_bytes(),
        ),
        "flag" => Literal::Boolean(random.bool()),
        _ => Literal::Long(INTEGERS[at] + nudge),
    })
}

pub fn predicate(random: &mut Rng, depth: u8) -> Expression {
    use Comparison::*;
    let name = random.choice(FILTERED).unwrap();
    let comparisons = [
        Equal,
        NotEqual,
        NullSafeEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
    ];
    let comparison = random.choice(comparisons).unwrap();
    let kind = random.u8(..if depth == 0 { 8 } else { 14 });
    let mut child = || Box::new(predicate(random, depth - 1));
    match kind {
        8 | 9 => Expression::Not(child()),
        10 | 11 => Expression::And(child(), child()),
        12 | 13 => Expression::Or(child(), child()),
        0 => Expression::IsNull(column(name)),
        1 => Expression::IsNotNull(column(name)),
        2 => Expression::In(
            column(name),
            (0..random.u8(1..4))
                .map(|_| literal(random, name))
                .collect(),
        ),
        3 => {
            let search = [
                Expression::StartsWith,
                Expression::EndsWith,
                Expression::Contains,
            ];
            search[random.usize(..3)](column("text"), literal(random, "text").into())
        }
        4 => Expression::Compare(comparison, literal(random, name).into(), column(name)),
        _ => Expression::Compare(comparison, column(name), literal(random, name).into()),
    }
}

/// The file has plain bytes where the predicates want a UUID.
pub fn with_uuid(scan: Query) -> Query {
    let own = scan.schema().unwrap();
    let fields = own
        .fields()
        .iter()
        .map(|field| match field.name().as_str() {
            "uuid" => extension("uuid", DataType::FixedSizeBinary(16), "arrow.uuid", ""),
            _ => field.as_ref().clone(),
        });
    scan.fields(fields.collect())
}

#[test]
fn scans_return_the_rows_that_match() {
    let folder = Folder::new();
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let written = columns(random);
        let path = folder.write_with("f", written.clone(), properties(random));
        let all = query(path).with_arrow_types().option(
            "partitionBytes",
            ["1", "9000", "9000000"][random.usize(..3)],
        );

        let all = with_uuid(all);
        let schema = all.schema().unwrap();
        let declared = written.iter().zip(schema.fields());
        let declared =
            declared.map(|((_, array), field)| convert(array, field.data_type()).unwrap());
        let expected = RecordBatch::try_new(schema.clone(), declared.collect()).unwrap();
        assert_eq!(all.batch(), expected, "seed {seed}");

        // Every other file is one of our own, so that our statistics are tested as well.
        if seed % 2 == 1 {
            let rows = random.usize(5..150).to_string();
            let options = [
                ("parquet.page.row.count.limit", &*rows),
                (
                    "parquet.block.size",
                    random.choice(["9000", "9000000"]).unwrap(),
                ),
            ];
            write_file(
                &folder.as_ref().join("f"),
                std::slice::from_ref(&expected),
                &options,
            )
            .unwrap();
            assert_eq!(all.batch(), expected, "seed {seed}");
        }

        for _ in 0..30 {
            let predicates: Vec<_> = (0..random.u8(1..3)).map(|_| predicate(random, 2)).collect();
            let scan = predicates
                .iter()
                .cloned()
                .fold(all.clone(), |q, p| q.filter(p));
            let filter = Filter::new(&predicates, &schema).unwrap();
            let is_equal = scan.batch() == filter.apply(&expected).unwrap();
            assert!(is_equal, "seed {seed}: {predicates:?}");
        }
    }
}

#[test]
fn dictionary_indices_of_each_width_are_unpacked() {
    let folder = Folder::new();
    let mut random = Rng::with_seed(1);
    for width in 0..=17 {
        let values =
            longs((0..1 << width).chain((0..9001).map(|_| random.i64(..).rem_euclid(1 << width))));
        let properties = WriterProperties::builder().set_dictionary_page_size_limit(1 << 22);
        let path = folder.write_with("f", vec![("v", values.clone())], properties);
        assert_eq!(query(path).batch().column(0), &values, "width {width}");
    }
}

#[test]
fn strings_of_each_length_are_copied_whole() {
    let folder = Folder::new();
    for (longest, dictionary) in (0..70).flat_map(|n| [(n, true), (n, false)]) {
        let value = |row: usize| {
            char::from(b'a' + row as u8 % 26)
                .to_string()
                .repeat(row % (longest + 1))
        };
        let values: ArrayRef = Arc::new(StringArray::from_iter_values((0..200).map(value)));
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(dictionary)
            .set_compression(Compression::SNAPPY);
        let path = folder.write_with("f", vec![("v", values.clone())], properties);
        assert_eq!(query(path).batch().column(0), &values, "length {longest}");
    }
}
