//! A set of files as one table: its options, its files and its schema.

mod estimate;
mod plan;
mod reader;
mod watched;

use arrow::datatypes::SchemaRef;
use file_listing::{DataFile, DirectoryColumns, Finder, Keys, Listing, Selection, cannot_read};
use nativesource::{Context, Options, Result, ScanRequest, ensure};

use crate::format::{self, Constants, Decoder, FileRef, Opener};
use crate::settings::{self, Case, InferenceSettings, ReadSettings};
pub(crate) use estimate::estimate;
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
            finder,
            selection,
        })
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
