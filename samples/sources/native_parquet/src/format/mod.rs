//! Decoding a byte range of one file with a given schema.

mod decode;
mod file;
mod nesting;
mod predicates;
mod range;
mod schema;
mod statistics;

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{Field, SchemaRef};
use nativesource::predicate::Expression;
use nativesource::{Context, Result, bail, ensure};

use crate::pruning::Zone;
use file::ParquetFile;
use predicates::Predicate;
use range::BoundFile;
pub(crate) use range::RangeReader;

/// Arrays of one value, by position in the schema, for columns that do not come from the file.
pub(crate) type Constants = HashMap<usize, ArrayRef>;

/// The columns that Spark would find in the first file. The others give the types that it lacks.
pub(crate) fn infer_fields<'a>(
    first: &Path,
    others: impl Iterator<Item = &'a Path>,
) -> Result<Vec<Field>> {
    // A bad file is reported by the scans that read it.
    let others = others.filter_map(|path| {
        in_file(path, || {
            Ok(schema::own_fields(&ParquetFile::open(path)?.metadata))
        })
        .ok()
    });
    in_file(first, || {
        Ok(schema::infer(&ParquetFile::open(first)?.metadata, others))
    })
}

/// A schema and predicates, prepared once for any number of files.
#[derive(Clone)]
pub(crate) struct Decoder {
    schema: SchemaRef,
    predicates: Arc<[Predicate]>,
}

impl Decoder {
    /// Predicates that cannot be evaluated over these columns are left to the caller.
    pub fn new(schema: SchemaRef, predicates: &[Expression]) -> Self {
        let predicates = predicates::prepare(predicates, &schema).into();
        Self { schema, predicates }
    }

    /// Whether a file with these constants may hold a matching row.
    pub fn may_match(&self, constants: &Constants) -> bool {
        constants.is_empty()
            || self.predicates.iter().all(|predicate| {
                let outcomes = predicate.outcomes(|path| match constants.get(&path[0]) {
                    Some(value) => Zone::constant(value),
                    None => Zone::UNKNOWN,
                });
                outcomes.may_be_true
            })
    }

    /// Ascending byte ranges that together hold every matching row, each with its weight in bytes.
    pub fn pieces(&self, path: &Path, constants: &Constants) -> Result<Vec<(Range<u64>, u64)>> {
        in_file(path, || {
            Ok(BoundFile::new(ParquetFile::open(path)?, self, constants)?.pieces())
        })
    }

    /// Reads the row groups whose middle byte is in `range`, which is Hadoop's rule for splits.
    /// `size` is that of the file when the range was chosen.
    pub fn open(
        &self,
        path: &Path,
        size: u64,
        range: Range<u64>,
        constants: &Constants,
    ) -> Result<RangeReader> {
        in_file(path, || {
            let file = ParquetFile::open(path)?;
            let found = file.input.size;
            ensure!(
                found == size,
                "it changed after the scan was planned: expected {size} bytes but found {found}"
            );
            let file = BoundFile::new(file, self, constants)?;
            Ok(RangeReader::new(path, file, range))
        })
    }
}

/// Names the file in any failure. The `parquet` crate panics on some kinds of damage.
fn in_file<T>(path: &Path, action: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        bail!("it seems corrupt: {}", text.unwrap_or("the decoder failed"))
    });
    result.with_context(|| format!("cannot read {}", path.display()))
}
