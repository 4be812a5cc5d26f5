//! A host that knows a library only by its six C functions.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use nativesource::arrow::array::{ArrayData, RecordBatch, RecordBatchOptions, make_array};
use nativesource::arrow::datatypes::{DataType, Schema};
use nativesource::arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use nativesource::arrow::ffi_stream::FFI_ArrowArrayStream;
use nativesource::wire::{self, Call, ExtensionCall, ExtensionReply, Reply};
use prost::Message;

/// A result, or the library's error text.
pub type Outcome<T> = Result<T, String>;

type Sink = unsafe extern "C" fn(*mut c_void, *const u8, i64);

#[repr(C)]
struct SparkDsHost {
    size: i64,
    log: unsafe extern "C" fn(i32, *const c_char),
    is_interrupted: extern "C" fn(i64) -> bool,
}

unsafe extern "C" {
    pub safe fn spark_ds_abi_version() -> i32;
    safe fn spark_ds_last_error() -> *const c_char;
    fn spark_ds_open(
        host: &SparkDsHost,
        request: *const u8,
        length: i64,
        reply: Sink,
        sink: *mut c_void,
        handle: &mut *mut c_void,
    ) -> c_int;
    fn spark_ds_call(
        handle: *mut c_void,
        request: *const u8,
        length: i64,
        reply: Sink,
        sink: *mut c_void,
    ) -> c_int;
    fn spark_ds_stream(
        handle: *mut c_void,
        request: *const u8,
        length: i64,
        input: *mut FFI_ArrowArrayStream,
        output: *mut FFI_ArrowArrayStream,
    ) -> c_int;
    fn spark_ds_close(handle: *mut c_void);
}

pub static LOG: Mutex<Vec<(i32, String)>> = Mutex::new(Vec::new());
static CANCELLED: Mutex<Vec<i64>> = Mutex::new(Vec::new());
static NEXT_TASK: AtomicI64 = AtomicI64::new(1);
static HOST: SparkDsHost = SparkDsHost {
    size: size_of::<SparkDsHost>() as i64,
    log,
    is_interrupted,
};

unsafe extern "C" fn log(level: i32, message: *const c_char) {
    let message = text(message);
    // The SDK's panic hook also sends a test's own failed assertions here.
    eprintln!("{message}");
    LOG.lock().unwrap().push((level, message));
}

extern "C" fn is_interrupted(task: i64) -> bool {
    CANCELLED.lock().unwrap().contains(&task)
}

unsafe extern "C" fn collect(sink: *mut c_void, data: *const u8, length: i64) {
    unsafe { (*sink.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(data, length as usize)) }
}

fn text(pointer: *const c_char) -> String {
    unsafe { CStr::from_ptr(pointer) }
        .to_str()
        .unwrap()
        .to_owned()
}

fn check(status: c_int) -> Outcome<()> {
    if status == 0 {
        Ok(())
    } else {
        Err(text(spark_ds_last_error()))
    }
}

