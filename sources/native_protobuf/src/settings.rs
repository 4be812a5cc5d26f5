//! The options that say how to read, under the names that `from_protobuf` gives them.

use nativesource::{Options, Result, ensure};
use serde::{Deserialize, Serialize};

pub const OPTIONS: &[&str] = &[
    "descriptor",
    "message",
    "framing",
    "ignoreCorruptFiles",
    "mode",
    "recursive.fields.max.depth",
    "enums.as.ints",
    "emit.default.values",
    "convert.any.fields.to.json",
    "upcast.unsigned.ints",
    "unwrap.primitive.wrapper.types",
    "retain.empty.message.types",
    "times.as.nanos",
];

/// How a file holds its messages.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framing {
    /// Each comes after its length.
    Delimited,
    /// The file is one message.
    Single,
    /// Delimited, but a file that could be a single message is refused.
    Unstated,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Settings {
    pub framing: Framing,
    pub ignore_corrupt_files: bool,
    pub permissive: bool,
    pub recursion_depth: i32,
    pub enums_as_ints: bool,
    pub emit_defaults: bool,
    pub any_as_json: bool,
    pub upcast_unsigned: bool,
    pub unwrap_wrappers: bool,
    pub retain_empty: bool,
    /// Shapes only the inferred schema. A task decodes each time in the unit of its request.
    #[serde(skip)]
    pub times_as_nanos: bool,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Self> {
        let flag = |key| options.boolean(key).map(|value| value == Some(true));
        // Spark has these off, and so gives a null for a zero, and a negative for a large number.
        let on_by_default = |key| options.boolean(key).map(|value| value != Some(false));
        let framings = [
            ("delimited", Framing::Delimited),
            ("single", Framing::Single),
        ];
        let modes = [("FAILFAST", false), ("PERMISSIVE", true)];
        let framing = options.choice("framing", &framings)?;
        let ignore_corrupt_files = flag("ignoreCorruptFiles")?;
        // Spark would take a sound file that is refused for its framing to be corrupt, and skip it.
        ensure!(
            framing.is_some() || !ignore_corrupt_files,
            "with 'ignoreCorruptFiles', set the option 'framing' to 'delimited' or 'single'"
        );
        let host_has_nanos = options.has_arrow_types() && options.spark_version().is_none();
        Ok(Self {
            framing: framing.unwrap_or(Framing::Unstated),
            ignore_corrupt_files,
            permissive: options.choice("mode", &modes)? == Some(true),
            recursion_depth: options.parse("recursive.fields.max.depth")?.unwrap_or(-1),
            enums_as_ints: flag("enums.as.ints")?,
            emit_defaults: on_by_default("emit.default.values")?,
            any_as_json: flag("convert.any.fields.to.json")?,
            upcast_unsigned: on_by_default("upcast.unsigned.ints")?,
            unwrap_wrappers: flag("unwrap.primitive.wrapper.types")?,
            retain_empty: flag("retain.empty.message.types")?,
            times_as_nanos: on_by_default("times.as.nanos")? && host_has_nanos,
        })
    }
}
