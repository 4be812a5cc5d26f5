//! Writes, through the source's traits. The tests of `native_parquet` cover the races and kills that both share.

use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_ipc::reader::FileReader;
use memory_files::{FailureKind, Kind, MemoryFiles};
use nativesource::WriteMode::{Append, Truncate};
use nativesource::arrow::buffer::NullBuffer;
use nativesource::arrow::compute::{cast, concat_batches, nullif};
use nativesource::arrow::datatypes::{DataType, Metadata, Schema, SchemaRef, TimeUnit};
use nativesource::files::Store;
use nativesource::schema::{convert, plain_field};
use nativesource::{
    CommitRequest, FileWrite, FileWriterFactory, Options, Result, Sink, Source, TaskContext,
    TaskRequest, TaskWriter, WriteMode, WriteRequest, WriterFactory,
};
use spark_datasource_native_arrow::NativeArrow;

use super::*;

type Staged = CommitRequest<file_listing::sink::Part>;

/// As a host with Arrow's types does.
pub fn open(path: &Path, options: &[(&str, &str)]) -> NativeArrow {
    let options = options
        .iter()
        .copied()
        .chain([("path", path.to_str().unwrap())]);
    NativeArrow::open(&Options::from_iter(options).with_arrow_types(true)).unwrap()
}

fn outcome<T>(result: Result<T>) -> Outcome<T> {
    result.map_err(|error| format!("{error:#}"))
}

/// The schema and the batches, as a host with Arrow's types has them once it has converted them.
pub fn scan(path: &Path) -> Outcome<(SchemaRef, Vec<RecordBatch>)> {
    let own = outcome(open(path, &[]).schema())?.unwrap();
    let fields = own.fields().iter().map(|field| plain_field(field).unwrap());
    let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
    let plain = |batch: &RecordBatch| {
        let columns = batch.columns().iter().zip(schema.fields());
        let columns = columns.map(|(column, field)| convert(column, field.data_type()).unwrap());
        RecordBatch::try_new(schema.clone(), columns.collect()).unwrap()
    };
    let batches = read(Host::ArrowTypes, path, None)?
        .iter()
        .map(plain)
        .collect();
    Ok((schema, batches))
}

fn rows(path: &Path) -> RecordBatch {
    let (schema, batches) = scan(path).unwrap();
    concat_batches(&schema, &batches).unwrap()
}

/// Runs a task for each batch, and detaches the write.
fn stage(sink: NativeArrow, mode: WriteMode, batches: &[RecordBatch]) -> Result<Staged> {
    stage_in(&TaskContext::default(), sink, mode, batches)
}

fn stage_in(
    task: &TaskContext,
    mut sink: NativeArrow,
    mode: WriteMode,
    batches: &[RecordBatch],
) -> Result<Staged> {
    let request = WriteRequest::new(batches[0].schema(), mode);
    let writers = sink.begin(&request)?;
    let run = |batch: &RecordBatch| {
        let task = TaskRequest::new(request.clone(), task.clone());
        let mut writer = writers.clone().create(task)?;
        let half = batch.num_rows() / 2;
        let halves = [
            batch.slice(0, half),
            batch.slice(half, batch.num_rows() - half),
        ];
        writer.write(halves.into_iter().filter(|it| it.num_rows() > 0).map(Ok))?;
        writer.commit()
    };
    let messages = batches.iter().map(run).collect::<Result<_>>()?;
    Ok(CommitRequest::new(request, messages))
}

fn write(path: &Path, mode: WriteMode, batches: &[RecordBatch]) -> Outcome<()> {
    let staged = stage(open(path, &[]), mode, batches);
    outcome(staged.and_then(|staged| open(path, &[]).commit(staged)))
}

