//! A host in miniature.

use std::path::Path;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use memory_files::MemoryFiles;
use nativesource::predicate::{Comparison, Expression, KeySet, Keys, Literal, RuntimeFilters};
use nativesource::schema::{declared_field, plain_field};
use nativesource::*;
use spark_datasource_native_parquet::NativeParquet;

#[derive(Clone, Default)]
pub struct Query {
    options: Vec<(String, String)>,
    schema: Option<SchemaRef>,
    predicates: Vec<Expression>,
    limit: Option<usize>,
    runtime_filters: RuntimeFilters,
    aggregation: Option<Aggregation>,
    top_n: Option<TopN>,
    /// The columns with pruned structs.
    pruned: Option<SchemaRef>,
    spark_version: &'static str,
    arrow_types: bool,
    projection: Option<Vec<usize>>,
    threads: Option<usize>,
    /// All partitions count into it.
    task: TaskContext,
}

pub fn query(path: impl AsRef<Path>) -> Query {
    Query::default().option("path", path.as_ref().to_str().unwrap())
}

impl Query {
    pub fn option(mut self, key: &str, value: &str) -> Self {
        self.options.push((key.into(), value.into()));
        self
    }

    pub fn in_spark(mut self) -> Self {
        self.spark_version = "4.2.0";
        self
    }

    /// Locations are those of this store.
    pub fn on(mut self, store: &MemoryFiles) -> Self {
        self.task = TaskContext::default().with_files(store.files());
        self
    }

    pub fn task(&self) -> TaskContext {
        self.task.clone()
    }

    pub fn with_arrow_types(mut self) -> Self {
        self.arrow_types = true;
        self
    }

    pub fn columns(self, columns: &[(&str, DataType)]) -> Self {
        let fields = columns
            .iter()
            .map(|(name, t)| Field::new(*name, t.clone(), true));
        self.fields(fields.collect())
    }

    pub fn fields(mut self, fields: Vec<Field>) -> Self {
        self.schema = Some(Arc::new(Schema::new(fields)));
        self
    }

    pub fn filter(mut self, predicate: Expression) -> Self {
        self.predicates.push(predicate);
        self
    }

    pub fn limit(mut self, limit: usize) -> Self {
        self.limit = Some(limit);
        self
    }

    pub fn keys(mut self, column: &str, keys: Keys) -> Self {
        self.runtime_filters
            .key_sets
            .push(KeySet::new(path(column), keys));
        self
    }

    pub fn hint(mut self, predicate: Expression) -> Self {
        self.runtime_filters.predicates.push(predicate);
        self
    }

    pub fn aggregate(mut self, group_by: &[&str], aggregates: &[Aggregate]) -> Self {
        self.aggregation = Some(Aggregation {
            group_by: group_by.iter().copied().map(path).collect(),
            aggregates: aggregates.into(),
        });
        self
    }

    pub fn first(mut self, limit: usize, order: &[SortKey]) -> Self {
        let order = order.into();
        self.top_n = Some(TopN { order, limit });
        self
    }

    /// Whether the source takes the aggregates or the order.
    pub fn is_accepted(&self) -> bool {
        let (source, plain) = (
            self.open().unwrap(),
            ScanRequest::new(self.schema().unwrap()),
        );
        match (&self.aggregation, &self.top_n) {
            (Some(aggregation), _) => source.accept_aggregation(aggregation, &plain).unwrap(),
            (_, top_n) => source
                .accept_top_n(top_n.as_ref().unwrap(), &plain)
                .unwrap(),
        }
    }

    pub fn prune(mut self, fields: Vec<Field>) -> Self {
        self.pruned = Some(Arc::new(Schema::new(fields)));
        self
    }

    /// As a host gets it that has asked for statistics.
    pub fn layout(&self) -> Layout {
        let (source, request) = (self.open().unwrap(), self.request().unwrap());
        source.statistics(&request).unwrap();
        source.plan(&request).unwrap().layout
    }

    pub fn select(mut self, projection: &[usize]) -> Self {
        self.projection = Some(projection.into());
        self
    }

    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    pub fn metric(&self, name: &'static str) -> u64 {
        self.task.counter(&Metric::count(name, "")).total()
    }

    pub fn statistics(&self) -> Statistics {
        self.open()
            .unwrap()
            .statistics(&self.request().unwrap())
            .unwrap()
    }

    /// The batches of a range of one file, as a file format reads them.
    pub fn range(&self, path: &Path, start: u64, length: u64) -> Result<Vec<RecordBatch>> {
        self.range_reader(path, start, length)?.collect()
    }

