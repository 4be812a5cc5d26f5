//! The extension for Arrow's types.

use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::datatypes::DataType::*;
use nativesource::arrow::datatypes::TimeUnit::*;
use nativesource::arrow::datatypes::{
    DataType, Field, Int32Type, Metadata, Schema, UnionFields, UnionMode, i256,
};
use nativesource::schema::{COLLATION_KEY, convert, plain_field, plain_type};
use nativesource::wire::{self, Call, ExtensionCall, ExtensionReply, Reply};
use prost::Message;

use crate::assert_fails;
use crate::host::{Host, Outcome, data_source};
use crate::shelf::{Shelf, asking};
use crate::sources::{Script, column, numbers};

const NAME: &str = "ARROW:extension:name";
const PARAMETERS: &str = "ARROW:extension:metadata";

/// Columns that the basic form would change or lose, as `plain_field` has them.
fn events() -> RecordBatch {
    let uuid = [(NAME, "arrow.uuid"), (PARAMETERS, "")];
    let ids: ArrayRef = Arc::new(FixedSizeBinaryArray::try_from_iter([[7; 16]].iter()).unwrap());
    let item = Field::new("item", FixedSizeBinary(16), false).with_metadata(uuid);
    let pair: ArrayRef = Arc::new(FixedSizeListArray::new(item.into(), 1, ids.clone(), None));
    let field = Field::new("ids", pair.data_type().clone(), true).with_metadata([("id", "3")]);
    let nested = StructArray::from(vec![(Arc::new(field), pair)]);
    let at = TimestampNanosecondArray::from(vec![2_000]).with_timezone("Europe/Paris");
    let schema = Schema::new(vec![
        Field::new("at", at.data_type().clone(), false).with_metadata([("comment", "when")]),
        Field::new("id", FixedSizeBinary(16), true).with_metadata(uuid),
        Field::new("nested", nested.data_type().clone(), true),
        Field::new("time", Time32(Second), true),
    ]);
    let time = Arc::new(Time32SecondArray::from(vec![59]));
    RecordBatch::try_new(
        schema.into(),
        vec![Arc::new(at), ids, Arc::new(nested), time],
    )
    .unwrap()
}

fn wire_field(format: &str, children: Vec<wire::ArrowField>) -> wire::ArrowField {
    wire::ArrowField {
        name: "c".into(),
        format: format.into(),
        nullable: true,
        children,
        ..Default::default()
    }
}

/// Reads the array as a host that asks for another type.
fn read_as(array: impl Array + 'static, field: wire::ArrowField) -> Outcome<ArrayRef> {
    let source = Shelf::with(column(Arc::new(array))).data_source();
    let schema = wire::ArrowSchema {
        fields: vec![field],
    };
    let mut scan = Host::ArrowTypes.scan_as(source, Default::default(), Some(schema))?;
    Ok(scan.read_all()?[0].column(0).clone())
}

#[test]
fn plain_types_drop_only_encodings() {
    let cases = [
        (UInt8, Some(Int16)),
        (Date64, Some(Date32)),
        (
            Timestamp(Second, Some("".into())),
            Some(Timestamp(Second, None)),
        ),
        (Dictionary(Int8.into(), Float16.into()), Some(Float16)),
        (Decimal256(38, 2), Some(Decimal128(38, 2))),
        (Decimal128(38, -2), Some(Decimal256(40, 0))),
        (Decimal256(76, -1), None),
        (Time32(Nanosecond), None),
        (
            DataType::new_large_list(Duration(Second), false),
            Some(DataType::new_list(Duration(Second), false)),
        ),
        (
            DataType::new_list(Union(UnionFields::empty(), UnionMode::Dense), true),
            None,
        ),
    ];
    for (actual, plain) in cases {
        assert_eq!(plain_type(&actual), plain, "{actual}");
    }
}

#[test]
fn an_element_keeps_only_the_metadata_of_its_type() {
    let list = |name, data_type, metadata: &[(&str, &str)]| {
        let element = Field::new(name, data_type, true)
            .with_metadata(Metadata::from_iter(metadata.iter().copied()));
        Field::new_list("c", element, true).with_metadata([("id", "1")])
    };
    let (json, collation) = ((NAME, "arrow.json"), (COLLATION_KEY, "UNICODE"));
    assert_eq!(
        plain_field(&list("element", Utf8View, &[json, collation, ("id", "2")])),
        Some(list("item", Utf8, &[json, collation, (PARAMETERS, "")]))
    );
}

