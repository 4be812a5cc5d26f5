//! A connection, and the statements that run on it.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use adbc_core::options::{OptionDatabase, OptionStatement};
use adbc_core::{Connection, Database, Driver, Optionable, Statement};
use adbc_driver_manager::{ManagedConnection, ManagedStatement};
use nativesource::anyhow::anyhow;
use nativesource::arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchReader};
use nativesource::arrow::compute::{cast, concat_batches};
use nativesource::arrow::datatypes::DataType;
use nativesource::{Context, Options, Result, TaskContext};

use crate::dialect::Dialect;
use crate::driver;
use crate::settings::Settings;

const CANCELLATION_POLL: Duration = Duration::from_millis(50);

pub struct Session {
    pub connection: ManagedConnection,
    dialect: Dialect,
}

impl Session {
    pub fn open(settings: &Settings, secrets: &Options) -> Result<Self> {
        let dialect = settings.dialect;
        let uri = secrets.require("uri")?;
        let login = dialect.login(uri, settings.username.as_deref(), secrets.get("password"))?;
        let mut driver = driver::load(&settings.driver)?;
        let options = login.options.iter();
        let options =
            options.map(|(key, value)| (OptionDatabase::from(*key), value.as_str().into()));
        let connection = driver
            .new_database_with_opts(options)
            .and_then(|database| database.new_connection())
            .map_err(|error| anyhow!("cannot connect: {}", login.redact(error.message, uri)))?;
        let mut session = Self {
            connection,
            dialect,
        };
        for sql in dialect.preamble() {
            session.run(sql)?;
        }
        Ok(session)
    }

    /// Runs a statement that gives no rows.
    pub fn run(&mut self, sql: &str) -> Result<()> {
        self.statement(sql, Vec::new())?
            .execute_update()
            .map_err(message)?;
        Ok(())
    }

    /// The whole result of a small query.
    pub fn fetch(&mut self, sql: &str, values: Vec<ArrayRef>) -> Result<RecordBatch> {
        let mut statement = self.statement(sql, values)?;
        let batches = statement.execute().map_err(message)?;
        let schema = batches.schema();
        Ok(concat_batches(
            &schema,
            &batches.collect::<Result<Vec<_>, _>>()?,
        )?)
    }

    /// The columns of a small query as text, with an empty one for a null.
    pub fn texts(&mut self, sql: &str) -> Result<Vec<Vec<String>>> {
        let texts = |column: &ArrayRef| {
            let column = cast(column, &DataType::Utf8)?;
            let values = column.as_string::<i32>().iter();
            Ok(values.map(|it| it.unwrap_or_default().into()).collect())
        };
        self.fetch(sql, Vec::new())?
            .columns()
            .iter()
            .map(texts)
            .collect()
    }

    /// The one value of a query, as text.
    pub fn text(&mut self, sql: &str) -> Result<String> {
        let value = self.texts(sql)?.into_iter().flatten().next();
        value.context("the database gave no answer")
    }

    /// Starts a query that is cancelled when its task is.
    pub fn stream(
        mut self,
        sql: &str,
        values: Vec<ArrayRef>,
        task: &TaskContext,
    ) -> Result<Cursor> {
        let mut statement = self.statement(sql, values)?;
        if let Some((key, value)) = self.dialect.batch_size() {
            let key = OptionStatement::Other(key.into());
            statement.set_option(key, value.into()).map_err(message)?;
        }
        let watch = Watch::start(&statement, task.clone())?;
        let batches = statement.execute().map_err(message)?;
        Ok(Cursor {
            _watch: watch,
            batches,
            statement,
            ended: false,
        })
    }

    fn statement(&mut self, sql: &str, values: Vec<ArrayRef>) -> Result<ManagedStatement> {
        let mut statement = self.connection.new_statement().map_err(message)?;
        statement.set_sql_query(sql).map_err(message)?;
        if !values.is_empty() {
            let named = (1..)
                .zip(values)
                .map(|(number, value): (usize, _)| (number.to_string(), value));
            statement
                .bind(RecordBatch::try_from_iter(named)?)
                .map_err(message)?;
        }
        Ok(statement)
    }
}

/// Leaves out the driver's codes, which its message repeats.
pub fn message(error: adbc_core::error::Error) -> nativesource::Error {
    anyhow!("{}", error.message.trim_end())
}

/// The batches of a running query. Its statement keeps the connection open, and outlives them.
pub struct Cursor {
    _watch: Watch,
    batches: Box<dyn RecordBatchReader + Send>,
    statement: ManagedStatement,
    ended: bool,
}

impl Iterator for Cursor {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.batches.next();
        self.ended = !matches!(batch, Some(Ok(_)));
        Some(batch?.map_err(Into::into))
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        if !self.ended {
            // Closing the connection is all that is left for a driver that cannot cancel.
            let _ = self.statement.get_cancel_handle().try_cancel();
        }
    }
}

/// A thread that cancels a statement while the task's own thread waits in the driver.
struct Watch(Option<(Sender<()>, JoinHandle<()>)>);

impl Watch {
    fn start(statement: &ManagedStatement, task: TaskContext) -> Result<Self> {
        let statement = statement.get_cancel_handle();
        let (running, stopped) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("native_adbc-cancel".into())
            .spawn(move || {
                // A request that reaches the database before the statement does is lost, so it is repeated.
                while stopped.recv_timeout(CANCELLATION_POLL) == Err(RecvTimeoutError::Timeout) {
                    if task.is_cancelled() {
                        let _ = statement.try_cancel();
                    }
                }
            })?;
        Ok(Self(Some((running, thread))))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.0.take() {
            drop(running);
            let _ = thread.join();
        }
    }
}