    pub fn range_reader(
        &self,
        path: &Path,
        start: u64,
        length: u64,
    ) -> Result<impl Batches + use<>> {
        let (path, request) = (path.into(), self.request()?);
        let readers = self.open()?.plan_file_reads(&request)?;
        let range = FileRange {
            path,
            start,
            length,
        };
        readers.read(range, self.read_request(request))
    }

    fn read_request(&self, scan: ScanRequest) -> ReadRequest {
        let mut request = ReadRequest::new(scan, self.task.clone());
        request.threads = self.threads.unwrap_or(1);
        request.runtime_filters = self.runtime_filters.clone();
        request
    }

    fn request(&self) -> Result<ScanRequest> {
        let mut request = ScanRequest::new(self.schema()?);
        (request.predicates, request.limit) = (self.predicates.clone(), self.limit);
        if let Some(projection) = &self.projection {
            request.schema = request.table_schema.project(projection)?.into();
            request.projection = projection.clone();
        }
        request.schema = self.pruned.clone().unwrap_or(request.schema);
        request.top_n = self.top_n.clone();
        match &self.aggregation {
            Some(aggregation) => request.aggregated(aggregation.clone()),
            None => Ok(request),
        }
    }

    pub fn open(&self) -> Result<NativeParquet> {
        let options: Options = self.options.iter().cloned().collect();
        let options = options.with_arrow_types(self.arrow_types);
        let options = options.with_files(self.task.files().clone());
        NativeParquet::open(&options.with_spark_version(self.spark_version))
    }

    /// The user's schema, or the supported columns of the source's.
    pub fn schema(&self) -> Result<SchemaRef> {
        if let Some(schema) = &self.schema {
            return Ok(schema.clone());
        }
        let own = self.open()?.schema()?.unwrap();
        let fields = own
            .fields()
            .iter()
            .filter_map(|field| match self.arrow_types {
                true => plain_field(field),
                false => declared_field(field),
            });
        Ok(Arc::new(Schema::new(fields.collect::<Vec<_>>())))
    }

    /// A reader of each partition, which does not start before it is taken.
    pub fn readers(&self) -> Result<impl Iterator<Item = Result<impl Batches + use<>>> + use<>> {
        let request = self.request()?;
        self.readers_of(self.open()?, request)
    }

    pub fn readers_of(
        &self,
        source: NativeParquet,
        scan: ScanRequest,
    ) -> Result<impl Iterator<Item = Result<impl Batches + use<>>> + use<>> {
        let plan = source.plan(&scan)?;
        let request = self.read_request(scan);
        let (reader, partitions) = (plan.reader, plan.partitions.into_iter());
        Ok(partitions.map(move |partition| reader.clone().read(partition, request.clone())))
    }

    /// The batches of each partition, fully validated.
    pub fn partitions(&self) -> Result<Vec<Vec<RecordBatch>>> {
        let mut partitions = Vec::new();
        for reader in self.readers()? {
            let batches = reader?.collect::<Result<Vec<_>>>()?;
            for column in batches.iter().flat_map(RecordBatch::columns) {
                column.to_data().validate_full().unwrap();
            }
            partitions.push(batches);
        }
        Ok(partitions)
    }

    pub fn batch(&self) -> RecordBatch {
        concat_batches(
            &self.request().unwrap().schema,
            &self.partitions().unwrap().concat(),
        )
        .unwrap()
    }

    /// Each row as its values with `|` between them.
    pub fn rows(&self) -> Vec<String> {
        let batch = self.batch();
        let options = FormatOptions::new().with_null("null");
        let formatter = |column| ArrayFormatter::try_new(column, &options).unwrap();
        let columns: Vec<_> = batch
            .columns()
            .iter()
            .map(|c| formatter(c.as_ref()))
            .collect();
        let row = |row| Vec::from_iter(columns.iter().map(|c| c.value(row).to_string())).join("|");
        (0..batch.num_rows()).map(row).collect()
    }

    #[track_caller]
    pub fn fails_with(&self, expected: &str) {
        let message = format!("{:#}", self.partitions().expect_err(expected));
        assert!(message.contains(expected), "{message}");
    }
}

pub fn path(name: &str) -> Vec<String> {
    name.split('.').map(String::from).collect()
}

pub fn column(name: &str) -> Box<Expression> {
    Expression::Column(path(name)).into()
}

pub fn compare(name: &str, comparison: Comparison, literal: Literal) -> Expression {
    Expression::Compare(
        comparison,
        column(name),
        Expression::Literal(literal).into(),
    )
}
