//! The source `native_adbc`, which docs/native-adbc.md describes.

mod catalog;
mod condition;
mod dialect;
mod driver;
mod partitions;
mod reader;
mod select;
mod session;
mod settings;
mod table;
mod values;

use std::cell::OnceCell;

use nativesource::arrow::datatypes::{Schema, SchemaRef};
use nativesource::predicate::Expression;
use nativesource::*;

use condition::Conditions;
use dialect::Dialect;
use reader::{ROWS_FETCHED, Reader};
use session::Session;
use settings::Settings;
use table::Table;

export!(Adbc);

struct Adbc {
    settings: Settings,
    /// With the secrets, which `settings` lacks.
    options: Options,
    described: OnceCell<(Table, SchemaRef)>,
}

impl Adbc {
    /// Each question has a connection of its own, so an idle source holds no lock.
    fn session(&self) -> Result<Session> {
        Session::open(&self.settings, &self.options)
    }

    fn described(&self) -> Result<&(Table, SchemaRef)> {
        if let Some(described) = self.described.get() {
            return Ok(described);
        }
        let described = Table::describe(&self.settings, &mut self.session()?)?;
        Ok(self.described.get_or_init(|| described))
    }

    /// The table, as a host sees it that asks for these types.
    fn table(&self, asked: &Schema) -> Result<Table> {
        Ok(self.described()?.0.read_as(asked))
    }
}

impl Source for Adbc {
    const NAME: &str = "native_adbc";
    const OPERATIONS: Operations<Self> = Operations::new()
        .scan()
        .catalog()
        .arrow_types()
        .exact_filters()
        .aggregates()
        .top_n()
        .runtime_filters();
    const METRICS: &[Metric] = &[ROWS_FETCHED];
    const SECRET_OPTIONS: &[&str] = &["password", "uri"];

    fn open(options: &Options) -> Result<Self> {
        Ok(Self {
            settings: Settings::new(options)?,
            options: options.clone(),
            described: OnceCell::new(),
        })
    }

    fn schema(&self) -> Result<Option<SchemaRef>> {
        Ok(Some(self.described()?.1.clone()))
    }

    fn supports(&self, capability: Capability) -> bool {
        match capability {
            Capability::Catalog => self.settings.relation.is_none(),
            Capability::Aggregates | Capability::TopN | Capability::RuntimeFilters => {
                !matches!(self.settings.dialect, Dialect::Other { .. })
            }
            _ => true,
        }
    }
}

impl Scan for Adbc {
    type Reader = Reader;

    /// If the table cannot be described, planning says why.
    fn accept_predicate(&self, predicate: &Expression, schema: &Schema) -> PredicateUse {
        match self.table(schema) {
            Ok(table) if Conditions::new(&table).add(predicate) => PredicateUse::Complete,
            _ => PredicateUse::Unused,
        }
    }

    fn accept_aggregation(&self, aggregation: &Aggregation, request: &ScanRequest) -> Result<bool> {
        let table = self.table(&request.table_schema)?;
        Ok(select::aggregates(&table, aggregation).is_some())
    }

    fn accept_top_n(&self, top_n: &TopN, request: &ScanRequest) -> Result<bool> {
        let table = self.table(&request.table_schema)?;
        Ok(select::order(&table, &top_n.order).is_some())
    }

    fn accept_limit(&self, _: usize) -> bool {
        !matches!(self.settings.dialect, Dialect::Other { .. })
    }

    fn accept_columns(&self, _: &Schema) -> bool {
        true
    }

    fn runtime_filter_columns(&self, schema: &Schema) -> Vec<Vec<String>> {
        let columns = self.table(schema).map(|table| table.columns);
        (columns.into_iter().flatten())
            .filter(|column| column.kind.is_some() && schema.index_of(&column.name).is_ok())
            .map(|column| vec![column.name])
            .collect()
    }

    fn plan(self, request: &ScanRequest) -> Result<Plan<Reader>> {
        let table = self.table(&request.table_schema)?;
        let ranges = partitions::plan(&self.settings, &table, &self.options)?;
        let settings = self.settings;
        Ok(Plan::new(Reader { settings, table }, ranges))
    }
}
