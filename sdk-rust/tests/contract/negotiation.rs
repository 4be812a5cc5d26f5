use std::sync::Arc;
use std::sync::atomic::Ordering;

use nativesource::Options;
use nativesource::arrow::array::{ArrayRef, Int32Array, RecordBatch};
use nativesource::predicate::Filter;
use nativesource::wire::{self, Call, Reply};
use prost::Message;

use crate::assert_fails;
use crate::host::{Handle, Host, data_source, spark_ds_abi_version};
use crate::sources::{BROKEN_INITS, Script, numbers};

/// Holds 0, 1 and 2 in its first column, 10, 11 and 12 in its second, and so on.
fn table(names: &[&str]) -> Script {
    let column =
        |index: i32| Arc::new(Int32Array::from_iter_values(index * 10..index * 10 + 3)) as ArrayRef;
    let batch = RecordBatch::try_from_iter(names.iter().zip((0..).map(column))).unwrap();
    Script::new(batch.schema(), move |request| {
        let scan = request.scan;
        let rows = Filter::new(&scan.predicates, &scan.table_schema)
            .unwrap()
            .apply(&batch)
            .unwrap();
        let rows = rows.slice(0, scan.limit.unwrap_or(rows.num_rows()));
        std::iter::once(Ok(rows.project(&scan.projection).unwrap()))
    })
}

fn ints(values: &[i32]) -> ArrayRef {
    Arc::new(Int32Array::from(values.to_vec()))
}

#[test]
fn capabilities_follow_the_operations_and_the_instance() {
    let capabilities = |name, options| {
        let handle = Host::Version1.source(name, options).unwrap();
        wire::OpenReply::decode(&*handle.reply)
            .unwrap()
            .capabilities
    };
    assert_eq!(spark_ds_abi_version(), 1);
    assert_eq!(capabilities("scripted", &[]), [1]);
    assert!(capabilities("scripted", &[("withdrawn", "TRUE")]).is_empty());
    assert!(capabilities("unreadable", &[]).is_empty());

    let data_source = Some(data_source("scripted", &[("withdrawn", "true")]));
    let reader = wire::Object::BatchReader(wire::BatchReader {
        data_source,
        schema: None,
    });
    assert_fails(Host::Version1.open(reader), "scripted cannot be scanned");
    assert_fails(
        Host::Version1.source("other", &[]),
        "no source 'other', only: scripted, broken, unreadable",
    );
}

#[test]
fn a_failed_init_runs_once_and_stays_failed() {
    for _ in 0..2 {
        assert_fails(
            Host::Version1.source("broken", &[]),
            "broken could not be initialized: no licence",
        );
    }
    assert_eq!(BROKEN_INITS.load(Ordering::Relaxed), 1);
}

#[test]
fn accepted_predicates_reach_the_reader() {
    let greater = |column: &str| {
        format!(
            r#"{{"type":"function","name":">","children":[{{"type":"column","name":["{column}"]}},{{"type":"literal","dataType":"int","value":10}}]}}"#
        )
    };
    let predicates_json = vec![
        "{".into(),
        greater("b"),
        greater("absent"),
        greater("a").replace('>', "LIKE"),
    ];
    let mut scan = table(&["a", "b"]).scan(Host::Extended);
    let reply = scan.handle.call(Call::PushPredicates(wire::PushPredicates {
        predicates_json,
    }));
    assert_eq!(
        reply,
        Ok(Reply::PushPredicates(wire::PushPredicatesReply {
            uses: vec![0, 2, 0, 0]
        }))
    );
    assert!(scan.prune(&["b", "a"]).unwrap());
    assert_eq!(
        scan.read_all().unwrap()[0].columns(),
        [ints(&[11, 12]), ints(&[1, 2])]
    );
}

#[test]
fn a_batch_without_columns_keeps_its_row_count() {
    for host in [Host::Version1, Host::Extended] {
        let mut scan = table(&["a"]).scan(host);
        let reply = scan
            .handle
            .call(Call::PushLimit(wire::PushLimit { limit: 2 }));
        assert_eq!(
            reply,
            Ok(Reply::PushLimit(wire::PushLimitReply { applied: true }))
        );
        assert!(scan.prune(&[]).unwrap());
        let batches = scan.read_all().unwrap();
        assert_eq!((batches[0].num_columns(), batches[0].num_rows()), (0, 2));
    }
}

#[test]
fn declines_to_prune_to_an_ambiguous_name() {
    let script = table(&["a", "a", "b"]);
    let mut scan = script.scan(Host::Version1);
    assert!(!scan.prune(&["a"]).unwrap());
    assert_eq!(
        scan.read_all().unwrap()[0].columns()[..2],
        [ints(&[0, 1, 2]), ints(&[10, 11, 12])]
    );
    assert!(script.scan(Host::Version1).prune(&["b"]).unwrap());
    assert_fails(
        script.scan(Host::Version1).prune(&["z"]),
        "there is no column 'z'",
    );
}

#[test]
fn refuses_bytes_of_another_version() {
    let (state, partitions) = Script::of(numbers().schema(), vec![])
        .scan(Host::Version1)
        .plan()
        .unwrap();
    let later = |bytes: &[u8]| [&[2], &bytes[1..]].concat();
    let read = |state: &[u8], partition: &[u8]| Host::Version1.read(state, partition);
    assert_fails(
        read(&later(&state), &partitions[0]),
        "the reader's state: expected format version 1 but found 2",
    );
    assert_fails(
        read(&state, &later(&partitions[0])),
        "the partition: expected format version 1 but found 2",
    );
    assert_fails(
        read(&state, &partitions[0][..4]),
        "the partition: it cannot be deserialized",
    );
    assert_fails(
        Handle::open(&[0x10, 2]),
        "expected protocol version 1 but found 2",
    );
    assert_fails(Handle::open(&[0xFF]), "malformed OpenRequest");
}

#[test]
fn option_errors_name_the_key_and_hide_the_value() {
    let options = Options::from_iter([("Size", " 12 "), ("token", "hunter2")]);
    assert_eq!(options.parse::<u8>("SIZE").unwrap(), Some(12));
    let errors = [
        options.parse::<std::net::IpAddr>("token").unwrap_err(),
        options.boolean("token").unwrap_err(),
        options.require("path").unwrap_err(),
        options.refuse_unknown(&["Size"]).unwrap_err(),
    ];
    let expected = [
        "the option 'token' is not a valid IpAddr",
        "the option 'token' must be one of: true, false",
        "the option 'path' is required",
        "unknown option 'token'; the options are: Size",
    ];
    assert_eq!(errors.map(|error| format!("{error:#}")), expected);
    assert_eq!(format!("{options:?}"), r#"{"size", "token"}"#);
}
