use std::time::UNIX_EPOCH;

use nativesource::arrow::array::AsArray;
use nativesource::arrow::datatypes::Int64Type;
use nativesource::predicate::{Comparison, Expression, Literal};
use nativesource::*;
use spark_datasource_rust_range::{Offset, RustRange};

fn open(options: &str) -> Result<RustRange> {
    let pairs = options.split(' ').filter_map(|pair| pair.split_once('='));
    RustRange::open(&pairs.collect())
}

fn everything() -> ScanRequest {
    ScanRequest::new(open("").unwrap().schema().unwrap().unwrap())
}

fn scan(options: &str, request: &ScanRequest) -> Result<Vec<i64>> {
    let plan = open(options)?.plan(request)?;
    let mut ids = Vec::new();
    for partition in plan.partitions {
        let request = ReadRequest::new(request.clone(), TaskContext::default());
        for batch in plan.reader.clone().read(partition, request)? {
            ids.extend(batch?.column(0).as_primitive::<Int64Type>().values());
        }
    }
    Ok(ids)
}

#[test]
fn comparisons_are_exact_at_the_ends_of_int64() {
    type Holds = fn(&i64, &i64) -> bool;
    let comparisons: [(_, Holds); 5] = [
        (Comparison::Equal, i64::eq),
        (Comparison::Less, i64::lt),
        (Comparison::LessOrEqual, i64::le),
        (Comparison::Greater, i64::gt),
        (Comparison::GreaterOrEqual, i64::ge),
    ];
    for start in [i64::MIN, -2, i64::MAX - 5] {
        let options = format!("start={start} end={} partitions=3", start + 5);
        for (comparison, holds) in comparisons {
            for value in [i64::MIN, start + 2, i64::MAX] {
                let id = Box::new(Expression::Column(vec!["id".into()]));
                let literal = Box::new(Expression::Literal(Literal::Long(value)));
                let expected = Vec::from_iter((start..start + 5).filter(|id| holds(id, &value)));
                for predicate in [
                    Expression::Compare(comparison, id.clone(), literal.clone()),
                    Expression::Compare(comparison.swapped(), literal, id),
                ] {
                    let mut request = everything();
                    request.predicates.push(predicate);
                    assert_eq!(scan(&options, &request).unwrap(), expected);
                }
            }
        }
    }
}

#[test]
fn the_widest_range_is_split_and_limited() {
    let options = format!("start={} end={} partitions=2", i64::MIN, i64::MAX);
    let mut request = everything();
    let plan = open(&options).unwrap().plan(&request).unwrap();
    assert_eq!(plan.partitions, [i64::MIN..-1, -1..i64::MAX]);
    request.limit = Some(20_000);
    let expected = Vec::from_iter(i64::MIN..i64::MIN + 20_000);
    assert_eq!(scan(&options, &request).unwrap(), expected);
}

#[test]
fn statistics_and_the_metric_count_the_rows_that_remain() {
    let mut request = everything();
    request.predicates.push(Expression::Compare(
        Comparison::Greater,
        Box::new(Expression::Column(vec!["id".into()])),
        Box::new(Expression::Literal(Literal::Long(9))),
    ));
    request.limit = Some(9000);
    let estimate = |options: &str, request: &ScanRequest| {
        let statistics = open(options).unwrap().statistics(request).unwrap();
        (statistics.rows.unwrap(), statistics.bytes.unwrap())
    };
    assert_eq!(estimate("end=13", &request), (3, 24));
    assert_eq!(estimate("end=20000", &request), (9000, 72_000));
    let widest = format!("start={} end={}", i64::MIN, i64::MAX);
    assert_eq!(estimate(&widest, &everything()), (u64::MAX, u64::MAX));

    let plan = open("end=20000").unwrap().plan(&request).unwrap();
    let task = TaskContext::default();
    let batches = plan.reader.read(
        plan.partitions[0].clone(),
        ReadRequest::new(request, task.clone()),
    );
    assert_eq!(batches.unwrap().count(), 2);
    assert_eq!(task.counter(&RustRange::METRICS[0]).total(), 9000);
}

#[test]
fn a_micro_batch_is_cut_to_its_first_rows() {
    let limit = |start, end, max_rows| {
        let (start, end) = (Offset { next: start }, Offset { next: end });
        open("end=0")?
            .limit_range(start, end, max_rows)
            .map(|offset| offset.next)
    };
    assert_eq!(limit(2, 10, 3).unwrap(), 5);
    assert_eq!(limit(2, 10, u64::MAX).unwrap(), 10);
    assert_eq!(limit(10, 10, 1).unwrap(), 10);
    assert_eq!(limit(i64::MIN, i64::MAX, 1 << 63).unwrap(), 0);
    let message = limit(10, 2, 1).unwrap_err().to_string();
    assert!(message.contains("cannot go back from 10 to 2"), "{message}");
}

#[test]
fn bad_options_are_refused_by_name() {
    for (options, cause) in [
        ("", "'end' is required"),
        ("ned=1", "unknown option 'ned'"),
        ("end=1.5", "'end' is not a valid"),
        ("partitions=0", "'partitions' must be"),
        ("partitions=1000001", "'partitions' must be"),
        ("rows_per_second=0", "'rows_per_second' must be"),
        ("rows_per_second=1", "needs 'start_time'"),
        ("start_time=1", "needs 'rows_per_second'"),
    ] {
        let message = scan(options, &everything()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_new_reader_takes_its_offset_from_the_options_and_the_clock() {
    let latest = |options: &str| open(options).unwrap().latest_offset().unwrap().next;
    let now = || i64::try_from(UNIX_EPOCH.elapsed().unwrap().as_millis()).unwrap();
    assert_eq!(latest("start=3 end=9"), 9);
    assert_eq!(latest("start=3 end=1"), 3);
    assert_eq!(latest("end=9 rows_per_second=1 start_time=0"), 9);
    let (min, max) = (i64::MIN, i64::MAX);
    assert_eq!(latest(&format!("rows_per_second=1 start_time={max}")), 0);
    assert_eq!(
        latest(&format!("rows_per_second={max} start_time={min}")),
        max
    );
    let (before, next) = (now(), latest("rows_per_second=1000 start_time=0"));
    assert!((before..=now()).contains(&next));
}

#[test]
fn a_stream_never_goes_back() {
    let range =
        |start, end| RangeRequest::new(everything(), Offset { next: start }, Offset { next: end });
    let mut stream = open("end=5 partitions=2").unwrap();
    let plan = stream.plan_range(&range(4, 8)).unwrap();
    assert_eq!(plan.partitions, [4..6, 6..8]);
    assert_eq!(stream.latest_offset().unwrap(), Offset { next: 8 });
    let message = stream.plan_range(&range(8, 5)).err().unwrap().to_string();
    assert!(message.contains("cannot go back from 8 to 5"), "{message}");
}
