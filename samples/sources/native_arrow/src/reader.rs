//! Reading one partition: a file, or a share of its batches.

use std::path::{Path, PathBuf};

use file_listing::{Appended, DirectoryColumns, InputFile, Keys, Version, cannot_read};
use nativesource::{Batches, Context, ReadRequest, ReaderFactory, Result, ScanRequest, ensure};
use serde::{Deserialize, Serialize};

use crate::ipc::{IpcFile, Share};
use crate::{columns, expansion};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Settings {
    pub require_end_marker: bool,
    pub verify_checksums: bool,
}

/// What the planner knew of a file.
#[derive(Serialize, Deserialize)]
pub struct Planned {
    /// Those of its `key=value` directories.
    pub values: Vec<String>,
    pub version: Version,
    /// If several partitions share the file.
    pub fingerprint: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct IpcReader(pub Appended<(Keys, Settings)>);

impl ReaderFactory for IpcReader {
    type Partition = (PathBuf, Share, Appended<Planned>);

    fn read(
        self,
        (path, share, planned): Self::Partition,
        request: ReadRequest,
    ) -> Result<impl Batches> {
        let batches = self.open(&path, share, planned.0, &request.scan);
        let batches = batches.with_context(|| cannot_read(&path))?;
        Ok(batches.map(move |batch| batch.with_context(|| cannot_read(&path))))
    }
}

impl IpcReader {
    fn open(
        self,
        path: &Path,
        share: Share,
        planned: Option<Planned>,
        scan: &ScanRequest,
    ) -> Result<impl Batches + use<>> {
        let (keys, settings) = self.0.0.unwrap_or_default();
        let mut input = InputFile::open(path, planned.as_ref().map(|file| &file.version))?;
        if let Some(fingerprint) = planned.as_ref().and_then(|file| file.fingerprint) {
            ensure!(
                input.fingerprint()? == fingerprint,
                "it changed after the scan was planned: it starts or ends with other bytes"
            );
        }
        if settings.verify_checksums {
            input.verify_checksums(path)?;
        }
        let file = IpcFile::new(input)?;

        let directories =
            DirectoryColumns::new(keys, &scan.table_schema, scan.schema.clone(), false);
        let mut projection = columns::locate(scan, &directories.others(), &file.schema)?;
        projection.extend(directories.repeated_in(file.schema.fields()));
        let values = planned.map(|file| file.values).unwrap_or_default();
        let batches = file.read(projection, share, settings.require_end_marker)?;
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
