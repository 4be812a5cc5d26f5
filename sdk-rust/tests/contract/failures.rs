use std::iter;
use std::process::Command;
use std::sync::{Arc, Barrier};

use nativesource::anyhow::anyhow;
use nativesource::arrow::array::RecordBatch;
use nativesource::{Result, TaskContext, log};

use crate::assert_fails;
use crate::host::{Host, LOG};
use crate::sources::{Script, numbers};

fn logged(level: i32, text: &str) -> bool {
    let log = LOG.lock().unwrap();
    log.iter()
        .any(|line| line.0 == level && line.1.contains(text))
}

/// Gives one batch, and panics when it is dropped.
struct Bomb(Option<RecordBatch>);

impl Iterator for Bomb {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("trouble in drop");
    }
}

#[test]
fn a_panic_in_any_step_becomes_an_error_with_its_location() {
    let script = Script::of(numbers().schema(), vec![]);
    for step in ["open", "schema", "plan", "read"] {
        let scan = Host::Extended.scan("scripted", &[("script", &script.0), ("panic", step)]);
        let message = scan.and_then(|mut scan| scan.read_all()).unwrap_err();
        assert!(
            message.starts_with("panicked at ") && message.contains("sources.rs:"),
            "{message}"
        );
        assert!(
            message.ends_with(&format!(": trouble in {step}")),
            "{message}"
        );
    }
}

#[test]
fn a_panic_leaves_stderr_alone() {
    let test = "failures::a_panic_in_any_step_becomes_an_error_with_its_location";
    let child = Command::new(std::env::current_exe().unwrap())
        .args([test, "--exact", "--nocapture"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("1 passed"));
    assert_eq!(String::from_utf8_lossy(&child.stderr), "");
}

#[test]
fn a_failed_plan_stays_failed() {
    let script = Script::of(numbers().schema(), vec![]);
    let mut scan = Host::Extended
        .scan("scripted", &[("script", &script.0), ("panic", "plan")])
        .unwrap();
    assert_fails(scan.plan(), "trouble in plan");
    assert_fails(scan.plan(), "trouble in plan");
}

#[test]
fn a_failed_stream_stays_failed() {
    let fail: fn() -> Result<RecordBatch> = || Err(anyhow!("bad\0byte").context("page 3"));
    let panic: fn() -> Result<RecordBatch> = || panic!("trouble in next");
    for (failure, message) in [(fail, "page 3: bad\\0byte"), (panic, "trouble in next")] {
        for good in [0, 2] {
            let script = Script::new(numbers().schema(), move |_| {
                (0..5).map(move |index| {
                    if index == good {
                        failure()
                    } else {
                        Ok(numbers())
                    }
                })
            });
            let mut stream = script.scan(Host::Extended).first_stream().unwrap();
            (0..good).for_each(|_| assert_eq!(stream.pull(), Ok(Some(numbers()))));
            assert_fails(stream.pull(), message);
            assert_fails(stream.pull(), message);
        }
    }
}

#[test]
fn a_panic_in_drop_fails_the_stream_or_is_logged() {
    let script = Script::new(numbers().schema(), |_| Bomb(Some(numbers())));
    assert_fails(script.scan(Host::Extended).read_all(), "trouble in drop");

    drop(script.scan(Host::Extended).first_stream().unwrap());
    assert!(logged(1, "trouble in drop"));
    drop(Host::Extended.source("unreadable", &[]).unwrap());
    assert!(logged(1, "trouble in close"));
}

#[test]
fn logs_reach_the_host_from_any_thread() {
    drop(Host::Extended.source("scripted", &[]).unwrap());
    std::thread::spawn(|| log::debug!("from a\0thread"))
        .join()
        .unwrap();
    assert!(logged(4, "from a\\0thread"));
}

#[test]
fn a_reader_that_stops_when_cancelled_does_not_look_complete() {
    let waiting = Arc::new(Barrier::new(2));
    let reader_waiting = waiting.clone();
    let script = Script::new(numbers().schema(), move |request| {
        let waiting = reader_waiting.clone();
        iter::once(Ok(numbers())).chain(iter::from_fn(move || {
            waiting.wait();
            while !request.task.is_cancelled() {
                std::thread::yield_now();
            }
            None
        }))
    });
    let mut stream = script.scan(Host::Extended).first_stream().unwrap();
    assert_eq!(stream.pull(), Ok(Some(numbers())));
    let cancel = stream.canceller();
    std::thread::spawn(move || {
        waiting.wait();
        cancel();
    });
    assert_fails(stream.pull(), "the task was cancelled");
}

#[test]
fn a_task_without_a_host_can_be_cancelled() {
    let task = TaskContext::default();
    assert!(!task.is_cancelled());
    task.clone().cancel();
    assert_eq!(
        task.check_cancelled().unwrap_err().to_string(),
        "the task was cancelled"
    );
}
