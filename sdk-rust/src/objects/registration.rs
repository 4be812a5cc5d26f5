//! The sources that a library exports.

use std::sync::OnceLock;

use anyhow::{Context, anyhow};

use super::data_source::{self, Instance};
use super::data_writer::OpenTask;
use super::partition_reader::OpenPartition;
use super::state::ReadKind;
use crate::abi::guard;
use crate::{Options, Result, Source, wire};

/// One source, with its type erased.
pub struct Registration {
    name: &'static str,
    init: fn() -> Result<()>,
    initialized: OnceLock<Result<()>>,
    open: fn(&Options) -> Result<Box<dyn Instance>>,
    open_scan_partition: Option<OpenPartition>,
    open_stream_partition: Option<OpenPartition>,
    open_task: Option<OpenTask>,
}

impl Registration {
    /// The entry for `S`, which is not initialized yet.
    pub const fn of<S: Source>() -> Self {
        Self {
            name: S::NAME,
            init: S::init,
            initialized: OnceLock::new(),
            open: data_source::open::<S>,
            open_scan_partition: match S::OPERATIONS.scan {
                Some(scan) => Some(scan.open_partition),
                None => None,
            },
            open_stream_partition: match S::OPERATIONS.stream {
                Some(stream) => Some(stream.open_partition),
                None => None,
            },
            open_task: match (S::OPERATIONS.batch_write, S::OPERATIONS.streaming_write) {
                (Some(write), _) | (_, Some(write)) => Some(write.open_task),
                (None, None) => None,
            },
        }
    }

    pub(super) fn open(&self, source: wire::DataSource) -> Result<Box<dyn Instance>> {
        (self.open)(&source.options.into_iter().collect())
    }

    pub(super) fn partition_opener(&self, kind: ReadKind) -> Result<OpenPartition> {
        let open = match kind {
            ReadKind::Scan => self.open_scan_partition,
            ReadKind::Stream => self.open_stream_partition,
        };
        open.with_context(|| format!("{} cannot read this kind of partition", self.name))
    }

    pub(super) fn task_opener(&self) -> Result<OpenTask> {
        self.open_task
            .with_context(|| format!("{} cannot be written to", self.name))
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
        let mut letters = name.as_bytes();
        assert!(!letters.is_empty(), "a source's NAME cannot be empty");
        while let [letter, others @ ..] = letters {
            assert!(
                letter.is_ascii_alphanumeric() || *letter == b'_',
                "a source's NAME can hold only ASCII letters, digits and underscores"
            );
            letters = others;
        }
        let mut later = rest;
        while let [other, others @ ..] = later {
            let same = equal_without_case(name.as_bytes(), other.as_bytes());
            assert!(!same, "two sources have the same NAME");
            later = others;
        }
        names = rest;
    }
}

const fn equal_without_case(left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        ([first, left @ ..], [second, right @ ..]) => {
            first.eq_ignore_ascii_case(second) && equal_without_case(left, right)
        }
        _ => left.len() == right.len(),
    }
}
