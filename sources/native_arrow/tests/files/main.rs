//! Reads real files through the six C functions.

mod encodings;
#[expect(dead_code, reason = "the SDK's tests use the rest")]
#[path = "../../../../sdk-rust/tests/contract/host.rs"]
mod host;
mod listing;
mod sink;
mod stores;
mod types;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_ipc::CompressionType;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use host::{Host, Outcome};
use nativesource::arrow::array::*;
use nativesource::arrow::buffer::OffsetBuffer;
use nativesource::arrow::compute::take;
use nativesource::arrow::datatypes::{Field, Int8Type, Int64Type};
use nativesource::schema::declared_field;

/// The `tempfile` crate would turn on features of Arrow's dependencies, and so compile Arrow twice.
fn empty_directory() -> PathBuf {
    // Tests run at the same time, each on a thread that has its name.
    let test = std::thread::current().name().unwrap().replace(':', "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("arrow-{test}"));
    let _ = fs::remove_dir_all(&path);
    fs::create_dir(&path).unwrap();
    path
}

fn ids(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values))
}

fn table<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn sample() -> RecordBatch {
    let colours: DictionaryArray<Int8Type> = ["red", "green", "red"].into_iter().collect();
    table([("id", ids(0..3)), ("colour", Arc::new(colours))])
}

fn options(codec: Option<CompressionType>) -> IpcWriteOptions {
    IpcWriteOptions::default()
        .try_with_compression(codec)
        .unwrap()
}

fn as_stream(batches: &[RecordBatch], codec: Option<CompressionType>) -> Vec<u8> {
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options(codec))
            .unwrap();
    batches
        .iter()
        .for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn as_file(batches: &[RecordBatch], codec: Option<CompressionType>) -> Vec<u8> {
    let mut writer =
        FileWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options(codec)).unwrap();
    batches
        .iter()
        .for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn read(host: Host, path: &Path, columns: Option<&[&str]>) -> Outcome<Vec<RecordBatch>> {
    let mut scan = host.scan("native_arrow", &[("path", path.to_str().unwrap())])?;
    if let Some(columns) = columns {
        assert!(scan.prune(columns)?);
    }
    scan.read_all()
}

fn read_bytes(bytes: &[u8], columns: Option<&[&str]>) -> Outcome<Vec<RecordBatch>> {
    let directory = empty_directory();
    let path = directory.join("data");
    fs::write(&path, bytes).unwrap();
    read(Host::Extended, &path, columns)
}

