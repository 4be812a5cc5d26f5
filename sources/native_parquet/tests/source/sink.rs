//! Writes as readers of the path see them.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::sync::Arc;
use std::{fs, thread};

use arrow::array::{RecordBatch, StringArray};
use nativesource::WriteMode::{Append, Truncate};
use nativesource::predicate::{Comparison, Literal};
use nativesource::*;
use spark_datasource_native_parquet::NativeParquet;

use crate::files::{Folder, longs};
use crate::scan::{Query, compare, query};
use crate::writing::{assert_fails, batch};

pub type Part = <<NativeParquet as Sink>::Writer as WriterFactory>::Message;

pub fn ids(values: &[i64]) -> RecordBatch {
    batch(vec![("id", longs(values.iter().copied()))])
}

/// Runs a task for each batch. The instance that began the write is dropped, as for a two-phase commit.
pub fn stage(
    target: &Query,
    mode: WriteMode,
    batches: &[RecordBatch],
) -> Result<CommitRequest<Part>> {
    stage_with(&mut target.open()?, mode, batches)
}

pub fn stage_with(
    sink: &mut NativeParquet,
    mode: WriteMode,
    batches: &[RecordBatch],
) -> Result<CommitRequest<Part>> {
    stage_request(sink, WriteRequest::new(batches[0].schema(), mode), batches)
}

pub fn stage_request(
    sink: &mut NativeParquet,
    request: WriteRequest,
    batches: &[RecordBatch],
) -> Result<CommitRequest<Part>> {
    let writers = sink.begin(&request)?;
    let run = |batch: &RecordBatch| {
        let task = TaskRequest::new(request.clone(), TaskContext::default());
        let mut writer = writers.clone().create(task)?;
        writer.write(
            (batch.num_rows() > 0)
                .then(|| Ok(batch.clone()))
                .into_iter(),
        )?;
        writer.commit()
    };
    let messages = batches.iter().map(run).collect::<Result<_>>()?;
    Ok(CommitRequest::new(request, messages))
}

pub fn write(target: &Query, mode: WriteMode, batches: &[RecordBatch]) -> Result<()> {
    target.open()?.commit(stage(target, mode, batches)?)
}

