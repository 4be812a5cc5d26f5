//! Random nested arrays, in random encodings and sliced at every level, keep their values.

use std::sync::Arc;

use nativesource::arrow::array::*;
use nativesource::arrow::buffer::{NullBuffer, OffsetBuffer};
use nativesource::arrow::compute::cast;
use nativesource::arrow::datatypes::{DataType, Field, FieldRef, TimeUnit};
use nativesource::arrow::util::display::{ArrayFormatter, FormatOptions};
use nativesource::schema::{convert, declared_type, plain_type};

use crate::host::Host;
use crate::shelf::Shelf;
use crate::sources::{Script, column};

/// The state, and whether to make the types that version 1 lacks.
struct Random(u64, bool);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn nulls(&mut self, rows: usize) -> Option<NullBuffer> {
        (self.below(3) > 0).then(|| (0..rows).map(|_| self.below(4) > 0).collect())
    }

    fn array(&mut self, rows: usize, depth: usize) -> ArrayRef {
        let (before, after) = (self.below(11), self.below(3));
        self.whole(before + rows + after, depth).slice(before, rows)
    }

    fn whole(&mut self, rows: usize, depth: usize) -> ArrayRef {
        let nulls = self.nulls(rows);
        let lengths: Vec<_> = (0..rows).map(|_| self.below(3)).collect();
        let total = lengths.iter().sum();
        let choice = if depth == 0 { 8 } else { self.below(9) };
        let mut child = |rows| {
            let values = self.array(rows, depth - 1);
            (
                FieldRef::new(Field::new("v", values.data_type().clone(), true)),
                values,
            )
        };
        match choice {
            0 => {
                let (field, values) = child(total);
                Arc::new(ListArray::new(
                    field,
                    OffsetBuffer::from_lengths(lengths),
                    values,
                    nulls,
                ))
            }
            1 => {
                let (field, values) = child(total);
                Arc::new(LargeListArray::new(
                    field,
                    OffsetBuffer::from_lengths(lengths),
                    values,
                    nulls,
                ))
            }
            2 => {
                let (field, values) = child(rows * 2);
                Arc::new(FixedSizeListArray::new(field, 2, values, nulls))
            }
            3 => {
                let (field, values) = child(8);
                let offsets = (0..rows).map(|_| self.below(6) as i32).collect();
                let sizes = lengths.iter().map(|&length| length as i32).collect();
                Arc::new(ListViewArray::new(field, offsets, sizes, values, nulls))
            }
            4 => {
                let (first, second) = (child(rows), child(rows));
                Arc::new(StructArray::new(
                    vec![first.0, second.0].into(),
                    vec![first.1, second.1],
                    nulls,
                ))
            }
            5 => {
                let keys: ArrayRef = Arc::new(UInt16Array::from_iter_values(0..total as u16));
                let key = FieldRef::new(Field::new("keys", DataType::UInt16, false));
                let entries = StructArray::from(vec![(key, keys), child(total)]);
                let field = Arc::new(Field::new("pairs", entries.data_type().clone(), false));
                Arc::new(MapArray::new(
                    field,
                    OffsetBuffer::from_lengths(lengths),
                    entries,
                    nulls,
                    false,
                ))
            }
            6 => {
                let keys = lengths.iter().map(|&key| key as u8).collect();
                Arc::new(DictionaryArray::new(
                    UInt8Array::new(keys, nulls),
                    child(3).1,
                ))
            }
            7 => {
                let ends = Int32Array::from_iter_values(
                    (1..=rows.div_ceil(3)).map(|run| (run * 3).min(rows) as i32),
                );
                Arc::new(RunArray::try_new(&ends, &child(ends.len()).1).unwrap())
            }
            _ => self.scalars(rows, nulls),
        }
    }

    fn scalars(&mut self, rows: usize, nulls: Option<NullBuffer>) -> ArrayRef {
        use DataType::*;
        let numbers = Int32Array::new(
            (0..rows).map(|_| self.below(3).pow(5) as i32).collect(),
            nulls,
        );
        let numeric = [
            Boolean,
            UInt8,
            UInt64,
            Int64,
            Float64,
            Date32,
            Decimal64(9, 2),
        ];
        let textual = [Utf8, LargeUtf8, Utf8View, Binary, LargeBinary, BinaryView];
        if self.1 && self.below(3) > 0 {
            return self.kept(&numbers);
        }
        match self.below(8) {
            0 => Arc::new(NullArray::new(rows)),
            1..5 => cast(&numbers, &numeric[self.below(numeric.len())]).unwrap(),
            _ => {
                // The lengths lie on both sides of what a view holds inline.
                let text: StringArray = numbers
                    .iter()
                    .map(|length| Some("é".repeat(length? as usize)))
                    .collect();
                cast(&text, &textual[self.below(textual.len())]).unwrap()
            }
        }
    }

    fn kept(&mut self, numbers: &Int32Array) -> ArrayRef {
        use DataType::*;
        use TimeUnit::*;
        let unit = [Second, Millisecond, Microsecond, Nanosecond][self.below(4)];
        let thousands = numbers.unary::<_, types::Int64Type>(|number| i64::from(number) * 1000);
        match self.below(7) {
            0 => cast(&thousands, &Timestamp(unit, None)),
            1 => cast(&thousands, &Timestamp(unit, Some("+02:00".into()))),
            2 => cast(&thousands, &Duration(unit)),
            3 if unit < Microsecond => cast(numbers, &Time32(unit)),
            3 => cast(&thousands, &Time64(unit)),
            4 => cast(numbers, &Float16),
            5 => cast(numbers, &Decimal256(50, 2)),
            _ => {
                let bytes = numbers.iter().map(|number| Some(number?.to_be_bytes()));
                let bytes = FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes, 4);
                Ok(Arc::new(bytes.unwrap()) as ArrayRef)
            }
        }
        .unwrap()
    }
}

