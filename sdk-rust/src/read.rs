//! Reading one partition.

use arrow::array::RecordBatch;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::predicate::RuntimeFilters;
use crate::{Result, ScanRequest, TaskContext};

/// Reads partitions, perhaps in another process than the one that planned them.
///
/// The SDK serializes the factory and its partitions with [postcard](https://docs.rs/postcard), which
/// stores no field names. Serde's `flatten`, `untagged` and `skip_serializing_if` do not work there.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot read partitions",
    label = "add `impl ReaderFactory for {Self}`"
)]
pub trait ReaderFactory: Serialize + DeserializeOwned + Send + 'static {
    /// One task's share of the rows.
    type Partition: Serialize + DeserializeOwned + Send + 'static;

    /// Opens a partition. The host pulls the batches one at a time, and may stop early.
    ///
    /// Batches have the columns of `request.scan.schema`, by name and in order. The first batch
    /// settles their encodings for the partition. A reader that cannot be an iterator returns
    /// [`request.push_batches(..)`](ReadRequest::push_batches).
    fn read(self, partition: Self::Partition, request: ReadRequest) -> Result<impl Batches>;
}

/// Any iterator of batches that owns its data. The first error ends it.
pub trait Batches: Iterator<Item = Result<RecordBatch>> + Send + 'static {}

impl<I: Iterator<Item = Result<RecordBatch>> + Send + 'static> Batches for I {}

/// What a reader knows besides its partition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadRequest {
    /// The columns, predicates and limit that the planner got.
    pub scan: ScanRequest,
    /// The task that reads the partition.
    pub task: TaskContext,
    /// How many threads the reader may keep busy, the calling one included. It is 1 unless the host's
    /// scan has more threads than partitions.
    pub threads: usize,
    /// Hints that came after planning. There are none unless the source declares
    /// [`runtime_filters`](crate::Operations::runtime_filters), or if the scan has aggregates, an order or a limit.
    pub runtime_filters: RuntimeFilters,
}

impl ReadRequest {
    /// A request for unit tests.
    pub fn new(scan: ScanRequest, task: TaskContext) -> Self {
        Self {
            scan,
            task,
            threads: 1,
            runtime_filters: RuntimeFilters::default(),
        }
    }
}
