//! Estimating rows and bytes from the headers of a few batches, without reading their bodies.

use std::collections::HashMap;
use std::io::{Seek, SeekFrom};

use file_listing::{DataFile, InputFile};
use nativesource::arrow::datatypes::Schema;
use nativesource::files::Files;
use nativesource::{Statistics, log};

use crate::each_of;
use crate::ipc::{CONTINUATION, length_from, read_up_to};

const SAMPLED_FILES: usize = 8;
/// Of each sampled file, from its start.
const SAMPLED_BATCHES: usize = 8;
/// In a store, each is another request to wait for.
const SAMPLED_REMOTE_BATCHES: usize = 2;
/// The largest of a compressed batch, which stand for the rest.
const SAMPLED_REMOTE_BUFFERS: usize = 4;

/// The magic of a file is padded to the writer's alignment, which is at most this.
const FIRST_MESSAGE_WITHIN: u64 = 64;

#[derive(Clone, Copy, Default)]
struct Size {
    rows: f64,
    in_memory: f64,
    on_disk: f64,
}

impl Size {
    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.in_memory += other.in_memory;
        self.on_disk += other.on_disk;
    }

    /// The size of that many bytes of similar data.
    fn scaled_to(self, on_disk: f64) -> Self {
        let factor = on_disk / self.on_disk.max(1.0);
        Self {
            rows: self.rows * factor,
            in_memory: self.in_memory * factor,
            on_disk,
        }
    }
}

/// A file that cannot be measured makes the size unknown. The read will say what is wrong with it.
pub fn estimate(store: &Files, files: &[DataFile], columns: &Schema) -> Statistics {
    // The first files may be small or empty, and would say little about the rest.
    let mut largest: Vec<_> = files.iter().collect();
    largest.sort_by_key(|file| std::cmp::Reverse(file.size));
    let sampled = Vec::from_iter(largest.into_iter().take(SAMPLED_FILES).cloned());
    let mut sample = Size::default();
    for (file, size) in sampled
        .iter()
        .zip(each_of(&sampled, |file| measure(store, file)))
    {
        let Some(size) = size else {
            log::debug!("cannot estimate the size of {}", file.path.display());
            return Statistics::default();
        };
        sample.add(size);
    }
    let size = sample.scaled_to(files.iter().map(|file| file.size as f64).sum());
    let widths = columns.fields().iter();
    let row_width: Option<usize> = widths
        .map(|column| column.data_type().primitive_width())
        .sum();
    let bytes = row_width.map_or(size.in_memory, |width| size.rows * width as f64);
    Statistics {
        rows: Some(size.rows.round() as u64),
        bytes: Some(bytes.round() as u64),
    }
}

fn measure(store: &Files, listed: &DataFile) -> Option<Size> {
    let mut file = InputFile::open(store, &listed.path, Some(&listed.version)).ok()?;
    let wanted = match file.is_remote() {
        true => SAMPLED_REMOTE_BATCHES,
        false => SAMPLED_BATCHES,
    };
    let start = read_at(&mut file, 0, FIRST_MESSAGE_WITHIN + 8)?;
    let mut words = start.chunks(8);
    let mut position = 8 * words.position(|word| word.starts_with(CONTINUATION))? as u64;
    let (mut batches, mut total, mut count) = (Size::default(), Size::default(), 0);
    // A host expands dictionaries, so each row counts an entry of each.
    let mut entry_bytes = HashMap::new();
    loop {
        let prefix = read_at(&mut file, position, 8)?;
        let Some(length @ 1..) = prefix.strip_prefix(CONTINUATION).and_then(length_from) else {
            break;
        };
        let rest = listed
            .size
            .checked_sub(position)
            .filter(|rest| length < *rest)?;
        if count == wanted {
            total.add(batches.scaled_to(rest as f64));
            break;
        }
        let header = read_at(&mut file, position + 8, length)?;
        let message = arrow_ipc::root_as_message(&header).ok()?;
        let body = position + 8 + length;
        let end = body.checked_add(message.bodyLength().try_into().ok()?)?;
        if let Some(dictionary) = message.header_as_dictionary_batch() {
            let values = dictionary.data()?;
            let average = buffer_bytes(&file, body, values)? / values.length().max(1) as f64;
            entry_bytes.insert(dictionary.id(), average);
        } else if let Some(batch) = message
            .header_as_record_batch()
            .filter(|batch| batch.length() > 0)
        {
            batches.add(Size {
                rows: batch.length() as f64,
                in_memory: buffer_bytes(&file, body, batch)?,
                on_disk: (end - position) as f64,
            });
            count += 1;
        }
        position = end;
    }
    total.add(batches);
    total.in_memory += total.rows * entry_bytes.values().sum::<f64>();
    total.on_disk = listed.size as f64;
    Some(total)
}

/// The size of a batch's buffers once they are decompressed.
fn buffer_bytes(file: &InputFile, body: u64, batch: arrow_ipc::RecordBatch) -> Option<f64> {
    let buffers = Vec::from_iter(batch.buffers()?.iter().filter(|it| it.length() > 0));
    let stored = |buffers: &[&arrow_ipc::Buffer]| buffers.iter().map(|it| it.length() as f64).sum();
    if batch.compression().is_none() {
        return Some(stored(&buffers));
    }
    let mut sampled = buffers.clone();
    if file.is_remote() {
        sampled.sort_by_key(|buffer| std::cmp::Reverse(buffer.length()));
        sampled.truncate(SAMPLED_REMOTE_BUFFERS);
    }
    // A compressed buffer starts with its full length, or with -1 if it was left as it is.
    let starts = sampled
        .iter()
        .map(|it| body.checked_add_signed(it.offset()));
    let prefixes = starts.map(|start| Some(start?..start?.checked_add(8)?));
    let prefixes = file.read_ranges(&prefixes.collect::<Option<Vec<_>>>()?);
    let mut bytes = 0.0;
    for (buffer, prefix) in sampled.iter().zip(prefixes.ok()?) {
        let full = i64::from_le_bytes(prefix[..].try_into().ok()?);
        bytes += buffer.length().max(full) as f64;
    }
    Some(bytes * (stored(&buffers) / f64::max(stored(&sampled), 1.0)))
}

fn read_at(file: &mut InputFile, position: u64, length: u64) -> Option<Vec<u8>> {
    file.seek(SeekFrom::Start(position)).ok()?;
    read_up_to(file, length).ok()
}
