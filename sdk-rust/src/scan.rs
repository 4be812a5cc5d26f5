//! Planning a batch read.

use std::collections::HashSet;

use arrow::datatypes::{Schema, SchemaRef};

use crate::predicate::Expression;
use crate::{Aggregation, Layout, ReaderFactory, Result, Source, TopN, wire};

/// A source that can be read as a batch.
///
/// Each scan has an instance of its own. The host offers it predicates, then aggregates, then an order
/// or a limit, then columns and their fields. [`plan`](Self::plan) gets what it accepted.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares the operation `scan` but does not implement `Scan`",
    label = "add `impl Scan for {Self}`, or take `.scan()` out of its `OPERATIONS`"
)]
pub trait Scan: Source {
    /// What travels to the tasks and reads the partitions.
    type Reader: ReaderFactory;

    /// Says what the readers will do with a predicate over the columns of `schema`. They must never
    /// leave out a row that matches.
    fn accept_predicate(&self, _predicate: &Expression, _schema: &Schema) -> PredicateUse {
        PredicateUse::Unused
    }

    /// Says whether batches will hold partial results in place of rows. Nothing else is offered after
    /// that. The host asks only if the source declares [`aggregates`](crate::Operations::aggregates), and
    /// if the request's predicates, which may be none, are exact and all that the query has.
    fn accept_aggregation(
        &self,
        _aggregation: &Aggregation,
        _request: &ScanRequest,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Says whether the readers will leave out rows that cannot be among the first. The host asks only if
    /// the source declares [`top_n`](crate::Operations::top_n), and with predicates as for aggregates.
    fn accept_top_n(&self, _top_n: &TopN, _request: &ScanRequest) -> Result<bool> {
        Ok(false)
    }

    /// Says whether the readers will stop early. The host cuts off any rows beyond the limit.
    fn accept_limit(&self, _limit: usize) -> bool {
        false
    }

    /// Says whether batches will hold exactly these columns, in this order. With no columns, a batch
    /// carries only a row count. If not, batches hold every column.
    fn accept_columns(&self, _columns: &Schema) -> bool {
        false
    }

    /// Says whether batches will hold exactly these columns, whose structs lack some fields. The host
    /// asks only if the source declares [`nested_fields`](crate::Operations::nested_fields).
    fn accept_fields(&self, _columns: &Schema) -> bool {
        false
    }

    /// The paths of the columns on which the readers would use
    /// [runtime filters](crate::ReadRequest::runtime_filters). By default, every top-level column.
    fn runtime_filter_columns(&self, schema: &Schema) -> Vec<Vec<String>> {
        let fields = schema.fields().iter();
        fields.map(|field| vec![field.name().clone()]).collect()
    }

    /// Estimates the size of the scan as it was negotiated. A host may ask once, before
    /// [`plan`](Self::plan).
    fn statistics(&self, _request: &ScanRequest) -> Result<Statistics> {
        Ok(Statistics::default())
    }

    /// Splits the scan into partitions. It is called once.
    fn plan(self, request: &ScanRequest) -> Result<Plan<Self::Reader>>;
}

/// Estimates with which a host chooses a plan, such as a broadcast join. `None` is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The number of rows.
    pub rows: Option<u64>,
    /// The size of those rows and columns in memory. Too much is safer than too little.
    pub bytes: Option<u64>,
}

impl Statistics {
    pub(crate) fn encode(self) -> wire::Statistics {
        wire::Statistics {
            rows: self.rows.map(wire::saturate),
            bytes: self.bytes.map(wire::saturate),
        }
    }
}

/// What a source does with a predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PredicateUse {
    /// Nothing. The predicate is left out of the [`ScanRequest`].
    Unused,
    /// It skips some rows that do not match.
    Partial,
    /// It returns only rows that match. The host checks them all the same, unless the source
    /// declares [`exact_filters`](crate::Operations::exact_filters).
    Complete,
}

/// What the host and the source agreed on. Both the planner and the readers get it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScanRequest {
    /// The columns before pruning: the user's schema, or the supported columns of the source's own.
    pub table_schema: SchemaRef,
    /// The columns of each batch. Batches may use any encoding that widens to these types.
    pub schema: SchemaRef,
    /// For each column of `schema`, its position in `table_schema`. With an aggregation, the positions of
    /// the columns that it reads.
    pub projection: Vec<usize>,
    /// The accepted predicates. A row is wanted when all of them are true for it. With
    /// [`exact_filters`](crate::Operations::exact_filters), they may name columns that `schema` lacks.
    pub predicates: Vec<Expression>,
    /// The accepted limit. It counts the rows that match.
    pub limit: Option<usize>,
    /// The accepted aggregation. `schema` then has the columns of its partial rows.
    pub aggregation: Option<Aggregation>,
    /// The accepted order, with its limit. `limit` is then `None`.
    pub top_n: Option<TopN>,
}

impl ScanRequest {
    /// A request for every row and column, for unit tests.
    pub fn new(schema: SchemaRef) -> Self {
        Self {
            projection: (0..schema.fields().len()).collect(),
            table_schema: schema.clone(),
            schema,
            predicates: Vec::new(),
            limit: None,
            aggregation: None,
            top_n: None,
        }
    }

    /// The same request for the partial rows of an aggregation.
    pub fn aggregated(mut self, aggregation: Aggregation) -> Result<Self> {
        self.schema = aggregation.schema(&self.table_schema)?.into();
        let read: HashSet<_> = aggregation.columns().map(|path| &path[0]).collect();
        let fields = self.table_schema.fields();
        self.projection = (0..fields.len())
            .filter(|&position| read.contains(fields[position].name()))
            .collect();
        self.aggregation = Some(aggregation);
        Ok(self)
    }
}

/// The partitions of a read, and what reads them.
#[non_exhaustive]
pub struct Plan<R: ReaderFactory> {
    /// What all partitions share.
    pub reader: R,
    /// One for each task, in the order of their rows.
    pub partitions: Vec<R::Partition>,
    /// What is known of the partitions. A host gets it only for a scan of a source that declares
    /// [`partition_attributes`](crate::Operations::partition_attributes).
    pub layout: Layout,
}

impl<R: ReaderFactory> Plan<R> {
    /// A plan in which a copy of `reader` reads each of `partitions`.
    pub fn new(reader: R, partitions: impl IntoIterator<Item = R::Partition>) -> Self {
        Self {
            reader,
            partitions: partitions.into_iter().collect(),
            layout: Layout::default(),
        }
    }

    /// The same plan, with this layout.
    #[must_use]
    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }
}
