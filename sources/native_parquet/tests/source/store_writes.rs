//! Writes to each kind of store, with a failure, a kill or another commit at every call of the host.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use arrow::array::{Float64Array, RecordBatch};
use memory_files::{FailureKind, Kind, MemoryFiles};
use nativesource::WriteMode::{Append, Truncate};
use nativesource::files::Store;
use nativesource::*;

use crate::files::{Folder, longs};
use crate::scan::{Query, query};
use crate::sink::{Part, ids};
use crate::writing::{assert_fails, batch, write_file};

const fn kind(atomic_rename: bool, atomic_create: bool) -> Store {
    Store {
        atomic_rename,
        atomic_create,
    }
}

const CREATES: Store = kind(false, true);
const RENAMES: Store = kind(true, false);
const BOTH: Store = kind(true, true);
const FILE: &str = "s3://b/d/t.parquet";
const DIRECTORY: &str = "s3://b/d/t";

#[derive(Clone)]
struct Table {
    store: MemoryFiles,
    path: &'static str,
    keys: Vec<String>,
}

impl Table {
    fn new(kind: Store, path: &'static str) -> Self {
        let (store, keys) = (MemoryFiles::new(kind), Vec::new());
        Self { store, path, keys }
    }

    fn partitioned(mut self) -> Self {
        self.keys = vec!["k".into()];
        self
    }

    fn query(&self) -> Query {
        query(self.path).on(&self.store)
    }

    fn request(&self, mode: WriteMode) -> WriteRequest {
        let mut request = WriteRequest::new(self.batch(&[]).schema(), mode);
        request.partition_by = self.keys.clone();
        request
    }

    fn batch(&self, values: &[i64]) -> RecordBatch {
        let mut columns = vec![("id", longs(values.iter().copied()))];
        columns.extend((self.keys.iter()).map(|_| ("k", longs(values.iter().map(|id| id % 2)))));
        batch(columns)
    }

    /// As a host does, this aborts what fails. The instance that began the write is dropped.
    fn stage(&self, mode: WriteMode, tasks: &[&[i64]]) -> Result<CommitRequest<Part>> {
        let (mut sink, request) = (self.query().open()?, self.request(mode));
        let writers = sink.begin(&request)?;
        let run = |values: &&[i64]| {
            let task = TaskRequest::new(request.clone(), self.query().task());
            let mut writer = writers.clone().create(task)?;
            let batches = (!values.is_empty()).then(|| Ok(self.batch(values)));
            let part = (writer.write(batches.into_iter())).and_then(|()| writer.commit());
            part.inspect_err(|_| drop(writer.abort()))
        };
        match tasks.iter().map(run).collect() {
            Ok(messages) => Ok(CommitRequest::new(request, messages)),
            Err(error) => sink
                .abort(CommitRequest::new(request, vec![]))
                .and(Err(error)),
        }
    }

    /// From another instance, which a host asks for a factory too.
    fn commit(&self, staged: &CommitRequest<Part>) -> Result<()> {
        let mut sink = self.query().open()?;
        sink.begin(&staged.write)?;
        sink.commit(staged.clone())
    }

    fn abort(&self, staged: &CommitRequest<Part>) -> Result<()> {
        let messages = staged.messages.iter().cloned().map(Some).collect();
        (self.query().open()?).abort(CommitRequest::new(staged.write.clone(), messages))
    }

    fn write(&self, mode: WriteMode, tasks: &[&[i64]]) -> Result<()> {
        self.commit(&self.stage(mode, tasks)?)
    }

    fn hidden(&self) -> Vec<String> {
        let all = self.store.locations().into_iter();
        all.filter(|location| location.contains("/.")).collect()
    }

    /// Sorted, and `None` if there is no file.
    fn ids(&self) -> Option<Vec<i64>> {
        if self.hidden().len() == self.store.locations().len() {
            return None;
        }
        let rows = self.query().select(&[0]).rows();
        let mut ids = Vec::from_iter(rows.iter().map(|id| id.parse().unwrap()));
        ids.sort();
        Some(ids)
    }

    /// Runs `action` before each call, with its number from now on.
    fn at_each_call(
        &self,
        action: impl Fn(usize, Kind) -> bool + Send + Sync + 'static,
    ) -> Arc<AtomicUsize> {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = calls.clone();
        self.store.intercept(move |request| {
            match action(counter.fetch_add(1, Ordering::Relaxed), request.kind) {
                true => Ok(()),
                false => Err(FailureKind::Other),
            }
        });
        calls
    }

    fn heal(&self) {
        self.store.intercept(|_| Ok(()));
    }
}

