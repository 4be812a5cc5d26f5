//! Writes samples/data/trips.parquet, 200 made-up taxi trips that are the same each time:
//!
//! `cargo run --release -p native_parquet --example trips -- samples/data/trips.parquet`

use std::fs::File;
use std::sync::Arc;

use arrow::array::*;
use nativesource::{Context, Result};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

const TRIPS: usize = 200;
const CITIES: [&str; 6] = ["Lisbon", "Montréal", "Nairobi", "Osaka", "Oslo", "Santiago"];
/// 2025-06-02 06:00 UTC.
const FIRST_SECOND: i64 = 1_748_844_000;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: trips FILE")?;
    let mut random = fastrand::Rng::with_seed(7);
    let mut second = FIRST_SECOND;
    let pickups = column(|| {
        second += random.i64(20..500);
        second * 1_000_000
    });
    let cities = column(|| CITIES[random.usize(..CITIES.len())]);
    let passengers = column(|| [1, 1, 1, 2, 2, 3, 4][random.usize(..7)]);
    let distances = column(|| (6.0 + 180.0 * random.f64().powi(3)).round() / 10.0);
    let fare =
        |distance: &f64| ((3.2 + 1.45 * distance + 2.0 * random.f64()) * 20.0).round() / 20.0;
    let fares: Vec<_> = distances.iter().map(fare).collect();
    let tips = column(|| random.bool().then(|| f64::from(random.u8(1..9)) / 2.0));

    let pickups = TimestampMicrosecondArray::from(pickups).with_timezone("UTC");
    let columns: [(_, ArrayRef); 7] = [
        (
            "id",
            Arc::new(Int64Array::from_iter_values(1..=TRIPS as i64)),
        ),
        ("pickup", Arc::new(pickups)),
        ("city", Arc::new(StringArray::from(cities))),
        ("passengers", Arc::new(Int32Array::from(passengers))),
        ("distance", Arc::new(Float64Array::from(distances))),
        ("fare", Arc::new(Float64Array::from(fares))),
        ("tip", Arc::new(Float64Array::from(tips))),
    ];
    let batch = RecordBatch::try_from_iter(columns)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_skip_arrow_metadata(true);
    let mut writer =
        ArrowWriter::try_new_with_options(File::create(path)?, batch.schema(), options)?;
    writer.write(&batch)?;
    writer.close()?;
    Ok(())
}

fn column<T>(value: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(value).take(TRIPS).collect()
}
