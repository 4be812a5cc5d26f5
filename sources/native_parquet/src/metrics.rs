//! What tasks count.

use nativesource::{Counter, Metric, TaskContext};

const BYTES_READ: Metric = Metric::bytes("bytes_read", "bytes read from files").of_reads();
const ROWS_GIVEN: Metric = Metric::count("rows_given", "rows given by the library").of_reads();
const ROWS_RULED_OUT: Metric =
    Metric::count("rows_ruled_out", "rows ruled out by filters").of_reads();
const FILES_SKIPPED: Metric =
    Metric::count("files_skipped", "files skipped by runtime filters").of_reads();
const ROW_GROUPS_READ: Metric = Metric::count("row_groups_read", "row groups read").of_reads();
const ROW_GROUPS_SKIPPED: Metric =
    Metric::count("row_groups_skipped", "row groups skipped").of_reads();
const BLOOM_FILTER_SKIPS: Metric =
    Metric::count("bloom_filter_skips", "row groups skipped by bloom filters").of_reads();
const ROW_GROUPS_SUMMARIZED: Metric =
    Metric::count("row_groups_summarized", "row groups answered from footers").of_reads();
const PAGES_SKIPPED: Metric =
    Metric::count("pages_skipped", "pages of filter columns skipped").of_reads();
const CORRUPT_FILES: Metric = Metric::count("corrupt_files", "corrupt files skipped").of_reads();
const BYTES_WRITTEN: Metric = Metric::bytes("bytes_written", "bytes written to files").of_writes();
const ROW_GROUPS_WRITTEN: Metric =
    Metric::count("row_groups_written", "row groups written").of_writes();

pub(crate) const ALL: &[Metric] = &[
    BYTES_READ,
    ROWS_GIVEN,
    ROWS_RULED_OUT,
    FILES_SKIPPED,
    ROW_GROUPS_READ,
    ROW_GROUPS_SKIPPED,
    BLOOM_FILTER_SKIPS,
    ROW_GROUPS_SUMMARIZED,
    PAGES_SKIPPED,
    CORRUPT_FILES,
    BYTES_WRITTEN,
    ROW_GROUPS_WRITTEN,
];

#[derive(Clone)]
pub(crate) struct ReadCounters {
    pub bytes: Counter,
    pub rows_given: Counter,
    pub rows_ruled_out: Counter,
    pub files_skipped: Counter,
    pub row_groups: Counter,
    pub row_groups_skipped: Counter,
    pub bloom_filter_skips: Counter,
    pub row_groups_summarized: Counter,
    pub pages_skipped: Counter,
    pub corrupt_files: Counter,
}

impl ReadCounters {
    pub fn of(task: &TaskContext) -> Self {
        Self {
            bytes: task.counter(&BYTES_READ),
            rows_given: task.counter(&ROWS_GIVEN),
            rows_ruled_out: task.counter(&ROWS_RULED_OUT),
            files_skipped: task.counter(&FILES_SKIPPED),
            row_groups: task.counter(&ROW_GROUPS_READ),
            row_groups_skipped: task.counter(&ROW_GROUPS_SKIPPED),
            bloom_filter_skips: task.counter(&BLOOM_FILTER_SKIPS),
            row_groups_summarized: task.counter(&ROW_GROUPS_SUMMARIZED),
            pages_skipped: task.counter(&PAGES_SKIPPED),
            corrupt_files: task.counter(&CORRUPT_FILES),
        }
    }
}

#[derive(Default)]
pub(crate) struct WriteCounters {
    pub bytes: Counter,
    pub row_groups: Counter,
}

impl WriteCounters {
    pub fn of(task: &TaskContext) -> Self {
        Self {
            bytes: task.counter(&BYTES_WRITTEN),
            row_groups: task.counter(&ROW_GROUPS_WRITTEN),
        }
    }
}