/// A write that its store allows.
#[derive(Clone, Copy, Debug)]
struct Case {
    kind: Store,
    path: &'static str,
    is_partitioned: bool,
    has_rows: bool,
    mode: WriteMode,
    tasks: &'static [&'static [i64]],
}

impl Case {
    fn all() -> Vec<Self> {
        let mut cases = Vec::new();
        let writes: [&[&[i64]]; 3] = [&[&[2, 3]], &[&[2], &[], &[3, 4]], &[&[]]];
        for kind in [CREATES, RENAMES, BOTH] {
            for (path, is_partitioned) in [(FILE, false), (DIRECTORY, false), (DIRECTORY, true)] {
                for (has_rows, mode) in [
                    (false, Append),
                    (false, Truncate),
                    (true, Append),
                    (true, Truncate),
                ] {
                    let replaces = has_rows && (path == FILE || mode == Truncate);
                    let is_allowed = match is_partitioned {
                        true => kind.atomic_rename && !has_rows,
                        false => kind.atomic_create || !replaces,
                    };
                    let case = |tasks| Self {
                        kind,
                        path,
                        is_partitioned,
                        has_rows,
                        mode,
                        tasks,
                    };
                    cases.extend(writes.into_iter().filter(|_| is_allowed).map(case));
                }
            }
        }
        cases
    }

    fn table(&self) -> Table {
        let table = Table::new(self.kind, self.path);
        if self.has_rows {
            table.write(Append, &[&[1]]).unwrap();
        }
        match self.is_partitioned {
            true => table.partitioned(),
            false => table,
        }
    }

    fn old(&self) -> Option<Vec<i64>> {
        self.has_rows.then(|| vec![1])
    }

    fn after(&self, old: Option<Vec<i64>>) -> Option<Vec<i64>> {
        applied(old, self.mode, &self.tasks.concat())
    }
}

fn applied(old: Option<Vec<i64>>, mode: WriteMode, new: &[i64]) -> Option<Vec<i64>> {
    let mut ids = old.filter(|_| mode == Append).unwrap_or_default();
    ids.extend(new);
    ids.sort();
    Some(ids)
}

#[test]
fn a_commit_publishes_once_and_leaves_nothing_else() {
    for case in Case::all() {
        let table = case.table();
        let aborted = table.stage(case.mode, case.tasks).unwrap();
        assert_eq!(table.ids(), case.old(), "{case:?}");
        table.abort(&aborted).unwrap();
        assert_eq!(table.hidden(), [""; 0], "{case:?}");

        let staged = table.stage(case.mode, case.tasks).unwrap();
        for _ in 0..2 {
            table.commit(&staged).unwrap();
            assert_eq!(table.ids(), case.after(case.old()), "{case:?}");
        }
        table.abort(&staged).unwrap();
        assert_eq!(table.ids(), case.after(case.old()), "{case:?}");
        assert_eq!((table.hidden(), table.store.open_files()), (vec![], 0));
    }
}

#[test]
fn a_failed_call_fails_the_write_whole_or_not_at_all() {
    for case in Case::all() {
        for step in 0.. {
            let table = case.table();
            // The host does not fail to close a file, and a failed removal leaves what it was to remove.
            let calls = table.at_each_call(move |call, kind| {
                call != step || matches!(kind, Kind::Close | Kind::Delete)
            });
            let outcome = table.stage(case.mode, case.tasks).and_then(|staged| {
                (table.commit(&staged)).inspect_err(|_| table.abort(&staged).unwrap())
            });
            let is_last = calls.load(Ordering::Relaxed) <= step;
            table.heal();
            let expected = match outcome {
                Ok(()) => case.after(case.old()),
                failure => {
                    assert_fails(failure, "injected failure");
                    case.old()
                }
            };
            assert_eq!(table.ids(), expected, "{case:?} at {step}");
            assert_eq!(
                (table.hidden(), table.store.open_files()),
                (vec![], 0),
                "{case:?} at {step}"
            );
            if is_last {
                break;
            }
        }
    }
}

#[test]
fn a_killed_write_shows_the_old_rows_or_the_new_and_can_be_committed_again() {
    for case in Case::all() {
        for step in 0.. {
            let (table, new) = (case.table(), case.after(case.old()));
            let calls = table.at_each_call(move |call, _| call < step);
            let staged = table.stage(case.mode, case.tasks);
            let _ = staged.as_ref().map(|staged| table.commit(staged));
            let is_last = calls.load(Ordering::Relaxed) <= step;
            table.heal();
            assert!(
                [&case.old(), &new].contains(&&table.ids()),
                "{case:?} at {step}"
            );
            match staged {
                Ok(staged) => table.commit(&staged).unwrap(),
                Err(_) => table.write(case.mode, case.tasks).unwrap(),
            }
            assert_eq!(table.ids(), new, "{case:?} at {step}");
            assert!(
                !table.hidden().concat().contains("-commit-"),
                "{case:?} at {step}"
            );
            if is_last {
                break;
            }
        }
    }
}

