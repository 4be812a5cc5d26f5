//! What every source has: a name, a schema and a list of operations.

use arrow::datatypes::SchemaRef;

use crate::objects::{
    CatalogCall, FileReadOperation, FileWriteOperation, FormatOperation, LimitRange, ReadOperation,
    WriteOperation, catalog_call, limit_range,
};
use crate::{
    AdmissionControl, Catalog, FileRead, FileWrite, Metric, MicroBatchStream, Options, Result,
    Scan, Sink,
};

/// A source with its options.
///
/// The host opens an instance to ask for the schema and another for each operation, so `open` should be
/// cheap. Calls on one instance never overlap, but they may come from different threads.
pub trait Source: Sized + Send + 'static {
    /// The name that users give, in letters, digits and underscores. Case is ignored.
    const NAME: &'static str;

    /// What the source implements, such as `Operations::new().scan()`.
    const OPERATIONS: Operations<Self>;

    /// What the source's tasks may count, with [`counter`](crate::TaskContext::counter).
    const METRICS: &[Metric] = &[];

    /// The keys of the options that are secrets, such as a password. Hosts store factories, partitions,
    /// offsets and commit messages, so keep the values out of those. A task gets them from
    /// [`secrets`](crate::TaskContext::secrets).
    const SECRET_OPTIONS: &[&str] = &[];

    /// Runs once in each process, before the source opens an instance or a task there. If it
    /// fails, every use of the source in that process fails with its error.
    fn init() -> Result<()> {
        Ok(())
    }

    /// Checks the options and creates an instance.
    fn open(options: &Options) -> Result<Self>;

    /// The columns, or `None` if the user must give them. The [`schema`](crate::schema) module says
    /// which type the host sees for each Arrow type.
    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(None)
    }

    /// Lets an instance withdraw an operation that [`OPERATIONS`](Self::OPERATIONS) declares.
    fn supports(&self, _capability: Capability) -> bool {
        true
    }
}

/// Something that a host may ask of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Capability {
    /// A batch read, through [`Scan`].
    Scan,
    /// A read in micro-batches, through [`MicroBatchStream`].
    Stream,
    /// A single write, through [`Sink`].
    BatchWrite,
    /// A write for each epoch of a streaming query, through [`Sink`].
    StreamingWrite,
    /// A write of either kind that replaces the existing data.
    Truncate,
    /// A scan whose complete predicates the host does not check again.
    ExactFilters,
    /// A limit on the rows of each micro-batch, through [`AdmissionControl`].
    AdmissionControl,
    /// A read of files that the host names, through [`FileRead`].
    FileRead,
    /// A write to files that the host names, through [`FileWrite`].
    FileWrite,
    /// A write of either kind with columns to [partition by](crate::WriteRequest::partition_by).
    PartitionedWrite,
    /// A list of tables, through [`Catalog`].
    Catalog,
    /// A scan that leaves out fields of structs.
    NestedFields,
    /// A scan that gives partial aggregates.
    Aggregates,
    /// A scan that leaves out rows by an order and a limit.
    TopN,
    /// A scan that describes its partitions.
    PartitionAttributes,
    /// A read that takes filters after planning.
    RuntimeFilters,
}

/// The operations of a source. Declaring one without implementing its trait does not compile:
///
/// ```compile_fail,E0277
/// use nativesource::{Operations, Options, Result, Source};
///
/// struct Unfinished;
///
/// impl Source for Unfinished {
///     const NAME: &str = "unfinished";
///     const OPERATIONS: Operations<Self> = Operations::new().scan();
///
///     fn open(_: &Options) -> Result<Self> {
///         Ok(Unfinished)
///     }
/// }
/// ```
pub struct Operations<S> {
    pub(crate) scan: Option<ReadOperation<S>>,
    pub(crate) stream: Option<ReadOperation<S>>,
    pub(crate) batch_write: Option<WriteOperation<S>>,
    pub(crate) streaming_write: Option<WriteOperation<S>>,
    pub(crate) truncate: bool,
    pub(crate) partitioned_write: bool,
    pub(crate) exact_filters: bool,
    pub(crate) nested_fields: bool,
    pub(crate) aggregates: bool,
    pub(crate) top_n: bool,
    pub(crate) partition_attributes: bool,
    pub(crate) runtime_filters: bool,
    pub(crate) catalog: Option<CatalogCall<S>>,
    pub(crate) arrow_types: bool,
    pub(crate) host_files: bool,
    pub(crate) limit_range: Option<LimitRange<S>>,
    pub(crate) file_format: Option<FormatOperation<S>>,
    pub(crate) file_read: Option<FileReadOperation<S>>,
    pub(crate) file_write: Option<FileWriteOperation<S>>,
}