/// The harness has no skipping at run time, and captures `eprintln!`.
pub fn report_skipped(what: &str) {
    let line = format!("SKIPPED: {what} are not there\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Version1,
    /// Offers the first six extensions.
    Extended,
    /// Offers Arrow's types too.
    ArrowTypes,
    /// Offers catalogs, secrets and all pushdown in place of Arrow's types.
    Pushdown,
    /// Offers these files in place of Arrow's types.
    WithFiles(wire::HostFiles),
}

impl Host {
    pub fn open(self, object: wire::Object) -> Outcome<Handle> {
        self.open_with(object, Default::default())
    }

    /// Sends the companion with the extensions that this host offers.
    pub fn open_with(
        self,
        object: wire::Object,
        mut companion: wire::OpenRequestCompanion,
    ) -> Outcome<Handle> {
        let request = wire::OpenRequest {
            protocol_version: 1,
            object: Some(object),
            ..Default::default()
        };
        let mut request = request.encode_to_vec();
        if self != Self::Version1 {
            // The last stands for an extension of a later host.
            companion.extensions = vec![1, 2, 3, 4, 5, 6, 999];
            companion
                .extensions
                .extend((self == Self::ArrowTypes).then_some(7));
            if self == Self::Pushdown {
                companion.extensions.extend(10..=16);
            }
            if let Self::WithFiles(files) = self {
                companion.extensions.push(9);
                companion.host_files = Some(files);
            }
            request.extend(companion.encode_to_vec());
        }
        Handle::open(&request)
    }

    pub fn source(self, name: &str, options: &[(&str, &str)]) -> Outcome<Handle> {
        self.open(wire::Object::DataSource(data_source(name, options)))
    }

    /// Starts a scan of the source's supported columns.
    pub fn scan(self, name: &str, options: &[(&str, &str)]) -> Outcome<Scan> {
        let mut source = self.source(name, options)?;
        let mut schema = source.schema()?.unwrap();
        schema
            .fields
            .retain(|field| field.data_type.as_ref().unwrap().kind.is_some());
        let mut arrow_schema = match self {
            Self::ArrowTypes => source.arrow_schema()?,
            _ => None,
        };
        if let Some(schema) = &mut arrow_schema {
            schema.fields.retain(|field| !field.format.is_empty());
        }
        self.scan_as(data_source(name, options), schema, arrow_schema)
    }

    pub fn scan_as(
        self,
        source: wire::DataSource,
        schema: wire::StructType,
        arrow_schema: Option<wire::ArrowSchema>,
    ) -> Outcome<Scan> {
        let reader = wire::BatchReader {
            data_source: Some(source),
            schema: Some(schema),
        };
        let companion = wire::OpenRequestCompanion {
            arrow_schema,
            ..Default::default()
        };
        Ok(Scan {
            host: self,
            handle: self.open_with(wire::Object::BatchReader(reader), companion)?,
        })
    }

    pub fn read(self, state: &[u8], partition: &[u8]) -> Outcome<Stream> {
        self.read_with(state, partition, Default::default())
    }

    pub fn read_with(
        self,
        state: &[u8],
        partition: &[u8],
        companion: wire::OpenRequestCompanion,
    ) -> Outcome<Stream> {
        let task = NEXT_TASK.fetch_add(1, Ordering::Relaxed);
        let reader = wire::PartitionReader {
            task: Some(wire::TaskContext {
                task_attempt_id: task,
                ..Default::default()
            }),
            reader_state: state.to_vec(),
            partition: partition.to_vec(),
        };
        let handle = self.open_with(wire::Object::PartitionReader(reader), companion)?;
        let request = wire::StreamRequest {
            stream: Some(wire::Stream::Read(wire::Read {})),
        }
        .encode_to_vec();
        let mut stream = FFI_ArrowArrayStream::empty();
        check(unsafe {
            spark_ds_stream(
                handle.pointer,
                request.as_ptr(),
                request.len() as i64,
                ptr::null_mut(),
                &mut stream,
            )
        })?;
        let mut schema = FFI_ArrowSchema::empty();
        assert_eq!(
            unsafe { stream.get_schema().unwrap()(&mut stream, &mut schema) },
            0
        );
        Ok(Stream {
            stream,
            schema,
            task,
            host: self,
            handle,
        })
    }

    pub fn read_file(state: &[u8], path: &Path, start: i64, length: i64) -> Outcome<Stream> {
        let path = path.to_str().unwrap().into();
        let range = wire::FileRange {
            path,
            start,
            length,
        };
        Self::Extended.read(state, &range.encode_to_vec())
    }

    pub fn write_file(state: &[u8], path: &Path) -> Outcome<Handle> {
        Self::Extended.file_writer(state, path)
    }

    pub fn file_writer(self, state: &[u8], path: &Path) -> Outcome<Handle> {
        let writer = wire::DataWriter {
            task: None,
            writer_state: state.to_vec(),
            epoch_id: -1,
        };
        let companion = wire::OpenRequestCompanion {
            file_path: path.to_str().unwrap().into(),
            ..Default::default()
        };
        self.open_with(wire::Object::DataWriter(writer), companion)
    }
}

pub fn data_source(name: &str, options: &[(&str, &str)]) -> wire::DataSource {
    let options = options
        .iter()
        .map(|&(key, value)| (key.into(), value.into()));
    wire::DataSource {
        name: name.into(),
        options: options.collect(),
    }
}

pub struct Handle {
    pointer: *mut c_void,
    pub reply: Vec<u8>,
}

impl Handle {
    pub fn open(request: &[u8]) -> Outcome<Self> {
        let (mut pointer, mut reply) = (ptr::null_mut(), Vec::<u8>::new());
        let sink = (&raw mut reply).cast();
        check(unsafe {
            spark_ds_open(
                &HOST,
                request.as_ptr(),
                request.len() as i64,
                collect,
                sink,
                &mut pointer,
            )
        })?;
        assert!(!pointer.is_null());
        Ok(Self { pointer, reply })
    }

    pub fn call(&mut self, call: Call) -> Outcome<Reply> {
        self.send(call).map(Option::unwrap)
    }

    pub fn write(&mut self, mut input: FFI_ArrowArrayStream) -> Outcome<()> {
        let stream = Some(wire::Stream::Write(wire::Write {}));
        let request = wire::StreamRequest { stream }.encode_to_vec();
        let (bytes, length) = (request.as_ptr(), request.len() as i64);
        check(unsafe { spark_ds_stream(self.pointer, bytes, length, &mut input, ptr::null_mut()) })
    }

    pub fn state(&mut self) -> Outcome<Vec<u8>> {
        let Reply::Serialize(reply) = self.call(Call::Serialize(wire::Serialize {}))? else {
            panic!("not the reply to Serialize");
        };
        Ok(reply.state)
    }

    pub fn send(&mut self, call: Call) -> Outcome<Option<Reply>> {
        let reply = self.exchange(&wire::CallRequest { call: Some(call) }.encode_to_vec())?;
        Ok(wire::CallReply::decode(&*reply).unwrap().reply)
    }

    pub fn exchange(&mut self, request: &[u8]) -> Outcome<Vec<u8>> {
        let mut reply = Vec::<u8>::new();
        let sink = (&raw mut reply).cast();
        check(unsafe {
            spark_ds_call(
                self.pointer,
                request.as_ptr(),
                request.len() as i64,
                collect,
                sink,
            )
        })?;
        Ok(reply)
    }

    pub fn schema(&mut self) -> Outcome<Option<wire::StructType>> {
        let Reply::InferSchema(reply) = self.call(Call::InferSchema(wire::InferSchema {}))? else {
            panic!("not the reply to InferSchema");
        };
        Ok(reply.schema)
    }
}

/// The extensions.
impl Handle {
    pub fn companion(&self) -> wire::OpenReplyCompanion {
        wire::OpenReplyCompanion::decode(&*self.reply).unwrap()
    }

    pub fn extension_call(&mut self, call: ExtensionCall) -> Outcome<ExtensionReply> {
        let reply =
            self.exchange(&wire::CallRequestCompanion { call: Some(call) }.encode_to_vec())?;
        assert_eq!(wire::CallReply::decode(&*reply).unwrap().reply, None);
        Ok(wire::CallReplyCompanion::decode(&*reply)
            .unwrap()
            .reply
            .unwrap())
    }

    /// The schema that comes beside the reply to `InferSchema`.
    pub fn arrow_schema(&mut self) -> Outcome<Option<wire::ArrowSchema>> {
        let call = Some(Call::InferSchema(wire::InferSchema {}));
        let reply = self.exchange(&wire::CallRequest { call }.encode_to_vec())?;
        Ok(wire::CallReplyCompanion::decode(&*reply)
            .unwrap()
            .arrow_schema)
    }

    pub fn metrics(&mut self) -> Outcome<BTreeMap<String, i64>> {
        match self.extension_call(ExtensionCall::ReportMetrics(wire::ReportMetrics {}))? {
            ExtensionReply::ReportMetrics(reply) => Ok(reply.values),
            _ => panic!("not the reply to ReportMetrics"),
        }
    }

    pub fn file_schema(&mut self, paths: &[&Path]) -> Outcome<Option<wire::StructType>> {
        let paths = paths.iter().map(|path| path.to_str().unwrap().into());
        let request = wire::InferFileSchema {
            paths: paths.collect(),
        };
        match self.extension_call(ExtensionCall::InferFileSchema(request))? {
            ExtensionReply::InferFileSchema(reply) => Ok(reply.schema),
            _ => panic!("not the reply to InferFileSchema"),
        }
    }

    pub fn plan_file_reads(
        &mut self,
        schema: wire::StructType,
        hints: &[&str],
    ) -> Outcome<Vec<u8>> {
        let request = wire::PlanFileReads {
            schema: Some(schema),
            predicates_json: hints.iter().map(ToString::to_string).collect(),
            arrow_schema: None,
        };
        match self.extension_call(ExtensionCall::PlanFileReads(request))? {
            ExtensionReply::PlanFileReads(reply) => Ok(reply.state),
            _ => panic!("not the reply to PlanFileReads"),
        }
    }

    pub fn plan_file_writes(&mut self, schema: wire::StructType) -> Outcome<Vec<u8>> {
        let request = wire::PlanFileWrites {
            schema: Some(schema),
            arrow_schema: None,
        };
        match self.extension_call(ExtensionCall::PlanFileWrites(request))? {
            ExtensionReply::PlanFileWrites(reply) => Ok(reply.state),
            _ => panic!("not the reply to PlanFileWrites"),
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        unsafe { spark_ds_close(self.pointer) }
    }
}

pub struct Scan {
    pub host: Host,
    pub handle: Handle,
}

impl Scan {
    pub fn prune(&mut self, columns: &[&str]) -> Outcome<bool> {
        let columns = columns.iter().map(ToString::to_string).collect();
        let reply = self
            .handle
            .call(Call::PruneColumns(wire::PruneColumns { columns }))?;
        Ok(reply == Reply::PruneColumns(wire::PruneColumnsReply { pruned: true }))
    }

    /// The rows and the bytes.
    pub fn statistics(&mut self) -> Outcome<(Option<i64>, Option<i64>)> {
        let call = ExtensionCall::EstimateStatistics(wire::EstimateStatistics {});
        match self.handle.extension_call(call)? {
            ExtensionReply::EstimateStatistics(reply) => Ok((reply.rows, reply.bytes)),
            _ => panic!("not the reply to EstimateStatistics"),
        }
    }

    /// The reader's state, and the partitions.
    pub fn plan(&mut self) -> Outcome<(Vec<u8>, Vec<Vec<u8>>)> {
        let plan = self
            .handle
            .call(Call::PlanPartitions(wire::PlanPartitions {}))?;
        match (plan, self.handle.call(Call::Serialize(wire::Serialize {}))?) {
            (Reply::PlanPartitions(plan), Reply::Serialize(reply)) => {
                Ok((reply.state, plan.partitions))
            }
            _ => panic!("not the replies to PlanPartitions and Serialize"),
        }
    }

    pub fn first_stream(&mut self) -> Outcome<Stream> {
        let (state, partitions) = self.plan()?;
        self.host.read(&state, &partitions[0])
    }

    pub fn read_all(&mut self) -> Outcome<Vec<RecordBatch>> {
        let (state, partitions) = self.plan()?;
        let mut batches = Vec::new();
        for partition in partitions {
            let mut stream = self.host.read(&state, &partition)?;
            while let Some(batch) = stream.pull()? {
                batches.push(batch);
            }
        }
        Ok(batches)
    }
}

pub struct Stream {
    stream: FFI_ArrowArrayStream,
    schema: FFI_ArrowSchema,
    task: i64,
    host: Host,
    pub handle: Handle,
}

impl Stream {
    pub fn canceller(&self) -> impl FnOnce() + Send + use<> {
        let task = self.task;
        move || CANCELLED.lock().unwrap().push(task)
    }

    pub fn pull(&mut self) -> Outcome<Option<RecordBatch>> {
        let (stream, mut array) = (&mut self.stream, FFI_ArrowArray::empty());
        if unsafe { stream.get_next().unwrap()(stream, &mut array) } != 0 {
            return Err(text(unsafe { stream.get_last_error().unwrap()(stream) }));
        }
        if array.is_released() {
            return Ok(None);
        }
        let data = unsafe { from_ffi(array, &self.schema) }.unwrap();
        if self.host == Host::Version1 {
            data.validate_full().unwrap();
            assert_plain(&data);
        }
        let schema = Arc::new(Schema::try_from(&self.schema).unwrap());
        let columns = data.child_data().iter().cloned().map(make_array).collect();
        let rows = RecordBatchOptions::new().with_row_count(Some(data.len()));
        Ok(Some(
            RecordBatch::try_new_with_options(schema, columns, &rows).unwrap(),
        ))
    }
}

/// What a version 1 host takes: no slice and no encoding, at any level.
fn assert_plain(data: &ArrayData) {
    use DataType::*;
    assert_eq!(data.offset(), 0);
    assert!(!matches!(
        data.data_type(),
        Dictionary(..) | RunEndEncoded(..)
    ));
    if matches!(data.data_type(), Utf8 | Binary | List(_) | Map(..)) && !data.is_empty() {
        assert_eq!(data.buffer::<i32>(0)[0], 0);
    }
    data.child_data().iter().for_each(assert_plain);
}