/// Arrow's formatter shows the values alike in every encoding.
fn shown(array: &ArrayRef) -> Vec<String> {
    let formatter =
        ArrayFormatter::try_new(array, &FormatOptions::new().with_null("null")).unwrap();
    (0..array.len())
        .map(|row| formatter.value(row).to_string())
        .collect()
}

#[test]
fn values_survive_the_boundary() {
    for seed in 0..2000 {
        let mut random = Random(seed, false);
        let rows = random.below(20);
        let batch = column(random.array(rows, 3));
        let sent = batch.column(0).clone();
        let script = Script::of(batch.schema(), vec![batch]);
        let declared = declared_type(sent.data_type()).unwrap();
        for (host, data_type) in [
            (Host::Version1, &declared),
            (Host::Extended, sent.data_type()),
        ] {
            let context = format!("seed {seed}, {host:?}, {}", sent.data_type());
            let batches = script.scan(host).read_all().expect(&context);
            let received = batches[0].column(0);
            assert!(received.data_type().equals_datatype(data_type), "{context}");
            assert_eq!(shown(received), shown(&sent), "{context}");
        }
    }
}

#[test]
fn arrow_types_survive_a_scan_a_write_and_their_basic_forms() {
    for seed in 0..2000 {
        let mut random = Random(seed, true);
        let rows = 1 + random.below(20);
        let depth = random.below(4);
        let batch = column(random.array(rows, depth));
        let sent = batch.column(0).clone();
        let context = format!("seed {seed}, {}", sent.data_type());
        let shelf = Shelf::with(batch.clone());
        let scanned = shelf.scan(Host::ArrowTypes).read_all().expect(&context);
        assert_eq!(shown(scanned[0].column(0)), shown(&sent), "{context}");

        let plain = plain_type(sent.data_type()).expect(&context);
        assert_eq!(plain_type(&plain).as_ref(), Some(&plain), "{context}");
        let written = shelf.write(shelf.arrow_schema(), batch).expect(&context);
        assert_eq!(written.column(0).data_type(), &plain, "{context}");
        assert_eq!(shown(written.column(0)), shown(&sent), "{context}");

        assert_eq!(declared_type(&plain), declared_type(sent.data_type()));
        if let Some(basic) = declared_type(&plain) {
            let old = shelf.scan(Host::Version1).read_all().expect(&context);
            assert_eq!(old[0].column(0).data_type(), &basic, "{context}");
            let restored = convert(old[0].column(0), &plain).expect(&context);
            assert_eq!(shown(&restored), shown(&sent), "{context}");
        }
    }
}
