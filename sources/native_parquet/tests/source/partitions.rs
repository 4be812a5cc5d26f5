//! Writes that make `key=value` directories.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::sync::Arc;
use std::thread;

use arrow::array::*;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type, TimeUnit};
use nativesource::WriteMode::{Append, Truncate};
use nativesource::*;

use crate::files::{Folder, longs};
use crate::scan::{Query, query};
use crate::sink::{Part, ids, names, stage_request, write};
use crate::writing::{assert_fails, batch};

fn strings(values: &[Option<&str>]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

/// The column `id`, and `k` with its last digit.
pub fn keyed(values: &[i64]) -> RecordBatch {
    let keys = longs(values.iter().map(|id| id % 10));
    batch(vec![("id", longs(values.iter().copied())), ("k", keys)])
}

pub fn request(batch: &RecordBatch, mode: WriteMode, keys: &[&str]) -> WriteRequest {
    let mut request = WriteRequest::new(batch.schema(), mode);
    request.partition_by = Vec::from_iter(keys.iter().map(|key| key.to_string()));
    request
}

fn stage_by(
    table: &Query,
    mode: WriteMode,
    keys: &[&str],
    tasks: &[RecordBatch],
) -> Result<CommitRequest<Part>> {
    stage_request(&mut table.open()?, request(&tasks[0], mode, keys), tasks)
}

/// The instance that began a failed write aborts it, as a host's would.
fn write_by(table: &Query, mode: WriteMode, keys: &[&str], tasks: &[RecordBatch]) -> Result<()> {
    let (mut sink, request) = (table.open()?, request(&tasks[0], mode, keys));
    let outcome = stage_request(&mut sink, request.clone(), tasks).and_then(|it| sink.commit(it));
    outcome.inspect_err(|_| sink.abort(CommitRequest::new(request, Vec::new())).unwrap())
}

fn by_k(table: &Query, mode: WriteMode, values: &[i64]) -> Result<()> {
    write_by(table, mode, &["k"], &[keyed(values)])
}

fn with_key(key: ArrayRef) -> [RecordBatch; 1] {
    [batch(vec![("id", longs(0..key.len() as i64)), ("k", key)])]
}

#[test]
fn each_commit_adds_one_file_to_each_of_its_directories() {
    let folder = Folder::new();
    let path = folder.as_ref().join("new/table.parquet");
    let table = query(&path);
    let tasks = [keyed(&[1, 2, 11]), keyed(&[]), keyed(&[12, 21])];
    write_by(&table, Append, &["k"], &tasks).unwrap();
    assert_eq!(table.rows(), ["1|1", "11|1", "21|1", "2|2", "12|2"]);
    assert_eq!(query(path.join("k=2")).rows(), ["2", "12"]);

    by_k(&table, Append, &[22, 3]).unwrap();
    by_k(&table, Append, &[]).unwrap();
    assert_eq!(table.rows()[3..], ["2|2", "12|2", "22|2", "3|3"]);
    let counts = names(&path)
        .into_iter()
        .map(|it| names(path.join(it)).len());
    assert_eq!(Vec::from_iter(counts), [1, 2, 1]);

    by_k(&table, Truncate, &[4, 2]).unwrap();
    assert_eq!(table.rows(), ["2|2", "4|4"]);
    assert_eq!(names(&path), ["k=2", "k=4"]);
    by_k(&table, Truncate, &[]).unwrap();
    assert_eq!(table.batch(), keyed(&[]));
    by_k(&table, Append, &[5]).unwrap();
    assert_eq!(table.batch(), keyed(&[5]));
    assert_eq!(names(path.parent().unwrap()), ["table.parquet"]);
}

#[test]
fn an_append_to_one_directory_leaves_the_rest_untouched() {
    let folder = Folder::new();
    let table = query(&folder);
    by_k(&table, Append, &[1, 2]).unwrap();
    let inode = || folder.as_ref().metadata().unwrap().ino();
    let before = inode();
    for id in [11, 3] {
        by_k(&table, Append, &[id]).unwrap();
        assert_eq!(inode(), before);
    }
    assert_eq!(table.rows(), ["1|1", "11|1", "2|2", "3|3"]);
}

#[test]
fn an_append_to_several_keeps_hidden_entries_modes_and_other_writes() {
    let folder = Folder::new();
    let (table, at) = (query(&folder), |name: &str| folder.as_ref().join(name));
    by_k(&table, Append, &[1, 2]).unwrap();
    let kept = ["_SUCCESS", ".gitignore", "k=1/.old.crc", "k=2/_notes"];
    kept.iter()
        .for_each(|name| fs::write(at(name), "").unwrap());
    fs::set_permissions(at("k=1"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::create_dir(at("k=9")).unwrap();
    let other = stage_by(&table, Append, &["k"], &[keyed(&[4, 5])]).unwrap();
    let within = crate::sink::stage(&query(at("k=2")), Append, &[ids(&[12])]).unwrap();

    by_k(&table, Append, &[11, 3]).unwrap();
    query(at("k=2")).open().unwrap().commit(within).unwrap();
    for _ in 0..2 {
        table.open().unwrap().commit(other.clone()).unwrap();
    }
    let expected = ["1|1", "11|1", "2|2", "12|2", "3|3", "4|4", "5|5"];
    assert_eq!(table.rows(), expected);
    assert!(kept.iter().all(|name| at(name).is_file()) && at("k=9").is_dir());
    assert_eq!(at("k=1").metadata().unwrap().mode() & 0o777, 0o750);
    assert_eq!(names(&folder).len(), 8);
}

#[test]
fn overlapping_appends_all_arrive_and_a_listing_shows_only_whole_ones() {
    let folder = Folder::new();
    let (path, all) = (folder.as_ref(), Vec::from_iter(0..9));
    by_k(&query(path), Append, &all).unwrap();
    thread::scope(|scope| {
        let append = || (0..8).for_each(|_| by_k(&query(path), Append, &all).unwrap());
        let writers = [scope.spawn(append), scope.spawn(append)];
        scope.spawn(|| {
            (0..8).for_each(|_| write(&query(path.join("k=9")), Append, &[ids(&[9])]).unwrap());
        });
        while !writers.iter().all(|writer| writer.is_finished()) {
            let files = file_listing::list(&Default::default(), path.to_str().unwrap()).unwrap();
            let of_whole = files.iter().filter(|file| file.directories != ["k=9"]);
            assert_eq!(of_whole.count() % 9, 0);
        }
    });
    assert_eq!(query(path).rows().len(), 17 * 9 + 8);
}

#[test]
fn an_append_does_not_disturb_a_planned_scan_but_a_write_to_its_file_does() {
    let folder = Folder::new();
    let table = query(&folder);
    by_k(&table, Append, &[1, 2]).unwrap();
    let scan = ScanRequest::new(table.schema().unwrap());
    let plan = table.open().unwrap().plan(&scan).unwrap();
    let count = || -> Result<usize> {
        let mut rows = 0;
        for partition in plan.partitions.clone() {
            let request = ReadRequest::new(scan.clone(), TaskContext::default());
            for batch in plan.reader.clone().read(partition, request)? {
                rows += batch?.num_rows();
            }
        }
        Ok(rows)
    };
    by_k(&table, Append, &[11, 12]).unwrap();
    assert_eq!(count().unwrap(), 2);

    let directory = folder.as_ref().join("k=1");
    let file = directory.join(&names(&directory)[0]);
    fs::write(&file, fs::read(&file).unwrap()).unwrap();
    assert_fails(count(), "it changed after the scan was planned");
}

#[test]
fn keys_come_back_with_their_types_and_values() {
    let numbers = Int32Array::from(vec![Some(-7), Some(0), None, Some(100)]);
    let micros = Int64Array::from(vec![Some(-1), Some(0), None, Some(253_402_300_799_999_999)]);
    let texts = [
        "007",
        "7",
        "01",
        "+1",
        "1.50",
        "1e5",
        "NaN",
        " 1",
        "NULL",
        "2025-01-02",
        "a/b",
        "..",
        "a=b",
        "%41",
        "100%",
        "São 😀",
        "a\nb",
        "a b+c",
        "x._COPYING_",
        "A",
        "a",
    ];
    let timestamp = |zone| DataType::Timestamp(TimeUnit::Microsecond, zone);
    use DataType::*;
    let keys = [Int8, Int16, Int32, Int64, Date32, Boolean, Utf8]
        .map(|to| cast(&numbers, &to))
        .into_iter()
        .chain([cast(&micros, &timestamp(None))])
        .map(Result::unwrap)
        .chain([strings(&texts.map(Some)), strings(&[None])])
        .chain([Arc::new(
            micros
                .reinterpret_cast::<arrow::datatypes::TimestampMicrosecondType>()
                .with_timezone("UTC"),
        ) as ArrayRef]);
    for key in keys {
        let (folder, rows) = (Folder::new(), with_key(key));
        let table = query(&folder).option("timeZone", "+08:00");
        write_by(&table, Append, &["k"], &rows).unwrap();
        let found = table.batch();
        let order = arrow::compute::sort_to_indices(found.column(0), None, None).unwrap();
        let found = arrow::compute::take_record_batch(&found, &order).unwrap();
        assert_eq!(found, rows[0]);
    }
}

#[test]
fn an_append_takes_the_spelling_of_another_writers_directories() {
    let folder = Folder::new();
    for name in ["k=01/f", "k=S%C3%A3o/f"] {
        folder.write(name, vec![("id", longs([9]))]);
    }
    let rows = with_key(strings(&[Some("01"), Some("São"), Some("02")]));
    write_by(&query(&folder), Append, &["k"], &rows).unwrap();
    assert_eq!(names(&folder), ["k=%302", "k=01", "k=S%C3%A3o"]);
    let expected = ["2|02", "9|01", "0|01", "9|São", "1|São"];
    assert_eq!(query(&folder).rows(), expected);
}

#[test]
fn what_a_directory_cannot_keep_is_refused() {
    let folder = Folder::new();
    let table = query(folder.as_ref().join("table"));
    let text = |value: &str| strings(&[Some("fine"), Some(value)]);
    let refused: [(ArrayRef, _); 6] = [
        (text(""), "the empty string"),
        (text("__HIVE_DEFAULT_PARTITION__"), "stands for a null"),
        (text(&"/".repeat(85)), "257 bytes"),
        (Arc::new(Date32Array::from(vec![i32::MAX])), "1 to 9999"),
        (Arc::new(Float64Array::from(vec![1.5])), "the type Float64"),
        (Arc::new(BinaryArray::from_vec(vec![b"a"])), "type Binary"),
    ];
    for (key, expected) in refused {
        assert_fails(write_by(&table, Append, &["k"], &with_key(key)), expected);
    }
    for (name, expected) in [("_k", "Rename"), ("a/b", "Rename"), ("ID", "ignore case")] {
        let rows = [batch(vec![("id", longs([1])), (name, longs([1]))])];
        assert_fails(write_by(&table, Append, &[name], &rows), expected);
    }
    let all = write_by(&table, Append, &["k", "id"], &[keyed(&[1])]);
    assert_fails(all, "every column");
    assert_eq!(names(&folder), [""; 0]);
}

#[test]
fn an_append_with_another_layout_is_refused() {
    let folder = Folder::new();
    let at = |name| query(folder.as_ref().join(name));
    let columns = ["id", "a", "b"].map(|name| (name, longs([1])));
    let rows = [batch(columns.to_vec())];
    write_by(&at("table"), Append, &["a", "b"], &rows).unwrap();
    for keys in [&["b", "a"][..], &["a"], &["a", "id"]] {
        let outcome = write_by(&at("table"), Append, keys, &rows);
        let expected = format!(r#"not partitioned by {keys:?} but by ["a", "b"]"#);
        assert_fails(outcome, &expected);
    }
    assert_fails(write(&at("table"), Append, &rows), "such as 'a=1'");
    write_by(&at("table"), Truncate, &["b"], &rows).unwrap();
    assert_eq!(names(folder.as_ref().join("table")), ["b=1"]);

    let file = folder.write("flat/f.parquet", vec![("id", longs([1]))]);
    assert_fails(by_k(&at("flat"), Append, &[1]), "not partitioned by");
    assert_fails(by_k(&query(file), Truncate, &[1]), "it is a file");
    folder.write("text/k=x/f", vec![("id", longs([1]))]);
    assert_fails(by_k(&at("text"), Append, &[1]), "another type than bigint");
    folder.write("other/k=1/f", vec![("more", longs([1]))]);
    assert_fails(by_k(&at("other"), Append, &[1]), "other columns");
    by_k(&at("numbers"), Append, &[1]).unwrap();
    let text = with_key(strings(&[Some("1")]));
    let outcome = write_by(&at("numbers"), Append, &["k"], &text);
    assert_fails(outcome, "another type than string");

    symlink("k=1", folder.as_ref().join("numbers/k=2")).unwrap();
    assert_fails(by_k(&at("numbers"), Append, &[2, 3]), "cannot link");
    assert_eq!(names(folder.as_ref().join("numbers")), ["k=1", "k=2"]);
}

#[test]
fn parts_cannot_be_committed_with_other_keys() {
    let folder = Folder::new();
    let table = query(&folder);
    let staged = stage_by(&table, Append, &["k"], &[keyed(&[1])]).unwrap();
    for keys in [&[][..], &["id"]] {
        let other = CommitRequest::new(request(&keyed(&[]), Append, keys), staged.messages.clone());
        assert_fails(table.open().unwrap().commit(other), "cannot read");
    }
    table.open().unwrap().commit(staged).unwrap();
    assert_eq!(table.rows(), ["1|1"]);
}

/// 150 MB in random order, which is spilled twice. One directory gets half of the rows.
#[test]
fn rows_beyond_memory_keep_their_order_in_one_file_for_each_directory() {
    let (folder, rows, batch_rows) = (Folder::new(), 150_000, 5_000);
    let key = |id: i64| (fastrand::Rng::with_seed(id as u64).i64(-1200..1200)).max(0);
    let text = |id: i64| (id % 7 != 0).then(|| id.to_string().repeat(220));
    let batch_at = |start: i64| {
        let ids = start..start + batch_rows;
        let texts = Arc::new(StringArray::from_iter(ids.clone().map(text)));
        let keys = longs(ids.clone().map(key));
        batch(vec![("id", longs(ids)), ("text", texts), ("k", keys)])
    };
    let (table, request) = (query(&folder), request(&batch_at(0), Append, &["k"]));
    let mut sink = table.open().unwrap();
    let task = TaskRequest::new(request.clone(), TaskContext::default());
    let mut writer = sink.begin(&request).unwrap().create(task).unwrap();
    let starts = (0..rows).step_by(batch_rows as usize);
    writer.write(starts.map(batch_at).map(Ok)).unwrap();
    let messages = vec![writer.commit().unwrap()];
    drop(writer);
    sink.commit(CommitRequest::new(request, messages)).unwrap();

    let files = |name| names(folder.as_ref().join(name)).len();
    assert_eq!(
        Vec::from_iter(names(&folder).into_iter().map(files)),
        [1; 1200]
    );
    let (mut latest, mut count) = ([-1; 1200], 0);
    for found in table.partitions().unwrap().concat() {
        let [ids, keys] = [0, 2].map(|at| found.column(at).as_primitive::<Int64Type>().values());
        for ((&id, &k), value) in ids.iter().zip(keys).zip(found.column(1).as_string::<i32>()) {
            assert!(k == key(id) && value == text(id).as_deref() && latest[k as usize] < id);
            (latest[k as usize], count) = (id, count + 1);
        }
    }
    assert_eq!(count, rows);
}
