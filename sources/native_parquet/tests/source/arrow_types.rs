//! The types that Spark's list lacks, under a host that takes Arrow's.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::OffsetBuffer;
use arrow::compute::{cast, concat_batches, take};
use arrow::datatypes::TimeUnit::*;
use arrow::datatypes::{DataType as T, Field, Float32Type, Schema};
use nativesource::WriteMode::Append;
use nativesource::predicate::{Comparison, Literal};
use nativesource::schema::plain_field;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter, encode_arrow_schema};
use parquet::basic::{EdgeInterpolationAlgorithm, LogicalType};
use parquet::data_type::{Int96, Int96Type};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use parquet::file::page_index::index_reader::decode_column_index;
use parquet::file::properties::WriterProperties;

use crate::files::{Folder, longs, with_footer};
use crate::scan::{Query, compare, query};
use crate::sink;
use crate::writing::{assert_fails, write_file};

pub fn extension(name: &str, storage: T, extension: &str, metadata: &str) -> Field {
    let mut field = Field::new(name, storage, true);
    field
        .metadata_mut()
        .insert("ARROW:extension:name", extension);
    field
        .metadata_mut()
        .insert("ARROW:extension:metadata", metadata);
    field
}

fn scan(path: impl AsRef<Path>) -> Query {
    query(path).with_arrow_types()
}

fn column(field: Field, values: ArrayRef) -> RecordBatch {
    let field = plain_field(&field).unwrap();
    let values = cast(&values, field.data_type()).unwrap();
    RecordBatch::try_new(Schema::new(vec![field]).into(), vec![values]).unwrap()
}

/// A column `v` of counts of the type's unit.
fn counts(data_type: T, values: &[i64]) -> RecordBatch {
    let storage = if matches!(data_type, T::Time32(_)) {
        T::Int32
    } else {
        T::Int64
    };
    let values = cast(&longs(values.iter().copied()), &storage).unwrap();
    column(Field::new("v", data_type, true), values)
}

fn lists(rows: &[&[f32]]) -> ArrayRef {
    let rows = rows.iter().map(|row| Some(row.iter().copied().map(Some)));
    Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>(rows))
}

fn vectors(rows: &[&[f32]]) -> RecordBatch {
    let data_type = T::new_fixed_size_list(T::Float32, rows[0].len() as i32, true);
    column(Field::new("v", data_type, true), lists(rows))
}

fn wkb(metadata: &str) -> RecordBatch {
    let field = extension("v", T::Binary, "geoarrow.wkb", metadata);
    column(field, Arc::new(BinaryArray::from_iter_values([[1, 2]])))
}

fn json() -> RecordBatch {
    let field = extension("v", T::Utf8, "arrow.json", "");
    column(field, Arc::new(StringArray::from(vec!["{}"])))
}

/// The variant 4, as a long.
fn variant() -> RecordBatch {
    variant_of(Some(&[24, 4, 0, 0, 0, 0, 0, 0, 0]), None)
}

fn shredded(typed_value: ArrayRef) -> RecordBatch {
    variant_of(None, Some(typed_value))
}

fn variant_of(value: Option<&[u8]>, typed_value: Option<ArrayRef>) -> RecordBatch {
    let bytes = |name, is_nullable, value: Option<&[u8]>| -> (_, ArrayRef) {
        let values = Arc::new(BinaryArray::from(vec![value]));
        (Arc::new(Field::new(name, T::Binary, is_nullable)), values)
    };
    let mut parts = vec![
        bytes("metadata", false, Some(&[1, 0, 0])),
        bytes("value", typed_value.is_some(), value),
    ];
    let field = |values: &ArrayRef| Field::new("typed_value", values.data_type().clone(), true);
    parts.extend(typed_value.map(|values| (field(&values).into(), values)));
    let values = Arc::new(StructArray::from(parts));
    column(
        extension("v", values.data_type().clone(), "arrow.parquet.variant", ""),
        values,
    )
}

fn save(folder: &Folder, name: &str, batch: &RecordBatch) -> Query {
    let path = folder.as_ref().join(name);
    write_file(&path, std::slice::from_ref(batch), &[]).unwrap();
    scan(path)
}

fn type_of(scan: &Query) -> T {
    scan.schema().unwrap().field(0).data_type().clone()
}