#[test]
fn the_schema_comes_in_both_forms() {
    let shelf = Shelf::with(events());
    let fields = shelf.arrow_schema().fields;
    assert!(shelf.contents().had_arrow_types);
    let formats: Vec<_> = fields.iter().map(|field| &field.format).collect();
    assert_eq!(formats, ["tsn:Europe/Paris", "w:16", "+s", "tts"]);
    assert_eq!(
        (fields[0].nullable, &*fields[0].metadata["comment"]),
        (false, "when")
    );
    let ids = &fields[2].children[0];
    assert_eq!((&*ids.format, &*ids.metadata["id"]), ("+w:1", "3"));
    assert_eq!(ids.children[0].metadata[NAME], "arrow.uuid");
    assert_eq!(
        shelf.handle(Host::ArrowTypes).schema(),
        shelf.handle(Host::Version1).schema()
    );

    let union = Field::new("u", Union(UnionFields::empty(), UnionMode::Dense), true);
    let shelf = Shelf::with(RecordBatch::new_empty(Schema::new(vec![union]).into()));
    assert_eq!(shelf.arrow_schema().fields[0].format, "");
}

#[test]
fn both_sides_must_have_the_extension() {
    let shelf = Shelf::with(events());
    assert!(
        shelf
            .handle(Host::ArrowTypes)
            .companion()
            .extensions
            .contains(&7)
    );
    assert_eq!(shelf.handle(Host::Extended).arrow_schema(), Ok(None));
    assert!(!shelf.contents().had_arrow_types);
    let basic = shelf.scan(Host::Version1).read_all().unwrap().remove(0);
    assert_eq!(basic.num_columns(), 3);
    assert_eq!(
        **basic.column(0),
        TimestampMicrosecondArray::from(vec![2]).with_timezone("UTC")
    );
    assert_eq!(basic.schema().field(1), &Field::new("id", Binary, true));

    let script = Script::of(numbers().schema(), vec![numbers()]);
    let options = [("script", &*script.0)];
    let mut source = Host::ArrowTypes.source("scripted", &options).unwrap();
    assert!(!source.companion().extensions.contains(&7));
    assert_eq!(source.arrow_schema(), Ok(None));
    let (schema, ignored) = (source.schema().unwrap().unwrap(), shelf.arrow_schema());
    let scan = Host::ArrowTypes.scan_as(data_source("scripted", &options), schema, Some(ignored));
    assert_eq!(scan.unwrap().read_all(), Ok(vec![numbers()]));
}

#[test]
fn scans_streams_and_writes_keep_types_and_metadata() {
    let shelf = Shelf::with(events());
    assert_eq!(shelf.scan(Host::ArrowTypes).read_all(), Ok(vec![events()]));

    let reader = wire::Object::StreamReader(wire::StreamReader {
        data_source: Some(shelf.data_source()),
        schema: None,
    });
    let mut reader = Host::ArrowTypes
        .open_with(reader, asking(shelf.arrow_schema()))
        .unwrap();
    let range = Call::PlanStreamPartitions(wire::PlanStreamPartitions {
        start_json: "0".into(),
        end_json: "1".into(),
    });
    let Ok(Reply::PlanStreamPartitions(plan)) = reader.call(range) else {
        panic!("no plan");
    };
    let mut stream = Host::ArrowTypes
        .read(&reader.state().unwrap(), &plan.partitions[0])
        .unwrap();
    assert!(stream.handle.companion().extensions.contains(&7));
    assert_eq!(stream.pull(), Ok(Some(events())));

    let sink = Shelf::with(numbers());
    assert_eq!(sink.write(shelf.arrow_schema(), events()), Ok(events()));
}

#[test]
fn files_keep_types_and_metadata() {
    let shelf = Shelf::with(events());
    let call = Some(ExtensionCall::InferFileSchema(Default::default()));
    let reply = shelf
        .handle(Host::ArrowTypes)
        .exchange(&wire::CallRequestCompanion { call }.encode_to_vec());
    let arrow_schema = wire::CallReplyCompanion::decode(&*reply.unwrap())
        .unwrap()
        .arrow_schema;
    assert_eq!(arrow_schema, Some(shelf.arrow_schema()));

    let plan = |shelf: Shelf, host, call| match shelf.handle(host).extension_call(call).unwrap() {
        ExtensionReply::PlanFileReads(reply) | ExtensionReply::PlanFileWrites(reply) => reply.state,
        _ => panic!("no plan"),
    };
    let reads = ExtensionCall::PlanFileReads(wire::PlanFileReads {
        arrow_schema: arrow_schema.clone(),
        ..Default::default()
    });
    let read = |host| {
        let state = plan(shelf, host, reads.clone());
        Host::read_file(&state, "/any".as_ref(), 0, 1)
            .unwrap()
            .pull()
            .unwrap()
            .unwrap()
    };
    assert_eq!(read(Host::ArrowTypes), events());
    assert_eq!(read(Host::Extended).num_columns(), 0);

    let sink = Shelf::with(numbers());
    let writes = ExtensionCall::PlanFileWrites(wire::PlanFileWrites {
        arrow_schema,
        schema: None,
    });
    let task = Host::write_file(&plan(sink, Host::ArrowTypes, writes), "/any".as_ref());
    assert_eq!(sink.feed(task.unwrap(), events()), Ok(events()));
}

