use std::collections::HashMap;
use std::sync::Arc;

use nativesource::arrow::array::Int64Array;
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::wire::{self, Call, ExtensionCall, ExtensionReply, Reply};
use nativesource::*;
use serde::{Deserialize, Serialize};

use crate::assert_fails;
use crate::host::{Handle, Host, Outcome, data_source};
use crate::sources::{column, numbers};

/// Each partition holds its range, how many ranges were planned, and the committed offset.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Counter {
    plans: i64,
    committed: i64,
}

impl Source for Counter {
    const NAME: &str = "counter";
    const OPERATIONS: Operations<Self> = Operations::new().stream().admission_control();

    fn open(_: &Options) -> Result<Self> {
        Ok(Self::default())
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(Some(numbers().schema()))
    }
}

impl MicroBatchStream for Counter {
    type Offset = HashMap<String, f64>;
    type Reader = Self;

    fn initial_offset(&mut self) -> Result<Self::Offset> {
        Ok([("a".into(), f64::NAN)].into())
    }

    fn latest_offset(&mut self) -> Result<Self::Offset> {
        let keys = ["e", "d\n", "c", "b", "a"];
        Ok(keys.map(|key| (key.into(), 1.0)).into())
    }

    fn plan_range(&mut self, request: &RangeRequest<Self::Offset>) -> Result<Plan<Self>> {
        self.plans += 1;
        let range = (request.start["a"] as i64, request.end["a"] as i64);
        Ok(Plan::new(self.clone(), [range]))
    }

    fn commit_offset(&mut self, end: Self::Offset) -> Result<()> {
        self.committed = end["a"] as i64;
        Ok(())
    }
}

impl AdmissionControl for Counter {
    fn limit_range(
        &mut self,
        start: Self::Offset,
        end: Self::Offset,
        max_rows: u64,
    ) -> Result<Self::Offset> {
        Ok([("a".into(), end["a"].min(start["a"] + max_rows as f64))].into())
    }
}

impl ReaderFactory for Counter {
    type Partition = (i64, i64);

    fn read(self, (start, end): (i64, i64), _: ReadRequest) -> Result<impl Batches> {
        let values = Int64Array::from(vec![start, end, self.plans, self.committed]);
        Ok(std::iter::once(Ok(column(Arc::new(values)))))
    }
}

fn open(name: &str) -> Outcome<Handle> {
    open_under(Host::Version1, name)
}

fn open_under(host: Host, name: &str) -> Outcome<Handle> {
    host.open(wire::Object::StreamReader(wire::StreamReader {
        data_source: Some(data_source(name, &[])),
        schema: Host::Version1.source("counter", &[])?.schema()?,
    }))
}

fn read(stream: &mut Handle, start: &str, end: &str) -> Outcome<Vec<i64>> {
    let range = wire::PlanStreamPartitions {
        start_json: format!(r#"{{"a":{start}}}"#),
        end_json: format!(r#"{{"a":{end}}}"#),
    };
    let Reply::PlanStreamPartitions(plan) = stream.call(Call::PlanStreamPartitions(range))? else {
        panic!("not the reply to PlanStreamPartitions");
    };
    let mut batches = Host::Version1.read(&stream.state()?, &plan.partitions[0])?;
    let values = Int64Array::from(batches.pull()?.unwrap().column(0).to_data());
    Ok(values.values().to_vec())
}

#[test]
fn an_offset_is_one_line_with_sorted_keys() {
    let mut stream = open("counter").unwrap();
    let offset_json = r#"{"a":1.0,"b":1.0,"c":1.0,"d\n":1.0,"e":1.0}"#.into();
    let reply = stream.call(Call::LatestOffset(wire::LatestOffset {}));
    assert!(reply == Ok(Reply::LatestOffset(wire::OffsetReply { offset_json })));
    let nan = stream.call(Call::InitialOffset(wire::InitialOffset {}));
    assert_fails(nan, "the offset cannot be deserialized");
}

#[test]
fn each_range_is_planned_once() {
    let mut stream = open("counter").unwrap();
    assert_eq!(read(&mut stream, "3", "5"), Ok(vec![3, 5, 1, 0]));
    assert_eq!(read(&mut stream, "3", "5"), Ok(vec![3, 5, 1, 0]));
    let end_json = r#"{"a":5}"#.into();
    let commit = Call::CommitOffset(wire::CommitOffset { end_json });
    stream.send(commit).unwrap();
    assert_eq!(read(&mut stream, "5", "9"), Ok(vec![5, 9, 2, 5]));
    assert_fails(read(&mut stream, "9", "x"), "cannot be deserialized");
    assert_fails(stream.state(), "no range is planned");
}

#[test]
fn admission_control_cuts_a_range() {
    let limit = |host, max_rows| {
        let range = wire::LimitRange {
            start_json: r#"{"a":2}"#.into(),
            end_json: r#"{"a":9}"#.into(),
            max_rows,
        };
        open_under(host, "counter")?.extension_call(ExtensionCall::LimitRange(range))
    };
    for (max_rows, expected) in [(3, r#"{"a":5.0}"#), (i64::MAX, r#"{"a":9.0}"#)] {
        let offset_json = expected.into();
        let reply = ExtensionReply::LimitRange(wire::OffsetReply { offset_json });
        assert_eq!(limit(Host::Extended, max_rows), Ok(reply));
    }
    assert_fails(limit(Host::Extended, 0), "1 row or more but found 0");
    assert_fails(limit(Host::Version1, 3), "AdmissionControl is not in force");
}

#[test]
fn an_undeclared_stream_is_refused() {
    assert_fails(open("scripted"), "scripted cannot be read as a stream");
}