#[track_caller]
fn assert_fails<T>(outcome: Outcome<T>, cause: &str) {
    let message = outcome.err().expect("a failure");
    assert!(
        message.contains(cause) && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn reads_both_formats_with_each_codec_in_their_own_encodings() {
    let batches = [sample(), sample().slice(1, 2)];
    for codec in [
        None,
        Some(CompressionType::LZ4_FRAME),
        Some(CompressionType::ZSTD),
    ] {
        for bytes in [as_file(&batches, codec), as_stream(&batches, codec)] {
            assert_eq!(read_bytes(&bytes, None).unwrap(), batches);
            let swapped = read_bytes(&bytes, Some(&["colour", "id"])).unwrap();
            assert_eq!(swapped[0], sample().project(&[1, 0]).unwrap());
            let counts = read_bytes(&bytes, Some(&[])).unwrap();
            let shapes: Vec<_> = counts
                .iter()
                .map(|batch| (batch.num_columns(), batch.num_rows()))
                .collect();
            assert_eq!(shapes, [(0, 3), (0, 2)]);
        }
    }
}

#[test]
fn estimates_the_decompressed_size_from_a_sample() {
    let directory = empty_directory();
    let statistics = |columns: &[&str]| {
        let mut scan = Host::Extended
            .scan("native_arrow", &[("path", directory.to_str().unwrap())])
            .unwrap();
        assert!(scan.prune(columns).unwrap());
        scan.statistics().unwrap()
    };
    let text = Arc::new(StringArray::from(vec!["x".repeat(88); 1000]));
    let batch = table([("id", ids(0..1000)), ("text", text)]);
    let near = |found: Option<i64>, truth: i64| (found.unwrap() - truth).abs() < truth / 20;
    for codec in [None, Some(CompressionType::ZSTD)] {
        for write in [as_file, as_stream] {
            fs::write(directory.join("a"), write(&vec![batch.clone(); 3], codec)).unwrap();
            assert_eq!(statistics(&["id"]), (Some(3000), Some(24_000)));
            assert!(near(statistics(&["text", "id"]).1, 300_000));
        }
    }
    let long_word = "x".repeat(1000);
    let words: DictionaryArray<Int8Type> = [long_word.as_str(); 1000].into_iter().collect();
    let encoded = table([("id", ids(0..1000)), ("text", Arc::new(words))]);
    fs::write(directory.join("a"), as_file(&[encoded], None)).unwrap();
    assert!(near(statistics(&["text"]).1, 1_000_000));

    let long = as_file(&vec![batch; 30], Some(CompressionType::LZ4_FRAME));
    for name in 'a'..='t' {
        fs::write(directory.join(name.to_string()), &long).unwrap();
    }
    let (rows, bytes) = statistics(&["text", "id"]);
    assert!(near(rows, 600_000) && near(bytes, 60_000_000));

    fs::write(directory.join("z"), vec![0xFF; long.len() + 1]).unwrap();
    assert_eq!(statistics(&["id"]), (None, None));
}

#[test]
fn matches_the_columns_of_several_files_by_name() {
    let directory = empty_directory();
    let write = |name: &str, bytes: &[u8]| fs::write(directory.join(name), bytes).unwrap();
    let colours = Arc::new(StringViewArray::from(vec![None, Some("blue")]));
    write("a", &as_file(&[sample()], None));
    write(
        "b",
        &as_stream(&[table([("colour", colours), ("id", ids(3..5))])], None),
    );
    write("_SUCCESS", b"");
    let batches = read(Host::Version1, &directory, None).unwrap();
    let colours = batches
        .iter()
        .flat_map(|batch| batch.column(1).as_string::<i32>());
    assert_eq!(
        colours.collect::<Vec<_>>(),
        [Some("red"), Some("green"), Some("red"), None, Some("blue")]
    );

    write("c", &as_stream(&[table([("id", ids(5..6))])], None));
    assert_fails(
        read(Host::Extended, &directory, None),
        "/c: it has no column 'colour'",
    );
    write(
        "c",
        &as_stream(&[table([("id", ids(5..6)), ("colour", ids(0..1))])], None),
    );
    assert_fails(
        read(Host::Extended, &directory, None),
        "/c: column 'colour': expected Utf8 but found Int64",
    );
}

#[test]
fn reads_the_supported_columns_among_namesakes() {
    let time = Arc::new(Time32SecondArray::from(vec![7]));
    let bytes = as_stream(
        &[table([("x", time), ("x", ids([1])), ("x", ids([2]))])],
        None,
    );
    assert_eq!(
        read_bytes(&bytes, None).unwrap()[0].columns(),
        [ids([1]), ids([2])]
    );
}

#[test]
fn splits_a_large_file_between_batches() {
    const ROWS: i64 = 1 << 20;
    let directory = empty_directory();
    let path = directory.join("large");
    let batch = |index| table([("id", ids(index * ROWS..(index + 1) * ROWS))]);
    let mut writer = FileWriter::try_new(File::create(&path).unwrap(), &batch(0).schema()).unwrap();
    (0..17).for_each(|index| writer.write(&batch(index)).unwrap());
    writer.finish().unwrap();

    let mut scan = Host::Extended
        .scan("native_arrow", &[("path", path.to_str().unwrap())])
        .unwrap();
    assert_eq!(scan.plan().unwrap().1.len(), 2);
    let batches = scan.read_all().unwrap();
    let values = batches
        .iter()
        .flat_map(|batch| batch.column(0).as_primitive::<Int64Type>().values());
    assert!(values.copied().eq(0..17 * ROWS));
}

#[test]
fn refuses_every_cut() {
    let batches = [sample(), sample()];
    let directory = empty_directory();
    // All are written first, since reading a file that was just written waits for the clock.
    let cuts = |name: &str, bytes: Vec<u8>| {
        Vec::from_iter((1..bytes.len()).map(|length| {
            let path = directory.join(format!("{name}{length}"));
            fs::write(&path, &bytes[..length]).unwrap();
            path
        }))
    };
    let files = cuts("file", as_file(&batches, None));
    let streams = cuts("stream", as_stream(&batches, None));
    for path in files.iter().chain(&streams) {
        assert_fails(read(Host::Extended, path, None), "it is truncated");
    }
    let mut whole = Vec::new();
    for path in streams {
        let lenient = [
            ("path", path.to_str().unwrap()),
            ("requireEndMarker", "false"),
        ];
        let scan = Host::Extended.scan("native_arrow", &lenient);
        match scan.and_then(|mut scan| scan.read_all()) {
            Ok(batches) => whole.push(batches.len()),
            failure => assert_fails(failure, "it is truncated"),
        }
    }
    // After the schema, the dictionary and each batch.
    assert_eq!(whole, [0, 0, 1, 2]);
}

#[test]
fn refuses_a_footer_that_lists_a_dictionary_as_a_batch() {
    let mut file = as_file(&[sample()], None);
    let (rest, trailer) = file.split_at(file.len() - 10);
    let length = u32::from_le_bytes(trailer[..4].try_into().unwrap()) as usize;
    let footer = arrow_ipc::root_as_footer(&rest[rest.len() - length..]).unwrap();
    let dictionary = footer.dictionaries().unwrap().get(0).0;
    let batch = footer.recordBatches().unwrap().get(0).0;
    let at = file.windows(batch.len()).rposition(|bytes| bytes == batch);
    file[at.unwrap()..][..batch.len()].copy_from_slice(&dictionary);
    assert_fails(read_bytes(&file, None), "a message of another kind");
}

#[test]
fn refuses_a_decimal_beyond_its_precision_at_any_depth() {
    let decimals = |is_valid: bool| -> ArrayRef {
        let values = Decimal128Array::new(vec![1, 1000].into(), Some(vec![true, is_valid].into()));
        Arc::new(values.with_precision_and_scale(3, 2).unwrap())
    };
    let wrappers: [fn(ArrayRef) -> ArrayRef; 4] = [
        |values| values,
        |values| Arc::new(StructArray::try_from(vec![("x", values)]).unwrap()),
        |values| Arc::new(DictionaryArray::new(Int8Array::from(vec![0, 1]), values)),
        |values| Arc::new(RunArray::try_new(&Int32Array::from(vec![1, 2]), &values).unwrap()),
    ];
    for wrap in wrappers {
        let read = |is_valid| {
            let batch =
                RecordBatch::try_from_iter_with_nullable([("d", wrap(decimals(is_valid)), true)]);
            read_bytes(&as_file(&[batch.unwrap()], None), None)
        };
        assert_eq!(read(false).unwrap()[0].num_rows(), 2);
        assert_fails(read(true), "/data: column 'd'");
    }
}

#[test]
fn slices_a_batch_that_would_swell_by_what_its_rows_really_hold() {
    // Only the last 200 of 1,000 rows have the value of 1 MiB.
    let large = "x".repeat(1 << 20);
    let values: ArrayRef = Arc::new(StringArray::from(vec!["a", &large]));
    let keys = Int8Array::from_iter_values((0..1000).map(|row| i8::from(row >= 800)));
    let dictionary: ArrayRef = Arc::new(DictionaryArray::new(keys.clone(), values.clone()));
    let runs = RunArray::try_new(&Int32Array::from(vec![800, 1000]), &values).unwrap();
    let views = take(&StringViewArray::from(vec!["a", &large]), &keys, None).unwrap();
    let element = Arc::new(Field::new_list_field(dictionary.data_type().clone(), true));
    let lists = ListArray::new(
        element,
        OffsetBuffer::from_lengths([1; 1000]),
        dictionary.clone(),
        None,
    );
    for column in [dictionary, Arc::new(runs), views, Arc::new(lists)] {
        let bytes = as_stream(&[table([("id", ids(0..1000)), ("x", column)])], None);
        let batches = read_bytes(&bytes, None).unwrap();
        let rows = Vec::from_iter(batches.iter().map(RecordBatch::num_rows));
        assert_eq!(rows, [500, 250, 62, 63, 62, 63]);
        assert_eq!(batches[5].column(0), &ids(937..1000));
        assert_eq!(read_bytes(&bytes, Some(&["id"])).unwrap().len(), 1);
    }
}

#[test]
fn names_the_cause_of_a_failure() {
    assert_fails(
        read_bytes(b"id,colour\n1,red\n", None),
        "/data: it is not an Arrow IPC file or stream",
    );
    assert_fails(read_bytes(b"PAR1....PAR1", None), "it is a Parquet file");
    assert_fails(read_bytes(b"", None), "it is empty");
    assert_fails(
        read_bytes(b"\xFF\xFF\xFF\xFF\x04\0\0\0junk", None),
        "its Arrow schema is damaged",
    );
    let twice = as_stream(&[sample()], None).repeat(2);
    assert_fails(
        read_bytes(&twice, None),
        "more bytes after the end of its stream",
    );

    let directory = empty_directory();
    assert_fails(
        read(Host::Extended, &directory, None),
        "there is no file in",
    );
    assert_fails(
        read(Host::Extended, &directory.join("absent"), None),
        "path does not exist",
    );
    assert_fails(
        Host::Extended.scan("native_arrow", &[]),
        "the option 'path' is required",
    );
    assert_fails(
        Host::Extended.scan("native_arrow", &[("pth", "x")]),
        "unknown option 'pth'; the options are: path",
    );
}

#[test]
fn passes_on_the_public_integration_files() {
    let Ok(entries) = fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../shared/data/arrow"
    )) else {
        return host::report_skipped("the Arrow integration files");
    };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "stream")
    });
    assert!(!paths.is_empty());
    for path in paths {
        let expected = StreamReader::try_new(File::open(&path).unwrap(), None).unwrap();
        let schema = expected.schema();
        let expected = Vec::from_iter(expected.map(Result::unwrap));
        let whole = read(Host::ArrowTypes, &path, None).unwrap();
        let whole = whole.iter().map(RecordBatch::columns);
        assert!(
            whole.eq(expected.iter().map(RecordBatch::columns)),
            "{path:?}"
        );

        let supported = (0..schema.fields().len())
            .filter(|&index| declared_field(schema.field(index)).is_some());
        let supported: Vec<_> = supported.collect();
        let expected: Vec<_> = expected
            .iter()
            .map(|batch| batch.project(&supported).unwrap())
            .collect();
        let actual = read(Host::Extended, &path, None).unwrap();
        assert_eq!(actual.len(), expected.len(), "{path:?}");
        for (actual, expected) in actual.iter().zip(&expected) {
            assert_eq!(actual.columns(), expected.columns(), "{path:?}");
        }

        // Some files hold random nanoseconds and extreme seconds, which microseconds cannot.
        if let Err(message) = read(Host::Version1, &path, None) {
            let temporal =
                message.contains("convert Timestamp") || message.contains("convert Duration");
            assert!(
                temporal && message.contains("the value"),
                "{path:?}: {message}"
            );
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn exports_the_six_functions_and_nothing_else() {
    let library = std::env::current_exe()
        .unwrap()
        .with_file_name("libspark_datasource_native_arrow.so");
    let mut nm = std::process::Command::new("nm");
    let output = nm
        .args(["--dynamic", "--defined-only"])
        .arg(library)
        .output()
        .unwrap();
    let symbols = String::from_utf8(output.stdout).unwrap();
    let names: Vec<_> = symbols
        .lines()
        .flat_map(|line| line.rsplit(' ').next())
        .collect();
    let functions = [
        "abi_version",
        "call",
        "close",
        "last_error",
        "open",
        "stream",
    ];
    assert_eq!(names, functions.map(|name| format!("spark_ds_{name}")));
}

#[test]
fn reads_only_the_files_that_the_option_paths_lists() {
    let directory = empty_directory();
    let path = |name: &str| directory.join(name);
    for (name, id) in [("a", 1), ("b", 2), ("c", 3)] {
        fs::write(path(name), as_file(&[table([("id", ids([id]))])], None)).unwrap();
    }
    let paths = format!("{:?}", [path("c"), path("a")]);
    let scan = Host::Extended.scan("native_arrow", &[("paths", &paths)]);
    let batches = scan.unwrap().read_all().unwrap();
    let columns: Vec<_> = batches.iter().map(RecordBatch::columns).collect();
    assert_eq!(columns.concat(), [ids([3]), ids([1])]);
}
