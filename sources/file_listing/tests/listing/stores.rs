//! A store gives what a local disk gives, in few requests.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use file_listing::{Finder, InputFile, Listing, PIECE_BYTES, Selection};
use memory_files::{FailureKind, Kind, MemoryFiles};
use nativesource::files::is_host_failure;
use nativesource::{Options, Result};

use crate::{assert_fails, find, tree};

const ROOT: &str = "s3://bucket/in/here";

fn store(files: &[&str]) -> MemoryFiles {
    let store = MemoryFiles::default();
    files
        .iter()
        .for_each(|file| store.put(&format!("{ROOT}/{file}"), "abc"));
    store
}

fn find_in(store: &MemoryFiles, selection: Selection, options: &[(&str, &str)]) -> Result<Listing> {
    let place = |&(key, value): &(_, &str)| (key, value.replace('@', ROOT));
    let options = Options::from_iter(options.iter().map(place));
    Finder::new(&options.with_files(store.files()))?.list(selection)
}

/// The files or the error, with `@` for the root.
fn outcome(root: &Path, listing: Result<Listing>) -> String {
    let text = listing.map_or_else(
        |error| format!("{error:#}"),
        |listing| {
            let files = listing.files.iter();
            let files = files.map(|file| {
                (
                    file.path.iter().collect::<std::path::PathBuf>(),
                    file.size,
                    &file.values,
                )
            });
            let summaries = listing.summaries.iter().map(|path| path.strip_prefix(root));
            format!(
                "{:?} {:?}",
                Vec::from_iter(files),
                Vec::from_iter(summaries)
            )
        },
    );
    let root = root.to_str().unwrap();
    text.replace(root, "@")
        .replace(&root.replace("//", "/"), "@")
}

