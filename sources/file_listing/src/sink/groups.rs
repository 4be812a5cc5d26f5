//! Bringing together the rows of each directory, in bounded memory.
//!
//! An open file for each directory would take memory and a descriptor for each, and closing files to save
//! those would make many small ones. So rows wait in memory, or in a `spill` once that is full, and each
//! directory's file is encoded in one go when all rows have come.

use std::collections::HashMap;
use std::mem;
use std::path::Path;

use ahash::RandomState;
use nativesource::arrow::array::{RecordBatch, UInt32Array};
use nativesource::arrow::compute::{concat_batches, take_record_batch};
use nativesource::arrow::row::{RowConverter, SortField};
use nativesource::{Context, Result, ensure};

use super::partitioning::{Key, Partitioning};
use super::spill::{Link, Spill};

/// For a moment they are held twice.
const HELD_BYTES: usize = 64 << 20;
/// What a column of a small batch costs besides its values.
const ARRAY_BYTES: usize = 512;
/// About the size of the batches that are spilled and given back.
const PIECE_BYTES: usize = 2 << 20;
/// More is surely a mistake, such as partitioning by an id.
const MAX_DIRECTORIES: usize = 1_000_000;

const SPILL_FAILED: &str = "cannot keep rows in a scratch file";

pub(super) struct Groups {
    partitioning: Partitioning,
    converter: RowConverter,
    /// From the keys of a row to its position in `groups`.
    positions: HashMap<Box<[u8]>, usize, RandomState>,
    groups: Vec<Group>,
    held: Held,
    spill: Spill,
}

struct Group {
    directory: String,
    spilled: Link,
    /// Its later rows, by their position among all that are held.
    rows: Vec<u32>,
}

/// Batches without their keys.
#[derive(Default)]
struct Held {
    batches: Vec<RecordBatch>,
    rows: u32,
    bytes: usize,
}

/// All of those as one batch, from which a group takes its rows.
struct Run {
    batch: RecordBatch,
    piece_rows: usize,
}

impl Groups {
    pub fn new(partitioning: Partitioning, spill: &Path) -> Result<Self> {
        let field = |key: &Key| SortField::new(key.field.data_type().clone());
        Ok(Self {
            converter: RowConverter::new(partitioning.keys.iter().map(field).collect())?,
            positions: HashMap::default(),
            groups: Vec::new(),
            held: Held::default(),
            spill: Spill::create(spill, &partitioning.of_files.schema).context(SPILL_FAILED)?,
            partitioning,
        })
    }

    pub fn push(&mut self, batch: &RecordBatch) -> Result<()> {
        let bytes = batch.get_array_memory_size()
            + batch.num_columns() * ARRAY_BYTES
            + batch.num_rows() * size_of::<u32>();
        if self.held.bytes + bytes > HELD_BYTES {
            self.spill_held().context(SPILL_FAILED)?;
        }
        let keys = self.partitioning.keys.iter();
        let keys = Vec::from_iter(keys.map(|key| batch.column(key.position).clone()));
        for (row, key) in self.converter.convert_columns(&keys)?.iter().enumerate() {
            let position = match self.positions.get(key.data()) {
                Some(position) => *position,
                None => self.add_group(key.data(), batch, row)?,
            };
            self.groups[position].rows.push(self.held.rows);
            self.held.rows += 1;
        }
        (self.held.batches).push(batch.project(&self.partitioning.others)?);
        self.held.bytes += bytes;
        Ok(())
    }

    /// Calls `start` for each directory, gives its rows to `write` in their order, and then calls `finish`.
    pub fn drain<W>(
        &mut self,
        mut start: impl FnMut(String) -> Result<W>,
        write: impl Fn(&mut W, &RecordBatch) -> Result<()>,
        finish: impl Fn(W) -> Result<()>,
    ) -> Result<()> {
        let run = self.take_held()?;
        let schema = &self.partitioning.of_files.schema;
        for group in mem::take(&mut self.groups) {
            let mut writer = start(group.directory)?;
            let spilled = self.spill.read(group.spilled).context(SPILL_FAILED)?;
            let mut pieces = spilled.chain(run.pieces(group.rows)).peekable();
            // Among thousands of directories, each run has only a few rows for one.
            let (mut small, mut bytes) = (Vec::new(), 0);
            while let Some(piece) = pieces.next().transpose()? {
                bytes += size_of_values(&piece)?;
                small.push(piece);
                if bytes >= PIECE_BYTES / 2 || pieces.peek().is_none() {
                    write(
                        &mut writer,
                        &concat_batches(schema, &mem::take(&mut small))?,
                    )?;
                    bytes = 0;
                }
            }
            finish(writer)?;
        }
        Ok(())
    }

    fn add_group(&mut self, key: &[u8], batch: &RecordBatch, row: usize) -> Result<usize> {
        let position = self.groups.len();
        ensure!(
            position < MAX_DIRECTORIES,
            "partitioning by {:?} needs more than {MAX_DIRECTORIES} directories",
            self.partitioning.names()
        );
        self.groups.push(Group {
            directory: self.partitioning.directory_of(batch, row)?,
            spilled: Link::default(),
            rows: Vec::new(),
        });
        self.positions.insert(key.into(), position);
        Ok(position)
    }

    fn spill_held(&mut self) -> Result<()> {
        let run = self.take_held()?;
        for group in &mut self.groups {
            for piece in run.pieces(mem::take(&mut group.rows)) {
                group.spilled = self.spill.append(group.spilled, &piece?)?;
            }
        }
        Ok(())
    }

    fn take_held(&mut self) -> Result<Run> {
        let held = mem::take(&mut self.held);
        Ok(Run {
            batch: concat_batches(&self.partitioning.of_files.schema, &held.batches)?,
            piece_rows: (held.rows as usize * PIECE_BYTES / held.bytes.max(1)).max(1),
        })
    }
}

impl Run {
    fn pieces(&self, rows: Vec<u32>) -> impl Iterator<Item = Result<RecordBatch>> {
        let rows = UInt32Array::from(rows);
        (0..rows.len()).step_by(self.piece_rows).map(move |start| {
            let piece = rows.slice(start, self.piece_rows.min(rows.len() - start));
            Ok(take_record_batch(&self.batch, &piece)?)
        })
    }
}

/// The columns of a spilled batch share one buffer, which each would otherwise count as its own.
fn size_of_values(batch: &RecordBatch) -> Result<usize> {
    let columns = batch.columns().iter();
    let sizes = columns.map(|column| Ok(column.to_data().get_slice_memory_size()? + ARRAY_BYTES));
    sizes.sum()
}
