//! Opening a handle, and agreeing on its extensions.

use std::mem;

use anyhow::{Context, ensure};
use prost::Message;

use super::data_source::Instance;
use super::registration::find;
use super::secrets::{self, Secrets};
use super::state::{self, HostSchema, ReadKind, ReaderState, WriteKind, WriteTerms, WriterState};
use super::{Handle, Object, Registration, file_format};
use crate::batch::Encodings;
use crate::files::Files;
use crate::metric::Counters;
use crate::predicate::RuntimeFilters;
use crate::wire::{self, Extension};
use crate::{Metric, Options, ReadRequest, Result, TaskContext, TaskRequest};

const PROTOCOL_VERSION: i32 = 1;

/// Answers an `OpenRequest` with a handle and the bytes of the reply.
pub(crate) fn open(
    sources: &[Registration],
    ask_host: Option<extern "C" fn(i64) -> bool>,
    connect: fn(wire::HostFiles) -> Files,
    bytes: &[u8],
) -> Result<(Handle, Vec<u8>)> {
    let request = wire::OpenRequest::decode(bytes).context("malformed OpenRequest")?;
    let offer = wire::OpenRequestCompanion::decode(bytes).context("malformed OpenRequest")?;
    ensure!(
        request.protocol_version == PROTOCOL_VERSION,
        "expected protocol version {PROTOCOL_VERSION} but found {}",
        request.protocol_version
    );
    let mut opening = Opening {
        sources,
        ask_host,
        spark_version: request.spark_version,
        files: offer.host_files.map(connect).unwrap_or_default(),
        offer,
        reply: wire::OpenReply::default(),
        taken: wire::OpenReplyCompanion::default(),
        counters: None,
        carried: Secrets::new(),
    };
    let object = request
        .object
        .context("this library does not know the kind of object")?;
    let handle = Handle {
        object: opening.open(object)?,
        extensions: opening.taken.extensions().collect(),
        counters: opening.counters,
        carried: opening.carried,
    };
    let reply = [opening.reply.encode_to_vec(), opening.taken.encode_to_vec()];
    Ok((handle, reply.concat()))
}

struct Opening<'a> {
    sources: &'a [Registration],
    ask_host: Option<extern "C" fn(i64) -> bool>,
    spark_version: String,
    offer: wire::OpenRequestCompanion,
    /// Those that the host offers.
    files: Files,
    reply: wire::OpenReply,
    taken: wire::OpenReplyCompanion,
    counters: Option<Counters>,
    carried: Secrets,
}

impl<'a> Opening<'a> {
    fn open(&mut self, object: wire::Object) -> Result<Box<dyn Object>> {
        self.take(Extension::Encodings);
        match object {
            wire::Object::DataSource(source) => self.data_source(source),
            wire::Object::BatchReader(reader) => self
                .instance(reader.data_source.unwrap_or_default())?
                .scan(self.schema(reader.schema)),
            wire::Object::StreamReader(reader) => self
                .instance(reader.data_source.unwrap_or_default())?
                .stream(self.schema(reader.schema)),
            wire::Object::Writer(mut writer) => {
                let instance = self.instance(writer.data_source.take().unwrap_or_default())?;
                let schema = self.schema(writer.schema.take());
                let keys = mem::take(&mut self.offer.partition_columns);
                ensure!(
                    keys.is_empty() || self.has(Extension::PartitionedWrites),
                    "this sink cannot partition a write"
                );
                instance.writer(WriteTerms::new(&writer, schema.partitioned_by(keys))?)
            }
            wire::Object::PartitionReader(reader) => self.partition_reader(reader),
            wire::Object::DataWriter(writer) => self.data_writer(writer),
        }
    }

    /// Takes up an extension, if the host offers it.
    fn take(&mut self, extension: Extension) {
        if self.offer.extensions.contains(&extension.into()) && !self.has(extension) {
            self.taken.push_extensions(extension);
        }
    }

    fn has(&self, extension: Extension) -> bool {
        self.taken.extensions.contains(&extension.into())
    }