#[test]
fn each_type_is_read_as_it_was_written() {
    let folder = Folder::new();
    let uuid = extension("item", T::FixedSizeBinary(16), "arrow.uuid", "");
    let ids = Arc::new(FixedSizeBinaryArray::try_from_iter([[7; 16]].into_iter()).unwrap());
    let listed = Arc::new(FixedSizeListArray::new(
        uuid.clone().into(),
        1,
        ids.clone(),
        None,
    ));
    let mut noted = Field::new("v", T::Int64, true);
    noted.metadata_mut().insert("unit", "kg");
    let mut in_utc = Field::new("v", T::Time64(Microsecond), true);
    in_utc.metadata_mut().insert("adjusted_to_utc", "");
    let tensor = vectors(&[&[1.0, 2.0]]).column(0).clone();
    let mut batches = vec![
        counts(T::Timestamp(Nanosecond, None), &[-1, 1]),
        counts(T::Timestamp(Nanosecond, Some("+05:30".into())), &[1]),
        counts(T::Time32(Millisecond), &[1]),
        counts(T::Time64(Microsecond), &[1]),
        counts(T::Time64(Nanosecond), &[1]),
        counts(T::Float16, &[-3]),
        counts(T::Decimal256(39, 0), &[-3, 4]),
        counts(T::Decimal256(76, 50), &[-3, 4]),
        column(noted, longs([1])),
        column(in_utc, longs([1])),
        column(Field::new("v", listed.data_type().clone(), true), listed),
        column(uuid, ids),
        column(
            extension("v", T::Timestamp(Second, None), "own.second", "x"),
            longs([5]),
        ),
        column(
            extension(
                "v",
                tensor.data_type().clone(),
                "arrow.fixed_shape_tensor",
                r#"{"shape":[2]}"#,
            ),
            tensor,
        ),
        json(),
        wkb(r#"{"crs":"EPSG:3857"}"#),
        variant(),
    ];
    batches.extend([Second, Millisecond, Nanosecond].map(|unit| counts(T::Duration(unit), &[5])));
    for batch in batches {
        assert_eq!(save(&folder, "f", &batch).batch(), batch);
    }
}

#[test]
fn geometries_get_their_annotations() {
    let folder = Folder::new();
    let crs = |crs: &str| Some(crs.to_owned());
    let karney = Some(EdgeInterpolationAlgorithm::KARNEY);
    for (metadata, expected) in [
        (r#"{"crs":"OGC:CRS84"}"#, LogicalType::geometry(None)),
        ("{}", LogicalType::geometry(crs("srid:0"))),
        (
            r#"{"crs":"7","crs_type":"srid"}"#,
            LogicalType::geometry(crs("srid:7")),
        ),
        (
            r#"{"crs":{"a":1},"edges":"karney"}"#,
            LogicalType::geography(crs(r#"{"a":1}"#), karney),
        ),
    ] {
        save(&folder, "f", &wkb(metadata));
        let file = File::open(folder.as_ref().join("f")).unwrap();
        let footer = ParquetMetaDataReader::new()
            .parse_and_finish(&file)
            .unwrap();
        let chunk = footer.row_group(0).column(0);
        assert_eq!(chunk.column_descr().logical_type_ref(), Some(&expected));
        assert_eq!(chunk.statistics().unwrap().min_bytes_opt(), None);
    }
}

#[test]
fn a_users_schema_may_ask_for_another_unit_or_for_what_is_stored() {
    let folder = Folder::new();
    let read = |batch, wanted| save(&folder, "f", &batch).columns(&[("v", wanted)]);
    let millis = counts(T::Timestamp(Millisecond, None), &[1500]);
    assert_eq!(
        type_of(&save(&folder, "f", &millis)),
        T::Timestamp(Microsecond, None)
    );
    assert_eq!(
        read(millis.clone(), T::Timestamp(Millisecond, None)).batch(),
        millis
    );
    read(millis, T::Timestamp(Second, None)).fails_with("1500");
    let seconds = || counts(T::Duration(Second), &[5]);
    assert_eq!(read(seconds(), T::Duration(Microsecond)).rows(), ["PT5S"]);
    assert_eq!(read(seconds(), T::Int64).rows(), ["5"]);
    read(counts(T::Int64, &[5]), T::Duration(Second)).fails_with("expected Duration(s)");
    assert_eq!(
        read(counts(T::Time32(Second), &[61]), T::Time64(Nanosecond)).rows(),
        ["00:01:01"]
    );
    assert_eq!(read(counts(T::Float16, &[-3]), T::Float32).rows(), ["-3.0"]);
    assert_eq!(
        read(counts(T::Decimal128(5, 1), &[-3]), T::Decimal256(50, 2)).rows(),
        ["-3.00"]
    );

    let path = folder.write_raw("required int96 v;", |group| {
        let mut leaf = group.next_column().unwrap().unwrap();
        let epoch_and_a_bit = Int96::from(vec![1001, 0, 2_440_588]);
        leaf.typed::<Int96Type>()
            .write_batch(&[epoch_and_a_bit], None, None)
            .unwrap();
        leaf.close().unwrap();
    });
    let nanos = scan(path).columns(&[("v", T::Timestamp(Nanosecond, None))]);
    assert_eq!(nanos.rows(), ["1970-01-01T00:00:00.000001001"]);
}

#[test]
fn a_stale_arrow_schema_counts_only_where_it_fits() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    let write = |values: ArrayRef, recorded: String| {
        let batch = RecordBatch::try_from_iter([("v", values)]).unwrap();
        let footer = vec![KeyValue::new(ARROW_SCHEMA_META_KEY.into(), recorded)];
        let properties = WriterProperties::builder().set_key_value_metadata(Some(footer));
        let options = ArrowWriterOptions::new().with_properties(properties.build());
        let (file, options) = (
            File::create(&path).unwrap(),
            options.with_skip_arrow_metadata(true),
        );
        let mut writer = ArrowWriter::try_new_with_options(file, batch.schema(), options).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
        scan(&path)
    };
    let of = |batch: RecordBatch| encode_arrow_schema(batch.schema_ref());
    let (pair, seconds) = (
        || of(vectors(&[&[0.0; 2]])),
        || of(counts(T::Duration(Second), &[])),
    );
    assert_eq!(write(longs([5]), seconds()).rows(), ["PT5S"]);
    assert_eq!(
        write(Arc::new(Float64Array::from(vec![5.0])), seconds()).rows(),
        ["5.0"]
    );
    assert_eq!(write(longs([5]), "not a schema".into()).rows(), ["5"]);
    assert_eq!(
        write(longs([5]), of(json()))
            .schema()
            .unwrap()
            .field(0)
            .extension_type_name(),
        None
    );
    assert_eq!(
        write(lists(&[&[1.0; 3]]), pair()).rows(),
        ["[1.0, 1.0, 1.0]"]
    );
    assert_eq!(write(lists(&[&[1.0]]), pair()).rows(), ["[1.0]"]);
    write(lists(&[&[1.0], &[1.0; 3]]), pair())
        .fails_with("column 'v': it holds a list of 1 elements");
}

#[test]
fn an_unknown_annotation_reads_as_what_is_stored() {
    let folder = Folder::new();
    let path = folder.write(
        "f",
        vec![("v", counts(T::Time64(Nanosecond), &[5]).column(0).clone())],
    );
    // The union's field 7 is TIME, and the format leaves 9 unused.
    let mut bytes = std::fs::read(&path).unwrap();
    let at = bytes
        .windows(4)
        .position(|it| it == [0x7c, 0x12, 0x1c, 0x3c])
        .unwrap();
    bytes[at] = 0x9c;
    std::fs::write(&path, bytes).unwrap();
    assert_eq!(scan(&path).rows(), ["5"]);
}

#[test]
fn spark_and_a_host_without_the_extension_keep_their_types() {
    let folder = Folder::new();
    for batch in [
        counts(T::Duration(Second), &[5]),
        vectors(&[&[1.0]]),
        json(),
    ] {
        let in_spark = save(&folder, "f", &batch).in_spark().schema().unwrap();
        assert_eq!(in_spark, query(&folder).schema().unwrap());
        assert!(matches!(
            in_spark.field(0).data_type(),
            T::Int64 | T::List(_) | T::Utf8
        ));
        assert!(in_spark.field(0).metadata().is_empty());
    }
    let nanos = save(&folder, "f", &counts(T::Timestamp(Nanosecond, None), &[1]));
    assert_eq!(nanos.in_spark().option("nanosAsLong", "true").rows(), ["1"]);
    for batch in [
        counts(T::Float16, &[1]),
        counts(T::Time64(Microsecond), &[1]),
        variant(),
        wkb("{}"),
    ] {
        assert_eq!(save(&folder, "f", &batch).in_spark().batch(), batch);
        assert!(query(&folder).schema().unwrap().fields().is_empty());
    }
}

#[test]
fn a_shredded_variant_is_put_together_unless_the_schema_is_shredded() {
    let folder = Folder::new();
    let stored = shredded(longs([4]));
    let fields = || vec![stored.schema().field(0).clone()];
    assert_eq!(save(&folder, "f", &stored).batch(), variant());
    assert_eq!(scan(&folder).in_spark().batch(), variant());
    assert_eq!(scan(&folder).fields(fields()).batch(), stored);
    let plain = save(&folder, "f", &variant()).fields(fields());
    plain.fails_with("column 'v': its variant is not shredded as");
    let neither = shredded(new_null_array(&T::Int64, 1));
    assert_eq!(
        save(&folder, "f", &neither).batch(),
        variant_of(Some(&[0]), None)
    );
}

#[test]
fn shredded_variants_in_a_list_are_put_together() {
    let list = |batch: RecordBatch| {
        let element = Arc::new(batch.schema().field(0).clone().with_name("element"));
        let values = take(
            batch.column(0),
            &Int32Array::from(vec![None, Some(0)]),
            None,
        )
        .unwrap();
        let lists = ListArray::new(element, OffsetBuffer::from_lengths([2, 0]), values, None);
        column(
            Field::new("v", lists.data_type().clone(), true),
            Arc::new(lists),
        )
    };
    let folder = Folder::new();
    assert_eq!(
        save(&folder, "f", &list(shredded(longs([4])))).batch(),
        list(variant())
    );
}

#[test]
fn a_shredded_variant_that_breaks_the_rules_is_refused() {
    let folder = Folder::new();
    let object = |name, values: ArrayRef| -> ArrayRef {
        Arc::new(StructArray::try_from(vec![(name, values)]).unwrap())
    };
    for batch in [
        variant_of(Some(&[0]), Some(longs([4]))),
        shredded(object("unknown", object("typed_value", longs([4])))),
        shredded(Arc::new(Date32Array::from(vec![i32::MAX]))),
    ] {
        let scan = save(&folder, "f", &batch).option("ignoreCorruptFiles", "true");
        scan.fails_with("column 'v': its shredded variant cannot be put together");
    }
}

#[test]
fn sparks_schema_gives_the_digits_of_a_time_and_a_variant_without_an_annotation() {
    let folder = Folder::new();
    let json = r#"{"fields":[{"name":"t","type":"time(3)"},{"name":"v","type":"variant"}]}"#;
    let time = counts(T::Time64(Microsecond), &[5000]).column(0).clone();
    let write = |variant: RecordBatch| {
        let columns = vec![("t", time.clone()), ("v", variant.column(0).clone())];
        let footer = with_footer(&[("sql.parquet.row.metadata", json)]);
        scan(folder.write_with("f", columns, footer)).in_spark()
    };
    let plain = write(variant());
    assert_eq!(type_of(&plain), T::Time32(Millisecond));
    assert_eq!(plain.batch().project(&[1]).unwrap(), variant());
    assert_eq!(plain.select(&[0]).rows(), ["00:00:00.005"]);
    let shredded = write(shredded(longs([4])));
    assert_eq!(shredded.batch().project(&[1]).unwrap(), variant());
}

#[test]
fn filters_skip_by_statistics_and_do_not_round() {
    let folder = Folder::new();
    let values = Vec::from_iter(0..100);
    let ids = values.iter().map(|&n| ((n as u128) << 121).to_be_bytes());
    let ids = Arc::new(FixedSizeBinaryArray::try_from_iter(ids).unwrap());
    for (batch, literal) in [
        (
            counts(T::Timestamp(Nanosecond, None), &values),
            Literal::TimestampNtzIn(Nanosecond, 98),
        ),
        (
            counts(T::Time32(Millisecond), &values),
            Literal::Time(Millisecond, 98),
        ),
        (
            column(
                extension("v", T::FixedSizeBinary(16), "arrow.uuid", ""),
                ids,
            ),
            Literal::Uuid((98_u128 << 121).to_be_bytes()),
        ),
    ] {
        let (path, pages) = (
            folder.as_ref().join("f"),
            [("parquet.page.row.count.limit", "10")],
        );
        write_file(&path, std::slice::from_ref(&batch), &pages).unwrap();
        let last = scan(&path).filter(compare("v", Comparison::Greater, literal));
        assert_eq!(last.batch(), batch.slice(99, 1));
        assert_eq!(last.metric("pages_skipped"), 9);
    }
}

/// The footer declares the total order for them, whose bounds need a count of NaNs beside them.
#[test]
fn float16_bounds_come_with_a_count_of_nans() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f");
    let written = |values: Vec<f32>| {
        let values = Arc::new(Float32Array::from(values));
        let batch = column(Field::new("v", T::Float16, true), values);
        write_file(&path, &[batch], &[]).unwrap();
        let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap());
        footer.unwrap().row_group(0).column(0).clone()
    };
    let chunk = written(vec![1.0, -2.0, -1.0]);
    let statistics = chunk.statistics().unwrap();
    assert_eq!(statistics.min_bytes_opt().unwrap(), [0, 0xc0]);
    assert_eq!(statistics.max_bytes_opt().unwrap(), [0, 0x3c]);
    assert_eq!(statistics.nan_count_opt(), Some(0));
    let range = chunk.column_index_range().unwrap();
    let index = &std::fs::read(&path).unwrap()[range.start as usize..range.end as usize];
    let index = decode_column_index(index, chunk.column_type()).unwrap();
    assert_eq!(index.nan_counts(), Some(&vec![0]));

    let chunk = written(vec![1.0, f32::NAN]);
    let statistics = chunk.statistics().unwrap();
    assert_eq!(statistics.max_bytes_opt(), None);
    assert_eq!(statistics.nan_count_opt(), None);
    assert_eq!(chunk.column_index_range(), None);
}

#[test]
fn files_of_different_types_are_converted_merged_or_refused() {
    let folder = Folder::new();
    let both = |first, second| {
        save(&folder, "1", &first);
        save(&folder, "2", &second);
        (scan(&folder), scan(&folder).option("mergeSchema", "true"))
    };
    let (first, merged) = both(
        counts(T::Duration(Second), &[1]),
        counts(T::Duration(Millisecond), &[2000]),
    );
    assert_eq!(
        (type_of(&first), type_of(&merged)),
        (T::Duration(Second), T::Duration(Millisecond))
    );
    assert_eq!([first.rows(), merged.rows()], [["PT1S", "PT2S"]; 2]);
    let (first, merged) = both(vectors(&[&[1.0]]), vectors(&[&[2.0, 3.0]]));
    first.fails_with("2: column 'v': it holds a list of 2 elements");
    assert_eq!(merged.rows(), ["[1.0]", "[2.0, 3.0]"]);
    let (_, merged) = both(
        counts(T::Decimal128(5, 1), &[1]),
        counts(T::Decimal256(40, 1), &[2]),
    );
    assert_eq!(merged.rows(), ["1.0", "2.0"]);
    let (_, merged) = both(json(), counts(T::Utf8, &[1]));
    assert!(merged.schema().unwrap().field(0).metadata().is_empty());
    let (first, merged) = both(
        wkb(r#"{"crs":"EPSG:3857"}"#),
        wkb(r#"{"crs":"EPSG:27700"}"#),
    );
    first.fails_with("2: column 'v': expected the type geoarrow.wkb");
    merged.fails_with("cannot be merged");
    let (first, merged) = both(shredded(longs([4])), variant());
    let twice = concat_batches(&variant().schema(), &[variant(), variant()]).unwrap();
    assert_eq!([first.batch(), merged.batch()], [twice.clone(), twice]);
}

#[test]
fn appends_compare_the_columns_as_they_are_read() {
    let nanos = || counts(T::Timestamp(Nanosecond, None), &[1]);
    let millis = counts(T::Timestamp(Millisecond, None), &[1]);
    for batch in [
        nanos(),
        millis,
        counts(T::Duration(Microsecond), &[1]),
        vectors(&[&[1.0]]),
        variant(),
    ] {
        let folder = Folder::new();
        for name in ["table", "one.parquet"] {
            let table = scan(folder.as_ref().join(name));
            for _ in 0..2 {
                sink::write(&table, Append, std::slice::from_ref(&batch)).unwrap();
            }
            assert_eq!(table.rows().len(), 2);
        }
    }
    let append = |first, second| {
        let folder = Folder::new();
        sink::write(&scan(&folder), Append, &[first])?;
        sink::write(&scan(&folder), Append, &[second])
    };
    append(json(), counts(T::Utf8, &[1])).unwrap();
    let micros = counts(T::Timestamp(Microsecond, None), &[1]);
    assert_fails(append(micros, nanos()), "Set 'mergeSchema'");
    assert_fails(
        append(vectors(&[&[1.0]]), vectors(&[&[1.0, 2.0]])),
        "Set 'mergeSchema'",
    );
    assert_fails(
        append(nanos(), counts(T::Duration(Nanosecond), &[1])),
        "other types",
    );
}
