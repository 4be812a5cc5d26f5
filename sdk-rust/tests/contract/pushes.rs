//! Readers that push their batches, from a cursor that borrows and is not `Send`.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::thread;

use nativesource::arrow::array::{Int64Array, RecordBatch};
use nativesource::{BatchSender, ReadRequest, Result, ScanRequest, TaskContext, bail};

use crate::assert_fails;
use crate::host::{Host, LOG, Stream};
use crate::sources::{BATCHES, Script, column};

/// What a test sees of its database.
#[derive(Default)]
struct Seen {
    fetched: AtomicI64,
    closed: AtomicBool,
}

struct Connection {
    position: Rc<Cell<i64>>,
    seen: Arc<Seen>,
}

struct Cursor<'a>(&'a Connection);

impl Cursor<'_> {
    fn fetch(&self) -> RecordBatch {
        let Connection { position, seen } = self.0;
        seen.fetched.fetch_add(1, SeqCst);
        row(position.replace(position.get() + 1))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.seen.closed.store(true, SeqCst);
    }
}

fn row(value: i64) -> RecordBatch {
    column(Arc::new(Int64Array::from(vec![value])))
}

type Query = fn(Cursor, &TaskContext, &BatchSender) -> Result<()>;

fn start(host: Host, query: Query) -> (Stream, Arc<Seen>) {
    let seen = Arc::new(Seen::default());
    let shared = seen.clone();
    let script = Script::new(row(0).schema(), move |request| {
        let seen = shared.clone();
        let batches = request.push_batches(move |request, sender| {
            let position = Rc::default();
            query(
                Cursor(&Connection { position, seen }),
                &request.task,
                sender,
            )
        });
        batches.unwrap()
    });
    (script.scan(host).first_stream().unwrap(), seen)
}

fn endless(cursor: Cursor, _: &TaskContext, sender: &BatchSender) -> Result<()> {
    loop {
        sender.send(cursor.fetch())?;
    }
}

/// Sends a batch, starts on the next, and returns without an error once it is cancelled.
fn stuck(cursor: Cursor, task: &TaskContext, sender: &BatchSender) -> Result<()> {
    sender.send(cursor.fetch())?;
    cursor.fetch();
    wait_until(|| task.is_cancelled());
    Ok(())
}

fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        thread::yield_now();
    }
}

#[test]
fn batches_come_in_order_and_then_the_end() {
    for host in [Host::Version1, Host::ArrowTypes] {
        let (mut stream, seen) = start(host, |cursor, _, sender| {
            (0..3).try_for_each(|_| sender.send(cursor.fetch()))
        });
        (0..3).for_each(|value| assert_eq!(stream.pull(), Ok(Some(row(value)))));
        assert_eq!(stream.pull(), Ok(None));
        assert!(seen.closed.load(SeqCst));
        assert_eq!(start(host, |_, _, _| Ok(())).0.pull(), Ok(None));
    }
}

#[test]
fn the_reader_stays_one_batch_ahead_and_ends_with_its_stream() {
    let (mut stream, seen) = start(Host::Extended, endless);
    for pulled in 1..=20 {
        assert_eq!(stream.pull(), Ok(Some(row(pulled - 1))));
        wait_until(|| seen.fetched.load(SeqCst) > pulled);
    }
    drop(stream);
    assert_eq!(seen.fetched.load(SeqCst), 21);
    assert!(seen.closed.load(SeqCst));
}

#[test]
fn an_early_close_cancels_long_work() {
    let (stream, seen) = start(Host::Version1, stuck);
    drop(stream);
    assert!(seen.closed.load(SeqCst));
}

#[test]
fn a_cancelled_reader_fails_and_ends() {
    for query in [endless, stuck] {
        let (mut stream, seen) = start(Host::Extended, query);
        assert_eq!(stream.pull(), Ok(Some(row(0))));
        stream.canceller()();
        assert_fails(stream.pull(), "the task was cancelled");
        assert!(seen.closed.load(SeqCst));
    }
}

#[test]
fn an_error_or_a_panic_follows_the_batches_before_it() {
    let fail: Query = |cursor, _, sender| {
        sender.send(cursor.fetch())?;
        bail!("the table is locked")
    };
    let panic: Query = |cursor, _, sender| {
        sender.send(cursor.fetch())?;
        panic!("trouble in the cursor")
    };
    for (query, message) in [(fail, "the table is locked"), (panic, "pushes.rs:")] {
        let (mut stream, seen) = start(Host::Extended, query);
        assert_eq!(stream.pull(), Ok(Some(row(0))));
        assert_fails(stream.pull(), message);
        assert_fails(stream.pull(), message);
        assert!(seen.closed.load(SeqCst));
    }
}

#[test]
fn a_panic_after_an_early_close_is_logged() {
    drop(start(Host::Extended, |cursor, task, sender| {
        endless(cursor, task, sender).expect("trouble after the close");
        Ok(())
    }));
    let log = LOG.lock().unwrap();
    let mut errors = log.iter().filter(|line| line.0 == 1);
    assert!(errors.any(|line| line.1.contains("trouble after the close")));
}

#[test]
fn metrics_count_up_to_the_readers_return() {
    let (mut stream, _) = start(Host::Extended, |cursor, task, sender| {
        sender.send(cursor.fetch())?;
        task.counter(&BATCHES).add(7);
        Ok(())
    });
    while stream.pull().unwrap().is_some() {}
    assert_eq!(stream.handle.metrics().unwrap()["batches"], 7);
}

#[test]
fn a_reader_shares_the_cancellation_of_its_task_but_does_not_cause_it() {
    let task = TaskContext::default();
    let request = ReadRequest::new(ScanRequest::new(row(0).schema()), task.clone());
    let idle = |request: ReadRequest, _: &BatchSender| {
        wait_until(|| request.task.is_cancelled());
        Ok(())
    };
    drop(request.clone().push_batches(idle));
    assert!(!task.is_cancelled());

    let mut batches = request.push_batches(idle).unwrap();
    task.cancel();
    let error = batches.next().unwrap().unwrap_err();
    assert_eq!(error.to_string(), "the task was cancelled");
    assert!(batches.next().is_none());
}
