//! The files that a reader has yet to read.

use std::collections::VecDeque;
use std::sync::Arc;

use file_listing::{Background, InputFile, REQUESTS_AT_ONCE, cannot_read};
use nativesource::files::{Files, is_location};
use nativesource::{Context, Result};

use crate::framing;
use crate::layout::Layout;
use crate::reader::Entry;
use crate::records::Records;

/// Opens files in their order. The next ones of a store are fetched meanwhile, which takes little
/// memory, because only small files share a partition.
pub struct Queue {
    opener: Opener,
    waiting: VecDeque<(Entry, Option<Background<Result<Records>>>)>,
}

#[derive(Clone)]
pub struct Opener {
    pub store: Files,
    pub layout: Arc<Layout>,
    pub verify_checksums: bool,
}

impl Queue {
    pub fn new(opener: Opener, files: Vec<Entry>) -> Self {
        let waiting = files.into_iter().map(|file| (file, None)).collect();
        Self { opener, waiting }
    }

    /// The next file with its records, if it `fits`.
    pub fn next_if(&mut self, fits: impl Fn(&Entry) -> bool) -> Result<Option<(Entry, Records)>> {
        let next = self.waiting.front().filter(|(file, _)| fits(file));
        let Some((file, started)) = next.is_some().then(|| self.waiting.pop_front()).flatten()
        else {
            return Ok(None);
        };
        for (later, started) in self.waiting.iter_mut().take(REQUESTS_AT_ONCE - 1) {
            if started.is_none() && is_location(&later.path) {
                let (opener, later) = (self.opener.clone(), later.clone());
                *started = Some(Background::start(move || opener.open(&later)));
            }
        }
        let records = started.map_or_else(|| self.opener.open(&file), Background::wait);
        let records = records.with_context(|| cannot_read(&file.path))?;
        Ok(Some((file, records)))
    }
}

impl Opener {
    fn open(&self, file: &Entry) -> Result<Records> {
        let input = InputFile::open(&self.store, &file.path, file.version.as_ref())?;
        let input = input.verified_if(self.verify_checksums, &file.path)?;
        input.read_ahead(0..input.size());
        input.fetch()?;
        framing::check(&input, &self.layout)?;
        Ok(Records::new(&input, self.layout.settings.framing))
    }
}
