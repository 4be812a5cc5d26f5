//! Reading a chunk's pages before its decoder does, to learn how large a batch would be.
//!
//! Nothing in a footer bounds that: large values may come together, and a few bytes of a page can stand
//! for any number of long strings or list elements. Each page is still read and decompressed only once.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nativesource::{Context, Result, ensure};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result as CrateResult;

use super::page_size::{Accuracy, ChunkSize, PageSize};
use super::pages::{TOO_FEW_ROWS, crate_error};

/// Shared between the one who sizes batches and the decoder.
#[derive(Clone)]
pub(super) struct Lookahead(Arc<Mutex<Window>>);

struct Window {
    source: Box<dyn PageReader>,
    size: ChunkSize,
    group_rows: usize,
    /// Every page so far.
    pages: Vec<SeenPage>,
    /// The pages before this one hold no row that is still to be read.
    first: usize,
}

struct SeenPage {
    header: PageMetadata,
    /// The rows of which it holds any part.
    rows: Range<usize>,
    /// Unless it was skipped, or its rows have been read.
    contents: Option<Box<(Page, Option<PageSize>)>>,
}

impl Lookahead {
    pub fn new(source: Box<dyn PageReader>, size: ChunkSize, group_rows: usize) -> Self {
        Self(Arc::new(Mutex::new(Window {
            source,
            size,
            group_rows,
            pages: Vec::new(),
            first: 0,
        })))
    }

    /// The decoded size of ascending runs of rows. Counting stops once it passes `budget`.
    ///
    /// Rows before the runs, and those between them, cannot be read afterwards.
    pub fn bytes(&self, runs: &[Range<usize>], accuracy: Accuracy, budget: u64) -> Result<u64> {
        self.window().bytes(runs, accuracy, budget)
    }

    pub fn has_seen(&self, row: usize) -> bool {
        row < self.window().rows_seen()
    }

    /// Whether no page was skipped or let go that holds this row or a later one.
    pub fn can_read_from(&self, row: usize) -> bool {
        let window = self.window();
        let mut later = window
            .pages
            .iter()
            .rev()
            .take_while(|page| page.rows.end > row);
        later.all(|page| page.contents.is_some())
    }

    /// The pages for a decoder that skips the rows before `row`, and starts there.
    pub fn pages_from(&self, row: usize) -> Result<Box<dyn PageReader>> {
        let mut leap = None;
        if row > 0 {
            let mut window = self.window();
            window.bytes(std::slice::from_ref(&(row..row + 1)), Accuracy::Bound, 0)?;
            leap = Some(window.first);
        }
        Ok(Box::new(Feed {
            lookahead: self.clone(),
            next: 0,
            leap,
        }))
    }

    fn window(&self) -> MutexGuard<'_, Window> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Window {
    /// The rows between the runs count too if their pages are held, so the budget also bounds those.
    fn bytes(&mut self, runs: &[Range<usize>], accuracy: Accuracy, budget: u64) -> Result<u64> {
        let Some((first, last)) = runs.first().zip(runs.last()) else {
            return Ok(0);
        };
        let (mut at, mut bytes) = (self.first, 0);
        while bytes <= budget && (at < self.pages.len() || self.lacks_rows_before(last.end)?) {
            if at == self.pages.len() {
                self.advance(|rows| {
                    let next = runs.partition_point(|run| run.end <= rows.start);
                    runs.get(next).is_some_and(|run| run.start < rows.end)
                })?;
            }
            let SeenPage { rows, contents, .. } = &mut self.pages[at];
            at += 1;
            if rows.start >= last.end {
                break;
            } else if rows.end <= first.start {
                // The dictionary stays.
                contents.take_if(|_| rows.start < rows.end);
                self.first = at;
            } else if let Some((_, Some(size))) = contents.as_deref_mut() {
                let within =
                    first.start.saturating_sub(rows.start)..last.end.min(rows.end) - rows.start;
                bytes += size.bytes(within, accuracy)?;
            }
        }
        Ok(bytes)
    }

    fn rows_seen(&self) -> usize {
        self.pages.last().map_or(0, |page| page.rows.end)
    }

