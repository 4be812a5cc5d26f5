//! Bringing secret options to the tasks, and keeping them out of messages.
//!
//! A host with the extension supplies them when a task opens. Any other host can only pass on a state,
//! so there the state is wrapped in an envelope that holds them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Context, anyhow};

use crate::abi::{describe, guard};
use crate::{Options, Result};

/// The first byte of an envelope, which is that of no state.
const ENVELOPE: u8 = 0x81;

pub(super) type Secrets = BTreeMap<String, String>;

thread_local! {
    /// Those of the source that this thread is opening.
    static OPENING: RefCell<Secrets> = const { RefCell::new(Secrets::new()) };
}

/// Opens a source, and takes its secrets out of the error and the log. The host does that for later
/// calls, but it learns which options are secret only from the reply to this one.
pub(super) fn hide<T>(secrets: Secrets, open: impl FnOnce() -> Result<T>) -> Result<T> {
    OPENING.set(secrets);
    let opened = guard(open).map_err(|error| anyhow!(redact(describe(error))));
    OPENING.take();
    opened
}

/// The text with `<key>` in place of each secret of the source that this thread is opening.
pub(crate) fn redact(text: String) -> String {
    let secrets = OPENING.try_with(|it| it.borrow().clone());
    let mut secrets = Vec::from_iter(secrets.unwrap_or_default());
    secrets.retain(|(_, value)| !value.is_empty());
    // One value may hold another.
    secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let hide =
        |text: String, (key, value): &(String, String)| text.replace(value, &format!("<{key}>"));
    secrets.iter().fold(text, hide)
}

/// Those of the options that have one of these keys.
pub(super) fn among(options: &Options, keys: &[&str]) -> Secrets {
    let given = |key: &&str| Some((key.to_lowercase(), options.get(key)?.to_owned()));
    keys.iter().filter_map(given).collect()
}

pub(super) fn wrap(secrets: &Secrets, state: &mut Vec<u8>) -> Result<()> {
    if !secrets.is_empty() {
        state.splice(..0, postcard::to_extend(secrets, vec![ENVELOPE])?);
    }
    Ok(())
}

/// Returns the state itself, and adds any secrets that came with it.
pub(super) fn unwrap<'a>(state: &'a [u8], secrets: &mut Secrets) -> Result<&'a [u8]> {
    let [ENVELOPE, envelope @ ..] = state else {
        return Ok(state);
    };
    let (carried, state): (Secrets, _) =
        postcard::take_from_bytes(envelope).context("the state's secrets are damaged")?;
    secrets.extend(carried);
    Ok(state)
}
