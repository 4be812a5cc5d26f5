//! Files that change.

use std::fs::{self, File};
use std::io::{Read, Result};

use file_listing::{InputFile, Selection};
use nativesource::files::Files;

use crate::{assert_fails, find, tree};

fn rest(file: &mut InputFile) -> Result<String> {
    let mut text = String::new();
    file.read_to_string(&mut text).map(|_| text)
}

#[test]
fn a_rewrite_shows_even_if_it_keeps_the_size_and_the_time() {
    let root = tree("rewritten", &["f"]);
    let planned = find(&root, Selection::All, &[("path", "@")])
        .unwrap()
        .files
        .remove(0);
    let open = || InputFile::open(&Files::default(), &planned.path, Some(&planned.version));
    let mut file = open().unwrap();
    file.read_exact(&mut [0]).unwrap();

    let time = planned.path.metadata().unwrap().modified().unwrap();
    fs::write(&planned.path, "xyz").unwrap();
    let rewritten = File::options().write(true).open(&planned.path).unwrap();
    rewritten.set_modified(time).unwrap();
    assert_fails(
        rest(&mut file).map_err(Into::into),
        "it changed while it was being read",
    );
    assert_fails(
        open().map_err(Into::into),
        "it changed after the scan was planned",
    );
}

#[test]
fn an_open_file_outlives_its_replacement() {
    let root = tree("replaced", &["f"]);
    let (path, new) = (root.join("f"), root.join("new"));
    let mut file = InputFile::open(&Files::default(), &path, None).unwrap();
    fs::write(&new, "xyz").unwrap();
    fs::rename(new, &path).unwrap();
    assert_eq!(rest(&mut file).unwrap(), "abc");
    assert!(file.check_still_at(&path).is_err());
    let other = InputFile::open(&Files::default(), &path, None).unwrap();
    assert_ne!(file.fingerprint().unwrap(), other.fingerprint().unwrap());
}
