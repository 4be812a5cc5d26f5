//! Drives the six C functions as a host would.

mod arrow_types;
mod batches;
mod extensions;
mod failures;
mod file_access;
mod files;
mod host;
mod host_files;
mod negotiation;
mod predicates;
mod pushdown;
mod pushes;
mod random;
mod schemas;
mod shelf;
mod sources;
mod streams;
mod writes;

nativesource::export!(
    sources::Scripted,
    sources::Broken,
    sources::Unreadable,
    pushdown::Echo,
    shelf::Shelf,
    files::Words,
    host_files::Blobs,
    streams::Counter,
    writes::Ledger
);

#[track_caller]
fn assert_fails<T>(outcome: host::Outcome<T>, cause: &str) {
    let message = outcome.err().expect("a failure");
    assert!(message.contains(cause), "{message}");
}
