//! Catalogs, secrets, and the pushdown beyond filters, limits and columns.

use std::collections::BTreeMap;
use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::datatypes::{DataType, Field, Schema, SchemaRef, TimeUnit};
use nativesource::predicate::{Expression, Filter, KeySet, Keys, Literal, RuntimeFilters};
use nativesource::wire::{self, Call, ExtensionCall, ExtensionReply};
use nativesource::*;
use prost::Message;
use serde::{Deserialize, Serialize};

use crate::assert_fails;
use crate::host::{Handle, Host, LOG, Outcome};

const PASSWORD: &str = "open sesame";

/// Takes everything. Its reader fails with a description of what it was asked for.
#[derive(Serialize, Deserialize)]
pub struct Echo {
    keys: usize,
}

fn key_values() -> Vec<Literal> {
    vec![
        Literal::Null,
        Literal::Boolean(true),
        Literal::Byte(-1),
        Literal::Short(2),
        Literal::Integer(i32::MIN),
        Literal::Long(i64::MAX),
        Literal::Float(0.1),
        Literal::Double(-1e300),
        Literal::Decimal {
            unscaled: -5,
            precision: 10,
            scale: 2,
        },
        Literal::String("\"é\n".into()),
        Literal::Binary(vec![0, 255]),
        Literal::Date(-3),
        Literal::Timestamp(4),
        Literal::TimestampNtz(5),
        Literal::TimestampIn(TimeUnit::Second, 6),
        Literal::TimestampNtzIn(TimeUnit::Nanosecond, 7),
        Literal::Time(TimeUnit::Millisecond, 8),
        Literal::Uuid([0x0f; 16]),
    ]
}

impl Source for Echo {
    const NAME: &str = "echo";
    const OPERATIONS: Operations<Self> = Operations::new()
        .scan()
        .nested_fields()
        .aggregates()
        .top_n()
        .runtime_filters()
        .partition_attributes()
        .catalog();
    const SECRET_OPTIONS: &[&str] = &["Password"];

    fn open(options: &Options) -> Result<Self> {
        if let Some(echoed) = options.get("echo") {
            log::warn!("echo logs {echoed}");
            bail!("echo refuses {echoed}");
        }
        let keys = options.parse("keys")?.unwrap_or(key_values().len());
        Ok(Self { keys })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        let fields = ["x", "y"].map(|name| Field::new(name, DataType::Float32, false));
        Ok(Some(Arc::new(Schema::new(vec![
            Field::new("id", DataType::Int32, false),
            Field::new_struct("point", fields.to_vec(), true),
        ]))))
    }
}

impl Catalog for Echo {
    fn tables(&self, namespace: &[String]) -> Result<Vec<String>> {
        Ok(namespace.to_vec())
    }

    fn find_table(&self, _: &[String], name: &str) -> Result<Option<Vec<(String, String)>>> {
        Ok((name == "t").then(|| vec![("Table".into(), name.into())]))
    }
}

impl Scan for Echo {
    type Reader = Self;

    fn accept_aggregation(&self, _: &Aggregation, _: &ScanRequest) -> Result<bool> {
        Ok(true)
    }

    fn accept_top_n(&self, _: &TopN, _: &ScanRequest) -> Result<bool> {
        Ok(true)
    }

    fn accept_fields(&self, _: &Schema) -> bool {
        true
    }

    fn plan(self, _: &ScanRequest) -> Result<Plan<Self>> {
        let layout = Layout {
            key_columns: vec!["id".into(); self.keys],
            order: Vec::new(),
            partitions: vec![PartitionAttributes {
                key_values: key_values(),
                ..Default::default()
            }],
        };
        Ok(Plan::new(self, [()]).with_layout(layout))
    }
}

impl ReaderFactory for Echo {
    type Partition = ();

    fn read(self, (): (), request: ReadRequest) -> Result<impl Batches> {
        let fields = request.scan.schema.fields().iter();
        let columns = fields.map(|it| (it.name(), it.data_type().to_string(), it.is_nullable()));
        Err::<std::iter::Empty<_>, _>(anyhow::anyhow!(
            "columns {:?} at {:?}, top {:?}, {} key sets, password {:?}",
            Vec::from_iter(columns),
            request.scan.projection,
            request.scan.top_n.map(|top_n| top_n.limit),
            request.runtime_filters.key_sets.len(),
            request.task.secrets().get("password"),
        ))
    }
}

fn path(names: &[&str]) -> wire::ColumnPath {
    Vec::from_iter(names.iter().map(ToString::to_string)).into()
}

fn scan(host: Host) -> crate::host::Scan {
    host.scan("echo", &[("password", PASSWORD)]).unwrap()
}

