//! Tasks that outlive their write, and commits that overlap.

use std::sync::Barrier;
use std::{fs, iter, thread};

use nativesource::WriteMode::{Append, Truncate};
use nativesource::*;
use spark_datasource_native_parquet::NativeParquet;

use crate::files::Folder;
use crate::scan::{Query, query};
use crate::sink::{Part, ids, names, stage, write};
use crate::writing::assert_fails;

pub type Writers = <NativeParquet as Sink>::Writer;

const ENDED: &str = "the write has ended";

pub fn request() -> WriteRequest {
    WriteRequest::new(ids(&[]).schema(), Append)
}

pub fn begin(table: &Query) -> (NativeParquet, Writers) {
    let mut sink = table.open().unwrap();
    let writers = sink.begin(&request()).unwrap();
    (sink, writers)
}

pub fn start(writers: &Writers, id: i64) -> Result<impl TaskWriter<Message = Part> + use<>> {
    let task = TaskRequest::new(request(), TaskContext::default());
    let mut writer = writers.clone().create(task)?;
    writer.write(iter::once(Ok(ids(&[id]))))?;
    Ok(writer)
}

fn abort(sink: &mut NativeParquet) {
    let request = CommitRequest::new(request(), vec![None]);
    sink.abort(request).unwrap();
}

#[test]
fn tasks_that_outlive_their_write_fail_and_leave_nothing() {
    for is_aborted in [true, false] {
        let folder = Folder::new();
        let (mut sink, writers) = begin(&query(folder.as_ref().join("f.parquet")));
        let [mut first, mut committing, mut aborting] =
            [1, 2, 3].map(|id| start(&writers, id).unwrap());
        let messages = vec![first.commit().unwrap()];
        match is_aborted {
            true => abort(&mut sink),
            false => sink
                .commit(CommitRequest::new(request(), messages))
                .unwrap(),
        }
        assert_fails(start(&writers, 4), ENDED);
        assert_fails(committing.commit(), ENDED);
        committing.abort().unwrap();
        aborting.abort().unwrap();
        assert_eq!(
            names(&folder),
            Vec::from_iter((!is_aborted).then_some("f.parquet"))
        );
    }
}

#[test]
fn an_abort_among_starting_tasks_leaves_nothing() {
    let folder = Folder::new();
    for round in 0..50 {
        let (mut sink, writers) = begin(&query(&folder));
        let under_way = Barrier::new(4);
        let run_tasks = || {
            for task in 0..12 {
                if task == round % 6 {
                    under_way.wait();
                }
                match start(&writers, task) {
                    Ok(mut writer) => {
                        if task % 4 != 0 || writer.commit().is_err() {
                            writer.abort().unwrap();
                        }
                    }
                    failure => assert_fails(failure, ENDED),
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(run_tasks);
            }
            under_way.wait();
            abort(&mut sink);
        });
        assert_eq!(names(&folder), [""; 0]);
    }
}

#[test]
fn detached_writes_survive_an_aborted_task_and_a_failed_commit() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f.parquet");
    let table = query(&path);
    let messages = [1, 2].map(|id| {
        let (_, writers) = begin(&table);
        start(&writers, 0).unwrap().abort().unwrap();
        let mut retry = start(&writers, id).unwrap();
        start(&writers, 0).unwrap().abort().unwrap();
        retry.commit().unwrap()
    });
    let commit = CommitRequest::new(request(), messages.into());

    let (mut failing, _) = begin(&table);
    fs::write(&path, "text").unwrap();
    assert_fails(failing.commit(commit.clone()), "it is not a Parquet file");
    fs::remove_file(&path).unwrap();

    begin(&table).0.commit(commit).unwrap();
    assert_eq!(table.rows(), ["1", "2"]);
    assert_eq!(names(&folder), ["f.parquet"]);
}

#[cfg(target_os = "linux")]
mod machines {
    use std::cell::Cell;
    use std::ffi::c_int;

    use super::*;

    thread_local! {
        static IS_OTHER_MACHINE: Cell<bool> = const { Cell::new(false) };
    }

    /// Takes the place of the C library's in this program. An NFS client grants a lock on a directory
    /// without asking the server.
    #[unsafe(no_mangle)]
    extern "C" fn flock(descriptor: c_int, operation: c_int) -> c_int {
        match IS_OTHER_MACHINE.get() {
            true => 0,
            // SAFETY: the call takes no pointer.
            false => unsafe { libc::syscall(libc::SYS_flock, descriptor, operation) as c_int },
        }
    }

