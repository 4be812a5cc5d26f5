//! The types that version 1 lacks, in several files and beside `key=value` directories.

use nativesource::arrow::compute::cast;
use nativesource::arrow::datatypes::{DataType, Schema, TimeUnit};
use nativesource::{Options, Source};
use spark_datasource_native_arrow::NativeArrow;

use super::*;
use crate::sink::{open, scan};

fn extension(name: &str, metadata: &str, storage: DataType) -> Field {
    Field::new("x", storage, true).with_metadata([
        ("ARROW:extension:name", name),
        ("ARROW:extension:metadata", metadata),
    ])
}

fn write(path: PathBuf, field: &Field, values: ArrayRef) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let batch = RecordBatch::try_new(Schema::new(vec![field.clone()]).into(), vec![values]);
    fs::write(path, as_file(&[batch.unwrap()], None)).unwrap();
}

#[test]
fn several_files_get_a_type_that_holds_them_all() {
    use DataType::*;
    use TimeUnit::*;
    let x = |data_type| Field::new("x", data_type, true);
    let zoned = |unit, zone: &str| x(Timestamp(unit, Some(zone.into())));
    let sized = |element, size| x(DataType::new_fixed_size_list(element, size, true));
    let within = |field| x(Struct(vec![field].into()));
    let geometry = |system| extension("geoarrow.wkb", system, Binary);
    let uuid = || extension("arrow.uuid", "", FixedSizeBinary(16));
    let directory = empty_directory();
    for (one, other, both) in [
        (
            zoned(Second, "CET"),
            zoned(Nanosecond, "CET"),
            zoned(Nanosecond, "CET"),
        ),
        (
            zoned(Second, "CET"),
            zoned(Second, "EET"),
            zoned(Second, "UTC"),
        ),
        (
            x(Time32(Second)),
            x(Time64(Microsecond)),
            x(Time64(Microsecond)),
        ),
        (
            within(x(Duration(Second))),
            within(x(Duration(Nanosecond))),
            within(x(Duration(Nanosecond))),
        ),
        (x(Float16), x(Float32), x(Float32)),
        (x(FixedSizeBinary(2)), x(FixedSizeBinary(3)), x(Binary)),
        (sized(Float16, 2), sized(Float32, 2), sized(Float32, 2)),
        (
            sized(Int8, 2),
            sized(Int8, 3),
            x(DataType::new_list(Int8, true)),
        ),
        (uuid(), uuid().with_nullable(false), uuid()),
        (uuid(), x(BinaryView), x(Binary)),
        (geometry("1"), geometry("2"), x(Binary)),
    ] {
        for files in [[&one, &other], [&other, &one]] {
            for (name, field) in ["a", "b"].into_iter().zip(files) {
                write(
                    directory.join(name),
                    field,
                    new_empty_array(field.data_type()),
                );
            }
            assert_eq!(scan(&directory).unwrap().0.field(0), &both);

            // A host without the extension gets the first file's column, as it would for that file alone.
            let options = Options::from_iter([("path", directory.to_str().unwrap())]);
            let basic = NativeArrow::open(&options)
                .unwrap()
                .schema()
                .unwrap()
                .unwrap();
            let first = declared_field(files[0]).map(|field| field.with_nullable(true));
            assert_eq!(declared_field(basic.field(0)), first);
        }
    }
}

#[test]
fn files_in_several_units_keep_their_values() {
    let directory = empty_directory();
    let stamps = |unit, value| cast(&ids([value]), &DataType::Timestamp(unit, None)).unwrap();
    for (name, unit) in [("a", TimeUnit::Second), ("b", TimeUnit::Nanosecond)] {
        let values = stamps(unit, 7);
        write(
            directory.join(name),
            &Field::new("x", values.data_type().clone(), false),
            values,
        );
    }
    let batches = scan(&directory).unwrap().1;
    for (batch, expected) in batches.iter().zip([7_000_000_000, 7]) {
        assert_eq!(batch.columns(), [stamps(TimeUnit::Nanosecond, expected)]);
    }
    assert_eq!(batches.len(), 2);
}

#[test]
fn a_column_of_any_type_must_agree_with_its_directory() {
    let typed = |data_type: DataType, value| {
        (
            Field::new("x", data_type.clone(), true),
            cast(&ids([value]), &data_type).unwrap(),
        )
    };
    let bytes = FixedSizeBinaryArray::try_from_iter([[0xAB; 16]].into_iter()).unwrap();
    let uuid = extension("arrow.uuid", "", bytes.data_type().clone());
    let nanos = TimeUnit::Nanosecond;
    for ((field, values), text, other) in [
        (
            typed(DataType::Timestamp(nanos, None), 1),
            "1970-01-01 00%3A00%3A00.000000001",
            "1970-01-01",
        ),
        (
            typed(DataType::Time64(nanos), 1),
            "00%3A00%3A00.000000001",
            "00%3A00%3A00",
        ),
        (typed(DataType::Decimal256(50, 2), 1), "1.00", "1.01"),
        (
            (uuid, Arc::new(bytes) as ArrayRef),
            "abababab-abab-abab-abab-abababababab",
            "abababab-abab-abab-abab-abababababac",
        ),
    ] {
        let directory = empty_directory();
        write(
            directory.join(format!("x={text}/a")),
            &field,
            values.clone(),
        );
        let (schema, batches) = scan(&directory).unwrap();
        assert_eq!((schema.field(0), batches[0].column(0)), (&field, &values));
        if field.extension_type_name().is_some() {
            // As a binary, the directory's value is 36 characters.
            assert_fails(
                read(Host::Version1, &directory, None),
                "has a value other than",
            );
        }
        write(directory.join(format!("x={other}/a")), &field, values);
        assert_fails(scan(&directory), "its column 'x' has a value other than");
    }
}

#[test]
fn namesakes_keep_their_order() {
    let path = empty_directory().join("a");
    let batch = table([
        ("x", Arc::new(Time32SecondArray::from(vec![7]))),
        ("x", ids([1])),
    ]);
    fs::write(&path, as_file(std::slice::from_ref(&batch), None)).unwrap();
    assert_eq!(open(&path, &[]).schema().unwrap().unwrap(), batch.schema());
    assert_eq!(scan(&path).unwrap().1, [batch]);
}