impl<S> Operations<S> {
    /// No operations yet.
    #[expect(clippy::new_without_default, reason = "only constants call it")]
    pub const fn new() -> Self {
        Self {
            scan: None,
            stream: None,
            batch_write: None,
            streaming_write: None,
            truncate: false,
            partitioned_write: false,
            exact_filters: false,
            nested_fields: false,
            aggregates: false,
            top_n: false,
            partition_attributes: false,
            runtime_filters: false,
            catalog: None,
            arrow_types: false,
            host_files: false,
            limit_range: None,
            file_format: None,
            file_read: None,
            file_write: None,
        }
    }

    /// Lets a host see the [plain types](crate::schema) of the columns and their metadata, in place of
    /// their basic forms. Requests then hold whichever of the two the host asks for, writes may bring
    /// any plain type, and predicates may have literals of times, UUIDs and timestamps of any unit.
    pub const fn arrow_types(mut self) -> Self {
        self.arrow_types = true;
        self
    }

    /// Lets the source reach the host's stores through [`Files`](crate::files::Files). A file format
    /// then gets [locations](crate::files::is_location) as well as local paths.
    pub const fn host_files(mut self) -> Self {
        self.host_files = true;
        self
    }

    /// Adds batch reads.
    pub const fn scan(mut self) -> Self
    where
        S: Scan,
    {
        self.scan = Some(ReadOperation::scan());
        self
    }

    /// Asks the host to trust each [`PredicateUse::Complete`](crate::PredicateUse::Complete). It then
    /// skips its own check, may prune the predicate's columns, and may push a limit with it.
    pub const fn exact_filters(mut self) -> Self
    where
        S: Scan,
    {
        self.exact_filters = true;
        self
    }

    /// Lets the host offer columns whose structs lack some fields, to [`Scan::accept_fields`].
    pub const fn nested_fields(mut self) -> Self
    where
        S: Scan,
    {
        self.nested_fields = true;
        self
    }

    /// Lets the host offer aggregates, to [`Scan::accept_aggregation`].
    pub const fn aggregates(mut self) -> Self
    where
        S: Scan,
    {
        self.aggregates = true;
        self
    }

    /// Lets the host offer an order with a limit, to [`Scan::accept_top_n`].
    pub const fn top_n(mut self) -> Self
    where
        S: Scan,
    {
        self.top_n = true;
        self
    }

    /// Sends the [layout](crate::Plan::layout) of each scan's plan to the host.
    pub const fn partition_attributes(mut self) -> Self
    where
        S: Scan,
    {
        self.partition_attributes = true;
        self
    }

    /// Lets the readers of scans and files get [runtime filters](crate::ReadRequest::runtime_filters).
    pub const fn runtime_filters(mut self) -> Self {
        self.runtime_filters = true;
        self
    }

    /// Adds a list of tables.
    pub const fn catalog(mut self) -> Self
    where
        S: Catalog,
    {
        self.catalog = Some(catalog_call::<S>);
        self
    }

    /// Adds reads in micro-batches.
    pub const fn stream(mut self) -> Self
    where
        S: MicroBatchStream,
    {
        self.stream = Some(ReadOperation::stream());
        self
    }

    /// Lets the host limit the rows of each micro-batch of the declared stream.
    pub const fn admission_control(mut self) -> Self
    where
        S: AdmissionControl,
    {
        self.limit_range = Some(limit_range::<S>);
        self
    }

    /// Adds batch writes that append.
    pub const fn batch_write(mut self) -> Self
    where
        S: Sink,
    {
        self.batch_write = Some(WriteOperation::new());
        self
    }

    /// Adds streaming writes that append. The sink must commit each epoch of a query only once.
    pub const fn streaming_write(mut self) -> Self
    where
        S: Sink,
    {
        self.streaming_write = Some(WriteOperation::new());
        self
    }

    /// Lets the declared writes replace the existing data.
    pub const fn truncate(mut self) -> Self
    where
        S: Sink,
    {
        self.truncate = true;
        self
    }

    /// Lets the declared writes have columns to [partition by](crate::WriteRequest::partition_by).
    pub const fn partitioned_write(mut self) -> Self
    where
        S: Sink,
    {
        self.partitioned_write = true;
        self
    }

    /// Adds reads of files that the host names.
    pub const fn file_read(mut self) -> Self
    where
        S: FileRead,
    {
        self.file_format = Some(FormatOperation::new());
        self.file_read = Some(FileReadOperation::new());
        self
    }

    /// Adds writes to files that the host names.
    pub const fn file_write(mut self) -> Self
    where
        S: FileWrite,
    {
        self.file_format = Some(FormatOperation::new());
        self.file_write = Some(FileWriteOperation::new());
        self
    }
}