    /// Commits four writes of one row at once, and returns those that were refused.
    fn overlap(table: &Query, mode: WriteMode) -> Vec<CommitRequest<Part>> {
        let staged = [1, 2, 3, 4].map(|id| stage(table, mode, &[ids(&[id])]).unwrap());
        let ready = Barrier::new(staged.len());
        let commit = |request: CommitRequest<Part>| {
            IS_OTHER_MACHINE.set(true);
            ready.wait();
            let error = table.open().unwrap().commit(request.clone()).err()?;
            assert_fails::<()>(Err(error), "another machine was committing");
            Some(request)
        };
        thread::scope(|scope| {
            let machines = staged.map(|request| scope.spawn(move || commit(request)));
            let outcomes = machines.into_iter().map(|machine| machine.join().unwrap());
            outcomes.flatten().collect()
        })
    }

    #[test]
    fn a_write_whose_lock_cannot_be_seen_is_not_taken_for_dead() {
        for is_writer_elsewhere in [true, false] {
            let folder = Folder::new();
            let table = query(&folder);
            IS_OTHER_MACHINE.set(is_writer_elsewhere);
            let (mut sink, writers) = begin(&table);
            let messages = vec![start(&writers, 2).unwrap().commit().unwrap()];
            IS_OTHER_MACHINE.set(!is_writer_elsewhere);
            write(&table, Append, &[ids(&[1])]).unwrap();
            IS_OTHER_MACHINE.set(false);
            sink.commit(CommitRequest::new(request(), messages))
                .unwrap();
            assert_eq!(table.rows(), ["1", "2"]);
        }
    }

    #[test]
    fn an_append_to_a_file_arrives_or_is_refused() {
        for round in 0..30 {
            let folder = Folder::new();
            let table = query(folder.as_ref().join("f.parquet"));
            if round % 2 == 0 {
                write(&table, Append, &[ids(&[])]).unwrap();
            }
            for refused in overlap(&table, Append) {
                table.open().unwrap().commit(refused).unwrap();
            }
            let mut rows = table.rows();
            rows.sort();
            assert_eq!(rows, ["1", "2", "3", "4"]);
            assert_eq!(names(&folder), ["f.parquet"]);
        }
    }

    #[test]
    fn appends_to_a_directory_all_arrive_and_overwrites_never_add_up() {
        for _ in 0..30 {
            let folder = Folder::new();
            let table = query(folder.as_ref().join("table"));
            let published = usize::from(overlap(&table, Truncate).len() < 4);
            assert!(overlap(&table, Append).is_empty());
            assert_eq!(table.rows().len(), published + 4);
        }
    }
}

#[test]
fn a_repeated_commit_changes_nothing() {
    for name in ["table", "table.parquet"] {
        for (mode, rows) in [
            (Truncate, &[][..]),
            (Truncate, &[1]),
            (Append, &[]),
            (Append, &[1]),
        ] {
            for tasks in [1, 2] {
                let folder = Folder::new();
                let table = query(folder.as_ref().join(name));
                let first = stage(&table, mode, &vec![ids(rows); tasks]).unwrap();
                table.open().unwrap().commit(first.clone()).unwrap();
                write(&table, Append, &[ids(&[2])]).unwrap();

                begin(&table).0.commit(first).unwrap();
                assert_eq!(table.rows().len(), rows.len() * tasks + 1);
                assert_eq!(names(&folder), [name]);
            }
        }
    }
}

#[test]
fn a_commit_whose_rows_are_not_in_place_is_no_repeat() {
    let folder = Folder::new();
    let table = query(&folder);
    let replaced = stage(&table, Truncate, &[ids(&[])]).unwrap();
    table.open().unwrap().commit(replaced.clone()).unwrap();
    let aborted = stage(&table, Append, &[ids(&[1])]).unwrap();
    let messages = vec![Some(aborted.messages[0].clone())];
    table
        .open()
        .unwrap()
        .abort(CommitRequest::new(request(), messages))
        .unwrap();
    write(&table, Truncate, &[ids(&[1])]).unwrap();

    for commit in [replaced, aborted] {
        assert_fails(table.open().unwrap().commit(commit), ENDED);
    }
    assert_eq!(table.rows(), ["1"]);
}

#[test]
fn tasks_go_on_while_their_directory_is_overwritten() {
    let folder = Folder::new();
    let table = query(folder.as_ref().join("table"));
    write(&table, Append, &[ids(&[0])]).unwrap();
    let (mut sink, writers) = begin(&table);
    let mut messages = Vec::new();
    thread::scope(|scope| {
        let overwrites = scope.spawn(|| {
            for mode in [Append, Truncate].repeat(30) {
                write(&table, mode, &[ids(&[0])]).unwrap();
            }
        });
        while !overwrites.is_finished() {
            messages.push(start(&writers, 1).unwrap().commit().unwrap());
            abort(&mut begin(&table).0);
        }
    });
    let rows = messages.len() + 1;
    sink.commit(CommitRequest::new(request(), messages))
        .unwrap();
    assert_eq!(table.rows().len(), rows);
    assert_eq!(names(&folder), ["table"]);
}
