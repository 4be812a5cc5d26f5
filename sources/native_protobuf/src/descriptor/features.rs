//! What a file's syntax or edition says about its fields, and the overrides in each scope.

use nativesource::{Result, bail};

use super::proto::{FeatureSet, File};

const EDITION_2023: i32 = 1000;
const EDITION_2024: i32 = 1001;

// The values of the features' enums.
const IMPLICIT: i32 = 2;
const LEGACY_REQUIRED: i32 = 3;
const CLOSED: i32 = 2;
const VERIFY: i32 = 2;
const DELIMITED: i32 = 2;

#[derive(Clone, Copy, Default)]
pub struct Features {
    pub implicit_presence: bool,
    pub required: bool,
    pub closed_enums: bool,
    /// Java closes even an open enum where a proto2 file uses it.
    pub closed_enum_fields: bool,
    pub groups: bool,
    verify_text: bool,
    java_verify_text: bool,
}

impl Features {
    pub fn of_file(file: &File) -> Result<Self> {
        let none = Self::default();
        let defaults = match (file.syntax.as_str(), file.edition) {
            ("" | "proto2", _) => Self {
                closed_enums: true,
                closed_enum_fields: true,
                java_verify_text: file.options.java_string_check_utf8,
                ..none
            },
            ("proto3", _) => Self {
                implicit_presence: true,
                verify_text: true,
                ..none
            },
            ("editions", EDITION_2023 | EDITION_2024) => Self {
                verify_text: true,
                ..none
            },
            ("editions", number) => bail!(
                "{} has the edition with number {number}, but only editions 2023 and 2024 are supported",
                file.name
            ),
            (syntax, _) => bail!("{} has the unknown syntax {syntax:?}", file.name),
        };
        Ok(defaults.with(&file.options.features))
    }

    pub fn with(self, set: &FeatureSet) -> Self {
        let is = |feature: Option<i32>, value, inherited| feature.map_or(inherited, |f| f == value);
        Self {
            implicit_presence: is(set.field_presence, IMPLICIT, self.implicit_presence),
            required: is(set.field_presence, LEGACY_REQUIRED, self.required),
            closed_enums: is(set.enum_type, CLOSED, self.closed_enums),
            closed_enum_fields: (set.java.legacy_closed_enum).unwrap_or(self.closed_enum_fields),
            groups: is(set.message_encoding, DELIMITED, self.groups),
            verify_text: is(set.utf8_validation, VERIFY, self.verify_text),
            java_verify_text: is(set.java.utf8_validation, VERIFY, self.java_verify_text),
        }
    }

    pub fn verifies_text(self) -> bool {
        self.verify_text || self.java_verify_text
    }
}
