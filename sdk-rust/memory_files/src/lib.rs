//! A host's file system in memory, for the tests of a source. It answers the messages that a real host
//! gets, through the same C function, for locations of any scheme.
#![warn(missing_docs)]

mod function;
mod tree;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nativesource::files::{Files, Store};
use nativesource::wire::files::{Failure, FileReply};
use nativesource::wire::{FileCall, HostFiles};

use function::Buffers;
pub use nativesource::wire::files::FailureKind;
use tree::Tree;

/// What a request asks for. `nativesource_files.proto` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Kind {
    Status,
    List,
    Open,
    Read,
    Create,
    Write,
    Finish,
    Close,
    Rename,
    Delete,
    DescribeStore,
}

/// One call of the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// What it asks for.
    pub kind: Kind,
    /// That of its file. For a rename, this is the target.
    pub location: String,
    /// Those of a read.
    pub ranges: Vec<Range<u64>>,
    /// How many it reads or writes.
    pub bytes: u64,
}

type Interceptor = dyn Fn(&Request) -> Result<(), FailureKind> + Send + Sync;

/// A store, whose directories are the prefixes of its files. Clones share it. Once all are dropped,
/// it answers as a closed handle does.
#[derive(Clone)]
pub struct MemoryFiles {
    context: i64,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    tree: Tree,
    requests: Vec<Request>,
    interceptor: Option<Arc<Interceptor>>,
}

/// It publishes as S3 does.
impl Default for MemoryFiles {
    fn default() -> Self {
        Self::new(Store {
            atomic_rename: false,
            atomic_create: true,
        })
    }
}

impl MemoryFiles {
    /// Without `atomic_create`, a file shows from its creation on, and grows with each write.
    pub fn new(store: Store) -> Self {
        let state = Arc::new(Mutex::new(State {
            tree: Tree::new(store),
            ..State::default()
        }));
        let context = function::register(&state);
        Self { context, state }
    }

    /// For `Options::with_files` and `TaskContext::with_files`.
    pub fn files(&self) -> Files {
        // SAFETY: the function is as the header describes it.
        unsafe { nativesource::__private::connect(self.offer()) }
    }

    /// For the companion of an `OpenRequest`.
    pub fn offer(&self) -> HostFiles {
        HostFiles {
            function: function::address(),
            context: self.context,
        }
    }

    /// Stores a new version of a file. Reads of the old one fail.
    pub fn put(&self, location: &str, bytes: impl Into<Vec<u8>>) {
        self.state().tree.put(location.into(), bytes.into());
    }

    /// The bytes of a file.
    pub fn get(&self, location: &str) -> Option<Vec<u8>> {
        self.state().tree.get(location).map(Vec::from)
    }

    /// Those of all files, in order.
    pub fn locations(&self) -> Vec<String> {
        self.state().tree.locations()
    }

    /// How many files are open, for reading or for writing.
    pub fn open_files(&self) -> usize {
        self.state().tree.open_files()
    }

    /// All requests so far, also those that failed.
    pub fn requests(&self) -> Vec<Request> {
        self.state().requests.clone()
    }

    /// The number of requests of one kind.
    pub fn count(&self, kind: Kind) -> usize {
        self.requests().iter().filter(|it| it.kind == kind).count()
    }

    /// How many bytes the reads have asked for.
    pub fn bytes_read(&self) -> u64 {
        let reads = self.requests().into_iter();
        let reads = reads.filter(|it| it.kind == Kind::Read);
        reads.map(|read| read.bytes).sum()
    }

    /// Starts the counts again.
    pub fn forget_requests(&self) {
        self.state().requests.clear();
    }

    /// Runs `interceptor` before each later request, in place of an earlier one. It may wait, change
    /// files, or fail the request, whose message is then "injected failure of KIND at LOCATION".
    pub fn intercept(
        &self,
        interceptor: impl Fn(&Request) -> Result<(), FailureKind> + Send + Sync + 'static,
    ) {
        self.state().interceptor = Some(Arc::new(interceptor));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, call: FileCall, buffers: Buffers) -> Result<FileReply, Failure> {
        let request = self.describe(&call, &buffers);
        self.state().requests.push(request.clone());
        let interceptor = self.state().interceptor.clone();
        if let Some(Err(kind)) = interceptor.map(|intercept| intercept(&request)) {
            if let FileCall::Finish(finish) = call {
                self.state().tree.close(finish.file);
            }
            let (asked, location) = (request.kind, request.location);
            let message = format!("injected failure of {asked:?} at {location}");
            return Err(failure(kind, message));
        }
        self.state().tree.answer(call, buffers)
    }

    fn describe(&self, call: &FileCall, buffers: &Buffers) -> Request {
        let of = |file| self.state().tree.location_of(file);
        let (kind, location) = match call {
            FileCall::Status(it) => (Kind::Status, it.location.clone()),
            FileCall::List(it) => (Kind::List, it.location.clone()),
            FileCall::Open(it) => (Kind::Open, it.file.clone().unwrap_or_default().location),
            FileCall::Read(it) => (Kind::Read, of(it.file)),
            FileCall::Create(it) => (Kind::Create, it.location.clone()),
            FileCall::Write(it) => (Kind::Write, of(it.file)),
            FileCall::Finish(it) => (Kind::Finish, of(it.file)),
            FileCall::Close(it) => (Kind::Close, of(it.file)),
            FileCall::Rename(it) => (Kind::Rename, it.to.clone()),
            FileCall::Delete(it) => (Kind::Delete, it.location.clone()),
            FileCall::DescribeStore(it) => (Kind::DescribeStore, it.location.clone()),
        };
        let offsets = match call {
            FileCall::Read(read) => &read.offsets[..],
            _ => &[],
        };
        let ranges = offsets.iter().zip(buffers.lengths());
        let ranges = ranges.map(|(&start, length)| start as u64..(start as u64 + length));
        Request {
            kind,
            location,
            ranges: ranges.collect(),
            bytes: buffers.lengths().sum(),
        }
    }
}

fn failure(kind: FailureKind, message: String) -> Failure {
    let kind = kind.into();
    Failure { kind, message }
}