fn numbers(values: impl IntoIterator<Item = i64>) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable([("id", ids(values), true)]).unwrap()
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    Vec::from_iter(
        fs::read_dir(directory)
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    )
}

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        self.0 >> 16
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() >> 16) as usize % bound
    }

    fn column(&mut self, rows: usize, depth: usize) -> (Field, ArrayRef) {
        use DataType::*;
        use TimeUnit::*;
        let unit = [Second, Millisecond, Microsecond, Nanosecond][self.below(4)];
        let counts = ids((0..rows).map(|_| self.next() as i64 - (1 << 47)));
        let small = Int32Array::from_iter_values((0..rows).map(|_| self.below(2000) as i32));
        let nulls = NullBuffer::from_iter((0..rows).map(|_| self.below(5) > 0));
        let mut metadata = Vec::new();
        let mut extension = |name, details| {
            metadata = vec![
                ("ARROW:extension:name", name),
                ("ARROW:extension:metadata", details),
            ];
        };
        let values: ArrayRef = match self.below(if depth == 0 { 9 } else { 12 }) {
            0 => cast(&counts, &Timestamp(unit, None)).unwrap(),
            1 => {
                let data = counts.to_data().into_builder();
                make_array(
                    data.data_type(Timestamp(unit, Some("Asia/Tokyo".into())))
                        .build()
                        .unwrap(),
                )
            }
            2 => cast(&counts, &Duration(unit)).unwrap(),
            3 if unit <= Millisecond => cast(&small, &Time32(unit)).unwrap(),
            3 => cast(&cast(&small, &Int64).unwrap(), &Time64(unit)).unwrap(),
            4 => cast(&small, &Float16).unwrap(),
            5 => cast(&counts, &Decimal256(76, 40)).unwrap(),
            6 => {
                extension("arrow.uuid", "");
                let bytes = Vec::from_iter((0..16 * rows).map(|_| self.next() as u8));
                Arc::new(FixedSizeBinaryArray::new(16, bytes.into(), None))
            }
            7 | 8 => {
                extension("example.label", r#"{"language":"en"}"#);
                cast(&counts, &Utf8).unwrap()
            }
            9 => {
                let (field, values) = self.column(3 * rows, depth - 1);
                Arc::new(FixedSizeListArray::new(field.into(), 3, values, None))
            }
            10 => {
                let lengths = Vec::from_iter((0..rows).map(|_| self.below(3)));
                let (field, values) = self.column(lengths.iter().sum(), depth - 1);
                let offsets = OffsetBuffer::from_lengths(lengths);
                Arc::new(ListArray::new(field.into(), offsets, values, None))
            }
            _ => {
                let (field, values) = self.column(rows, depth - 1);
                Arc::new(StructArray::new(vec![field].into(), vec![values], None))
            }
        };
        metadata.push(("comment", "kept"));
        let field = Field::new("v", values.data_type().clone(), true);
        let field = plain_field(&field.with_metadata(Metadata::from_iter(metadata))).unwrap();
        let values = nullif(&values, &BooleanArray::new(!nulls.inner(), None)).unwrap();
        let values = convert(&values, field.data_type()).unwrap();
        (field, values)
    }
}

#[test]
fn random_columns_keep_their_types_and_values_through_appends_with_each_codec() {
    let directory = empty_directory();
    for seed in 0..12 {
        let random = &mut Random(seed);
        let (fields, columns): (Vec<_>, Vec<_>) = (0..12)
            .map(|at| {
                let (field, values) = random.column(90, 3);
                (field.with_name(format!("c{at}")), values)
            })
            .unzip();
        let all = RecordBatch::try_new(Schema::new(fields).into(), columns).unwrap();
        let ending = if seed % 2 == 0 { ".arrow" } else { "" };
        let path = directory.join(format!("{seed}{ending}"));
        for (at, codec) in ["none", "lz4", "zstd"].into_iter().enumerate() {
            let (third, cut) = (all.slice(30 * at, 30), random.below(31));
            let tasks = [third.slice(0, cut), third.slice(cut, 30 - cut)];
            let staged = stage(open(&path, &[("compression", codec)]), Append, &tasks);
            open(&path, &[]).commit(staged.unwrap()).unwrap();
        }
        assert_eq!(rows(&path), all, "seed {seed}");
        if path.is_file() {
            let by_footer = FileReader::try_new(File::open(&path).unwrap(), None).unwrap();
            let bytes = fs::read(&path).unwrap();
            let in_order = StreamReader::try_new(&bytes[8..], None).unwrap();
            let batches = scan(&path).unwrap().1;
            assert_eq!(Vec::from_iter(by_footer.map(Result::unwrap)), batches);
            assert_eq!(Vec::from_iter(in_order.map(Result::unwrap)), batches);
        }
    }
}

