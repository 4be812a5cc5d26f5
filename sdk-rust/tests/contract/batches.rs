use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::buffer::{NullBuffer, OffsetBuffer};
use nativesource::arrow::datatypes::{DataType, Field, Int8Type, Int32Type, Schema, TimeUnit};

use crate::assert_fails;
use crate::host::{Host, Outcome};
use crate::sources::{Script, column, numbers};

const HOSTS: [Host; 2] = [Host::Version1, Host::Extended];

/// Sends the array where the schema promised `data_type`.
fn send(
    host: Host,
    data_type: DataType,
    nullable: bool,
    array: impl Array + 'static,
) -> Outcome<ArrayRef> {
    let schema = Arc::new(Schema::new(vec![Field::new("c", data_type, nullable)]));
    let batches = Script::of(schema, vec![column(Arc::new(array))])
        .scan(host)
        .read_all()?;
    Ok(batches[0].column(0).clone())
}

fn convert(array: impl Array + 'static) -> Outcome<ArrayRef> {
    send(Host::Version1, array.data_type().clone(), true, array)
}

fn decimals(value: i128, precision: u8, scale: i8) -> Decimal128Array {
    Decimal128Array::from(vec![value])
        .with_precision_and_scale(precision, scale)
        .unwrap()
}

#[test]
fn shares_the_buffers_of_declared_types_with_either_host() {
    let values = Int64Array::from_iter_values(0..10).slice(8, 2);
    for host in HOSTS {
        let received = send(host, DataType::Int64, false, values.clone()).unwrap();
        assert_eq!(
            received.to_data().buffer::<i64>(0).as_ptr(),
            values.values().as_ptr()
        );
    }
}

#[test]
fn widens_exactly() {
    assert_eq!(
        &*convert(UInt64Array::from(vec![u64::MAX])).unwrap(),
        &decimals(u64::MAX.into(), 20, 0)
    );
    assert_eq!(
        &*convert(Date64Array::from(vec![-86_400_000])).unwrap(),
        &Date32Array::from(vec![-1])
    );
    let seconds = TimestampSecondArray::from(vec![-2]).with_timezone("Asia/Tokyo");
    let micros = TimestampMicrosecondArray::from(vec![-2_000_000]).with_timezone("UTC");
    assert_eq!(&*convert(seconds).unwrap(), &micros);
    let day_time = IntervalDayTimeArray::from(vec![types::IntervalDayTime::new(-1, 2)]);
    let calendar =
        IntervalMonthDayNanoArray::from(vec![types::IntervalMonthDayNano::new(0, -1, 2_000_000)]);
    assert_eq!(&*convert(day_time).unwrap(), &calendar);
    for host in HOSTS {
        let rescaled = send(host, DataType::Decimal128(8, 0), true, decimals(12, 5, -3));
        assert_eq!(&*rescaled.unwrap(), &decimals(12_000, 8, 0));
    }
}

#[test]
fn never_truncates() {
    assert_fails(
        convert(TimestampNanosecondArray::from(vec![1_001])),
        "the value 1001 would be truncated",
    );
    assert_fails(
        convert(Date64Array::from(vec![1])),
        "column 'c': cannot convert Date64 to Date32",
    );
    assert_fails(
        convert(DurationSecondArray::from(vec![i64::MAX])),
        "does not fit",
    );
    assert_fails(
        send(
            Host::Version1,
            DataType::Int8,
            true,
            Int32Array::from(vec![128]),
        ),
        "128",
    );
    assert_fails(
        send(
            Host::Extended,
            DataType::Decimal128(5, 1),
            true,
            decimals(125, 5, 2),
        ),
        "would be rounded",
    );
    assert_fails(
        send(
            Host::Version1,
            DataType::Decimal128(2, 0),
            true,
            decimals(100, 5, 0),
        ),
        "too large",
    );
}

#[test]
fn ignores_values_that_no_row_reaches() {
    let nanos: ArrayRef = Arc::new(TimestampNanosecondArray::from(vec![1, 2_000]));
    let field = Arc::new(Field::new("t", nanos.data_type().clone(), false));
    let nulls = Some(NullBuffer::from(vec![false, true]));
    let structs = StructArray::new(
        vec![field.clone()].into(),
        vec![nanos.clone()],
        nulls.clone(),
    );
    let lists = ListArray::new(
        field,
        OffsetBuffer::from_lengths([1, 1]),
        nanos.clone(),
        nulls,
    );
    let dictionary = DictionaryArray::new(Int8Array::from(vec![1]), nanos);
    let two = TimestampMicrosecondArray::from(vec![2]);
    assert_eq!(
        &*convert(structs).unwrap().as_struct().column(0).slice(1, 1),
        &two
    );
    assert_eq!(&*convert(lists).unwrap().as_list::<i32>().value(1), &two);
    assert_eq!(&*convert(dictionary).unwrap(), &two);
}

