//! Totals that tasks report to the host.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::wire::{self, MetricScope, MetricUnit};

/// A total that each task keeps and the host adds up. A source lists its metrics in
/// [`METRICS`](crate::Source::METRICS), and a task counts with [`counter`](crate::TaskContext::counter).
///
/// A name holds letters, digits and underscores. A description is a few words for people, such as
/// "row groups skipped". An engine takes `bytes_read` and `bytes_written` for the sizes of a task's input
/// and output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric {
    pub(crate) name: &'static str,
    description: &'static str,
    unit: MetricUnit,
    scope: MetricScope,
}

impl Metric {
    /// A number of things.
    pub const fn count(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, MetricUnit::Count)
    }

    /// A size in bytes.
    pub const fn bytes(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, MetricUnit::Bytes)
    }

    /// A time in nanoseconds.
    pub const fn nanoseconds(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, MetricUnit::Nanoseconds)
    }

    /// Says that only readers count this, so that an engine does not show it for a write.
    pub const fn of_reads(mut self) -> Self {
        self.scope = MetricScope::Reads;
        self
    }

    /// Says that only writers count this, so that an engine does not show it for a scan.
    pub const fn of_writes(mut self) -> Self {
        self.scope = MetricScope::Writes;
        self
    }

    const fn new(name: &'static str, description: &'static str, unit: MetricUnit) -> Self {
        Self {
            name,
            description,
            unit,
            scope: MetricScope::All,
        }
    }

    pub(crate) fn encode(&self) -> wire::Metric {
        wire::Metric {
            name: self.name.into(),
            description: self.description.into(),
            unit: self.unit.into(),
            scope: self.scope.into(),
        }
    }
}

/// One task's total of one [`Metric`]. Clones share it, and any thread may use one.
#[derive(Clone, Debug, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    /// Adds to the total, with one atomic instruction.
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    /// Runs `work`, and adds the nanoseconds that it took.
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.add(start.elapsed().as_nanos() as u64);
        outcome
    }

    /// The total so far.
    pub fn total(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// The counters of one task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    /// `None` in a unit test, where there is no source to ask.
    declared: Option<&'static [Metric]>,
    by_name: Arc<Mutex<BTreeMap<&'static str, Counter>>>,
}

impl Counters {
    pub(crate) fn new(declared: &'static [Metric]) -> Self {
        Self {
            declared: Some(declared),
            by_name: Arc::default(),
        }
    }

    #[track_caller]
    pub(crate) fn get(&self, metric: &Metric) -> Counter {
        assert!(
            self.declared.is_none_or(|all| all.contains(metric)),
            "the metric '{}' is not among the source's METRICS",
            metric.name
        );
        self.lock().entry(metric.name).or_default().clone()
    }

    pub(crate) fn encode(&self) -> wire::MetricValues {
        let counters = self.lock();
        let totals = counters
            .iter()
            .map(|(&name, counter)| (name.into(), wire::saturate(counter.total())));
        wire::MetricValues {
            values: totals.collect(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<&'static str, Counter>> {
        self.by_name.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
