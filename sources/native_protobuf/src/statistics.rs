//! Estimates of a scan's size, from the first records of a few of its files.

use std::sync::Arc;

use file_listing::{DataFile, InputFile, concurrently};
use nativesource::arrow::datatypes::SchemaRef;
use nativesource::files::{Files, is_location};
use nativesource::{Result, Statistics};

use crate::decode::Decoder;
use crate::framing;
use crate::layout::Layout;
use crate::records::Records;
use crate::settings::Framing;
use crate::window::WINDOW_BYTES;

const SAMPLED_FILES: usize = 8;
const SAMPLED_RECORDS: usize = 512;

pub fn estimate(
    store: &Files,
    layout: &Arc<Layout>,
    files: &[DataFile],
    schema: SchemaRef,
) -> Result<Statistics> {
    let mut decoder = Decoder::new(layout.clone(), schema)?;
    let mut sampled = 0;
    let chosen = Vec::from_iter((files.iter()).step_by(files.len().div_ceil(SAMPLED_FILES).max(1)));
    let open = |file: &&DataFile| open(store, layout, file);
    let inputs = match chosen.iter().any(|file| is_location(&file.path)) {
        true => concurrently(&chosen, open),
        false => chosen.iter().map(open).collect(),
    };
    for input in inputs {
        // The read will report what is wrong with a file, if it gets that far.
        let Ok(bytes) = input.and_then(|file| sample(layout, &file, &mut decoder)) else {
            return Ok(Statistics::default());
        };
        sampled += bytes;
    }
    let batch = decoder.finish()?;
    let mut bytes = 0;
    for column in batch.columns() {
        bytes += column.to_data().get_slice_memory_size()?;
    }
    let total: u64 = files.iter().map(|file| file.size).sum();
    let scale = |amount: usize| match sampled {
        _ if sampled == total => Some(amount as u64),
        0 => None,
        _ => Some((amount as f64 * total as f64 / sampled as f64).ceil() as u64),
    };
    Ok(Statistics {
        rows: match layout.settings.framing {
            Framing::Single => Some(files.len() as u64),
            _ => scale(batch.num_rows()),
        },
        bytes: scale(bytes),
    })
}

/// Opens a file, and fetches what a sample takes of it.
fn open(store: &Files, layout: &Layout, file: &DataFile) -> Result<InputFile> {
    let input = InputFile::open(store, &file.path, Some(&file.version))?;
    input.read_ahead(0..WINDOW_BYTES as u64);
    input.fetch()?;
    framing::check(&input, layout)?;
    Ok(input)
}

/// Decodes the start of a file, and returns how many of its bytes that was.
fn sample(layout: &Layout, file: &InputFile, decoder: &mut Decoder) -> Result<u64> {
    let mut records = Records::new(file, layout.settings.framing);
    for _ in 0..SAMPLED_RECORDS {
        let Some(frame) = records.next_frame()? else {
            break;
        };
        if frame.start as usize + frame.length > WINDOW_BYTES {
            return Ok(frame.start);
        }
        if decoder.push(records.body(frame)?).is_err() {
            decoder.push_nulls()?;
        }
    }
    Ok(records.position())
}
