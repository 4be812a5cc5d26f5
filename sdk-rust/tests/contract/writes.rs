use std::sync::{Arc, Mutex};

use nativesource::arrow::array::{
    ArrayData, ArrayRef, Decimal128Array, RecordBatch, RecordBatchIterator, StringArray,
};
use nativesource::arrow::buffer::{Buffer, OffsetBuffer};
use nativesource::arrow::datatypes::DataType;
use nativesource::arrow::error::ArrowError;
use nativesource::arrow::ffi::FFI_ArrowArray;
use nativesource::arrow::ffi_stream::FFI_ArrowArrayStream;
use nativesource::wire::{self, Call, Reply};
use nativesource::*;
use prost::Message;
use serde::{Deserialize, Serialize};

use crate::assert_fails;
use crate::host::{Handle, Host, Outcome, data_source};
use crate::sources::{Script, column, numbers};

static EVENTS: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());
static KEPT: Mutex<Vec<(String, RecordBatch)>> = Mutex::new(Vec::new());

/// Records its calls under the name of a case, which also says how it misbehaves.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    case: String,
    rows: usize,
}

impl Ledger {
    fn record(&self, event: String) -> Result<()> {
        let fails = self.case == format!("panic in {event}");
        EVENTS.lock().unwrap().push((self.case.clone(), event));
        assert!(!fails, "trouble");
        Ok(())
    }
}

fn of_case<T: Clone>(all: &Mutex<Vec<(String, T)>>, case: &str) -> Vec<T> {
    let all = all.lock().unwrap();
    let entries = all.iter().filter(|entry| entry.0 == case);
    entries.map(|entry| entry.1.clone()).collect()
}

impl Source for Ledger {
    const NAME: &str = "ledger";
    const OPERATIONS: Operations<Self> =
        Operations::new().batch_write().streaming_write().truncate();

    fn open(options: &Options) -> Result<Self> {
        let case = options.require("case")?.into();
        Ok(Self { case, rows: 0 })
    }

    fn supports(&self, capability: Capability) -> bool {
        self.case != "append only" || capability == Capability::BatchWrite
    }
}

impl Sink for Ledger {
    type Writer = Self;

    fn begin(&mut self, _: &WriteRequest) -> Result<Self> {
        self.record("begin".into()).map(|()| self.clone())
    }

    fn commit(&mut self, request: CommitRequest<usize>) -> Result<()> {
        let (mode, query) = (request.write.mode, request.write.query_id);
        let (epoch, messages) = (request.epoch, request.messages);
        self.record(format!("{mode:?} {query:?} {epoch:?} {messages:?}"))
    }

    fn abort(&mut self, request: CommitRequest<Option<usize>>) -> Result<()> {
        self.record(format!("abort {:?}", request.messages))
    }
}

impl WriterFactory for Ledger {
    type Message = usize;

    fn create(self, _: TaskRequest) -> Result<impl TaskWriter<Message = usize>> {
        Ok(self)
    }
}

impl TaskWriter for Ledger {
    type Message = usize;

    fn write(&mut self, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<()> {
        for batch in batches.take(if self.case == "lazy" { 1 } else { usize::MAX }) {
            match batch {
                Ok(batch) => {
                    self.rows += batch.num_rows();
                    KEPT.lock().unwrap().push((self.case.clone(), batch));
                }
                Err(swallowed) => self.record(swallowed.to_string())?,
            }
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<usize> {
        self.record("task commit".into()).map(|()| self.rows)
    }

    fn abort(&mut self) -> Result<()> {
        self.record("task abort".into())
    }
}

fn writer(case: &str, like: &RecordBatch, mode: i32, query: &str) -> Outcome<Handle> {
    let script = Script::of(like.schema(), vec![]);
    let mut source = Host::Version1.source("scripted", &[("script", &script.0)])?;
    Host::Version1.open(wire::Object::Writer(wire::Writer {
        data_source: Some(data_source("ledger", &[("case", case)])),
        schema: source.schema()?,
        mode,
        query_id: query.into(),
    }))
}

fn task(writer: &mut Handle, epoch_id: i64) -> Handle {
    let task = wire::DataWriter {
        task: None,
        writer_state: writer.state().unwrap(),
        epoch_id,
    };
    Host::Version1.open(wire::Object::DataWriter(task)).unwrap()
}

fn batch_task(case: &str, like: &RecordBatch) -> Handle {
    task(&mut writer(case, like, 0, "").unwrap(), -1)
}

fn input(like: &RecordBatch, rest: Vec<Result<RecordBatch, ArrowError>>) -> FFI_ArrowArrayStream {
    let batches = std::iter::once(Ok(like.clone())).chain(rest);
    FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, like.schema())))
}

