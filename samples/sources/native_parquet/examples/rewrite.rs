//! Reads a file and writes it again on one thread, without a JVM: for profiling the two sides.
//!
//! `cargo run --release --example rewrite FROM TO [OPTION=VALUE]...`

use std::time::{Duration, Instant};
use std::{env, iter};

use nativesource::*;
use spark_datasource_native_parquet::NativeParquet;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [from, to, options @ ..] = &arguments[..] else {
        bail!("usage: rewrite FROM TO [OPTION=VALUE]...");
    };
    let format = NativeParquet::open(&options.iter().filter_map(|o| o.split_once('=')).collect())?;
    let schema = format
        .infer_file_schema(&[from.into()])?
        .context("the file is empty")?;
    let scan = ScanRequest::new(schema.clone());
    let range = FileRange {
        path: from.into(),
        start: 0,
        length: u64::MAX,
    };
    let readers = format.plan_file_reads(&scan)?;
    let mut batches = readers.read(range, ReadRequest::new(scan, TaskContext::default()))?;

    let (start, mut reading) = (Instant::now(), Duration::ZERO);
    let writers = format.plan_file_writes(&schema)?;
    let write = WriteRequest::new(schema, WriteMode::Append);
    let mut writer = writers.create(to.into(), TaskRequest::new(write, TaskContext::default()))?;
    writer.write(iter::from_fn(|| {
        let start = Instant::now();
        let batch = batches.next();
        reading += start.elapsed();
        batch
    }))?;
    writer.commit()?;
    println!(
        "read in {reading:.2?}, written in {:.2?}",
        start.elapsed() - reading
    );
    Ok(())
}
