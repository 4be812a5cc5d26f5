//! A set of files as one table: its options, its files and its schema.

mod estimate;
mod layout;
mod plan;
mod reader;
mod watched;

use std::sync::OnceLock;

use arrow::datatypes::SchemaRef;
use file_listing::{DataFile, DirectoryColumns, Finder, Keys, Listing, Selection, cannot_read};
use nativesource::{Aggregation, Context, Options, Result, ScanRequest, Statistics, TopN, ensure};

use crate::format::{self, Constants, Decoder, FileRef, Opener};
use crate::settings::{self, Case, InferenceSettings, ReadSettings};
pub(crate) use plan::plan;
pub use reader::TableReader;
pub(crate) use watched::WatchedRange;

pub(crate) const OPTIONS: &[&str] = &["partitionBytes"];

pub(crate) struct Table {
    finder: Finder,
    selection: Selection,
    settings: ReadSettings,
    inference: InferenceSettings,
    partition_bytes: Option<usize>,
    listing: Listing,
    opener: Opener,
    /// The size of the scan, if the host has asked for it.
    estimate: OnceLock<Statistics>,
}

impl Table {
    pub fn list(options: &Options) -> Result<Self> {
        let finder = Finder::new(options)?;
        let selection = match options.spark_version() {
            Some(_) => Selection::Spark,
            None => Selection::NotEmpty,
        };
        Ok(Self {
            settings: ReadSettings::parse(options)?,
            inference: InferenceSettings::parse(options)?,
            partition_bytes: settings::count(options, "partitionBytes")?,
            listing: finder.list(selection)?,
            opener: Opener::new(options.files().clone()),
            estimate: OnceLock::new(),
            finder,
            selection,
        })
    }

    pub fn statistics(&self, request: &ScanRequest) -> Result<Statistics> {
        let estimate = estimate::estimate(self, request)?;
        self.estimate.get_or_init(|| estimate);
        Ok(estimate)
    }

    /// Only directories may make the groups. A footer says nothing of the rows that damage leaves.
    pub fn can_aggregate(&self, aggregation: &Aggregation, scan: &ScanRequest) -> bool {
        let (table, keys) = (&scan.table_schema, self.listing.keys.clone());
        let case_sensitive = self.settings.case == Case::Sensitive;
        let in_files = DirectoryColumns::new(keys, table, table.clone(), case_sensitive).others();
        let is_in_files = |path: &Vec<String>| {
            in_files
                .iter()
                .any(|&at| *table.field(at).name() == path[0])
        };
        !self.settings.ignore_corrupt_files
            && format::can_summarize(aggregation, table)
            && !aggregation.group_by.iter().any(is_in_files)
    }

    /// Rows are left out for the sake of others, which damage must not take away.
    pub fn can_order(&self, top_n: &TopN, scan: &ScanRequest) -> bool {
        !self.settings.ignore_corrupt_files && format::can_lead(top_n, &scan.table_schema)
    }

    /// The files that their directories do not rule out, with the values of those.
    fn matching_files(
        &self,
        scan: &ScanRequest,
        decoder: &Decoder,
    ) -> Result<Vec<(&DataFile, Constants)>> {
        let directories =
            directory_columns(self.listing.keys.clone(), scan, decoder, &self.settings);
        let mut files = Vec::new();
        for file in &self.listing.files {
            let constants = directories.constants(&file.values);
            let constants = constants.with_context(|| cannot_read(&file.path))?;
            if decoder.may_match(&constants) {
                files.push((file, constants));
            }
        }
        Ok(files)
    }

    pub fn schema(&self) -> Result<SchemaRef> {
        let (
            finder,
            Listing {
                files, summaries, ..
            },
        ) = (&self.finder, &self.listing);
        let hint = match self.selection {
            Selection::Spark => {
                ". Spark reads subdirectories only if they are key=value, or with 'recursiveFileLookup'"
            }
            _ => "",
        };
        ensure!(
            !(files.is_empty() && summaries.is_empty()),
            "there are no files in {finder}, so its schema is unknown{hint}"
        );
        let (opener, files) = (&self.opener, files.iter().map(FileRef::from));
        let summaries = summaries.iter().map(|path| path.as_path().into());
        let fields = match self.selection {
            Selection::Spark => {
                format::infer_as_spark(opener, files.chain(summaries), &self.inference)
            }
            _ => format::infer_fields(opener, files, &self.inference),
        };
        let fields = fields?.with_context(|| format!("all files in {finder} are corrupt"))?;
        self.listing.schema(&fields)
    }
}

fn directory_columns(
    keys: Keys,
    scan: &ScanRequest,
    decoder: &Decoder,
    settings: &ReadSettings,
) -> DirectoryColumns {
    let (schema, case_sensitive) = (decoder.schema().clone(), settings.case == Case::Sensitive);
    DirectoryColumns::new(keys, &scan.table_schema, schema.into(), case_sensitive)
}
