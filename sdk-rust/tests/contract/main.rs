//! Drives the six C functions as a host would.

mod batches;
mod extensions;
mod failures;
mod files;
mod host;
mod negotiation;
mod predicates;
mod random;
mod schemas;
mod sources;
mod streams;
mod wire;
mod writes;

nativesource::export!(
    sources::Scripted,
    sources::Broken,
    sources::Unreadable,
    files::Words,
    streams::Counter,
    writes::Ledger
);

#[track_caller]
fn assert_fails<T>(outcome: host::Outcome<T>, cause: &str) {
    let message = outcome.err().expect("a failure");
    assert!(message.contains(cause), "{message}");
}