#[test]
fn a_write_shows_only_at_its_commit_and_only_once() {
    for name in ["new/table", "new/table.feather"] {
        let parent = empty_directory().join("new");
        let path = parent.with_file_name(name);
        write(&path, Append, &[numbers([1]), numbers([]), numbers([2])]).unwrap();
        assert_eq!(path.is_file(), name.ends_with(".feather"));

        let aborted = stage(open(&path, &[]), Truncate, &[numbers([9])]).unwrap();
        let staged = stage(open(&path, &[]), Append, &[numbers([3])]).unwrap();
        assert_eq!(rows(&path), numbers([1, 2]));
        let messages = aborted.messages.into_iter().map(Some).collect();
        (open(&path, &[]).abort(CommitRequest::new(aborted.write, messages))).unwrap();
        for _ in 0..2 {
            open(&path, &[]).commit(staged.clone()).unwrap();
            assert_eq!(rows(&path), numbers([1, 2, 3]));
        }

        for batch in [
            numbers([4, 5]),
            sample().project(&[0]).unwrap(),
            numbers([]),
        ] {
            write(&path, Truncate, std::slice::from_ref(&batch)).unwrap();
            assert_eq!(rows(&path), batch);
        }
        assert!(path.is_file() || entries(&path).len() == 1);
        assert_eq!(entries(&parent), [path]);
    }
}

#[test]
fn a_write_that_would_spoil_the_path_is_refused() {
    let directory = empty_directory();
    let foreign = directory.join("by-another-writer");
    let stamps = |unit| cast(&ids([1]), &DataType::Timestamp(unit, None)).unwrap();
    let (seconds, nanos) = (stamps(TimeUnit::Second), stamps(TimeUnit::Nanosecond));
    let old = [table([("id", ids([1])), ("at", seconds.clone())])];
    fs::write(&foreign, as_file(&old, None)).unwrap();

    assert_fails(
        write(&foreign, Append, &old),
        "only to a file that native_arrow wrote",
    );
    for (new, cause) in [
        (
            table([("id", ids([1])), ("at", nanos)]),
            "another type in the column 'at'",
        ),
        (numbers([1]), "the column 'at', which the new rows lack"),
        (
            table([
                ("id", ids([1])),
                ("at", seconds.clone()),
                ("more", ids([1])),
            ]),
            "lack the column 'more'",
        ),
    ] {
        assert_fails(write(&directory, Append, &[new]), cause);
    }
    let misspelt = stage(open(&directory, &[("compression", "gzip")]), Append, &old);
    assert_fails(outcome(misspelt), "must be one of: none");
    fs::write(directory.join("notes"), "mine").unwrap();
    assert_fails(
        write(&directory, Truncate, &old),
        "notes, which is not an Arrow file",
    );
    fs::remove_file(directory.join("notes")).unwrap();
    assert_eq!(entries(&directory), std::slice::from_ref(&foreign));

    write(
        &directory,
        Append,
        &[table([("at", seconds), ("id", ids([2]))])],
    )
    .unwrap();
    assert_eq!(rows(&directory).column(0), &ids([1, 2]));
    write(&foreign, Truncate, &old).unwrap();
    assert_fails(
        write(&foreign, Append, &[numbers([1])]),
        "with the same columns",
    );
}

#[test]
fn a_host_that_names_the_file_gets_it_in_the_codec_of_the_option() {
    let (path, batch) = (empty_directory().join("a"), numbers([7; 10_000]));
    for (codec, is_small) in [("none", false), ("lz4", true), ("zstd", true)] {
        let format = NativeArrow::open(&Options::from_iter([("compression", codec)])).unwrap();
        let request = WriteRequest::new(batch.schema(), Append);
        let request = TaskRequest::new(request, TaskContext::default());
        let writers = format.plan_file_writes(&batch.schema()).unwrap();
        let mut writer = writers.create(path.clone(), request).unwrap();
        writer.write([Ok(batch.clone())].into_iter()).unwrap();
        writer.commit().unwrap();
        assert_eq!(rows(&path), batch);
        assert_eq!(path.metadata().unwrap().len() < 8_000, is_small);
    }
}

