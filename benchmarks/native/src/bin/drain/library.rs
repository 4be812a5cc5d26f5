//! The six C functions. Each `unsafe` call here rests on the library keeping the contract.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::{ptr, slice};

use anyhow::{Context, Result, ensure};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use nativesource::wire::{self, Call, CallReply, CallRequest, Object, Reply, StreamRequest};
use prost::Message;

type Raw = *mut c_void;
type Sink = unsafe extern "C" fn(&mut Vec<u8>, *const u8, i64);

#[repr(C)]
struct Host {
    size: i64,
    log: extern "C" fn(i32, *const c_char),
    is_interrupted: extern "C" fn(i64) -> bool,
}

static HOST: Host = Host {
    size: size_of::<Host>() as i64,
    log,
    is_interrupted,
};

extern "C" fn log(_: i32, _: *const c_char) {}

extern "C" fn is_interrupted(_: i64) -> bool {
    false
}

unsafe extern "C" fn collect(reply: &mut Vec<u8>, data: *const u8, length: i64) {
    if length > 0 {
        reply.extend_from_slice(unsafe { slice::from_raw_parts(data, length as usize) });
    }
}

pub struct Library {
    last_error: Option<unsafe extern "C" fn() -> *const c_char>,
    open: unsafe extern "C" fn(&Host, *const u8, i64, Sink, &mut Vec<u8>, &mut Raw) -> c_int,
    call: unsafe extern "C" fn(Raw, *const u8, i64, Sink, &mut Vec<u8>) -> c_int,
    stream: unsafe extern "C" fn(Raw, *const u8, i64, Raw, &mut Stream) -> c_int,
    close: unsafe extern "C" fn(Raw),
}

impl Library {
    pub fn load(path: &str) -> Result<Self> {
        unsafe {
            let library = libloading::Library::new(path);
            // A library is never unloaded.
            let library = Box::leak(Box::new(
                library.with_context(|| format!("cannot load {path}"))?,
            ));
            let version = library.get::<extern "C" fn() -> i32>(b"spark_ds_abi_version")?();
            ensure!(version == 1, "expected ABI version 1 but found {version}");
            Ok(Self {
                last_error: library
                    .get(b"spark_ds_last_error")
                    .ok()
                    .map(|symbol| *symbol),
                open: *library.get(b"spark_ds_open")?,
                call: *library.get(b"spark_ds_call")?,
                stream: *library.get(b"spark_ds_stream")?,
                close: *library.get(b"spark_ds_close")?,
            })
        }
    }

    pub fn open(&self, object: Object) -> Result<Handle<'_>> {
        let request = wire::OpenRequest {
            protocol_version: 1,
            object: Some(object),
            ..Default::default()
        };
        let mut offer = wire::OpenRequestCompanion::default();
        offer.push_extensions(wire::Extension::Encodings);
        let request = [request.encode_to_vec(), offer.encode_to_vec()].concat();
        let (data, length) = (request.as_ptr(), request.len() as i64);
        let mut raw = ptr::null_mut();
        self.check(unsafe {
            (self.open)(&HOST, data, length, collect, &mut Vec::new(), &mut raw)
        })?;
        Ok(Handle { library: self, raw })
    }

    fn check(&self, status: c_int) -> Result<()> {
        check(status, || {
            self.last_error.map_or(ptr::null(), |get| unsafe { get() })
        })
    }
}

fn check(status: c_int, message: impl FnOnce() -> *const c_char) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    let message = message();
    ensure!(
        !message.is_null(),
        "the library failed with status {status}"
    );
    anyhow::bail!("{}", unsafe { CStr::from_ptr(message) }.to_string_lossy())
}

pub struct Handle<'a> {
    library: &'a Library,
    raw: Raw,
}

impl Handle<'_> {
    pub fn call(&self, call: Call) -> Result<Option<Reply>> {
        let request = CallRequest { call: Some(call) }.encode_to_vec();
        let (data, length) = (request.as_ptr(), request.len() as i64);
        let mut reply = Vec::new();
        let status = unsafe { (self.library.call)(self.raw, data, length, collect, &mut reply) };
        self.library.check(status)?;
        Ok(CallReply::decode(&reply[..])?.reply)
    }

    pub fn read(&self) -> Result<Stream<'_>> {
        let stream = Some(wire::Stream::Read(wire::Read {}));
        let request = StreamRequest { stream }.encode_to_vec();
        let (data, length) = (request.as_ptr(), request.len() as i64);
        let mut out = Stream::default();
        let status =
            unsafe { (self.library.stream)(self.raw, data, length, ptr::null_mut(), &mut out) };
        self.library.check(status)?;
        Ok(out)
    }
}

impl Drop for Handle<'_> {
    fn drop(&mut self) {
        unsafe { (self.library.close)(self.raw) }
    }
}

/// `struct ArrowArrayStream`. Arrow's own reader would import each batch, which is not the floor.
#[derive(Default)]
#[repr(C)]
pub struct Stream<'a> {
    get_schema: Option<unsafe extern "C" fn(&mut Self, &mut FFI_ArrowSchema) -> c_int>,
    get_next: Option<unsafe extern "C" fn(&mut Self, &mut FFI_ArrowArray) -> c_int>,
    get_last_error: Option<unsafe extern "C" fn(&mut Self) -> *const c_char>,
    release: Option<unsafe extern "C" fn(&mut Self)>,
    private_data: Raw,
    handle: PhantomData<&'a ()>,
}

impl Stream<'_> {
    pub fn schema(&mut self) -> Result<FFI_ArrowSchema> {
        let get_schema = self.get_schema.context("the library gave no stream")?;
        let mut schema = FFI_ArrowSchema::empty();
        let status = unsafe { get_schema(self, &mut schema) };
        self.check(status).map(|()| schema)
    }

    /// Dropping the batch releases it.
    pub fn next_batch(&mut self) -> Result<Option<FFI_ArrowArray>> {
        let get_next = self.get_next.context("the library gave no stream")?;
        let mut batch = FFI_ArrowArray::empty();
        let status = unsafe { get_next(self, &mut batch) };
        self.check(status)?;
        Ok(Some(batch).filter(|batch| !batch.is_released()))
    }

    fn check(&mut self, status: c_int) -> Result<()> {
        check(status, || {
            self.get_last_error
                .map_or(ptr::null(), |get| unsafe { get(self) })
        })
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            unsafe { release(self) }
        }
    }
}
