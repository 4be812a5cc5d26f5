//! Paths, globs and URIs.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use file_listing::{ListedFile, Selection};
use nativesource::files::Files;

use crate::{assert_fails, describe, find, tree};

/// Lists `path`, in which `@` stands for the root, and returns names relative to the root.
fn names(root: &Path, path: &str) -> Vec<String> {
    let base = root.to_str().unwrap();
    let files = list(&path.replace('@', base)).unwrap();
    let relative = files.iter().map(|f| f.path.strip_prefix(base).unwrap());
    relative.map(|path| path.display().to_string()).collect()
}

#[test]
fn a_directory_is_listed_in_order_without_hidden_entries() {
    let hidden = ["_SUCCESS", ".a.crc", "_temporary/c", "d._COPYING_"];
    let root = tree(
        "directory",
        &[&["b", "a", "_k=1/x=2/c"][..], &hidden].concat(),
    );
    assert_eq!(names(&root, "@"), ["_k=1/x=2/c", "a", "b"]);
    let first = &list(root.to_str().unwrap()).unwrap()[0];
    assert_eq!(first.directories, ["_k=1", "x=2"]);
    assert_eq!(first.size, 3);
    assert_eq!(names(&root, "@/_SUCCESS"), ["_SUCCESS"]);
}

#[test]
fn globs_match_each_visible_file_once() {
    let root = tree("globs", &["a.p", "b.p", "c.q", "_d.p", "e/f.p", "_t/g.p"]);
    assert_eq!(names(&root, "@/*.p"), ["a.p", "b.p"]);
    assert_eq!(names(&root, "@/{c,a,{a,z}}.?"), ["a.p", "c.q"]);
    assert_eq!(names(&root, "@/**/*.p"), ["a.p", "b.p", "e/f.p"]);
    for all in ["@/**/*", "@/**"] {
        assert_eq!(names(&root, all), ["a.p", "b.p", "c.q", "e/f.p"]);
    }
    assert_eq!(names(&root, "@/_t/*"), ["_t/g.p"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file system refuses such names")]
fn a_glob_does_not_lose_a_name_that_is_not_utf8() {
    let root = tree("not_utf8", &["a/b.p", "a/c.q", "d/e/f.p"]);
    for name in [&b"a/\xE9.p"[..], b"a/_\xE9.q", b"d/\xE9/f.p"] {
        let path = root.join(OsStr::from_bytes(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "abc").unwrap();
    }
    for glob in ["a/*.p", "*/?.p", "a/**", "a/**/*.p", "d/*/f.p", "d/**/f.p"] {
        let error = list(root.join(glob).to_str().unwrap()).expect_err(glob);
        assert!(
            error.to_string().contains("its name is not UTF-8"),
            "{glob}"
        );
    }
    assert_eq!(names(&root, "@/**/*.q"), ["a/c.q"]);
}

#[test]
fn a_name_that_exists_is_not_a_glob() {
    let root = tree("literal", &["a[1].p", "a1.p", "d[1]{x}/b.p"]);
    assert_eq!(names(&root, "@/a[1].p"), ["a[1].p"]);
    assert_eq!(names(&root, "@/d[1]{x}/*.p"), ["d[1]{x}/b.p"]);
}

#[test]
fn file_uris_work_escaped_or_not() {
    let root = tree("uris", &["a b", "t=1%3A2/c"]);
    for uri in ["file:@/a%20b", "file://@/a b", "FILE://localhost@/a*"] {
        assert_eq!(names(&root, uri), ["a b"]);
    }
    assert_eq!(names(&root, "file:@/t=1%3A2"), ["t=1%3A2/c"]);
    assert_eq!(names(&root, "file:@/t=1%253A2"), ["t=1%3A2/c"]);
}

#[test]
fn several_paths_are_listed_in_the_order_given() {
    let root = tree("paths", &["a", "b,c", "k=1/j/d"]);
    let paths = ("paths", r#"["@/k=1", "file:@/b,c", "@/a*"]"#);
    let listing = find(&root, Selection::All, &[("path", "@/a"), paths]);
    assert_eq!(describe(&root, listing), "k=1/j/d b,c a a");
}

#[test]
fn bad_options_are_refused() {
    for (paths, message) in [
        (None, "the option 'path' is required"),
        (Some("[]"), "the option 'paths' holds no path"),
        (Some("a,b"), "must be a JSON array of strings"),
        (Some("[null]"), "must be a JSON array of strings"),
        (
            Some(r#"["src", "no/such"]"#),
            "path does not exist: no/such",
        ),
    ] {
        let options = Vec::from_iter(paths.map(|paths| ("paths", paths)));
        assert_fails(find(Path::new(""), Selection::All, &options), message);
    }
}

#[test]
fn errors_name_their_cause() {
    for (path, message) in [
        ("", "the path is empty"),
        ("no/such", "path does not exist: no/such"),
        ("no/*.such", "no file matches no/*.such"),
        ("no[such", "invalid glob no[such"),
        ("s3a://bucket/a", "the scheme 's3a' is not supported"),
        ("file://data/a", "names the host 'data'"),
        (&"{a,b}".repeat(20), "more than 10000 alternatives"),
    ] {
        let error = list(path).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

fn list(path: &str) -> std::io::Result<Vec<ListedFile>> {
    file_listing::list(&Files::default(), path)
}
