//! Adding to a stored format.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const VERSION: u8 = 2;

/// The last field of a partition or a reader factory, which version 1 of its format lacks.
///
/// Postcard stores no names, so the field is absent where the bytes end. Otherwise it starts with the
/// format's version.
#[derive(Clone, Debug)]
pub struct Appended<T>(pub Option<T>);

impl<T> From<T> for Appended<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Serialize> Serialize for Appended<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(value) => (VERSION, value).serialize(serializer),
            None => ().serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Appended<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, Versioned(PhantomData))
    }
}

struct Versioned<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Versioned<T> {
    type Value = Appended<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "version {VERSION} and its fields, or nothing")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Appended<T>, A::Error> {
        match fields.next_element::<u8>() {
            Ok(Some(VERSION)) => fields.next_element().map(Appended),
            Ok(_) => Err(A::Error::custom("an unknown version")),
            // Reading one byte fails only at the end.
            Err(_) => Ok(Appended(None)),
        }
    }
}
