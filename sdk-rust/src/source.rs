//! What every source has: a name, a schema and a list of operations.

use arrow::datatypes::SchemaRef;

use crate::objects::ScanOperation;
use crate::{Options, Result, Scan};

/// A source with its options.
///
/// The host opens an instance to ask for the schema and another for each scan, so `open` should be
/// cheap. Calls on one instance never overlap, but they may come from different threads.
pub trait Source: Sized + Send + 'static {
    /// The name that users give, in letters, digits and underscores. Case is ignored.
    const NAME: &'static str;

    /// What the source implements, such as `Operations::new().scan()`.
    const OPERATIONS: Operations<Self>;

    /// Runs once in each process, before the source opens an instance or a partition there. If it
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
    pub(crate) scan: Option<ScanOperation<S>>,
}

impl<S> Operations<S> {
    /// No operations yet.
    #[expect(clippy::new_without_default, reason = "only constants call it")]
    pub const fn new() -> Self {
        Self { scan: None }
    }

    /// Adds batch reads.
    pub const fn scan(mut self) -> Self
    where
        S: Scan,
    {
        self.scan = Some(ScanOperation::new());
        self
    }
}