/// A batch is charged for each column, so this many do not fit in memory, and most are spilled.
#[test]
fn random_columns_keep_their_types_and_values_through_a_partitioned_write() {
    let directory = empty_directory();
    for seed in 0..4 {
        let random = &mut Random(seed);
        let (mut fields, mut columns): (Vec<_>, Vec<_>) = (0..12)
            .map(|at| {
                let (field, values) = random.column(90, 3);
                (field.with_name(format!("c{at}")), values)
            })
            .unzip();
        fields.push(Field::new("k", DataType::Int64, true));
        columns.push(ids((0..90).map(|row| row % 7)));
        let all = RecordBatch::try_new(Schema::new(fields).into(), columns).unwrap();
        let mut order = Vec::from_iter((0..11_000).map(|_| random.below(90)));

        let path = directory.join(seed.to_string());
        let mut request = WriteRequest::new(all.schema(), Append);
        request.partition_by = vec!["k".into()];
        let mut sink = open(&path, &[]);
        let task = TaskRequest::new(request.clone(), TaskContext::default());
        let mut writer = sink.begin(&request).unwrap().create(task).unwrap();
        (writer.write(order.iter().map(|&row| Ok(all.slice(row, 1))))).unwrap();
        let messages = vec![writer.commit().unwrap()];
        drop(writer);
        sink.commit(CommitRequest::new(request, messages)).unwrap();

        order.sort_by_key(|row| row % 7);
        let expected = Vec::from_iter(order.iter().map(|&row| all.slice(row, 1)));
        let expected = concat_batches(&all.schema(), &expected).unwrap();
        assert_eq!(rows(&path), expected, "seed {seed}");
        assert_eq!(entries(&path).len(), 7);
    }
}

#[test]
fn a_store_gets_all_of_a_write_once_whichever_call_fails() {
    let (small, large) = (numbers(0..3), numbers(3..700_000));
    for (atomic_rename, path) in [
        (false, "s3://b/t.arrow"),
        (true, "s3://b/t.arrow"),
        (true, "s3://b/t"),
    ] {
        let store = MemoryFiles::new(Store {
            atomic_rename,
            atomic_create: true,
        });
        let options = Options::from_iter([("path", path)]).with_files(store.files());
        let sink = || NativeArrow::open(&options).unwrap();
        let task = TaskContext::default().with_files(store.files());
        let rows = || {
            let scan = Host::WithFiles(store.offer()).scan("native_arrow", &[("path", path)]);
            concat_batches(&small.schema(), &scan.unwrap().read_all().unwrap()).unwrap()
        };
        let first = stage_in(&task, sink(), Append, std::slice::from_ref(&small)).unwrap();
        sink().commit(first.clone()).unwrap();

        let second = stage_in(&task, sink(), Append, &[large.clone(), numbers([700_000])]).unwrap();
        for step in 0.. {
            let calls = AtomicUsize::new(0);
            store.intercept(
                move |it| match calls.fetch_add(1, Ordering::Relaxed) == step {
                    true if it.kind != Kind::Close => Err(FailureKind::Other),
                    _ => Ok(()),
                },
            );
            let committed = sink().commit(second.clone());
            store.intercept(|_| Ok(()));
            if committed.is_ok() {
                break;
            }
            assert_eq!((rows(), store.open_files()), (small.clone(), 0));
        }
        sink().commit(first).unwrap();
        sink().commit(second).unwrap();
        assert!(rows() == numbers(0..700_001));
        assert!(store.locations().iter().all(|it| !it.contains("/.")));
    }
}

#[test]
fn a_single_file_reaches_a_store_only_if_its_task_commits() {
    let (store, rows) = (MemoryFiles::default(), numbers(0..100_000));
    for commits in [false, true] {
        let format = NativeArrow::open(&Options::default()).unwrap();
        let task = TaskContext::default().with_files(store.files());
        let task = TaskRequest::new(WriteRequest::new(rows.schema(), Append), task);
        let writers = format.plan_file_writes(&rows.schema()).unwrap();
        let mut writer = writers.create("s3://b/a".into(), task).unwrap();
        writer.write([Ok(rows.clone())].into_iter()).unwrap();
        assert!(store.count(Kind::Write) > 0);
        if commits {
            writer.commit()
        } else {
            writer.abort()
        }
        .unwrap();
        let expected = commits.then(|| as_file(std::slice::from_ref(&rows), None));
        assert!(store.get("s3://b/a") == expected);
        assert_eq!(store.open_files(), 0);
    }
}