fn commit_task(task: &mut Handle) -> Outcome<wire::TaskMessage> {
    match task.call(Call::CommitDataWriter(wire::CommitDataWriter {}))? {
        Reply::CommitDataWriter(reply) => Ok(wire::TaskMessage {
            committed: true,
            message: reply.message,
        }),
        _ => panic!("not the reply to CommitDataWriter"),
    }
}

const ABORT_TASK: Call = Call::AbortDataWriter(wire::AbortDataWriter {});

fn commit(epoch_id: i64, messages: &[wire::TaskMessage]) -> Call {
    let messages = messages.to_vec();
    Call::Commit(wire::Commit { epoch_id, messages })
}

fn abort(epoch_id: i64, messages: &[wire::TaskMessage]) -> Call {
    let messages = messages.to_vec();
    Call::Abort(wire::Abort { epoch_id, messages })
}

#[test]
fn a_sink_takes_no_file_path_and_tells_a_version_1_host_nothing_more() {
    let mut writer = writer("plain", &numbers(), 0, "").unwrap();
    let with_path = Host::write_file(&writer.state().unwrap(), "/any".as_ref());
    assert_fails(with_path, "a file path needs the state of PlanFileWrites");
    let call = Some(Call::CommitDataWriter(wire::CommitDataWriter {}));
    let reply = task(&mut writer, -1)
        .exchange(&wire::CallRequest { call }.encode_to_vec())
        .unwrap();
    assert_eq!(
        wire::CallReply::decode(&*reply).unwrap().encode_to_vec(),
        reply
    );
}

#[test]
fn a_batch_write_takes_each_step_once() {
    let mut writer = writer("once", &numbers(), 1, "").unwrap();
    writer.state().unwrap();
    let mut task = task(&mut writer, -1);
    for _ in 0..2 {
        task.write(input(&numbers(), vec![Ok(numbers())])).unwrap();
    }
    let messages = [commit_task(&mut task).unwrap()];
    assert_eq!(commit_task(&mut task).unwrap(), messages[0]);
    assert_fails(task.send(ABORT_TASK), "already committed");
    writer.send(commit(-1, &messages)).unwrap();
    assert_fails(writer.send(commit(-1, &messages)), "already committed");
    assert_fails(writer.send(abort(-1, &messages)), "already committed");
    let expected = ["begin", "task commit", "Truncate None None [12]"];
    assert_eq!(of_case(&EVENTS, "once"), expected);
    assert_eq!(of_case(&KEPT, "once"), vec![numbers(); 4]);
}

#[test]
fn another_writer_commits_stored_messages() {
    let open = || writer("two phases", &numbers(), 0, "q").unwrap();
    let message = commit_task(&mut task(&mut open(), 7)).unwrap();
    let mut second = open();
    second.state().unwrap();
    second.send(commit(7, &[message])).unwrap();
    let published = r#"Append Some("q") Some(7) [0]"#;
    let expected = ["begin", "task commit", "begin", published];
    assert_eq!(of_case(&EVENTS, "two phases"), expected);
}

#[test]
fn an_abort_gets_the_messages_that_decode() {
    let mut writer = writer("garbled", &numbers(), 0, "").unwrap();
    let good = commit_task(&mut task(&mut writer, -1)).unwrap();
    let mut garbled = good.clone();
    garbled.message[0] = 9;
    let messages = [good, garbled, wire::TaskMessage::default()];
    let cause = "partition 1: expected format version 1 but found 9";
    assert_fails(writer.send(commit(-1, &messages)), cause);
    writer.send(abort(-1, &messages)).unwrap();
    assert_fails(writer.send(commit(-1, &messages[..1])), "was aborted");
    let expected = ["begin", "task commit", "abort [Some(0), None, None]"];
    assert_eq!(of_case(&EVENTS, "garbled"), expected);
}

