//! Writing a file that is finished or discarded.

use std::fs::{self, File};
use std::io::{BufWriter, Error, Result, Write};
use std::path::{Path, PathBuf};

use super::{HostFile, local, naming};

const BUFFER_BYTES: usize = 256 << 10;

/// A file that is being written, through a buffer. It is discarded if a write fails, or if it is
/// dropped before [`finish`](Self::finish).
///
/// Readers may see it unfinished, unless its [`Store`](super::Store) has `atomic_create`.
#[derive(Debug)]
pub struct OutputFile(BufWriter<Unbuffered>);

#[derive(Debug)]
struct Unbuffered {
    path: PathBuf,
    /// `None` once it is finished or discarded.
    target: Option<Target>,
}

#[derive(Debug)]
enum Target {
    Local(File),
    Host(HostFile),
}

impl OutputFile {
    pub(super) fn local(file: File, path: &Path) -> Self {
        Self::new(Target::Local(file), path)
    }

    pub(super) fn remote(file: HostFile, path: &Path) -> Self {
        Self::new(Target::Host(file), path)
    }

    fn new(target: Target, path: &Path) -> Self {
        let (path, target) = (path.to_owned(), Some(target));
        Self(BufWriter::with_capacity(
            BUFFER_BYTES,
            Unbuffered { path, target },
        ))
    }

    /// Makes the file complete and durable.
    pub fn finish(mut self) -> Result<()> {
        self.0.flush()?;
        let output = self.0.get_mut();
        if let Some(Target::Local(file)) = &output.target {
            let synced = file
                .sync_all()
                .and_then(|()| local::sync_parent(&output.path));
            synced.map_err(naming("write", &output.path))?;
        }
        match output.target.take() {
            Some(Target::Local(_)) => Ok(()),
            Some(Target::Host(file)) => file.finish(),
            None => Err(output.discarded()),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.0.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.0.flush()
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        self.0.get_mut().discard();
    }
}

impl Unbuffered {
    fn discard(&mut self) {
        if let Some(Target::Local(_)) = self.target.take()
            && let Err(error) = local::unless_missing(fs::remove_file(&self.path))
        {
            log::warn!("cannot remove {}: {error}", self.path.display());
        }
    }

    fn discarded(&self) -> Error {
        naming("write", &self.path)(Error::other("an earlier write has failed"))
    }
}

impl Write for Unbuffered {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let written = match &mut self.target {
            Some(Target::Local(file)) => file.write_all(bytes).map_err(naming("write", &self.path)),
            Some(Target::Host(open)) => open.host.write(open.file, bytes),
            None => Err(self.discarded()),
        };
        // Nobody knows how many of the bytes have arrived.
        written
            .map(|()| bytes.len())
            .inspect_err(|_| self.discard())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}