/// Runs `other` before the call of that number. The result is `None` while there has been no such call.
fn interrupt(table: &Table, step: usize, other: CommitRequest<Part>) -> Arc<Mutex<Option<bool>>> {
    let succeeded = Arc::new(Mutex::new(None));
    let (same, outcome) = (table.clone(), succeeded.clone());
    table.at_each_call(move |call, _| {
        if call == step {
            *outcome.lock().unwrap() = Some(same.commit(&other).is_ok());
        }
        true
    });
    succeeded
}

#[test]
fn overlapping_commits_count_in_some_order_or_fail() {
    let cases = Case::all().into_iter().filter(|case| case.tasks.len() > 1);
    for (case, mode) in cases.flat_map(|case| [(case, Append), (case, Truncate)]) {
        for step in 0.. {
            let table = case.table();
            let Ok(other) = table.stage(mode, &[&[9]]) else {
                break;
            };
            let staged = table.stage(case.mode, case.tasks).unwrap();
            let other_succeeded = interrupt(&table, step, other);
            let succeeded = table.commit(&staged).is_ok();
            table.heal();
            let Some(other_succeeded) = *other_succeeded.lock().unwrap() else {
                break;
            };
            let first = |ids| if succeeded { case.after(ids) } else { ids };
            let second = |ids| {
                if other_succeeded {
                    applied(ids, mode, &[9])
                } else {
                    ids
                }
            };
            let orders = [first(second(case.old())), second(first(case.old()))];
            assert!(
                orders.contains(&table.ids()),
                "{case:?} and {mode:?} at {step}"
            );
            let may_fail = case.path == FILE
                || case.is_partitioned
                || case.mode == Truncate
                || mode == Truncate;
            assert!((succeeded || other_succeeded) && (may_fail || succeeded == other_succeeded));
        }
    }
}

#[test]
fn a_commit_that_overlaps_its_own_repeat_adds_its_rows_once() {
    for case in Case::all() {
        for step in 0.. {
            let table = case.table();
            let staged = table.stage(case.mode, case.tasks).unwrap();
            let repeated = interrupt(&table, step, staged.clone());
            let outcome = table.commit(&staged);
            table.heal();
            assert_eq!(
                table.ids(),
                case.after(case.old()),
                "{case:?} at {step}: {outcome:?}"
            );
            if repeated.lock().unwrap().is_none() {
                break;
            }
        }
    }
}

#[test]
fn a_killed_append_to_a_file_holds_others_back_until_it_is_aborted_or_old() {
    let table = Table::new(CREATES, FILE);
    let kill = |mode| {
        let staged = table.stage(mode, &[&[1]]).unwrap();
        table.store.intercept(|it| match it.kind {
            Kind::Finish if it.location == FILE => Err(FailureKind::Other),
            Kind::Delete => Err(FailureKind::Other),
            _ => Ok(()),
        });
        table.commit(&staged).unwrap_err();
        table.heal();
        let mut hidden = table.hidden().into_iter();
        (staged, hidden.find(|it| it.contains("-commit-")).unwrap())
    };
    let (staged, claim) = kill(Append);
    assert_fails(table.write(Append, &[&[2]]), &format!("remove {claim}"));
    table.abort(&staged).unwrap();
    table.write(Append, &[&[2]]).unwrap();

    let (_, claim) = kill(Truncate);
    table.write(Truncate, &[&[3]]).unwrap();
    let mut fields = Vec::from_iter(claim.split('-'));
    fields[4] = "1000";
    let files = table.store.files();
    files
        .rename(claim.as_ref(), fields.join("-").as_ref())
        .unwrap();
    table.write(Append, &[&[4]]).unwrap();
    assert_eq!(table.ids().unwrap(), [3, 4]);
    assert!(!table.hidden().concat().contains("-commit-"));
}

