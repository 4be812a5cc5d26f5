//! Reading a chunk's pages before its decoder does, to learn how large a batch would be.
//!
//! Nothing in a footer bounds that: large values may come together, and a few bytes of a page can stand
//! for any number of long strings or list elements. Each page is still read and decompressed only once.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

use nativesource::{Context, Result, ensure};
use parquet::column::page::Page;

use super::page_size::{Accuracy, ChunkSize, PageSize};
use super::pages::{Pages, TOO_FEW_ROWS};

pub(super) struct Lookahead(RefCell<Window>);

struct Window {
    source: Pages,
    size: ChunkSize,
    group_rows: usize,
    /// How many rows start in the pages so far.
    rows_seen: usize,
    has_seen_pages: bool,
    /// Until the decoder takes it.
    dictionary: Option<Page>,
    /// Those that were not skipped, and may hold rows that are still to be read.
    pages: VecDeque<HeldPage>,
}

struct HeldPage {
    /// The rows of which it holds any part.
    rows: Range<usize>,
    size: PageSize,
    /// Until the decoder takes it.
    page: Option<Page>,
}

impl Lookahead {
    pub fn new(source: Pages, size: ChunkSize, group_rows: usize) -> Self {
        Self(RefCell::new(Window {
            source,
            size,
            group_rows,
            rows_seen: 0,
            has_seen_pages: false,
            dictionary: None,
            pages: VecDeque::new(),
        }))
    }

    /// The decoded size of ascending runs of rows. Counting stops once it passes `budget`.
    ///
    /// Rows before the runs, and those between them, cannot be read afterwards. The latter count too if
    /// their pages are held, so the budget also bounds those.
    pub fn bytes(&self, runs: &[Range<usize>], accuracy: Accuracy, budget: u64) -> Result<u64> {
        let Some((first, last)) = runs.first().zip(runs.last()) else {
            return Ok(0);
        };
        let window = &mut *self.0.borrow_mut();
        window.pages.retain(|held| held.rows.end > first.start);
        let (mut at, mut bytes) = (0, 0);
        while bytes <= budget && (at < window.pages.len() || window.hold_next(runs)?) {
            let HeldPage { rows, size, .. } = &mut window.pages[at];
            if rows.start >= last.end {
                break;
            }
            let start = first.start.saturating_sub(rows.start);
            bytes += size.bytes(start..last.end.min(rows.end) - rows.start, accuracy)?;
            at += 1;
        }
        Ok(bytes)
    }

    /// The next page that the run needs, with the rows that start in it. Earlier pages are let go.
    pub fn next_page(&mut self, run: &Range<usize>) -> Result<Option<(Page, Range<usize>)>> {
        let window = self.0.get_mut();
        let is_passed = |held: &HeldPage| held.page.is_none() || held.rows.end <= run.start;
        while window.pages.front().is_some_and(is_passed) {
            window.pages.pop_front();
        }
        if window.pages.is_empty() {
            window.hold_next(std::slice::from_ref(run))?;
        }
        let next = window.pages.front_mut();
        let Some(held) = next.filter(|held| held.rows.start < run.end) else {
            return Ok(None);
        };
        let new_rows = held.rows.end - held.size.new_rows..held.rows.end;
        let page = window.dictionary.take().or_else(|| held.page.take());
        Ok(page.map(|page| (page, new_rows)))
    }
}

impl Window {
    /// Takes in pages until one is held, or the runs need no more.
    fn hold_next(&mut self, runs: &[Range<usize>]) -> Result<bool> {
        let held = self.pages.len();
        while self.pages.len() == held && self.lacks_rows_before(runs[runs.len() - 1].end)? {
            self.take_in(runs)?;
            self.has_seen_pages = true;
            ensure!(
                self.rows_seen <= self.group_rows,
                "it is corrupt: it has more rows than its row group"
            );
        }
        Ok(self.pages.len() > held)
    }

    /// A list may go on in the next page, unless that page is known to hold whole rows. A page after the
    /// last row is taken in too, since the footer may not say that a list has more rows than its row group.
    fn lacks_rows_before(&mut self, end: usize) -> Result<bool> {
        if self.rows_seen != end || !self.size.is_repeated() {
            return Ok(self.rows_seen < end);
        }
        let next = self.source.peek_rows()?;
        Ok(next.is_some_and(|rows| rows.is_none() || end == self.group_rows))
    }

    /// The next page is skipped if its rows are known without it, and are not among the runs.
    fn take_in(&mut self, runs: &[Range<usize>]) -> Result<()> {
        let (start, claimed) = (
            self.rows_seen,
            self.source.peek_rows()?.context(TOO_FEW_ROWS)?,
        );
        let next_run = runs.get(runs.partition_point(|run| run.end <= start));
        if let Some(end) = claimed.map(|rows| start.saturating_add(rows))
            && end > start
            && next_run.is_none_or(|run| run.start >= end)
        {
            self.rows_seen = end;
            self.source.skip();
            return Ok(());
        }
        let page = self.source.read()?.context(TOO_FEW_ROWS)?;
        if page.is_dictionary_page() {
            ensure!(
                !self.has_seen_pages,
                "it is corrupt: a dictionary is not the first page"
            );
            self.size.set_dictionary(&page);
            self.dictionary = Some(page);
            return Ok(());
        }
        let size = self.size.page(&page)?;
        ensure!(
            claimed.is_none_or(|rows| rows == size.new_rows && !size.continues),
            "it is corrupt: a page has other rows than it claims"
        );
        let first = start.checked_sub(size.continues.into());
        self.rows_seen += size.new_rows;
        let rows =
            first.context("it is corrupt: it starts in the middle of a row")?..self.rows_seen;
        if !rows.is_empty() && rows.end > runs[0].start {
            let page = Some(page);
            self.pages.push_back(HeldPage { rows, size, page });
        }
        Ok(())
    }
}
