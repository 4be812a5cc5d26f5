use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nativesource::arrow::array::{AsArray, RecordBatch, RecordBatchIterator, StringArray};
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::arrow::ffi_stream::FFI_ArrowArrayStream;
use nativesource::wire::{self, Call};
use nativesource::*;
use prost::Message;
use serde::{Deserialize, Serialize};

use crate::assert_fails;
use crate::host::{Handle, Host, Outcome};
use crate::sources::column;

const HINTS: Metric = Metric::count("hints", "hints seen");
const WRITTEN: Metric = Metric::bytes("written", "bytes written");

/// Files of four-letter words without separators. A word belongs to the range of its first byte.
#[derive(Clone, Serialize, Deserialize)]
pub struct Words {
    trouble: String,
}

impl Source for Words {
    const NAME: &str = "words";
    const OPERATIONS: Operations<Self> = Operations::new().file_read().file_write();
    const METRICS: &[Metric] = &[HINTS, WRITTEN];

    fn open(options: &Options) -> Result<Self> {
        let trouble = options.get("trouble").unwrap_or_default().into();
        Ok(Self { trouble })
    }

    fn supports(&self, capability: Capability) -> bool {
        self.trouble != "read only" || capability == Capability::FileRead
    }
}

impl FileFormat for Words {
    const SPARK_SETTINGS: &[(&str, &str)] = &[("zone", "spark.sql.session.timeZone")];

    fn splittable(&self) -> bool {
        true
    }

    fn file_extension(&self) -> String {
        ".words".into()
    }

    fn infer_file_schema(&self, paths: &[PathBuf]) -> Result<Option<SchemaRef>> {
        Ok(paths.first().map(|_| words(&[]).schema()))
    }
}

impl FileRead for Words {
    type Reader = Self;

    fn plan_file_reads(&self, _: &ScanRequest) -> Result<Self> {
        Ok(self.clone())
    }
}

impl ReaderFactory for Words {
    type Partition = FileRange;

    fn read(self, range: FileRange, request: ReadRequest) -> Result<impl Batches> {
        let hints = request.scan.predicates.len();
        request.task.counter(&HINTS).add(hints as u64);
        let text = fs::read_to_string(&range.path)?;
        let starts = range.start.next_multiple_of(4)..range.end().min(text.len() as u64);
        let found: Vec<_> = starts
            .step_by(4)
            .map(|at| &text[at as usize..][..4])
            .collect();
        Ok(std::iter::once(Ok(
            words(&found).project(&request.scan.projection)?
        )))
    }
}

impl FileWrite for Words {
    type Writer = Self;

    fn plan_file_writes(&self, schema: &SchemaRef) -> Result<Self> {
        ensure!(schema.fields().len() == 1, "expected one column");
        Ok(self.clone())
    }
}

impl FileWriterFactory for Words {
    fn create(self, path: PathBuf, request: TaskRequest) -> Result<impl TaskWriter<Message = ()>> {
        ensure!(self.trouble != "before create", "trouble before create");
        let file = File::create(path)?;
        assert!(self.trouble != "create", "trouble in create");
        Ok(WordWriter {
            file,
            text: String::new(),
            written: request.task.counter(&WRITTEN),
            trouble: self.trouble,
        })
    }
}

struct WordWriter {
    file: File,
    text: String,
    written: Counter,
    trouble: String,
}

impl TaskWriter for WordWriter {
    type Message = ();

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        for batch in batches {
            self.text
                .extend(batch?.column(0).as_string::<i32>().iter().flatten());
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.written.add(self.text.len() as u64);
        Ok(self.file.write_all(self.text.as_bytes())?)
    }

    fn abort(&mut self) -> Result<()> {
        assert!(self.trouble != "abort", "trouble in abort");
        Ok(())
    }
}

fn words(words: &[&str]) -> RecordBatch {
    column(Arc::new(StringArray::from(words.to_vec())))
}

fn new_path(test: u32) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("words-{test}"));
    let _ = fs::remove_file(&path);
    path
}

fn open(trouble: &str) -> Handle {
    Host::Extended
        .source("words", &[("trouble", trouble)])
        .unwrap()
}

fn schema() -> wire::StructType {
    open("").file_schema(&[Path::new("/any")]).unwrap().unwrap()
}

