//! Tables that record their files in a log.

use file_listing::Selection;

use crate::{assert_fails, describe, find, tree};

#[test]
fn a_table_with_a_log_is_refused_from_inside_and_outside() {
    for (log, kind) in [
        ("_delta_log/0.json", "a Delta Lake table"),
        ("_spark_metadata/0", "the output of a Spark streaming query"),
        (".hoodie/hoodie.properties", "a Hudi table"),
        ("metadata/v1.metadata.json", "an Iceberg table"),
    ] {
        let root = tree("logs", &[&format!("lake/t/{log}"), "lake/t/data/k=1/f"]);
        std::os::unix::fs::symlink(root.join("lake/t/data"), root.join("link")).unwrap();
        for selection in [Selection::All, Selection::Spark] {
            let find = |options: &[_]| find(&root, selection, options);
            for path in [
                "@/lake",
                "@/lake/t",
                "@/lake/t/data/k=1",
                "@/lake/t/d*/*/f",
                "@/link",
            ] {
                assert_fails(find(&[("path", path)]), kind);
                assert_fails(find(&[("path", path)]), "'ignoreTableLog'");
            }
            let one = find(&[("path", "@/lake/t/data/k=1/f")]);
            assert_eq!(describe(&root, one), "lake/t/data/k=1/f");
            let all = find(&[("path", "@/lake/t"), ("ignoreTableLog", "true")]);
            assert_eq!(describe(&root, all), "lake/t/data/k=1/f:1");
        }
    }
}

#[test]
fn a_neighbour_of_a_table_and_a_directory_named_metadata_are_read() {
    let root = tree("no_logs", &["t/_delta_log/0.json", "u/metadata/f"]);
    let listing = find(&root, Selection::All, &[("path", "@/t/../u")]);
    assert_eq!(describe(&root, listing), "t/../u/metadata/f");
    // A shallow clone has rows, but no files of its own.
    assert_fails(find(&root, Selection::All, &[("path", "@")]), "Delta");
}

#[test]
fn only_icebergs_own_files_make_a_log_of_a_directory_named_metadata() {
    for (names, is_log) in [
        ("trips.metadata.json 2025-06.metadata.json", false),
        ("schema.avro", false),
        ("00001-9c12d441.gz.metadata.json", true),
        ("v12.metadata.json.gz", true),
        ("9c12d441.metadata.json snap-1.avro", true),
    ] {
        let mut files = Vec::from_iter(names.split(' ').map(|name| format!("metadata/{name}")));
        files.push("raw/f".into());
        let root = tree("iceberg", &Vec::from_iter(files.iter().map(String::as_str)));
        let listing = find(&root, Selection::All, &[("path", "@/raw")]);
        match is_log {
            true => assert_fails(listing, "an Iceberg table"),
            false => assert_eq!(describe(&root, listing), "raw/f"),
        }
    }
}
