//! The messages of `nativesource_extensions.proto`.

use prost::{Enumeration, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum Extension {
    Unspecified = 0,
    Encodings = 1,
}

#[derive(Clone, PartialEq, Message)]
pub struct OpenRequestCompanion {
    #[prost(enumeration = "Extension", repeated, tag = "1000")]
    pub extensions: Vec<i32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct OpenReplyCompanion {
    #[prost(enumeration = "Extension", repeated, tag = "1000")]
    pub extensions: Vec<i32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct CallRequestCompanion {}

#[derive(Clone, PartialEq, Message)]
pub struct CallReplyCompanion {}

#[derive(Clone, PartialEq, Message)]
pub struct StreamRequestCompanion {}
