//! Views that only a null may have, and dictionaries that change.

use arrow_ipc::writer::DictionaryHandling;
use nativesource::arrow::buffer::OffsetBuffer;
use nativesource::arrow::datatypes::{BinaryViewType, ByteViewType, Field, StringViewType};

use super::*;

const LONG: &str = "longer than a view holds";

/// Bytes after an empty value, a byte that is not UTF-8, and a value in a buffer that is not there.
const STALE_VIEWS: [u128; 3] = [0xAB << 64, 0xFF << 32 | 1, u128::MAX >> 1];

const CODECS: [Option<CompressionType>; 3] = [
    None,
    Some(CompressionType::LZ4_FRAME),
    Some(CompressionType::ZSTD),
];

/// Enough rows for the codecs to compress the views. The last has `view`, and is null or not.
fn views<T: ByteViewType>(view: u128, is_valid: bool) -> ArrayRef {
    let values = ["short", LONG].into_iter().cycle().take(100);
    let (views, buffers, _) = StringViewArray::from_iter_values(values).into_parts();
    let views = views[..99].iter().copied().chain([view]).collect();
    let nulls = (0..100).map(|row| row != 3 && (row < 99 || is_valid));
    // SAFETY: the array is only written, and the writer copies its buffers as they are.
    Arc::new(unsafe {
        GenericByteViewArray::<T>::new_unchecked(views, buffers, Some(nulls.collect()))
    })
}

/// Views in each kind of parent, after columns with other numbers of buffers.
fn with_null_view(view: u128) -> RecordBatch {
    let text = views::<StringViewType>(view, false);
    let bytes = views::<BinaryViewType>(view, false);
    let item = Arc::new(Field::new_list_field(text.data_type().clone(), true));
    let list = ListArray::new(
        item,
        OffsetBuffer::from_lengths([1; 100]),
        text.clone(),
        None,
    );
    let list: ArrayRef = Arc::new(list);
    let nested = StructArray::try_from(vec![("list", list), ("bytes", bytes)]).unwrap();
    let runs = RunArray::try_new(&Int32Array::from_iter_values(1..=100), &text).unwrap();
    let keys = Int8Array::from_iter_values(0..100);
    let columns: [(_, ArrayRef); 6] = [
        ("void", Arc::new(NullArray::new(100))),
        ("id", ids(0..100)),
        ("nested", Arc::new(nested)),
        ("runs", Arc::new(runs)),
        ("words", Arc::new(DictionaryArray::new(keys, text.clone()))),
        ("text", text),
    ];
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true)))
        .unwrap()
}

#[test]
fn the_view_of_a_null_may_hold_anything() {
    let clean = with_null_view(0);
    for (view, codec) in STALE_VIEWS.into_iter().flat_map(|v| CODECS.map(|c| (v, c))) {
        for write in [as_file, as_stream] {
            let bytes = write(&[with_null_view(view)], codec);
            let read = read_bytes(&bytes, None).unwrap();
            assert_eq!(read[0].columns(), clean.columns());
            assert_eq!(read[0]["text"].as_string_view().views()[99], 0);
            let read = read_bytes(&bytes, Some(&["text", "id"])).unwrap();
            assert_eq!(read, [clean.project(&[5, 1]).unwrap()]);
        }
    }
}

#[test]
fn the_view_of_a_value_must_be_valid() {
    let causes = ["non-zero padding", "non-UTF-8", "Invalid buffer index"];
    for (view, cause) in STALE_VIEWS.into_iter().zip(causes) {
        let bad = views::<StringViewType>(view, true);
        let stale = views::<StringViewType>(1 << 64, false);
        let batches = [table([("stale", stale), ("bad", bad)])];
        for codec in CODECS {
            for bytes in [as_file(&batches, codec), as_stream(&batches, codec)] {
                assert_fails(read_bytes(&bytes, None), cause);
                assert_eq!(
                    read_bytes(&bytes, Some(&["stale"])).unwrap()[0].num_rows(),
                    100
                );
            }
        }
    }
}

#[test]
fn a_stream_may_extend_or_replace_a_dictionary() {
    let batches = [&["a"][..], &["a", "b"], &["c"]].map(|words| {
        let words: DictionaryArray<Int8Type> = words.iter().copied().collect();
        table([("words", Arc::new(words))])
    });
    let options = options(None).with_dictionary_handling(DictionaryHandling::Delta);
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options).unwrap();
    for batch in &batches {
        writer.write(batch).unwrap();
    }
    assert_eq!(
        read_bytes(&writer.into_inner().unwrap(), None).unwrap(),
        batches
    );
}
