//! Finding and opening real files. One binary keeps the build short.

mod directories;
mod input;
mod paths;
mod spark;
mod stores;
mod table_logs;

use std::fs;
use std::path::{Path, PathBuf};

use file_listing::{Finder, Listing, Selection};
use nativesource::{Options, Result};

fn tree(name: &str, files: &[&str]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("file_listing")
        .join(name);
    if root.exists() {
        fs::remove_dir_all(&root).unwrap();
    }
    for file in files {
        let path = root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "abc").unwrap();
    }
    root
}

/// `@` in an option stands for the root.
fn find(root: &Path, selection: Selection, options: &[(&str, &str)]) -> Result<Listing> {
    let place = |&(key, value): &(_, &str)| (key, value.replace('@', root.to_str().unwrap()));
    let options: Options = options.iter().map(place).collect();
    let version = if selection == Selection::Spark {
        "4.2.0"
    } else {
        ""
    };
    Finder::new(&options.with_spark_version(version))?.list(selection)
}

/// The files below the root, each with the values of its directories.
fn describe(root: &Path, listing: Result<Listing>) -> String {
    let files = listing.unwrap().files.into_iter().map(|file| {
        let name = file.path.strip_prefix(root).unwrap().display().to_string();
        [vec![name], file.values].concat().join(":")
    });
    Vec::from_iter(files).join(" ")
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, cause: &str) {
    let message = format!("{:#}", outcome.err().expect(cause));
    assert!(message.contains(cause), "{message}");
}
