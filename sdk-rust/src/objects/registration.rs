//! The sources that a library exports.

use std::sync::OnceLock;

use anyhow::{Context, anyhow};

use super::data_source::{self, Instance};
use super::data_writer::OpenTask;
use super::file_format::OpenFile;
use super::partition_reader::OpenPartition;
use super::state::ReadKind;
use crate::abi::guard;
use crate::{Metric, Options, Result, Source};

/// One source, with its type erased.
pub struct Registration {
    name: &'static str,
    pub(super) metrics: &'static [Metric],
    init: fn() -> Result<()>,
    initialized: OnceLock<Result<()>>,
    pub(super) arrow_types: bool,
    pub(super) host_files: bool,
    pub(super) runtime_filters: bool,
    pub(super) secret_options: &'static [&'static str],
    pub(super) open: fn(&Options) -> Result<Box<dyn Instance>>,
    open_scan_partition: Option<OpenPartition>,
    open_stream_partition: Option<OpenPartition>,
    open_file_range: Option<OpenPartition>,
    open_task: Option<OpenTask>,
    open_file: Option<OpenFile>,
}

impl Registration {
    /// The entry for `S`, which is not initialized yet.
    pub const fn of<S: Source>() -> Self {
        check_metrics(S::METRICS);
        Self {
            name: S::NAME,
            metrics: S::METRICS,
            init: S::init,
            initialized: OnceLock::new(),
            arrow_types: S::OPERATIONS.arrow_types,
            host_files: S::OPERATIONS.host_files,
            runtime_filters: S::OPERATIONS.runtime_filters,
            secret_options: S::SECRET_OPTIONS,
            open: data_source::open::<S>,
            open_scan_partition: match S::OPERATIONS.scan {
                Some(scan) => Some(scan.open_partition),
                None => None,
            },
            open_stream_partition: match S::OPERATIONS.stream {
                Some(stream) => Some(stream.open_partition),
                None => None,
            },
            open_file_range: match S::OPERATIONS.file_read {
                Some(read) => Some(read.open_partition),
                None => None,
            },
            open_task: match (S::OPERATIONS.batch_write, S::OPERATIONS.streaming_write) {
                (Some(write), _) | (_, Some(write)) => Some(write.open_task),
                (None, None) => None,
            },
            open_file: match S::OPERATIONS.file_write {
                Some(write) => Some(write.open_file),
                None => None,
            },
        }
    }

    pub(super) fn partition_opener(&self, kind: ReadKind) -> Result<OpenPartition> {
        let open = match kind {
            ReadKind::Scan => self.open_scan_partition,
            ReadKind::Stream => self.open_stream_partition,
            ReadKind::File => self.open_file_range,
        };
        open.with_context(|| format!("{} cannot read this kind of partition", self.name))
    }

    pub(super) fn task_opener(&self) -> Result<OpenTask> {
        self.open_task
            .with_context(|| format!("{} cannot be written to", self.name))
    }

    pub(super) fn file_opener(&self) -> Result<OpenFile> {
        self.open_file
            .with_context(|| format!("{} cannot write files", self.name))
    }
}

/// Finds a source, and initializes it if this is its first use.
pub(super) fn find<'a>(sources: &'a [Registration], name: &str) -> Result<&'a Registration> {
    let source = sources
        .iter()
        .find(|source| source.name.eq_ignore_ascii_case(name));
    let source = source.with_context(|| {
        let names: Vec<_> = sources.iter().map(|source| source.name).collect();
        format!(
            "this library has no source '{name}', only: {}",
            names.join(", ")
        )
    })?;
    match source.initialized.get_or_init(|| guard(source.init)) {
        Ok(()) => Ok(source),
        Err(error) => Err(anyhow!(
            "{} could not be initialized: {error:#}",
            source.name
        )),
    }
}

/// Runs at compile time, so that a name that no host could find is a compile error.
pub const fn check_names(mut names: &[&str]) {
    while let [name, rest @ ..] = names {
        assert!(
            is_name(name),
            "a source's NAME must be ASCII letters, digits and underscores"
        );
        let mut later = rest;
        while let [other, others @ ..] = later {
            let same = equal_without_case(name.as_bytes(), other.as_bytes());
            assert!(!same, "two sources have the same NAME");
            later = others;
        }
        names = rest;
    }
}

const fn check_metrics(mut metrics: &[Metric]) {
    while let [metric, rest @ ..] = metrics {
        assert!(
            is_name(metric.name),
            "a metric's name must be ASCII letters, digits and underscores"
        );
        let mut later = rest;
        while let [other, others @ ..] = later {
            let same = equal_without_case(metric.name.as_bytes(), other.name.as_bytes());
            assert!(!same, "two metrics have the same name");
            later = others;
        }
        metrics = rest;
    }
}

const fn is_name(name: &str) -> bool {
    let mut letters = name.as_bytes();
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', others @ ..] = letters {
        letters = others;
    }
    letters.is_empty() && !name.is_empty()
}

const fn equal_without_case(left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        ([first, left @ ..], [second, right @ ..]) => {
            first.eq_ignore_ascii_case(second) && equal_without_case(left, right)
        }
        _ => left.len() == right.len(),
    }
}