pub fn names(directory: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names = Vec::from_iter(entries.map(|e| e.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_directory_and_a_file_take_appends_and_truncations() {
    for (name, is_file) in [("new/table", false), ("new/table.parquet", true)] {
        let folder = Folder::new();
        let path = folder.as_ref().join(name);
        let table = query(&path);
        write(&table, Append, &[ids(&[1]), ids(&[]), ids(&[2, 3])]).unwrap();
        write(&table, Append, &[ids(&[4])]).unwrap();
        write(&table, Append, &[ids(&[])]).unwrap();
        assert_eq!(table.rows(), ["1", "2", "3", "4"]);
        assert_eq!(path.is_file(), is_file);
        let filtered = query(&path).filter(compare("id", Comparison::Equal, Literal::Long(3)));
        assert_eq!(filtered.rows(), ["3"]);
        assert_eq!(filtered.metric("row_groups_skipped"), 2);

        for rows in [&[5][..], &[6, 7], &[]] {
            write(&table, Truncate, &[ids(rows)]).unwrap();
            assert_eq!(table.batch(), ids(rows));
        }
        assert_eq!(names(&folder), ["new"]);
        assert_eq!(names(path.parent().unwrap()).len(), 1);
        assert!(is_file || names(&path).len() == 1);
    }
}

#[test]
fn staged_rows_are_invisible_and_only_the_committed_attempts_count() {
    let folder = Folder::new();
    let table = query(&folder);
    write(&table, Append, &[ids(&[1])]).unwrap();
    let before = names(&folder);

    let staged = stage(&table, Truncate, &[ids(&[2]), ids(&[3])]).unwrap();
    assert_eq!(table.rows(), ["1"]);
    let messages = vec![Some(staged.messages[0].clone()), None];
    table
        .open()
        .unwrap()
        .abort(CommitRequest::new(staged.write, messages))
        .unwrap();
    assert_eq!(names(&folder), before);

    let mut staged = stage(&table, Append, &[ids(&[4]), ids(&[5])]).unwrap();
    staged.messages.remove(0);
    table.open().unwrap().commit(staged).unwrap();
    assert_eq!(table.rows(), ["1", "5"]);
    assert_eq!(names(&folder).len(), 2);
}

#[test]
fn truncating_keeps_hidden_entries_and_other_writes() {
    let folder = Folder::new();
    let path = folder.as_ref().join("table");
    for name in ["table/a", "table/deeper/b"] {
        folder.write(name, vec![("id", longs([0]))]);
    }
    for name in [".gitignore", ".a.crc", "_metadata"] {
        fs::write(path.join(name), "text").unwrap();
    }
    let table = query(&path);
    let other = stage(&table, Append, &[ids(&[2])]).unwrap();
    write(&table, Truncate, &[ids(&[1])]).unwrap();
    table.open().unwrap().commit(other).unwrap();
    assert_eq!(table.rows(), ["1", "2"]);
    assert_eq!((names(&path).len(), &*names(&path)[0]), (3, ".gitignore"));
    assert_eq!(names(&folder), ["table"]);
}

#[test]
fn truncating_keeps_hidden_entries_of_subdirectories() {
    let folder = Folder::new();
    let path = folder.as_ref().join("table");
    for name in ["a/f", "a/_SUCCESS", "b/f", "b/_metadata", "b/.git/HEAD"] {
        folder.write(&format!("table/{name}"), vec![("id", longs([0]))]);
    }
    write(&query(&path), Truncate, &[ids(&[1])]).unwrap();
    assert_eq!(query(&path).rows(), ["1"]);
    assert!(!path.join("a").exists());
    assert_eq!(names(path.join("b")), [".git"]);
    assert_eq!(names(path.join("b/.git")), ["HEAD"]);
}

#[test]
fn the_rows_of_a_private_file_stay_private() {
    let folder = Folder::new();
    let path = folder.as_ref().join("made-by-mktemp");
    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    // Only root can give the file away. For others it stays their own.
    let _ = chown(&path, Some(1234), Some(1234));
    let access = |path: &Path| {
        path.metadata()
            .map(|m| (m.mode(), m.uid(), m.gid()))
            .unwrap()
    };
    let (before, table) = (access(&path), query(&path));
    for mode in [Truncate, Append] {
        let staged = stage(&table, mode, &[ids(&[1])]).unwrap();
        let workspace = folder.as_ref().join(".native_parquet");
        let staging = workspace.join(&names(&workspace)[0]);
        assert_eq!(access(&staging).0 & 0o777, 0o700);
        table.open().unwrap().commit(staged).unwrap();
        assert_eq!(access(&path), before);
    }
    assert_eq!(table.rows(), ["1", "1"]);
}

#[test]
fn a_scan_never_mixes_the_rows_of_a_file_and_of_its_replacement() {
    let folder = Folder::new();
    let path = folder.as_ref().join("f.parquet");
    let table = query(&path)
        .option("compression", "none")
        .option("partitionBytes", "1");
    write(&table, Truncate, &[ids(&[1]), ids(&[2])]).unwrap();
    let (request, size) = (
        ScanRequest::new(table.schema().unwrap()),
        path.metadata().unwrap().len(),
    );
    let mut plan = table.open().unwrap().plan(&request).unwrap();
    assert_eq!(plan.partitions.len(), 2);

    write(&table, Truncate, &[ids(&[2]), ids(&[1])]).unwrap();
    assert_eq!(path.metadata().unwrap().len(), size);
    let request = ReadRequest::new(request, TaskContext::default());
    let batches = plan
        .reader
        .read(plan.partitions.remove(1), request)
        .unwrap();
    assert_fails(
        batches.collect::<Result<Vec<_>>>(),
        "it changed after the scan was planned",
    );
}

#[test]
fn concurrent_appends_to_one_file_all_arrive() {
    let folder = Folder::new();
    let table = query(folder.as_ref().join("f.parquet"));
    thread::scope(|scope| {
        for id in 0..6 {
            let table = &table;
            scope.spawn(move || write(table, Append, &[ids(&[id])]).unwrap());
        }
    });
    let mut rows = table.rows();
    rows.sort();
    assert_eq!(rows, ["0", "1", "2", "3", "4", "5"]);
}

#[test]
fn a_write_that_would_spoil_the_path_is_refused() {
    let folder = Folder::new();
    let at = |name| query(folder.as_ref().join(name));
    let file = folder.write("plain/f.parquet", vec![("id", longs([1]))]);
    folder.write("partitioned/k=1/f", vec![("id", longs([1]))]);
    folder.write("delta/_delta_log/f", vec![("id", longs([1]))]);
    let text = batch(vec![("id", Arc::new(StringArray::from(vec!["a"])))]);
    let wider = [batch(vec![("more", longs([3])), ("ID", longs([2]))])];
    let one = [ids(&[1])];

    assert_fails(
        write(&at("plain"), Append, &[text]),
        "its files have other types: 'id'",
    );
    assert_fails(write(&at("plain"), Append, &wider), "Set 'mergeSchema'");
    assert_fails(
        write(&at("plain"), Append, &[batch(vec![("I_D", longs([1]))])]),
        r#"The files have ["id"], and the new rows have ["I_D"]. Give the new columns the names"#,
    );
    assert_fails(
        write(&query(&file), Append, &one),
        "only to a file that native_parquet wrote",
    );
    fs::create_dir_all(folder.as_ref().join("unfilled/k=1")).unwrap();
    folder.write(
        "iceberg/metadata/v1.metadata.json",
        vec![("id", longs([1]))],
    );
    for mode in [Append, Truncate] {
        for name in ["partitioned", "unfilled"] {
            assert_fails(write(&at(name), mode, &one), "such as 'k=1'");
        }
        for name in ["iceberg", "iceberg/data", "iceberg/data/f.parquet"] {
            assert_fails(write(&at(name), mode, &one), "an Iceberg table");
        }
    }
    assert_eq!(at("partitioned").rows(), ["1|1"]);
    fs::remove_dir_all(folder.as_ref().join("iceberg")).unwrap();
    assert_fails(write(&at("delta"), Truncate, &one), "delta/_delta_log");
    for within in ["delta/k=1/j=2", "delta/k=1/f.parquet"] {
        assert_fails(write(&at(within), Append, &one), "delta/_delta_log");
    }
    folder.write("delta/f", vec![("id", longs([1]))]);
    assert_fails(write(&query(&folder), Truncate, &one), "delta/_delta_log");
    assert_fails(
        write(&at("new").option("compresion", "zstd"), Append, &one),
        "unknown option",
    );

    let merging = at("plain").option("mergeSchema", "true");
    write(&merging, Append, &wider).unwrap();
    assert_eq!(merging.rows(), ["1|null", "2|3"]);

    fs::write(folder.as_ref().join("plain/notes.txt"), "mine").unwrap();
    assert_fails(
        write(&at("plain"), Truncate, &one),
        "notes.txt, which is not a Parquet file",
    );
    assert_eq!(
        names(&folder),
        ["delta", "partitioned", "plain", "unfilled"]
    );
}

#[test]
fn an_append_to_a_large_directory_examines_its_files_only_after_a_change() {
    let folder = Folder::new();
    let file = folder.write("0.parquet", vec![("id", longs([0]))]);
    for number in 1..64 {
        fs::copy(&file, folder.as_ref().join(format!("{number}.parquet"))).unwrap();
    }
    let table = query(&folder).option("mergeSchema", "true");
    let [narrow, wide] = [ids(&[1]), batch(vec![("more", longs([2]))])].map(|it| [it]);
    write(&table, Append, &narrow).unwrap();
    write(&table, Append, &wide).unwrap();

    // Only a look at the file finds this, since the directory does not change.
    fs::write(&file, "damaged").unwrap();
    write(&table, Append, &narrow).unwrap();
    write(&table, Append, &wide).unwrap();
    assert_fails(write(&query(&folder), Append, &narrow), "0.parquet");
    let text = [batch(vec![("id", Arc::new(StringArray::from(vec!["a"])))])];
    assert_fails(write(&table, Append, &text), "0.parquet");
    fs::create_dir(folder.as_ref().join("k=1")).unwrap();
    assert_fails(write(&table, Append, &narrow), "such as 'k=1'");

    fs::remove_dir(folder.as_ref().join("k=1")).unwrap();
    write(&table, Truncate, &narrow).unwrap();
    assert_eq!(names(&folder).len(), 1);
}