    fn source(&mut self, name: &str) -> Result<&'a Registration> {
        let source = find(self.sources, name)?;
        if !source.metrics.is_empty() {
            self.take(Extension::Metrics);
        }
        if source.arrow_types {
            self.take(Extension::ArrowTypes);
        }
        if source.host_files {
            self.take(Extension::HostFiles);
        }
        if !source.secret_options.is_empty() {
            self.take(Extension::Secrets);
        }
        Ok(source)
    }

    /// The files that a source reaches, once it has taken up its extensions.
    fn files(&self) -> Files {
        match self.has(Extension::HostFiles) {
            true => self.files.clone(),
            false => Files::default(),
        }
    }

    /// The columns of a reader or a writer, once its source has taken up its extensions.
    fn schema(&mut self, basic: Option<wire::StructType>) -> HostSchema {
        let offered = self.offer.arrow_schema.take();
        HostSchema::new(basic, offered.filter(|_| self.has(Extension::ArrowTypes)))
    }

    fn instance(&mut self, source: wire::DataSource) -> Result<Box<dyn Instance>> {
        let registration = self.source(&source.name)?;
        let options = Options::from_iter(source.options)
            .with_files(self.files())
            .with_spark_version(&self.spark_version)
            .with_arrow_types(self.has(Extension::ArrowTypes));
        let given = secrets::among(&options, registration.secret_options);
        if !self.has(Extension::Secrets) {
            self.carried.clone_from(&given);
        }
        let instance = secrets::hide(given, || (registration.open)(&options))?;
        for extension in instance.extensions() {
            self.take(extension);
        }
        Ok(instance)
    }

    fn data_source(&mut self, source: wire::DataSource) -> Result<Box<dyn Object>> {
        let registration = find(self.sources, &source.name)?;
        let instance = self.instance(source)?;
        self.reply.capabilities = instance.capabilities();
        if self.has(Extension::Metrics) {
            self.taken.metrics = registration.metrics.iter().map(Metric::encode).collect();
        }
        if self.has(Extension::Secrets) {
            let keys = registration.secret_options.iter();
            self.taken.secret_options = keys.map(|key| key.to_lowercase()).collect();
        }
        if self.has(Extension::FileFormat) {
            self.taken.file_format = instance.file_format();
        }
        Ok(instance)
    }

    fn partition_reader(&mut self, reader: wire::PartitionReader) -> Result<Box<dyn Object>> {
        let state = secrets::unwrap(&reader.reader_state, &mut self.offer.secrets)?;
        let state: ReaderState = state::decode(state).context("the reader's state")?;
        let source = self.source(&state.source)?;
        if state.kind == ReadKind::File {
            self.take(Extension::FileFormat);
        }
        if source.runtime_filters {
            self.take(Extension::RuntimeFilters);
        }
        let hints = self.offer.runtime_filters.take();
        let hints =
            hints.filter(|_| self.has(Extension::RuntimeFilters) && state.terms.wants_all_rows());
        let request = ReadRequest {
            runtime_filters: RuntimeFilters::decode(hints.unwrap_or_default())?,
            scan: state.terms.request()?,
            task: self.task(source, reader.task),
            threads: self.offer.threads.max(1) as usize,
        };
        let encodings = if self.has(Extension::Encodings) {
            Encodings::Any
        } else {
            Encodings::Declared
        };
        let open = source.partition_opener(state.kind)?;
        open(&state.factory, &reader.partition, request, encodings)
    }

    fn data_writer(&mut self, writer: wire::DataWriter) -> Result<Box<dyn Object>> {
        let state = secrets::unwrap(&writer.writer_state, &mut self.offer.secrets)?;
        let state: WriterState = state::decode(state).context("the writer's state")?;
        let source = self.source(&state.source)?;
        let mut request = TaskRequest::new(state.terms.request()?, self.task(source, writer.task));
        match state.kind {
            WriteKind::Sink => {
                ensure!(
                    self.offer.file_path.is_empty(),
                    "a file path needs the state of PlanFileWrites"
                );
                request.epoch = state.terms.epoch(writer.epoch_id)?;
                source.task_opener()?(&state.factory, request)
            }
            WriteKind::File => {
                self.take(Extension::FileFormat);
                let path = file_format::absolute(&self.files(), &self.offer.file_path)?;
                source.file_opener()?(&state.factory, path, request)
            }
        }
    }

    fn task(&mut self, source: &Registration, task: Option<wire::TaskContext>) -> TaskContext {
        let ask_host = self.ask_host.filter(|_| task.is_some());
        let task = task.unwrap_or_default();
        TaskContext {
            stage_id: task.stage_id,
            stage_attempt_number: task.stage_attempt_number,
            partition_id: task.partition_id,
            attempt_number: task.attempt_number,
            task_attempt_id: task.task_attempt_id,
            ask_host,
            files: self.files(),
            secrets: Options::from_iter(mem::take(&mut self.offer.secrets)),
            cancelled: Default::default(),
            parent: None,
            counters: self.counters.insert(Counters::new(source.metrics)).clone(),
        }
    }
}