fn writer(trouble: &str, path: &Path) -> Outcome<Handle> {
    Host::write_file(&open(trouble).plan_file_writes(schema())?, path)
}

const COMMIT: Call = Call::CommitDataWriter(wire::CommitDataWriter {});
const ABORT: Call = Call::AbortDataWriter(wire::AbortDataWriter {});

#[test]
fn a_format_describes_itself_and_checks_its_calls() {
    let mut source = open("read only");
    let expected = wire::FileFormat {
        readable: true,
        writable: false,
        splittable: true,
        file_extension: ".words".into(),
        spark_settings: [("zone".into(), "spark.sql.session.timeZone".into())].into(),
    };
    assert_eq!(source.companion().file_format, Some(expected));
    assert_eq!(source.file_schema(&[]), Ok(None));
    assert_eq!(schema().fields[0].name, "c");
    assert_fails(
        source.file_schema(&[Path::new("a")]),
        "absolute path of a file but found 'a'",
    );
    assert_fails(
        source.plan_file_writes(schema()),
        "words cannot write files",
    );
    assert_fails(
        open("").plan_file_writes(Default::default()),
        "expected one column",
    );
    let mut old = Host::Version1.source("words", &[]).unwrap();
    assert_fails(
        old.plan_file_reads(schema(), &[]),
        "FileFormat is not in force",
    );
}

#[test]
fn ranges_give_each_row_once() {
    let path = new_path(line!());
    fs::write(&path, "zerofourfive").unwrap();
    let hint =
        r#"{"type":"function","name":"IS_NULL","children":[{"type":"column","name":["c"]}]}"#;
    let mut source = open("");
    let state = source.plan_file_reads(schema(), &["{", hint]).unwrap();
    let counting = source.plan_file_reads(Default::default(), &[]).unwrap();
    drop(source);

    for (start, length, expected) in [(0, 5, &["zero", "four"][..]), (5, i64::MAX, &["five"])] {
        let mut stream = Host::read_file(&state, &path, start, length).unwrap();
        assert_eq!(stream.pull(), Ok(Some(words(expected))));
        assert_eq!(stream.handle.companion().extensions, [1, 3, 6]);
        assert_eq!(stream.handle.metrics(), Ok([("hints".into(), 1)].into()));
    }
    let rows = Host::read_file(&counting, &path, 0, 12)
        .unwrap()
        .pull()
        .unwrap()
        .unwrap();
    assert_eq!((rows.num_columns(), rows.num_rows()), (0, 3));
    assert_fails(
        Host::read_file(&state, &path, -1, 5),
        "negative start or length",
    );
    assert_fails(Host::Extended.read(&state, &[0xFF]), "malformed FileRange");
}

#[test]
fn a_commit_finishes_the_file_and_brings_the_last_metrics() {
    let path = new_path(line!());
    fs::write(&path, "something longer").unwrap();
    let mut task = writer("", &path).unwrap();
    let rows = words(&["zero", "four"]);
    let batches = RecordBatchIterator::new([Ok(rows.clone())], rows.schema());
    task.write(FFI_ArrowArrayStream::new(Box::new(batches)))
        .unwrap();
    assert_eq!(task.metrics(), Ok([("written".into(), 0)].into()));
    let reply = task.exchange(&wire::CallRequest { call: Some(COMMIT) }.encode_to_vec());
    let last = wire::CallReplyCompanion::decode(&*reply.unwrap()).unwrap();
    assert_eq!(last.final_metrics.unwrap().values["written"], 8);
    assert_fails(task.send(ABORT), "already committed");
    assert_eq!(fs::read_to_string(&path).unwrap(), "zerofour");
}

#[test]
fn a_failed_write_leaves_no_file() {
    let path = new_path(line!());
    writer("", &path).unwrap().send(ABORT).unwrap();
    assert!(!path.exists());
    assert_fails(
        writer("abort", &path).unwrap().send(ABORT),
        "trouble in abort",
    );
    assert!(!path.exists());
    assert_fails(writer("create", &path), "trouble in create");
    assert!(!path.exists());

    fs::write(&path, "kept").unwrap();
    assert_fails(writer("before create", &path), "trouble before create");
    assert_eq!(fs::read_to_string(&path).unwrap(), "kept");
    assert_fails(writer("", Path::new("")), "expected the absolute path");
}