#[test]
fn a_batch_gets_the_extension_that_the_host_asked_for() {
    let mut element = wire_field("i", vec![]);
    element.metadata.insert(NAME.into(), "example.code".into());
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]);
    let received = read_as(lists, wire_field("+l", vec![element])).unwrap();
    let List(element) = received.data_type() else {
        panic!("no list");
    };
    assert_eq!(element.extension_type_name(), Some("example.code"));
}

#[test]
fn converts_exactly_or_fails() {
    let leaf = |format| wire_field(format, vec![]);
    let times = |nanos| Time64NanosecondArray::from(vec![None, Some(nanos)]);
    assert_eq!(
        *read_as(times(2_000_000), leaf("ttm")).unwrap(),
        Time32MillisecondArray::from(vec![None, Some(2)])
    );
    assert_fails(read_as(times(1), leaf("ttu")), "would be truncated");
    let micros = TimestampMicrosecondArray::from(vec![i64::MAX]);
    assert_fails(read_as(micros.clone(), leaf("tsn:")), "does not fit");
    assert_fails(read_as(micros, leaf("tsu:+02:00")), "expected Timestamp");

    let floats = |last| Float32Array::from(vec![f32::NAN, f32::INFINITY, last]);
    assert_eq!(read_as(floats(0.5), leaf("e")).unwrap().null_count(), 0);
    assert_fails(read_as(floats(0.1), leaf("e")), "0.1 would be rounded");
    assert_fails(read_as(floats(1e9), leaf("e")), "would be rounded");

    let bytes = || BinaryViewArray::from_iter([Some(b"abc"), None]);
    assert_eq!(
        read_as(bytes(), leaf("w:3"))
            .unwrap()
            .as_fixed_size_binary()
            .value(0),
        b"abc"
    );
    assert_fails(
        read_as(bytes(), leaf("w:2")),
        "cannot convert BinaryView to FixedSizeBinary(2)",
    );

    let wide = |value: i256| {
        Decimal256Array::from(vec![value])
            .with_precision_and_scale(76, 2)
            .unwrap()
    };
    assert_eq!(
        *read_as(Int8Array::from(vec![3]), leaf("d:76,2,256")).unwrap(),
        wide(i256::from(300))
    );
    assert_fails(
        read_as(wide(i256::ONE), leaf("d:76,1,256")),
        "would be rounded",
    );
    let huge = i256::from(10).wrapping_pow(60);
    assert_fails(read_as(wide(huge), leaf("d:50,2,256")), "cannot convert");
    assert!(convert(&(Arc::new(wide(huge)) as ArrayRef), &Decimal128(38, 2)).is_err());
}

#[test]
fn a_fixed_size_list_has_its_size_and_hides_what_a_null_covers() {
    let rows = [
        None,
        Some(vec![Some(1), Some(2)]),
        Some(vec![Some(3), None]),
        Some(vec![Some(4)]),
    ];
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(rows);
    let pairs = |rows, nullable| {
        let array: ArrayRef = Arc::new(lists.slice(0, rows));
        convert(&array, &DataType::new_fixed_size_list(Int64, 2, nullable))
            .map_err(|error| format!("{error:#}"))
    };
    assert_eq!(pairs(1, false).unwrap().null_count(), 1);
    assert_eq!(
        *pairs(2, false).unwrap().as_fixed_size_list().value(1),
        Int64Array::from(vec![1, 2])
    );
    assert_fails(pairs(3, false), "an element: expected no nulls");
    assert_fails(
        pairs(4, true),
        "expected a list of 2 elements but found one of 1",
    );
}

#[test]
fn refuses_a_malformed_schema() {
    let int = || wire_field("i", vec![]);
    let deep = (0..31).fold(int(), |child, _| wire_field("+l", vec![child]));
    let cases = [
        (
            wire_field("", vec![]),
            "column 'c': its type is unsupported",
        ),
        (wire_field("w:-1", vec![]), "cannot have the size -1"),
        (wire_field("?", vec![]), "column 'c'"),
        (wire_field("+l", vec![]), r#"format "+l" with 0 children"#),
        (
            wire_field("i", vec![int()]),
            r#"format "i" with 1 children"#,
        ),
        (
            wire_field("+m", vec![int()]),
            "a map needs a key and a value",
        ),
        (wire_field("+w:-1", vec![int()]), "cannot have the size -1"),
        (deep, "nested more than 30 deep"),
    ];
    for (field, cause) in cases {
        assert_fails(read_as(NullArray::new(1), field), cause);
    }
}

/// A host stores states, and gives them to a later build of the library.
#[test]
fn a_state_without_arrow_types_has_the_bytes_of_release_0_1_0() {
    let mut scan = Shelf::with(numbers()).scan(Host::Version1);
    let schema = b"\x0b\x0a\x09\x0a\x01c\x12\x02\x32\x00\x18\x01";
    let start = [&b"\x01\x05shelf\x00"[..], schema, b"\x00\x00\x00"].concat();
    assert_eq!(scan.plan().unwrap().0[..start.len()], start);
}