#[test]
fn a_failed_commit_can_be_aborted() {
    let case = "panic in task commit";
    let mut task = batch_task(case, &numbers());
    assert_fails(commit_task(&mut task), "trouble");
    assert_fails(commit_task(&mut task), "trouble");
    task.send(ABORT_TASK).unwrap();
    assert_eq!(of_case(&EVENTS, case)[1..], ["task commit", "task abort"]);

    let case = "panic in Append None None []";
    let mut writer = writer(case, &numbers(), 0, "").unwrap();
    assert_fails(writer.send(commit(-1, &[])), "trouble");
    writer.send(abort(-1, &[])).unwrap();
    assert_eq!(of_case(&EVENTS, case)[1], "abort []");
}

#[test]
fn lost_rows_fail_the_task_whatever_the_author_returns() {
    let broken = Err(ArrowError::ComputeError("no disk".into()));
    for (case, second, cause) in [
        ("swallowed", broken, "no disk"),
        ("lazy", Ok(numbers()), "before it had read every batch"),
    ] {
        let mut task = batch_task(case, &numbers());
        assert_fails(task.write(input(&numbers(), vec![second])), cause);
        assert_fails(commit_task(&mut task), cause);
        task.send(ABORT_TASK).unwrap();
        assert_eq!(of_case(&EVENTS, case).last().unwrap(), "task abort");
    }
    assert!(of_case(&EVENTS, "swallowed")[1].contains("no disk"));
}

#[test]
fn bad_input_is_refused_by_column() {
    let (offsets, bytes) = (OffsetBuffer::from_lengths([1]), Buffer::from([0xFF_u8]));
    let strings = unsafe { StringArray::new_unchecked(offsets, bytes, None) };
    let batch = column(Arc::new(strings));
    let outcome = batch_task("utf8", &batch).write(input(&batch, vec![]));
    assert_fails(outcome, "column 'c': Invalid argument error: Invalid UTF8");
    let outcome = batch_task("type", &batch).write(input(&numbers(), vec![]));
    assert_fails(outcome, "column 'c': expected Utf8 but found Int64");
}

#[test]
fn a_misaligned_decimal_is_realigned() {
    /// Replaces each batch with one whose values lie at 8 modulo 16.
    unsafe extern "C" fn next(stream: *mut FFI_ArrowArrayStream, out: *mut FFI_ArrowArray) -> i32 {
        let values = Buffer::from_slice_ref([0_i64, 42, 0]).slice(8);
        assert_eq!(values.as_ptr().addr() % 16, 8);
        let child = ArrayData::builder(DataType::Decimal128(38, 10)).len(1);
        let rows = ArrayData::builder(DataType::Struct(decimals().schema().fields().clone()));
        unsafe {
            let child = child.add_buffer(values).build_unchecked();
            let rows = rows.len(1).add_child_data(child).build_unchecked();
            // The stream's private data is that of Arrow's own exporter.
            let status = input(&decimals(), vec![]).get_next().unwrap()(stream, out);
            if !(*out).is_released() {
                *out = FFI_ArrowArray::new(&rows);
            }
            status
        }
    }
    fn decimals() -> RecordBatch {
        column(Arc::new(Decimal128Array::from(vec![42])) as ArrayRef)
    }
    let aligned = std::mem::ManuallyDrop::new(input(&decimals(), vec![]));
    let misaligned = unsafe {
        FFI_ArrowArrayStream::new_unchecked(
            aligned.get_schema(),
            Some(next),
            aligned.get_last_error(),
            aligned.release(),
            aligned.private_data(),
        )
    };
    batch_task("decimal", &decimals())
        .write(misaligned)
        .unwrap();
    assert_eq!(of_case(&KEPT, "decimal"), [decimals()]);
}

#[test]
fn an_instance_narrows_its_writes() {
    let capabilities = |case| {
        let source = Host::Version1.source("ledger", &[("case", case)]).unwrap();
        wire::OpenReply::decode(&*source.reply)
            .unwrap()
            .capabilities
    };
    assert_eq!(capabilities("all"), [3, 4, 5]);
    assert_eq!(capabilities("append only"), [3]);
    let open = |mode, query| writer("append only", &numbers(), mode, query);
    assert_fails(open(1, ""), "ledger cannot be truncated");
    assert_fails(open(0, "q"), "ledger cannot be written to as a stream");
    assert_fails(open(2, ""), "does not know write mode 2");
}
