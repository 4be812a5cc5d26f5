//! Agreeing on extensions, and those of scans and streams.

use std::sync::Arc;

use nativesource::arrow::array::Int64Array;
use nativesource::wire::{self, Call, ExtensionCall, Reply};
use nativesource::{Metric, TaskContext};
use prost::Message;

use crate::assert_fails;
use crate::host::Host;
use crate::sources::{BATCHES, READ_TIME, Script, column, numbers};

const ABOVE_ONE: &str = r#"{"type":"function","name":">","children":[
    {"type":"column","name":["c"]},{"type":"literal","dataType":"int","value":1}]}"#;

fn push_predicate() -> Call {
    let predicates_json = vec![ABOVE_ONE.into()];
    Call::PushPredicates(wire::PushPredicates { predicates_json })
}

#[test]
fn a_source_takes_up_what_it_has_of_the_offer() {
    let listed = |name, options| {
        Host::Extended
            .source(name, options)
            .unwrap()
            .companion()
            .extensions
    };
    let sorted = |mut numbers: Vec<i32>| {
        numbers.sort_unstable();
        numbers
    };
    assert_eq!(sorted(listed("scripted", &[])), [1, 2, 3, 4]);
    assert_eq!(listed("scripted", &[("withdrawn", "true")]), [1, 3]);
    assert_eq!(listed("counter", &[]), [1, 5]);
    assert_eq!(listed("words", &[]), [1, 3, 6]);
    assert_eq!(listed("unreadable", &[]), [1]);
}

#[test]
fn a_version_1_host_sees_no_extension() {
    for name in ["scripted", "counter", "words"] {
        let source = Host::Version1.source(name, &[]).unwrap();
        let known = wire::OpenReply::decode(&*source.reply).unwrap();
        assert_eq!(source.reply, known.encode_to_vec());
    }
    let script = Script::new(numbers().schema(), |request| {
        request.task.counter(&BATCHES).add(1);
        std::iter::once(Ok(numbers()))
    });
    let mut scan = script.scan(Host::Version1);
    assert_fails(scan.statistics(), "Statistics is not in force");
    let mut stream = scan.first_stream().unwrap();
    assert!(scan.handle.reply.is_empty() && stream.handle.reply.is_empty());
    assert_eq!(stream.pull(), Ok(Some(numbers())));
    assert_fails(stream.handle.metrics(), "Metrics is not in force");
}

#[test]
fn a_request_holds_one_known_call() {
    let mut source = Host::Extended.source("scripted", &[]).unwrap();
    let first = wire::CallRequest {
        call: Some(push_predicate()),
    };
    let second = wire::CallRequestCompanion {
        call: Some(ExtensionCall::ReportMetrics(wire::ReportMetrics {})),
    };
    let both = [first.encode_to_vec(), second.encode_to_vec()].concat();
    assert_fails(source.exchange(&both), "it holds two calls");
    assert_fails(source.exchange(&[]), "does not know the call");
    assert_fails(source.metrics(), "a data source does not take this call");
}

#[test]
fn statistics_follow_the_pushdown() {
    let script = Script::of(numbers().schema(), vec![]);
    assert_eq!(
        script.scan(Host::Extended).statistics(),
        Ok((None, Some(i64::MAX)))
    );
    let mut scan = script.scan(Host::Extended);
    scan.handle
        .call(Call::PushLimit(wire::PushLimit { limit: 0 }))
        .unwrap();
    assert!(scan.prune(&[]).unwrap());
    assert_eq!(scan.statistics(), Ok((Some(0), None)));
    assert_eq!(scan.read_all(), Ok(vec![]));
    assert_fails(scan.statistics(), "already planned");
}

#[test]
fn an_exact_filter_gets_a_limit_and_loses_its_column() {
    let script = Script::new(numbers().schema(), |request| {
        let scan = request.scan;
        let filter = nativesource::predicate::Filter::new(&scan.predicates, &scan.table_schema);
        let rows = filter.unwrap().apply(&numbers()).unwrap();
        assert_eq!(rows, column(Arc::new(Int64Array::from(vec![2, 3]))));
        let rows = rows.slice(0, scan.limit.unwrap());
        std::iter::once(Ok(rows.project(&scan.projection).unwrap()))
    });
    let mut scan = script.scan(Host::Extended);
    assert!(scan.handle.companion().extensions.contains(&4));
    let complete = Reply::PushPredicates(wire::PushPredicatesReply { uses: vec![2] });
    assert_eq!(scan.handle.call(push_predicate()), Ok(complete));
    scan.handle
        .call(Call::PushLimit(wire::PushLimit { limit: 1 }))
        .unwrap();
    assert!(scan.prune(&[]).unwrap());
    let batches = scan.read_all().unwrap();
    assert_eq!((batches[0].num_columns(), batches[0].num_rows()), (0, 1));
}

#[test]
fn a_source_defines_its_metrics() {
    let metrics = Host::Extended
        .source("scripted", &[])
        .unwrap()
        .companion()
        .metrics;
    let defined: Vec<_> = metrics
        .iter()
        .map(|metric| (&*metric.name, &*metric.description, metric.unit))
        .collect();
    assert_eq!(
        defined,
        [
            ("batches", "batches read", 0),
            ("read_time", "time reading", 2)
        ]
    );
}

#[test]
fn each_task_reports_its_own_totals_between_batches() {
    let script = Script::new(numbers().schema(), |request| {
        (0..2).map(move |_| {
            let batches = request.task.counter(&BATCHES);
            let count = || std::thread::spawn(move || batches.add(1)).join().unwrap();
            request.task.counter(&READ_TIME).time(count);
            Ok(numbers())
        })
    });
    let mut scan = script.scan(Host::Extended);
    for _ in 0..2 {
        let mut stream = scan.first_stream().unwrap();
        for expected in [1, 2, 2] {
            stream.pull().unwrap();
            let totals = stream.handle.metrics().unwrap();
            assert!(
                totals["batches"] == expected && totals["read_time"] > 0,
                "{totals:?}"
            );
        }
    }
}

#[test]
fn an_undeclared_metric_fails_under_any_host_but_not_in_a_unit_test() {
    const OTHER: Metric = Metric::bytes("other", "");
    let script = Script::new(numbers().schema(), |request| {
        request.task.counter(&OTHER);
        std::iter::empty()
    });
    for host in [Host::Version1, Host::Extended] {
        assert_fails(
            script.scan(host).read_all(),
            "the metric 'other' is not among",
        );
    }
    let task = TaskContext::default();
    task.clone().counter(&OTHER).add(7);
    assert_eq!(task.counter(&OTHER).total(), 7);
}