#[test]
fn what_a_store_cannot_do_in_one_step_is_refused_before_a_row_is_written() {
    let with_rows = |kind, path, appends| {
        let table = Table::new(kind, path);
        (0..appends).for_each(|id| table.write(Append, &[&[id]]).unwrap());
        table
    };
    let with_file = |location: &str| {
        let table = Table::new(BOTH, DIRECTORY);
        table.store.put(location, "text");
        table
    };
    let partitioned = Table::new(BOTH, DIRECTORY).partitioned();
    partitioned.write(Append, &[&[1, 2]]).unwrap();
    let flat = Table {
        keys: Vec::new(),
        ..partitioned.clone()
    };
    for (table, mode, cause) in [
        (
            Table::new(kind(false, false), FILE),
            Append,
            "can neither rename nor create",
        ),
        (
            with_rows(RENAMES, FILE, 1),
            Truncate,
            "cannot replace a file",
        ),
        (with_rows(RENAMES, FILE, 1), Append, "cannot replace a file"),
        (
            with_rows(RENAMES, DIRECTORY, 1),
            Truncate,
            "cannot replace a file",
        ),
        (
            with_rows(BOTH, DIRECTORY, 2),
            Truncate,
            "cannot replace its 2 files",
        ),
        (
            Table::new(CREATES, DIRECTORY).partitioned(),
            Append,
            "such as s3://b/d/t/k=VALUE",
        ),
        (partitioned.clone(), Append, "only as a new table"),
        (partitioned, Truncate, "only as a new table"),
        (flat, Append, "such as 'k=0'"),
        (
            with_file("s3://b/d/t/notes.txt"),
            Truncate,
            "which is not a Parquet file",
        ),
        (
            with_file("s3://b/d/t/_delta_log/0.json"),
            Append,
            "a Delta Lake table",
        ),
        (
            with_file("s3://b/_delta_log/0.json"),
            Append,
            "a Delta Lake table",
        ),
    ] {
        let before = table.store.locations();
        table.store.forget_requests();
        assert_fails(table.stage(mode, &[&[7]]), cause);
        assert_eq!(table.store.locations(), before);
        let mut requests = table.store.requests().into_iter();
        assert!(requests.all(|it| it.kind != Kind::Create || it.location.ends_with("/.open")));
    }
}

#[test]
fn a_task_that_outlives_its_write_fails_and_leaves_nothing() {
    for kind in [CREATES, RENAMES] {
        let table = Table::new(kind, DIRECTORY);
        let (mut sink, request) = (table.query().open().unwrap(), table.request(Append));
        let writers = sink.begin(&request).unwrap();
        let task = TaskRequest::new(request.clone(), table.query().task());
        let mut writer = writers.clone().create(task.clone()).unwrap();
        writer.write([Ok(ids(&[1]))].into_iter()).unwrap();
        sink.abort(CommitRequest::new(request, vec![])).unwrap();
        assert_fails(writer.commit(), "the write has ended");
        writer.abort().unwrap();
        assert_fails(writers.create(task), "the write has ended");
        assert_eq!(table.store.locations(), [""; 0]);
    }
}

#[test]
fn one_task_s_file_is_renamed_and_large_ones_are_joined_in_few_requests() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut values = Vec::from_iter((0..1_400_000).map(|_| random.i64(..)));
    let table = Table::new(RENAMES, FILE);
    table.write(Append, &[&values]).unwrap();
    assert_eq!(table.store.bytes_read(), 0);

    let table = Table::new(CREATES, FILE);
    (table.write(Append, &[&values[..200_000], &values[200_000..]])).unwrap();
    assert!(table.store.count(Kind::Read) <= 10);
    values.sort();
    assert!(table.ids().unwrap() == values);
}

#[test]
fn a_file_format_streams_the_bytes_of_a_local_file_or_publishes_nothing() {
    let numbers = Float64Array::from_iter_values((0..100_000).map(|at| f64::from(at).sqrt()));
    let (rows, folder) = (batch(vec![("x", Arc::new(numbers))]), Folder::new());
    let local = folder.as_ref().join("a.parquet");
    write_file(&local, std::slice::from_ref(&rows), &[]).unwrap();
    for kind in [CREATES, Store::default()] {
        for step in 0.. {
            let table = Table::new(kind, FILE);
            table.at_each_call(move |call, _| call != step);
            let format = table.query().open().unwrap();
            let writers = format.plan_file_writes(&rows.schema()).unwrap();
            let request = WriteRequest::new(rows.schema(), Append);
            let task = TaskRequest::new(request, table.query().task());
            let outcome = writers.create(FILE.into(), task).and_then(|mut writer| {
                writer.write([Ok(rows.clone())].into_iter())?;
                writer.commit()
            });
            assert_eq!(table.store.open_files(), 0);
            if outcome.is_ok() {
                assert!(table.store.get(FILE) == std::fs::read(&local).ok());
                break;
            }
            assert_fails(outcome, "injected failure");
            assert_eq!(table.store.locations(), [""; 0]);
        }
    }
}
