//! What commits do with the files of writes that were killed, and with those of all others.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use nativesource::WriteMode::{Append, Truncate};
use nativesource::*;
use serde_json::json;

use crate::files::{Folder, longs};
use crate::partitions::{self, keyed};
use crate::races::{Writers, begin, request, start};
use crate::scan::{Query, query};
use crate::sink::{Part, ids, names, stage, stage_request, stage_with, write};
use crate::writing::{assert_fails, write_file};

const TARGET: &str = "NATIVE_PARQUET_TEST_TARGET";

/// Runs a test again in a child process, which finds `TARGET` set.
fn spawn(test: &str, target: &Path) -> Child {
    Command::new(env::current_exe().unwrap())
        .args([test, "--nocapture"])
        .env(TARGET, target)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Leaves a write with a finished and a running task, whose process was killed. Returns its factory.
fn kill_write(test: &str, target: &Path, is_detached: bool) -> Writers {
    if let Some(path) = env::var_os(TARGET) {
        let (sink, writers) = begin(&query(path));
        let _attached = (!is_detached).then_some(sink);
        start(&writers, 8).unwrap().commit().unwrap();
        let _running = start(&writers, 9).unwrap();
        println!("factory {}", serde_json::to_string(&writers).unwrap());
        loop {
            thread::park();
        }
    }
    let mut child = spawn(test, target);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let factory = lines.find_map(|line| Some(line.unwrap().split_once("factory ")?.1.to_owned()));
    child.kill().unwrap();
    child.wait().unwrap();
    serde_json::from_str(&factory.unwrap()).unwrap()
}

/// Appends stored parts, through an instance that did not begin their write.
fn commit(table: &Query, messages: Vec<Part>) {
    let request = CommitRequest::new(request(), messages);
    table.open().unwrap().commit(request).unwrap();
}

/// Kills a child that commits without end, at a point that differs for each round.
fn kill_among_commits(test: &str, target: &Path, round: usize, step: Duration) {
    let mut child = spawn(test, target);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let commits = lines
        .by_ref()
        .filter(|line| line.as_ref().unwrap().ends_with("committed"));
    assert!(commits.take(round % 3 + 1).count() > 0);
    thread::sleep(step * round as u32);
    child.kill().unwrap();
    child.wait().unwrap();
}

/// At any depth.
fn hidden_files(directory: &Path) -> Vec<String> {
    let within = |name: String| match directory.join(&name) {
        path if path.is_dir() => hidden_files(&path),
        _ => Vec::from_iter(name.starts_with('.').then_some(name)),
    };
    names(directory).into_iter().flat_map(within).collect()
}

/// The only one in the workspace of a directory.
fn staging(directory: impl AsRef<Path>) -> PathBuf {
    let workspace = directory.as_ref().join(".native_parquet");
    let [name] = names(&workspace).try_into().unwrap();
    workspace.join(name)
}

fn make_older(directory: &Path, days: u64) {
    let time = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
    File::open(directory).unwrap().set_modified(time).unwrap();
}

#[test]
fn the_next_commit_removes_all_of_a_killed_write() {
    for name in ["new/table", "f.parquet"] {
        let folder = Folder::new();
        let path = folder.as_ref().join(name);
        kill_write("the_next_commit_removes_all", &path, false);
        assert_eq!(hidden_files(folder.as_ref()).len(), 3);
        write(&query(&path), Append, &[ids(&[1])]).unwrap();
        assert_eq!(query(&path).rows(), ["1"]);
        assert_eq!(names(&folder).len(), 1);
    }
}

#[test]
fn a_detached_write_loses_only_the_file_of_a_killed_task() {
    let folder = Folder::new();
    let table = query(&folder);
    let writers = kill_write("a_detached_write_loses_only", folder.as_ref(), true);
    let stored = vec![start(&writers, 2).unwrap().commit().unwrap()];
    assert_eq!(hidden_files(folder.as_ref()).len(), 4);
    for _ in 0..2 {
        make_older(&staging(&folder), 365);
        write(&table, Truncate, &[ids(&[1])]).unwrap();
    }
    assert_eq!(hidden_files(folder.as_ref()).len(), 3);
    commit(&table, stored);
    assert_eq!(table.rows(), ["1", "2"]);
    assert_eq!(names(&folder).len(), 2);
}

#[test]
fn a_write_lives_as_long_as_one_of_its_tasks() {
    let folder = Folder::new();
    let table = query(&folder);
    let writers = kill_write("a_write_lives_as_long", folder.as_ref(), false);
    let mut task = start(&writers, 2).unwrap();
    write(&table, Append, &[ids(&[1])]).unwrap();
    let messages = vec![task.commit().unwrap()];
    drop(task);
    commit(&table, messages);
    assert_eq!(table.rows(), ["1", "2"]);
}

#[test]
fn the_write_of_another_machine_stays_until_it_has_been_silent_for_a_week() {
    let folder = Folder::new();
    kill_write("the_write_of_another_machine", folder.as_ref(), false);
    let elsewhere = staging(&folder).with_file_name("write-0@elsewhere");
    fs::rename(staging(&folder), &elsewhere).unwrap();
    for (days, stays) in [(6, true), (8, false)] {
        make_older(&elsewhere, days);
        write(&query(&folder), Append, &[ids(&[1])]).unwrap();
        assert_eq!(elsewhere.exists(), stays);
    }
}

#[test]
fn a_detached_write_without_files_ends_after_a_week() {
    let folder = Folder::new();
    let table = query(&folder);
    let (_, writers) = begin(&table);
    write(&table, Append, &[ids(&[1])]).unwrap();
    start(&writers, 2).unwrap().abort().unwrap();
    make_older(&staging(&folder), 8);
    write(&table, Append, &[ids(&[3])]).unwrap();
    assert_eq!(names(&folder).len(), 2);
    assert_fails(start(&writers, 4), "the write has ended");
}

#[test]
fn hidden_entries_return_after_a_kill_just_past_an_exchange() {
    let folder = Folder::new();
    let path = folder.as_ref().join("table");
    let table = query(&path);
    write(&table, Append, &[ids(&[0])]).unwrap();
    for name in [".gitignore", "_notes"] {
        fs::write(path.join(name), "old").unwrap();
    }
    let stored = stage(&table, Append, &[ids(&[3])]).unwrap();

    // The number is the checksum of "table".
    let lease = folder
        .as_ref()
        .join(".native_parquet/exchange-f6298f46-0@earlier-boot");
    fs::create_dir_all(&lease).unwrap();
    fs::rename(&path, lease.join("other")).unwrap();
    make_older(&lease, 8);
    folder.write("table/f.parquet", vec![("id", longs([1]))]);
    fs::write(path.join("_notes"), "new").unwrap();

    write(
        &query(folder.as_ref().join("sibling")),
        Append,
        &[ids(&[9])],
    )
    .unwrap();
    write(&table, Append, &[ids(&[2])]).unwrap();
    commit(&table, stored.messages);
    assert_eq!(table.rows(), ["1", "2", "3"]);
    assert_eq!(names(&folder), ["sibling", "table"]);
    let text = |name: &String| fs::read_to_string(path.join(name)).unwrap();
    assert_eq!(
        Vec::from_iter(names(&path)[..3].iter().map(text)),
        ["old", "old", "new"]
    );
}

/// Its repeat removes the staged files, and a scan that is under way must not take that for a change.
#[test]
fn a_commit_that_was_killed_after_it_published_is_not_done_twice() {
    let (folder, aside) = (Folder::new(), Folder::new());
    let table = query(&folder);
    let messages = stage(&table, Append, &[ids(&[1])]).unwrap().messages;
    let staging = staging(&folder);
    for name in names(&staging) {
        fs::hard_link(staging.join(&name), aside.as_ref().join(&name)).unwrap();
    }
    commit(&table, messages.clone());
    fs::create_dir_all(&staging).unwrap();
    for name in names(&aside) {
        fs::rename(aside.as_ref().join(&name), staging.join(&name)).unwrap();
    }
    File::create(staging.join(".committing")).unwrap();

    let scan = ScanRequest::new(table.schema().unwrap());
    let mut plan = table.open().unwrap().plan(&scan).unwrap();
    commit(&table, messages);
    assert_eq!(names(&folder).len(), 1);
    let read = ReadRequest::new(scan, TaskContext::default());
    let batches = plan.reader.read(plan.partitions.remove(0), read).unwrap();
    let rows = batches.map(|batch| batch.unwrap().num_rows());
    assert_eq!(rows.sum::<usize>(), 1);
}

#[test]
fn what_release_0_1_0_staged_stays_and_can_be_committed() {
    let folder = Folder::new();
    let table = query(&folder);
    let staging = folder.as_ref().join(".native_parquet-0123456789abcdef");
    fs::create_dir(&staging).unwrap();
    File::create(staging.join(".open")).unwrap();
    write_file(&staging.join(".1"), &[ids(&[2])], &[]).unwrap();
    make_older(&staging, 365);
    write(&table, Append, &[ids(&[1])]).unwrap();

    let message = json!({"staging": staging, "name": ".1", "has_rows": true});
    let messages = vec![serde_json::from_value(message).unwrap()];
    commit(&table, messages);
    assert_eq!(table.rows(), ["1", "2"]);
    assert_eq!(names(&folder).len(), 2);
}

/// The child process appends and truncates without end, always ten rows in two tasks.
#[test]
fn a_killed_writer_leaves_only_whole_writes() {
    let tasks = [ids(&[0, 1, 2, 3, 4]), ids(&[5, 6, 7, 8, 9])];
    if let Some(path) = env::var_os(TARGET) {
        for mode in [Truncate, Append, Truncate].into_iter().cycle() {
            let mut sink = query(&path).open().unwrap();
            let staged = stage_with(&mut sink, mode, &tasks).unwrap();
            sink.commit(staged).unwrap();
            println!("committed");
        }
    }
    let folder = Folder::new();
    for round in 0..24 {
        let path = folder.as_ref().join(["table", "table.parquet"][round % 2]);
        kill_among_commits("a_killed_writer", &path, round, Duration::from_micros(150));
        let rows = query(&path).rows().concat();
        assert!(
            rows == "0123456789" || rows == "0123456789".repeat(2),
            "{rows}"
        );
        write(&query(&path), Truncate, &tasks).unwrap();
        assert_eq!(hidden_files(folder.as_ref()), [""; 0]);
    }
}

/// The same with ten directories, which an append publishes together with links to the old files.
#[test]
fn a_killed_partitioned_writer_leaves_only_whole_writes() {
    let tasks = [keyed(&[0, 1, 2, 3, 4]), keyed(&[5, 6, 7, 8, 9])];
    let write = |path: &Path, mode| {
        let mut sink = query(path).open().unwrap();
        let request = partitions::request(&tasks[0], mode, &["k"]);
        let staged = stage_request(&mut sink, request, &tasks).unwrap();
        sink.commit(staged).unwrap();
    };
    if let Some(path) = env::var_os(TARGET) {
        for mode in [Truncate, Append, Truncate].into_iter().cycle() {
            write(path.as_ref(), mode);
            println!("committed");
        }
    }
    let folder = Folder::new();
    let path = folder.as_ref().join("table");
    for round in 0..18 {
        kill_among_commits(
            "a_killed_partitioned",
            &path,
            round,
            Duration::from_millis(1),
        );
        let rows = query(&path).select(&[0]).rows().concat();
        assert!(
            rows == "0123456789" || rows == "00112233445566778899",
            "{rows}"
        );
        write(&path, Append);
        assert_eq!(query(&path).rows().len(), rows.len() + 10);
        assert_eq!(hidden_files(folder.as_ref()), [""; 0]);
        assert_eq!(names(&folder), ["table"]);
    }
}