#[test]
fn refuses_nulls_where_the_schema_forbids_them() {
    let with_null = || Int32Array::from(vec![Some(1), None]);
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), Some([None])]);
    let strict_list = DataType::new_list(DataType::Int32, false);
    let child = |nullable| vec![Field::new("x", DataType::Int32, nullable)].into();
    let structs = |nulls| StructArray::new(child(true), vec![Arc::new(with_null())], nulls);
    for host in HOSTS {
        assert_fails(
            send(host, DataType::Int32, false, with_null()),
            "column 'c': expected no nulls",
        );
        assert_fails(
            send(host, DataType::Int32, false, NullArray::new(1)),
            "column 'c': expected no nulls",
        );
        let dictionary = DictionaryArray::new(Int8Array::from(vec![1]), Arc::new(with_null()));
        assert_fails(
            send(host, DataType::Int32, false, dictionary),
            "column 'c': expected no nulls",
        );

        assert_fails(
            send(host, strict_list.clone(), true, lists.clone()),
            "column 'c': an element: expected no nulls",
        );
        assert_eq!(
            send(host, strict_list.clone(), true, lists.slice(0, 1))
                .unwrap()
                .len(),
            1
        );

        let strict_struct = DataType::Struct(child(false));
        assert_fails(
            send(host, strict_struct.clone(), true, structs(None)),
            "column 'c': field 'x': expected no nulls",
        );
        let hidden = structs(Some(vec![true, false].into()));
        assert_eq!(
            send(host, strict_struct, true, hidden)
                .unwrap()
                .null_count(),
            1
        );
    }
}

#[test]
fn a_null_struct_hides_the_nulls_of_every_level_beneath_it() {
    // Parquet's reader builds this for a required group in an optional one.
    let leaf: ArrayRef = Arc::new(Int32Array::from(vec![Some(1), None]));
    let required =
        |array: &ArrayRef| vec![Field::new("x", array.data_type().clone(), false)].into();
    let inner: ArrayRef =
        Arc::new(unsafe { StructArray::new_unchecked(required(&leaf), vec![leaf], None) });
    let outer = StructArray::new(
        required(&inner),
        vec![inner],
        Some(vec![true, false].into()),
    );
    let converted = convert(outer.clone()).unwrap();
    assert_eq!(converted.as_struct(), &outer);
}

#[test]
fn refuses_other_columns() {
    let values = numbers().column(0).clone();
    let renamed = RecordBatch::try_from_iter([("d", values.clone())]).unwrap();
    let wider = RecordBatch::try_from_iter([("c", values.clone()), ("d", values)]).unwrap();
    for host in HOSTS {
        let second = |batch: &RecordBatch| {
            Script::of(numbers().schema(), vec![numbers(), batch.clone()])
                .scan(host)
                .read_all()
        };
        assert_fails(second(&renamed), "expected the column 'c' but found 'd'");
        assert_fails(second(&wider), "expected 1 columns in a batch but found 2");
        assert_fails(
            second(&column(Arc::new(Float64Array::from(vec![1.0])))),
            "column 'c': expected Int64 but found Float64",
        );
        let instants = DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
        assert_fails(
            send(
                host,
                instants,
                true,
                TimestampMicrosecondArray::from(vec![0]),
            ),
            "column 'c': expected Timestamp",
        );
    }
}

#[test]
fn the_first_batch_settles_the_encodings() {
    let plain = column(Arc::new(StringArray::from(vec!["a"])));
    let encoded = column(Arc::new(DictionaryArray::<Int8Type>::from_iter(["a"])));
    let read = |batches| {
        Script::of(plain.schema(), batches)
            .scan(Host::Extended)
            .read_all()
    };
    assert_eq!(
        read(vec![plain.clone(), encoded.clone()]),
        Ok(vec![plain.clone(), plain.clone()])
    );
    assert_fails(
        read(vec![encoded, plain.clone()]),
        "as in the partition's first batch, but found Utf8",
    );
}
