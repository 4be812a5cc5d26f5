//! What happens to a batch between an author's reader and the host.

mod conform;
mod convert;
mod nulls;
mod scalars;

pub(crate) use conform::{Conformer, Encodings};
pub use convert::convert;
pub(crate) use convert::{decode, mask};