    /// A list may go on in the next page, unless that page is known to hold whole rows. A page after the
    /// last row is taken in too, since the footer may not say that a list has more rows than its row group.
    fn lacks_rows_before(&mut self, end: usize) -> Result<bool> {
        let seen = self.rows_seen();
        if seen != end || !self.size.is_repeated() {
            return Ok(seen < end);
        }
        let next = self.source.peek_next_page()?;
        Ok(next.is_some_and(|page| page.num_rows.is_none() || end == self.group_rows))
    }

    /// Takes in the next page. It is skipped if its rows are known without it, and are not wanted.
    fn advance(&mut self, is_wanted: impl FnOnce(&Range<usize>) -> bool) -> Result<()> {
        let header = self.source.peek_next_page()?.context(TOO_FEW_ROWS)?;
        let start = self.rows_seen();
        let count = header
            .num_rows
            .or(header.num_levels.filter(|_| !self.size.is_repeated()));
        let known = count.map(|count| start..start.saturating_add(count));
        let (rows, contents) = match known {
            Some(rows) if !rows.is_empty() && !is_wanted(&rows) => {
                self.source.skip_next_page()?;
                (rows, None)
            }
            _ => {
                let page = self.source.get_next_page()?.context(TOO_FEW_ROWS)?;
                let (rows, size) = self.measure(&page, known)?;
                (rows, Some(Box::new((page, size))))
            }
        };
        ensure!(
            rows.end <= self.group_rows,
            "it is corrupt: it has more rows than its row group"
        );
        self.pages.push(SeenPage {
            header,
            rows,
            contents,
        });
        Ok(())
    }

    fn measure(
        &mut self,
        page: &Page,
        known: Option<Range<usize>>,
    ) -> Result<(Range<usize>, Option<PageSize>)> {
        if page.is_dictionary_page() {
            ensure!(
                self.pages.is_empty(),
                "it is corrupt: a dictionary is not the first page"
            );
            self.size.set_dictionary(page);
            return Ok((0..0, None));
        }
        let rows = match known {
            Some(rows) => rows,
            None => {
                let (start, (continues, count)) = (self.rows_seen(), self.size.count_rows(page)?);
                let first = start.checked_sub(continues.into());
                first.context("it is corrupt: it starts in the middle of a row")?..start + count
            }
        };
        Ok((rows, Some(self.size.page(page)?)))
    }
}

/// A decoder's way through the pages.
struct Feed {
    lookahead: Lookahead,
    next: usize,
    /// The first data page that the decoder needs. It sees all before that as one page, and skips it.
    leap: Option<usize>,
}

impl Feed {
    /// The page to go on with, if the pages to leap over come next.
    fn leap(&self, window: &Window) -> Option<usize> {
        self.leap
            .filter(|_| !window.pages[self.next].header.is_dict)
    }
}

impl PageReader for Feed {
    fn get_next_page(&mut self) -> CrateResult<Option<Page>> {
        if self.peek_next_page()?.is_none() {
            return Ok(None);
        }
        let mut window = self.lookahead.window();
        if self.next == window.pages.len() {
            window.advance(|_| true).map_err(crate_error)?;
        }
        let contents = window.pages[self.next].contents.as_ref();
        let contents = contents.filter(|_| self.leap(&window).is_none());
        let contents = contents.context("it is corrupt: a page has other rows than it claims");
        self.next += 1;
        Ok(Some(contents.map_err(crate_error)?.0.clone()))
    }

    fn peek_next_page(&mut self) -> CrateResult<Option<PageMetadata>> {
        let mut window = self.lookahead.window();
        if let Some(first) = self.leap(&window) {
            let rows = Some(window.pages[first].rows.start);
            return Ok(Some(PageMetadata {
                num_rows: rows,
                num_levels: rows,
                is_dict: false,
            }));
        }
        match window.pages.get(self.next) {
            Some(page) => Ok(Some(page.header.clone())),
            None => window.source.peek_next_page(),
        }
    }

    fn skip_next_page(&mut self) -> CrateResult<()> {
        let mut window = self.lookahead.window();
        if let Some(first) = self.leap(&window) {
            (self.next, self.leap) = (first, None);
            return Ok(());
        }
        if self.next == window.pages.len() {
            window.advance(|_| false).map_err(crate_error)?;
        }
        self.next += 1;
        Ok(())
    }
}

impl Iterator for Feed {
    type Item = CrateResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
