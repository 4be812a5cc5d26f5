//! The files that Spark's readers take.

use std::fs;

use file_listing::Selection::Spark;
use nativesource::arrow::datatypes::{DataType, Fields};

use crate::{assert_fails, describe, find, tree};

const RECURSIVE: (&str, &str) = ("recursiveFileLookup", "true");

#[test]
fn a_flat_table_has_only_what_its_paths_hold_directly() {
    let files = [
        "a",
        "backup/a",
        "_SUCCESS",
        "_temporary/0/b",
        "_metadata",
        "backup/_metadata",
    ];
    let root = tree("spark_flat", &files);
    let names = |options: &[_]| describe(&root, find(&root, Spark, options));
    assert_eq!(names(&[("path", "@")]), "a");
    assert_eq!(names(&[("path", "@/*")]), "a backup/a");
    assert_eq!(names(&[("path", "@/[^b]")]), "a");
    assert_eq!(names(&[("path", "@/_SUCCESS")]), "");
    let twice = ("paths", r#"["@", "@/backup/.."]"#);
    assert_eq!(names(&[twice]), "a a");
    assert_eq!(names(&[twice, RECURSIVE]), "a backup/a");
    let summaries = find(&root, Spark, &[("path", "@")]).unwrap().summaries;
    assert_eq!(summaries, [root.join("_metadata")]);
}

#[test]
fn a_partitioned_table_has_each_file_once() {
    let root = tree("spark_keys", &["a=1/b=x/f", "a=2/b=y/old/f"]);
    let find = |options: &[_]| find(&root, Spark, options);
    let names = |options: &[_]| describe(&root, find(options));
    let all = "a=1/b=x/f:1:x a=2/b=y/old/f:2:y";
    assert_eq!(names(&[("paths", r#"["@", "@"]"#)]), all);
    assert_eq!(names(&[("path", "@/a=*"), ("basePath", "@")]), all);
    assert_eq!(names(&[("path", "@/a=1")]), "a=1/b=x/f:x");
    assert_eq!(names(&[("path", "@/*/*")]), "a=1/b=x/f");
    assert_eq!(
        names(&[("path", "@"), RECURSIVE]),
        "a=1/b=x/f a=2/b=y/old/f"
    );
    assert_fails(find(&[("path", "@/a=*")]), "conflicting structures");
    assert_fails(
        find(&[("path", "@"), ("basePath", "@/a=1")]),
        "a directory that holds",
    );
}

#[test]
fn an_empty_file_is_not_read_but_its_directory_counts() {
    let root = tree("spark_empty", &["k=1/f", "k=x/f"]);
    fs::write(root.join("k=x/f"), "").unwrap();
    let listing = find(&root, Spark, &[("path", "@")]).unwrap();
    let schema = listing.schema(&Fields::empty()).unwrap();
    assert_eq!(schema.field(0).data_type(), &DataType::Utf8);
    assert_eq!(describe(&root, Ok(listing)), "k=1/f:1");
}

#[test]
fn a_name_that_exists_is_a_glob_first() {
    let root = tree("spark_literal", &["a[1]", "a1", "b[1]"]);
    let names = |path| describe(&root, find(&root, Spark, &[("path", path)]));
    assert_eq!([names("@/a[1]"), names("@/b[1]")], ["a1", "b[1]"]);
}

#[test]
fn what_spark_would_refuse_or_get_wrong_is_refused() {
    for (files, path, cause) in [
        (
            &["k=1/f", "backup/k=1/f"][..],
            "@",
            "conflicting structures",
        ),
        (&["k=1/f", "backup/f"], "@", "conflicting structures"),
        (&["k=1/f", "f"], "@", "conflicting columns"),
        (&["k=/f"], "@", "needs a value"),
        (
            &["f", ".staging/f"],
            "@/*",
            "a wildcard matched its hidden directory",
        ),
        (&["d/f"], "@/**/f", "Spark reads ** as *"),
        (&["*"], r"@/\*", "backslash"),
        (&["t=10%3A00%3A00/f"], "@", "the unsupported type time"),
    ] {
        let listing = find(&tree("spark_refusals", files), Spark, &[("path", path)]);
        assert_fails(
            listing.and_then(|listing| listing.schema(&Fields::empty())),
            cause,
        );
    }
}
