//! `tpch DIRECTORY SCALE [TABLE...]` writes TPC-H tables, by default all eight, each as one snappy
//! Parquet file named `TABLE.parquet`.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use arrow::array::RecordBatchReader;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use tpchgen::generators::*;
use tpchgen_arrow::*;

const TABLES: [&str; 8] = [
    "customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier",
];
/// DuckDB's default, and close to what the generator's own command writes.
const ROW_GROUP_ROWS: usize = 122_880;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [directory, scale, tables @ ..] = &arguments[..] else {
        bail!("usage: tpch DIRECTORY SCALE [TABLE...]");
    };
    let scale: f64 = scale.parse().context("SCALE is not a number")?;
    ensure!(scale.is_finite() && scale > 0.0, "SCALE must be above zero");
    let tables = match tables {
        [] => TABLES.to_vec(),
        named => named.iter().map(String::as_str).collect(),
    };
    fs::create_dir_all(directory).with_context(|| format!("cannot create {directory}"))?;
    for table in tables {
        let path = Path::new(directory).join(format!("{table}.parquet"));
        write(generate(table, scale)?, &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn generate(table: &str, scale: f64) -> Result<Box<dyn RecordBatchReader>> {
    Ok(match table {
        "customer" => Box::new(CustomerArrow::new(CustomerGenerator::new(scale, 1, 1))),
        "lineitem" => Box::new(LineItemArrow::new(LineItemGenerator::new(scale, 1, 1))),
        "nation" => Box::new(NationArrow::new(NationGenerator::new(scale, 1, 1))),
        "orders" => Box::new(OrderArrow::new(OrderGenerator::new(scale, 1, 1))),
        "part" => Box::new(PartArrow::new(PartGenerator::new(scale, 1, 1))),
        "partsupp" => Box::new(PartSuppArrow::new(PartSuppGenerator::new(scale, 1, 1))),
        "region" => Box::new(RegionArrow::new(RegionGenerator::new(scale, 1, 1))),
        "supplier" => Box::new(SupplierArrow::new(SupplierGenerator::new(scale, 1, 1))),
        _ => bail!(
            "unknown table '{table}'; the tables are: {}",
            TABLES.join(", ")
        ),
    })
}

/// The file gets its name once it is whole, so that an interrupted run leaves nothing to be reused.
fn write(batches: Box<dyn RecordBatchReader>, path: &Path) -> Result<()> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_row_count(Some(ROW_GROUP_ROWS));
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_skip_arrow_metadata(true);
    let unfinished = path.with_extension("unfinished");
    let file = File::create(&unfinished)?;
    let mut writer = ArrowWriter::try_new_with_options(file, batches.schema(), options)?;
    for batch in batches {
        writer.write(&batch?)?;
    }
    writer.close()?;
    Ok(fs::rename(unfinished, path)?)
}
