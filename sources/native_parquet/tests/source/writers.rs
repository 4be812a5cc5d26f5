//! What other writers do differently.

use std::fs;
use std::sync::Arc;

use arrow::array::UInt32Array;
use parquet::basic::Encoding;
use parquet::file::properties::WriterProperties;

use crate::files::{Folder, longs};
use crate::scan::query;

#[test]
fn duckdbs_deltas_may_exceed_32_bits() {
    let mut random = fastrand::Rng::with_seed(1);
    let rest = (0..1000).map(|at| (at % 7 > 0).then(|| random.u32(..) >> (at / 32)));
    let values: Vec<_> = [Some(1 << 31)].into_iter().chain(rest).collect();
    let properties = WriterProperties::builder()
        .set_created_by("DuckDB version v1.4.0".into())
        .set_dictionary_enabled(false)
        .set_encoding(Encoding::DELTA_BINARY_PACKED);
    let folder = Folder::new();
    let column = Arc::new(UInt32Array::from(values.clone()));
    let path = folder.write_with("f", vec![("u", column)], properties);

    // The first value is stored as -2^31, where DuckDB stores 2^31.
    let mut bytes = fs::read(&path).unwrap();
    let signed = [0xff, 0xff, 0xff, 0xff, 0x0f];
    let at = bytes.windows(5).position(|five| five == signed).unwrap();
    bytes[at..at + 5].copy_from_slice(&[0x80, 0x80, 0x80, 0x80, 0x10]);
    fs::write(&path, bytes).unwrap();

    let text = |value: &Option<u32>| value.map_or("null".into(), |value| value.to_string());
    let expected: Vec<String> = values.iter().map(text).collect();
    assert_eq!(query(&path).rows(), expected);
}

#[test]
fn directory_names_may_escape_utf8() {
    let folder = Folder::new();
    for name in ["k=S%C3%A3o%20Paulo/f", "k=caf%E9/f", "k=é%3D/f"] {
        folder.write(name, vec![("id", longs([0]))]);
    }
    assert_eq!(query(&folder).rows(), ["0|São Paulo", "0|café", "0|é="]);
}
