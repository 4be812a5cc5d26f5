//! Reading one partition: a file, or a share of its batches.

use file_listing::{DataFile, DirectoryColumns, InputFile, Keys, PIECE_BYTES, cannot_read};
use nativesource::files::Files;
use nativesource::{Batches, Context, ReadRequest, ReaderFactory, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::ipc::{IpcFile, Share};
use crate::{columns, expansion};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Settings {
    pub require_end_marker: bool,
    pub verify_checksums: bool,
}

impl Settings {
    pub fn open(self, files: &Files, file: &DataFile) -> Result<InputFile> {
        Ok(InputFile::open(files, &file.path, Some(&file.version))?
            .verified_if(self.verify_checksums, &file.path)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Partition {
    pub file: DataFile,
    pub share: Share,
    /// If other partitions have shares of the file.
    pub fingerprint: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct IpcReader {
    pub keys: Keys,
    pub settings: Settings,
}

impl ReaderFactory for IpcReader {
    type Partition = Partition;

    fn read(self, partition: Partition, request: ReadRequest) -> Result<impl Batches> {
        let path = partition.file.path.clone();
        let batches = self.open(partition, &request);
        let batches = batches.with_context(|| cannot_read(&path))?;
        Ok(batches.map(move |batch| batch.with_context(|| cannot_read(&path))))
    }
}

impl IpcReader {
    fn open(self, partition: Partition, request: &ReadRequest) -> Result<impl Batches + use<>> {
        let Self { keys, settings } = self;
        let scan = &request.scan;
        let input = settings.open(request.task.files(), &partition.file)?;
        if input.size() <= PIECE_BYTES {
            // One request then serves for both ends and for the batches.
            input.read_ahead(0..input.size());
        }
        if let Some(fingerprint) = partition.fingerprint {
            ensure!(
                input.fingerprint()? == fingerprint,
                "it changed after the scan was planned: it starts or ends with other bytes"
            );
        }
        let file = IpcFile::new(input)?;

        let directories =
            DirectoryColumns::new(keys, &scan.table_schema, scan.schema.clone(), false);
        let mut projection = columns::locate(scan, &directories.others(), &file.schema)?;
        projection.extend(directories.repeated_in(file.schema.fields()));
        let values = partition.file.values;
        let batches = file.read(projection, partition.share, settings.require_end_marker)?;
        let added_bytes = directories.row_bytes(&values)?;
        let slices = batches.flat_map(move |batch| {
            let (batch, error) =
                batch.map_or_else(|error| (None, Some(error)), |batch| (Some(batch), None));
            let slices = batch
                .into_iter()
                .flat_map(move |batch| expansion::slices(batch, added_bytes));
            slices.map(Ok).chain(error.map(Err))
        });
        Ok(slices.map(move |batch| directories.complete(&values, batch?)))
    }
}
