//! Reading one partition.

use anyhow::Context;
use arrow::array::ArrayRef;
use arrow::datatypes::Fields;

use super::{Object, state};
use crate::batch::{Conformer, Encodings};
use crate::{Batches, ReadRequest, ReaderFactory, Result, TaskContext};

/// [`open`] for one type of factory.
pub(super) type OpenPartition = fn(&[u8], &[u8], ReadRequest, Encodings) -> Result<Box<dyn Object>>;

pub(super) fn open<R: ReaderFactory>(
    factory: &[u8],
    partition: &[u8],
    request: ReadRequest,
    encodings: Encodings,
) -> Result<Box<dyn Object>> {
    let partition = state::decode(partition).context("the partition")?;
    open_decoded::<R>(factory, partition, request, encodings)
}

pub(super) fn open_decoded<R: ReaderFactory>(
    factory: &[u8],
    partition: R::Partition,
    request: ReadRequest,
    encodings: Encodings,
) -> Result<Box<dyn Object>> {
    let factory = state::decode(factory).context("the reader factory")?;
    Ok(Box::new(PartitionReader::<R> {
        unread: Some((factory, partition, request)),
        encodings,
    }))
}

struct PartitionReader<R: ReaderFactory> {
    unread: Option<(R, R::Partition, ReadRequest)>,
    encodings: Encodings,
}

impl<R: ReaderFactory> Object for PartitionReader<R> {
    fn read(&mut self) -> Result<PartitionBatches> {
        let (factory, partition, request) = self
            .unread
            .take()
            .context("a partition reader can be read only once")?;
        Ok(PartitionBatches {
            conformer: Conformer::new(request.scan.schema.clone(), self.encodings),
            task: request.task.clone(),
            batches: Box::new(factory.read(partition, request)?),
        })
    }
}

/// An author's batches, checked and ready for the host.
pub(crate) struct PartitionBatches {
    batches: Box<dyn Batches>,
    conformer: Conformer,
    task: TaskContext,
}

impl PartitionBatches {
    /// The types of the columns. Only the first batch changes them.
    pub(crate) fn fields(&self) -> &Fields {
        self.conformer.exported()
    }

    /// The row count and the columns of the next batch.
    pub(crate) fn next(&mut self) -> Result<Option<(usize, Vec<ArrayRef>)>> {
        self.task.check_cancelled()?;
        match self.batches.next().transpose()? {
            Some(batch) => Ok(Some((batch.num_rows(), self.conformer.conform(&batch)?))),
            // A reader that stopped because it was cancelled must not look complete.
            None => self.task.check_cancelled().map(|()| None),
        }
    }
}
