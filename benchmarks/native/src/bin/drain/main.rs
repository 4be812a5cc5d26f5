//! `drain LIBRARY SOURCE THREADS KEY=VALUE...` is the least that any host could do with a library.
//!
//! For each line on stdin it plans a full scan, pulls and releases every batch, and prints the elapsed
//! nanoseconds, the row count and the sum of the first column, which must be a bigint.

mod library;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use std::{env, io, thread};

use anyhow::{Context, Result, bail, ensure};
use arrow::ffi::FFI_ArrowArray;
use nativesource::wire::{BatchReader, Call, DataSource, Object, PartitionReader, Reply};

use library::Library;

#[derive(Default)]
struct Totals {
    rows: usize,
    sum: i64,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [library, name, threads, options @ ..] = &arguments[..] else {
        bail!("usage: drain LIBRARY SOURCE THREADS KEY=VALUE...");
    };
    let threads = threads.parse().ok().filter(|&threads| threads > 0);
    let threads = threads.context("THREADS must be a whole number above zero")?;
    let options = options.iter().map(|option| {
        let (key, value) = option
            .split_once('=')
            .context("an option is not KEY=VALUE")?;
        Ok((key.to_lowercase(), value.to_owned()))
    });
    let source = DataSource {
        name: name.clone(),
        options: options.collect::<Result<_>>()?,
    };
    let library = Library::load(library)?;
    for line in io::stdin().lines() {
        line?;
        let start = Instant::now();
        let Totals { rows, sum } = scan(&library, &source, threads)?;
        println!("{} {rows} {sum}", start.elapsed().as_nanos());
    }
    Ok(())
}

fn scan(library: &Library, source: &DataSource, threads: usize) -> Result<Totals> {
    let inferred = library
        .open(Object::DataSource(source.clone()))?
        .call(Call::InferSchema(Default::default()))?;
    let Some(Reply::InferSchema(inferred)) = inferred else {
        bail!("the source has no schema");
    };
    let reader = library.open(Object::BatchReader(BatchReader {
        data_source: Some(source.clone()),
        schema: Some(inferred.schema.context("the source has no schema")?),
    }))?;
    // An empty reply stands for the default values.
    let partitions = match reader.call(Call::PlanPartitions(Default::default()))? {
        Some(Reply::PlanPartitions(reply)) => reply.partitions,
        _ => Vec::new(),
    };
    let state = match reader.call(Call::Serialize(Default::default()))? {
        Some(Reply::Serialize(reply)) => reply.state,
        _ => Vec::new(),
    };

    let next = AtomicUsize::new(0);
    let work = || {
        let mut totals = Totals::default();
        while let Some(partition) = partitions.get(next.fetch_add(1, Ordering::Relaxed)) {
            let reader = library.open(Object::PartitionReader(PartitionReader {
                task: Some(Default::default()),
                reader_state: state.clone(),
                partition: partition.clone(),
            }))?;
            let mut stream = reader.read()?;
            let schema = stream.schema()?;
            let is_bigint = schema
                .children()
                .next()
                .is_some_and(|first| first.format() == "l");
            ensure!(is_bigint, "the first column is not a plain bigint");
            while let Some(batch) = stream.next_batch()? {
                totals.add(batch.len(), sum_of_first_column(&batch));
            }
        }
        Ok(totals)
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let mut totals = work()?;
        for worker in workers {
            let Totals { rows, sum } = worker.join().expect("a worker panicked")?;
            totals.add(rows, sum);
        }
        Ok(totals)
    })
}

impl Totals {
    fn add(&mut self, rows: usize, sum: i64) {
        self.rows += rows;
        self.sum = self.sum.wrapping_add(sum);
    }
}

fn sum_of_first_column(batch: &FFI_ArrowArray) -> i64 {
    let column = batch.child(0);
    let (validity, values) = (column.buffer(0), column.buffer(1).cast::<i64>());
    let start = batch.offset() + column.offset();
    let rows = start..start + batch.len();
    // SAFETY: the library promises that a bigint column has these buffers, and that they cover its rows.
    let value = |row: usize| unsafe { values.add(row).read_unaligned() };
    let is_valid = |row: &usize| unsafe { *validity.add(row / 8) >> (row % 8) & 1 == 1 };
    if validity.is_null() {
        rows.map(value).fold(0, i64::wrapping_add)
    } else {
        rows.filter(is_valid).map(value).fold(0, i64::wrapping_add)
    }
}