/// What the reader was asked for, when the host gives it one key set and these secrets.
fn asked(scan: &mut crate::host::Scan, secrets: &[(&str, &str)]) -> String {
    let (state, partitions) = scan.plan().unwrap();
    let companion = wire::OpenRequestCompanion {
        runtime_filters: Some(wire::RuntimeFilters {
            predicates_json: vec!["from a later host".into()],
            key_sets: vec![wire::KeySet::default()],
        }),
        secrets: BTreeMap::from_iter(secrets.iter().map(|&(k, v)| (k.into(), v.into()))),
        ..Default::default()
    };
    let read = scan.host.read_with(&state, &partitions[0], companion);
    read.err().unwrap()
}

fn push_aggregates(handle: &mut Handle, function: i32, column: &[&str]) -> Outcome<bool> {
    let aggregate = |function, column| wire::Aggregate { function, column };
    let request = wire::PushAggregates {
        group_by: vec![path(&["id"])],
        aggregates: vec![aggregate(1, None), aggregate(function, Some(path(column)))],
    };
    let reply = handle.extension_call(ExtensionCall::PushAggregates(request))?;
    Ok(reply == ExtensionReply::PushAggregates(wire::PushReply { applied: true }))
}

#[test]
fn a_host_with_the_extension_supplies_the_secrets() {
    let source = Host::Pushdown.source("echo", &[]).unwrap();
    assert_eq!(source.companion().secret_options, ["password"]);
    let mut scan = scan(Host::Pushdown);
    let (state, _) = scan.plan().unwrap();
    assert!(!String::from_utf8_lossy(&state).contains(PASSWORD));
    assert!(asked(&mut scan, &[]).ends_with("password None"));
    assert!(asked(&mut scan, &[("password", "new")]).ends_with(r#"password Some("new")"#));
}

#[test]
fn a_source_that_cannot_open_shows_no_secret() {
    let options = [("password", PASSWORD), ("echo", PASSWORD)];
    let error = Host::Pushdown.source("echo", &options).err();
    assert_eq!(error.as_deref(), Some("echo refuses <password>"));
    let logged = (2, "echo logs <password>".to_owned());
    assert!(LOG.lock().unwrap().contains(&logged));
}

#[test]
fn under_any_other_host_the_state_brings_the_secrets() {
    for host in [Host::Version1, Host::Extended] {
        let asked = asked(&mut scan(host), &[]);
        assert!(asked.ends_with(&format!("0 key sets, password Some({PASSWORD:?})")));
    }
}

#[test]
fn partial_rows_have_the_contracts_columns() {
    for (function, column, expected) in [
        (4, &["id"][..], r#""Decimal128(38, 0)", true)] at [0]"#),
        (4, &["point", "x"], r#""Float64", true)] at [0, 1]"#),
        (2, &["point", "y"], r#""Float32", true)] at [0, 1]"#),
        (1, &["point"], r#""Int64", false)] at [0, 1]"#),
    ] {
        let mut scan = scan(Host::Pushdown);
        assert_eq!(
            push_aggregates(&mut scan.handle, function, column),
            Ok(true)
        );
        let first = r#"[("group_0", "Int32", true), ("aggregate_0", "Int64", false)"#;
        let expected = format!(r#"{first}, ("aggregate_1", {expected}, top None, 0 key sets"#);
        let asked = asked(&mut scan, &[]);
        assert!(asked.contains(&expected), "{asked}");
    }
}

#[test]
fn an_unknown_function_is_declined_and_a_bad_column_is_an_error() {
    let handle = &mut scan(Host::Pushdown).handle;
    assert_eq!(push_aggregates(handle, 99, &["id"]), Ok(false));
    assert_fails(push_aggregates(handle, 2, &["z"]), "no column 'z'");
    assert_fails(push_aggregates(handle, 2, &[]), "needs a name");
    assert_fails(push_aggregates(handle, 4, &["point"]), "cannot be summed");
    let handle = &mut scan(Host::Extended).handle;
    assert_fails(push_aggregates(handle, 2, &["id"]), "not in force");
}

#[test]
fn runtime_filters_reach_only_a_reader_of_all_rows() {
    assert!(asked(&mut scan(Host::Pushdown), &[]).contains("top None, 1 key sets"));
    let mut scan = scan(Host::Pushdown);
    let mut push = |limit| {
        let order = vec![wire::SortKey {
            column: Some(path(&["id"])),
            ..Default::default()
        }];
        (scan.handle).extension_call(ExtensionCall::PushTopN(wire::PushTopN { order, limit }))
    };
    assert_fails(push(0), "a limit of 1 or more");
    push(3).unwrap();
    assert!(asked(&mut scan, &[]).contains("top Some(3), 0 key sets"));
}

#[test]
fn pruned_fields_reach_the_reader() {
    let mut schema = Host::Pushdown
        .source("echo", &[])
        .unwrap()
        .schema()
        .unwrap()
        .unwrap();
    let point = schema.fields[1].data_type.as_mut().unwrap();
    let Some(wire::Kind::Struct(point)) = &mut point.kind else {
        panic!("not a struct");
    };
    point.fields.remove(0);
    let mut scan = scan(Host::Pushdown);
    let mut prune = |fields: &[wire::StructField]| {
        let fields = fields.to_vec();
        (scan.handle).extension_call(ExtensionCall::PruneFields(wire::PruneFields {
            schema: Some(wire::StructType { fields }),
            arrow_schema: None,
        }))
    };
    assert_fails(
        prune(&schema.fields[1..]),
        "not those of the selected columns",
    );
    prune(&schema.fields).unwrap();
    let asked = asked(&mut scan, &[]);
    assert!(
        asked.contains(r#"Struct(\"y\": non-null Float32)"#),
        "{asked}"
    );
}

#[test]
fn key_values_come_back_as_the_same_literals() {
    let layout = |host: Host, options| {
        let call = Some(Call::PlanPartitions(wire::PlanPartitions {}));
        let request = wire::CallRequest { call }.encode_to_vec();
        let reply = host.scan("echo", options)?.handle.exchange(&request)?;
        Ok(wire::CallReplyCompanion::decode(&*reply).unwrap().layout)
    };
    let sent = layout(Host::Pushdown, &[]).unwrap().unwrap();
    let [null, others @ ..] = &sent.partitions[0].key_values_json[..] else {
        panic!("no keys");
    };
    assert_eq!(null, "");
    let parsed = others
        .iter()
        .map(|json| Expression::from_json(json).unwrap());
    assert!(parsed.eq(key_values().into_iter().skip(1).map(Expression::Literal)));
    assert_eq!(layout(Host::Extended, &[]), Ok(None));
    assert_fails(
        layout(Host::Pushdown, &[("keys", "1")]),
        "expected 1 key values",
    );
}

#[test]
fn a_catalog_lists_and_finds_tables() {
    let mut source = Host::Pushdown.source("echo", &[]).unwrap();
    let mut ask = |call| source.extension_call(call).unwrap();
    let namespaces = vec![wire::Namespace::default()];
    assert_eq!(
        ask(ExtensionCall::ListNamespaces(wire::ListNamespaces {})),
        ExtensionReply::ListNamespaces(wire::Namespaces { namespaces })
    );
    let names = vec!["a.b".to_owned()];
    let namespace = Some(wire::Namespace {
        names: names.clone(),
    });
    assert_eq!(
        ask(ExtensionCall::ListTables(wire::ListTables { namespace })),
        ExtensionReply::ListTables(wire::Tables { names })
    );
    for (name, options) in [("t", vec![("table".into(), "t".into())]), ("u", vec![])] {
        let (namespace, name, found) = (None, name.into(), !options.is_empty());
        let options = BTreeMap::from_iter(options);
        assert_eq!(
            ask(ExtensionCall::FindTable(wire::FindTable {
                namespace,
                name
            })),
            ExtensionReply::FindTable(wire::FoundTable { found, options })
        );
    }
}

fn kept(values: ArrayRef, keys: Keys) -> Vec<usize> {
    let batch = RecordBatch::try_from_iter([("c", values)]).unwrap();
    let hints = RuntimeFilters {
        predicates: vec![Expression::Column(vec!["missing".into()])],
        key_sets: vec![KeySet::new(vec!["c".into()], keys)],
    };
    let filter = Filter::new(&[], &batch.schema())
        .unwrap()
        .with_hints(&hints, &batch.schema());
    filter
        .evaluate(&batch)
        .unwrap()
        .values()
        .set_indices()
        .collect()
}

#[test]
fn a_key_set_keeps_exactly_its_keys() {
    let longs = [
        Some(i64::MIN),
        Some(-1),
        None,
        Some(0),
        Some(7),
        Some(i64::MAX),
    ];
    let of_longs = |keys: &[i64]| {
        kept(
            Arc::new(Int64Array::from(longs.to_vec())),
            Keys::Integers(keys.to_vec()),
        )
    };
    assert_eq!(of_longs(&[7, 0, 7]), [3, 4]);
    assert_eq!(of_longs(&[i64::MAX - 1, i64::MAX]), [5]);
    assert_eq!(of_longs(&[i64::MIN, i64::MAX, 0]), [0, 3, 5]);
    assert_eq!(of_longs(&[]), [0; 0]);

    let two = || Keys::Integers(vec![2, 258]);
    assert_eq!(kept(Arc::new(Int8Array::from(vec![1, 2])), two()), [1]);
    assert_eq!(kept(Arc::new(Date32Array::from(vec![258, 3])), two()), [0]);
    assert_eq!(
        kept(Arc::new(TimestampMillisecondArray::from(vec![1, 2])), two()),
        [1]
    );
    let decimals = Decimal128Array::from(vec![2 + (1 << 64), 2]);
    assert_eq!(kept(Arc::new(decimals), two()), [1]);

    let words =
        DictionaryArray::<arrow::datatypes::Int8Type>::from_iter([Some(""), None, Some("b")]);
    assert_eq!(
        kept(Arc::new(words.clone()), Keys::Binaries(vec![vec![]])),
        [0]
    );
    // Keys of another type are no hint at all.
    assert_eq!(kept(Arc::new(words), two()), [0, 1, 2]);
}
