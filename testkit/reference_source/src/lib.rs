//! The source `reference`, which README.md describes.

mod aggregate;
mod catalog;
mod fields;
mod order;
mod settings;
mod table;

use std::slice;

use nativesource::arrow::array::RecordBatch;
use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::predicate::{Expression, Filter};
use nativesource::*;
use serde::{Deserialize, Serialize};

use settings::{Fault, Settings};

export!(Reference);

const ROWS_SENT: Metric = Metric::count("rows_sent", "rows sent");

#[derive(Serialize, Deserialize)]
struct Reference(Settings);

impl Source for Reference {
    const NAME: &str = "reference";
    const OPERATIONS: Operations<Self> = Operations::new()
        .scan()
        .arrow_types()
        .exact_filters()
        .nested_fields()
        .aggregates()
        .top_n()
        .runtime_filters()
        .partition_attributes()
        .catalog();
    const METRICS: &[Metric] = &[ROWS_SENT];
    const SECRET_OPTIONS: &[&str] = &["password"];

    fn open(options: &Options) -> Result<Self> {
        Settings::new(options).map(Self)
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(Some(table::open(&self.0)?.schema()))
    }

    fn supports(&self, capability: Capability) -> bool {
        match capability {
            Capability::Catalog => self.0.takes("catalog") && self.0.path.is_dir(),
            Capability::NestedFields => self.0.takes("fields"),
            Capability::Aggregates => self.0.takes("aggregates"),
            Capability::TopN => self.0.takes("top_n"),
            Capability::RuntimeFilters => self.0.takes("runtime_filters"),
            Capability::PartitionAttributes => self.0.takes("attributes"),
            _ => true,
        }
    }
}

impl Scan for Reference {
    type Reader = Self;

    fn accept_predicate(&self, predicate: &Expression, schema: &Schema) -> PredicateUse {
        match Filter::new(slice::from_ref(predicate), schema) {
            Ok(_) if self.0.takes("filters") => PredicateUse::Complete,
            _ => PredicateUse::Unused,
        }
    }

    fn accept_aggregation(&self, _: &Aggregation, _: &ScanRequest) -> Result<bool> {
        Ok(true)
    }

    fn accept_top_n(&self, _: &TopN, _: &ScanRequest) -> Result<bool> {
        Ok(true)
    }

    fn accept_limit(&self, _: usize) -> bool {
        self.0.takes("limit")
    }

    fn accept_columns(&self, _: &Schema) -> bool {
        self.0.takes("columns")
    }

    fn accept_fields(&self, _: &Schema) -> bool {
        true
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<Self>> {
        let partitions = table::partitions(&self.0, &request.table_schema)?;
        let layout = table::layout(&self.0, &partitions)?;
        Ok(Plan::new(self, 0..partitions.len()).with_layout(layout))
    }
}

impl ReaderFactory for Reference {
    type Partition = usize;

    fn read(self, index: usize, request: ReadRequest) -> Result<impl Batches> {
        self.0.authenticate(request.task.secrets())?;
        let scan = &request.scan;
        let rows = table::partitions(&self.0, &scan.table_schema)?.swap_remove(index);
        let rows = Filter::new(&scan.predicates, &scan.table_schema)?.apply(&rows)?;
        let batch = match &scan.aggregation {
            Some(aggregation) => {
                aggregate::partial_rows(&self.0, aggregation, &rows, &scan.schema)?
            }
            None => self.select(rows, &request)?,
        };
        request
            .task
            .counter(&ROWS_SENT)
            .add(batch.num_rows() as u64);
        Ok(std::iter::once(Ok(batch)))
    }
}

impl Reference {
    fn select(&self, mut rows: RecordBatch, request: &ReadRequest) -> Result<RecordBatch> {
        let (scan, hints) = (&request.scan, &request.runtime_filters);
        if let Some(top_n) = &scan.top_n {
            let mut order = top_n.order.clone();
            for key in &mut order {
                key.nulls_first ^= self.0.has(Fault::NullOrder);
            }
            let mut first = order::sorted(&rows, &order)?;
            first.truncate(top_n.limit);
            // The partition keeps the order that its layout claims.
            first.sort_unstable();
            rows = table::take(&rows, &first)?;
        }
        let rows = rows.slice(0, rows.num_rows().min(scan.limit.unwrap_or(usize::MAX)));
        let rows = fields::select(&self.0, &rows.project(&scan.projection)?, &scan.schema)?;
        let rows = Filter::new(&[], &scan.schema)?
            .with_hints(hints, &scan.schema)
            .apply(&rows)?;
        let hinted = !hints.predicates.is_empty() || !hints.key_sets.is_empty();
        let lost = usize::from(hinted && self.0.has(Fault::HintsDropRow)).min(rows.num_rows());
        Ok(rows.slice(lost, rows.num_rows() - lost))
    }
}
