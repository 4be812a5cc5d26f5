//! Planning the micro-batches of a stream.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Plan, ReaderFactory, Result, ScanRequest, Source};

/// A source that can be followed as it grows.
///
/// Each run of a query has an instance of its own. The host keeps the position, so after a restart
/// an instance gets offsets that it has never seen.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares the operation `stream` but does not implement `MicroBatchStream`",
    label = "add `impl MicroBatchStream for {Self}`, or take `.stream()` out of its `OPERATIONS`"
)]
pub trait MicroBatchStream: Source {
    /// A position between two rows. Hosts store it in checkpoints as JSON, and compare it as text.
    ///
    /// The SDK sorts the keys of every map. Serde cannot tell a set from a list, so use a `BTreeSet`
    /// and not a `HashSet`.
    type Offset: Serialize + DeserializeOwned;

    /// What travels to the tasks and reads the partitions.
    type Reader: ReaderFactory;

    /// Where a query without a checkpoint starts.
    fn initial_offset(&mut self) -> Result<Self::Offset>;

    /// How far the data reaches now.
    ///
    /// The host stores the answer as its next position, so it must never lie before one that any
    /// instance gave earlier. Take it from the data, not from a counter in the instance.
    fn latest_offset(&mut self) -> Result<Self::Offset>;

    /// Splits the rows between two offsets into partitions. A range must hold the same rows each
    /// time it is planned, in any process.
    fn plan_range(&mut self, request: &RangeRequest<Self::Offset>) -> Result<Plan<Self::Reader>>;

    /// Learns that the host will not ask again for the rows up to `end`.
    fn commit_offset(&mut self, _end: Self::Offset) -> Result<()> {
        Ok(())
    }
}

/// A stream whose micro-batches a host can hold to a number of rows.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares `admission_control` but does not implement `AdmissionControl`",
    label = "add `impl AdmissionControl for {Self}`, or take `.admission_control()` out of its `OPERATIONS`"
)]
pub trait AdmissionControl: MicroBatchStream {
    /// The last offset up to `end` that has at most `max_rows` rows after `start`. If there is none,
    /// the first one after `start`, so that the stream always advances. `max_rows` is at least 1.
    fn limit_range(
        &mut self,
        start: Self::Offset,
        end: Self::Offset,
        max_rows: u64,
    ) -> Result<Self::Offset>;
}

/// One micro-batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RangeRequest<O> {
    /// The columns. Streams get no predicates, limit or pruning.
    pub scan: ScanRequest,
    /// The rows up to here were read before.
    pub start: O,
    /// The rows up to here are wanted.
    pub end: O,
}

impl<O> RangeRequest<O> {
    /// A request for unit tests.
    pub fn new(scan: ScanRequest, start: O, end: O) -> Self {
        Self { scan, start, end }
    }
}
