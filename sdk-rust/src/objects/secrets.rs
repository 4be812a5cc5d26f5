//! Bringing secret options to the tasks.
//!
//! A host with the extension supplies them when a task opens. Any other host can only pass on a state,
//! so there the state is wrapped in an envelope that holds them.

use std::collections::BTreeMap;

use anyhow::Context;

use crate::{Options, Result};

/// The first byte of an envelope, which is that of no state.
const ENVELOPE: u8 = 0x81;

pub(super) type Secrets = BTreeMap<String, String>;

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
