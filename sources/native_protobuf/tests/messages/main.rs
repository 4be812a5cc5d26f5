//! Tests of all that is not a comparison with Spark. `NativeProtobufTest` makes those.

mod descriptors;
mod encode;
mod files;
mod fixture;
mod listing;
mod records;
mod stores;
mod values;
