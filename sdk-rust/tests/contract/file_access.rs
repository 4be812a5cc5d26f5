//! The module `files`, on a local disk and through a host.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use memory_files::{FailureKind, Kind, MemoryFiles};
use nativesource::arrow::error::ArrowError;
use nativesource::files::{Files, Store, is_host_failure, is_location};

/// Runs a test on an empty local directory, on the same as a URI, and on each kind of store.
fn everywhere(name: &str, test: impl Fn(&Files, &Path)) {
    let local = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("files-{name}"));
    for root in [local.clone(), format!("file://{}", local.display()).into()] {
        let _ = fs::remove_dir_all(&local);
        test(&Files::default(), &root);
    }
    for host in [MemoryFiles::default(), MemoryFiles::new(Store::default())] {
        test(&host.files(), Path::new("s3://bucket/a b"));
        assert_eq!(host.open_files(), 0);
    }
}

fn write(files: &Files, path: &Path, bytes: &[u8]) {
    let mut file = files.create(path).unwrap();
    file.write_all(bytes).unwrap();
    file.finish().unwrap();
}

fn names(files: &Files, directory: &Path, recursive: bool) -> String {
    let entries = files.list(directory, recursive).unwrap().into_iter();
    let names = entries.map(|entry| {
        let name = entry.path.file_name().unwrap().display();
        format!("{name}{}", if entry.is_directory { "/" } else { "" })
    });
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_location_has_a_scheme_and_a_slash() {
    for path in ["s3a://b/k", "hdfs:///k", "jar:file:/a.zip!/k", "a+b.c:/"] {
        assert!(is_location(Path::new(path)), "{path}");
    }
    for path in [
        "/s3://k",
        "./s3://k",
        "FILE:///k",
        "c:/k",
        "at:noon",
        "at:noon/k",
        "12:/k",
        "",
    ] {
        assert!(!is_location(Path::new(path)), "{path}");
    }
}

#[test]
fn what_is_written_is_read_by_position() {
    let bytes = Vec::from_iter((0..600_000_u32).map(|at| (at % 251) as u8));
    everywhere("read", |files, root| {
        let path = root.join("new/%20");
        let mut output = files.create(&path).unwrap();
        let (small, large) = bytes.split_at(300_000);
        small.chunks(7).for_each(|it| output.write_all(it).unwrap());
        output.write_all(large).unwrap();
        output.finish().unwrap();

        let file = files.open(&path).unwrap();
        assert_eq!(Some(file.entry()), files.status(&path).unwrap().as_ref());
        let ranges = [5..9, 0..600_000, 3..3, 599_999..600_000];
        for (range, read) in ranges.iter().zip(file.read_ranges(&ranges).unwrap()) {
            assert!(read == bytes[range.start as usize..range.end as usize]);
        }
        let mut two = [0; 2];
        file.read_exact_at(&mut two, 252).unwrap();
        assert_eq!(two, [1, 2]);

        let past_the_end = file.read_exact_at(&mut two, 599_999).unwrap_err();
        for error in [
            past_the_end,
            file.read_ranges(&[0..1, 1..u64::MAX]).unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::UnexpectedEof);
            assert!(error.to_string().contains("new/%20") && !is_host_failure(&error));
        }
    });
}

#[test]
fn a_file_that_changes_is_never_read() {
    everywhere("changes", |files, root| {
        let path = root.join("f");
        write(files, &path, b"old");
        let (file, entry) = (files.open(&path).unwrap(), files.status(&path).unwrap());
        write(files, &path, b"newer");
        let reopened = files.open_entry(&entry.unwrap());
        for file in [Ok(file), reopened] {
            let error = file
                .and_then(|it| it.read_exact_at(&mut [0], 0))
                .unwrap_err();
            assert!(error.to_string().ends_with("has changed"), "{error}");
        }
    });
}

#[test]
fn directories_are_listed_moved_and_removed() {
    everywhere("directories", |files, root| {
        assert_eq!(names(files, root, true), "");
        assert_eq!(files.status(root).unwrap(), None);
        assert_eq!(files.open(root).unwrap_err().kind(), ErrorKind::NotFound);
        for name in ["b", "a/y", "a/.x", "a-"] {
            write(files, &root.join(name), b"1");
        }
        assert_eq!(names(files, root, false), "a/ a- b");
        assert_eq!(names(files, root, true), ".x y a- b");

        let rename = |from, to| files.rename(&root.join(from), &root.join(to));
        rename("a", "c/d").unwrap();
        rename("a-", "e/f").unwrap();
        for (from, to) in [("b", "e/f"), ("c", "e"), ("c", "b")] {
            assert_eq!(
                rename(from, to).unwrap_err().kind(),
                ErrorKind::AlreadyExists
            );
        }
        assert_eq!(names(files, root, true), "b .x y f");
        for name in ["c", "b", "missing"] {
            files.delete(&root.join(name)).unwrap();
        }
        assert_eq!(names(files, root, true), "f");
    });
}

#[test]
fn an_unfinished_file_is_discarded() {
    everywhere("unfinished", |files, root| {
        let mut file = files.create(&root.join("f")).unwrap();
        file.write_all(b"sent").and_then(|()| file.flush()).unwrap();
        file.write_all(b"buffered").unwrap();
        drop(file);
        assert_eq!(names(files, root, true), "");
    });
}

#[test]
fn a_file_cannot_be_finished_after_a_failed_write() {
    let host = MemoryFiles::default();
    host.put("s3://b/f", "old");
    let mut file = host.files().create(Path::new("s3://b/f")).unwrap();
    host.intercept(|it| {
        (it.kind != Kind::Write)
            .then_some(())
            .ok_or(FailureKind::Cancelled)
    });
    assert!(is_host_failure(
        &file.write_all(&vec![0; 1 << 20]).unwrap_err()
    ));
    host.intercept(|_| Ok(()));
    let message = file.finish().unwrap_err().to_string();
    assert_eq!(
        message,
        "cannot write s3://b/f: an earlier write has failed"
    );
    assert_eq!(
        (host.get("s3://b/f"), host.open_files()),
        (Some("old".into()), 0)
    );
}

#[test]
fn a_failure_of_the_host_shows_through_other_errors() {
    let host = MemoryFiles::default();
    host.intercept(|_| Err(FailureKind::AccessDenied));
    let error = host.files().status(Path::new("s3://b/f")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
    assert_eq!(error.to_string(), "injected failure of Status at s3://b/f");
    let wrapped = nativesource::Error::from(ArrowError::from(io::Error::other(error)));
    assert!(is_host_failure(wrapped.context("reading").as_ref()));
}

#[test]
fn a_location_needs_a_host_and_keeps_its_password() {
    let error = Files::default().open(&PathBuf::from("s3a://me:secret@b/f"));
    let message = error.unwrap_err().to_string();
    assert!(
        message.starts_with("the scheme 's3a' is not supported") && !message.contains("secret")
    );
}