#[test]
fn a_store_gives_the_same_files_and_errors_as_a_disk() {
    let files = [
        "t/k=1/j=a/p.x",
        "t/k=1/j=b/p.x",
        "t/k=1/j=b/.p.x.crc",
        "t/k=10/j=a/q.y",
        "t/_SUCCESS",
        "t/_temporary/0/k=2/j=a/p.x",
        "t/_metadata",
        "t/.old/_delta_log/0.json",
        "flat/a",
        "flat/a-b.x",
        "flat/a.x/inner",
        "flat/c._COPYING_",
        "flat/_k=1/z",
        "flat/[a]",
        "flat/a b%20",
        "odd[1]/a.x",
        "odd[1]/b.y",
        "odd1/c.x",
        "delta/_delta_log/0.json",
        "delta/k=1/p.x",
        "lake/hudi/.hoodie/deep/a",
        "lake/hudi/p.x",
        "stream/_spark_metadata/0",
        "stream/p.x",
        "ice/metadata/v1.metadata.json",
        "ice/data/p.x",
        "plain/metadata/trips.metadata.json",
        "plain/data/p.x",
    ];
    let paths = [
        "t",
        "t/",
        "t/k=1",
        "t/k=1/j=a/p.x",
        "t/_SUCCESS",
        "t/_metadata",
        "t/_temporary",
        "t/*",
        "t/k=*/j=a",
        "t/k=?/*/*.x",
        "t/k={1,10,2}",
        "t/{k=1,k=1/j=a}",
        "t/*/j=[!a]",
        "t/*/j=[^a]",
        "t/**",
        "t/**/*.x",
        "t/**/j=a",
        "t/*/**/p.x",
        "t/_temp*",
        "t/_temporary/*",
        "t/*/j=a/p.x",
        "t/*/none",
        "t/[",
        "t/a**",
        "flat",
        "flat/a",
        "flat/a.x",
        "flat/*",
        "flat/*/",
        "flat/a*",
        "flat/[a]",
        "flat/a b%20",
        "flat/*/inner",
        "odd[1]",
        "odd[1]/*.x",
        "odd?",
        "none",
        "none.x",
        "none/*",
        "delta",
        "delta/k=1",
        "delta/k=1/p.x",
        "delta/k=1/*.x",
        "delta/*",
        "lake",
        "lake/*/p.x",
        "stream",
        "ice",
        "ice/data",
        "ice/metadata",
        "ice/*",
        "ice/*/*",
        "plain",
        "plain/data",
        "plain/metadata",
    ];
    let settings = [
        ("ignoreTableLog", "false"),
        ("ignoreTableLog", "true"),
        ("recursiveFileLookup", "true"),
        ("basePath", "@/t"),
        ("basePath", "@/t/"),
        ("basePath", "@/flat/a"),
        ("paths", r#"["@/t/k=10", "@/t/k=1"]"#),
    ];
    let (root, store) = (tree("stores", &files), store(&files));
    let mut differences = Vec::new();
    for selection in [Selection::All, Selection::Spark] {
        for (path, setting) in paths.iter().flat_map(|path| settings.map(|it| (path, it))) {
            let options = [("path", &*format!("@/{path}")), setting];
            let local = outcome(&root, find(&root, selection, &options));
            let remote = outcome(Path::new(ROOT), find_in(&store, selection, &options));
            // Of a base that is no directory, a store knows only that it does not hold the path.
            if local != remote.replace(&format!(" that holds @/{path}"), "") && local != remote {
                differences.push(format!("{options:?}\n  {local}\n  {remote}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn spark_resolves_a_parent_by_its_text() {
    let listing = find_in(
        &store(&["t/a"]),
        Selection::Spark,
        &[("path", "@/x/y/../../t")],
    );
    assert_eq!(
        listing.unwrap().files[0].path.to_str(),
        Some("s3://bucket/in/here/t/a")
    );
}

#[test]
fn a_directory_takes_one_listing_and_one_for_each_parent() {
    let store = store(&["t/k=1/a", "t/k=1/b", "t/k=2/a", "t/k=3/a"]);
    let requests = |path, ignore_log| {
        store.forget_requests();
        find_in(
            &store,
            Selection::All,
            &[("path", path), ("ignoreTableLog", ignore_log)],
        )
        .unwrap();
        (store.count(Kind::List), store.requests().len())
    };
    assert_eq!(requests("@/t", "true"), (1, 1));
    assert_eq!(requests("@/t", "false"), (4, 4));
    // Whether the name itself exists, the directory of the wildcard, and each match.
    assert_eq!(requests("@/t/k=[12]", "true"), (4, 5));
    store.put(&format!("{ROOT}/a.x"), "abc");
    assert_eq!(requests("@/a.x", "false"), (0, 1));
}

#[test]
fn only_a_parent_that_is_forbidden_is_passed_over() {
    let store = store(&["t/k=1/a"]);
    let fail =
        |kind| store.intercept(move |it| (it.location != "s3://bucket").then_some(()).ok_or(kind));
    let list = || find_in(&store, Selection::All, &[("path", "@/t/k=1")]);
    fail(FailureKind::Other);
    assert_fails(list(), "injected failure of List at s3://bucket");
    fail(FailureKind::AccessDenied);
    assert_eq!(list().unwrap().files.len(), 1);
    store.put(&format!("{ROOT}/t/_delta_log/0.json"), "{}");
    assert_fails(list(), "a Delta Lake table");
}

#[test]
fn a_failed_listing_is_never_an_empty_one() {
    let store = store(&["t/a", "t.x/a", "t*"]);
    store.intercept(|it| {
        (it.kind != Kind::List)
            .then_some(())
            .ok_or(FailureKind::Other)
    });
    for (selection, path) in [
        (Selection::All, "@/t"),
        (Selection::All, "@/t.x"),
        (Selection::All, "@/t/*"),
        (Selection::Spark, "@/t*"),
    ] {
        let error = find_in(&store, selection, &[("path", path)]).err().unwrap();
        assert!(is_host_failure(error.as_ref()), "{error:#}");
    }
}

/// A file of five pieces and a bit, opened as it was planned.
fn large() -> (MemoryFiles, Vec<u8>, InputFile) {
    let bytes = Vec::from_iter((0..5 * PIECE_BYTES + 9).map(|at| (at % 251) as u8));
    let store = MemoryFiles::default();
    store.put("s3://b/f", bytes.clone());
    let listed = file_listing::list(&store.files(), "s3://b/f")
        .unwrap()
        .remove(0);
    let file = InputFile::open(&store.files(), &listed.path, Some(&listed.version()));
    store.forget_requests();
    (store, bytes, file.unwrap())
}

#[test]
fn reading_in_order_fetches_each_piece_once() {
    let (store, bytes, mut file) = large();
    file.read_ahead(0..u64::MAX);
    file.clone().read_exact(&mut [0; 100]).unwrap();
    let mut read = Vec::new();
    file.read_to_end(&mut read).unwrap();
    assert!(read == bytes);
    assert_eq!(
        (store.count(Kind::Read), store.bytes_read()),
        (6, bytes.len() as u64)
    );
}

#[test]
fn a_reader_that_stops_has_fetched_little_and_leaves_nothing_open() {
    let (store, _, mut file) = large();
    file.read_ahead(0..file.size());
    file.read_exact(&mut [0]).unwrap();
    drop(file);
    assert_eq!(
        (store.bytes_read(), store.open_files()),
        (4 * PIECE_BYTES, 0)
    );
}

#[test]
fn reads_in_any_order_give_the_right_bytes() {
    let (_store, bytes, mut file) = large();
    file.read_ahead(1000..4 * PIECE_BYTES + 77);
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for _ in 0..40 {
        let start = below(bytes.len());
        let scale = below(24);
        let mut read = vec![0; below(1 << scale).min(bytes.len() - start)];
        file.seek(SeekFrom::Start(start as u64)).unwrap();
        file.read_exact(&mut read).unwrap();
        assert!(bytes[start..].starts_with(&read), "{start}");
    }
}

#[test]
fn a_piece_that_fails_or_has_changed_is_an_error() {
    let (store, bytes, mut file) = large();
    file.read_ahead(0..file.size());
    let is_third =
        |it: &memory_files::Request| it.ranges.iter().any(|it| it.start == 2 * PIECE_BYTES);
    store.intercept(move |it| (!is_third(it)).then_some(()).ok_or(FailureKind::Other));
    assert!(is_host_failure(
        &file.read_to_end(&mut Vec::new()).unwrap_err()
    ));
    store.intercept(|_| Ok(()));
    store.put("s3://b/f", bytes);
    assert_fails(
        file.read(&mut [0]).map_err(Into::into),
        "s3://b/f has changed",
    );
}
