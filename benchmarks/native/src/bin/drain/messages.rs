//! The fields of the protocol that a full scan needs. The schema is passed back unread.

use std::collections::HashMap;

use prost::{Message, Oneof};

const EXTENSION_ENCODINGS: i32 = 1;

#[derive(Message)]
pub struct OpenRequest {
    #[prost(int32, tag = "2")]
    protocol_version: i32,
    #[prost(oneof = "Object", tags = "10, 11, 14")]
    object: Option<Object>,
    #[prost(int32, repeated, tag = "1000")]
    extensions: Vec<i32>,
}

impl OpenRequest {
    pub fn new(object: Object) -> Self {
        Self {
            protocol_version: 1,
            object: Some(object),
            extensions: vec![EXTENSION_ENCODINGS],
        }
    }
}

#[derive(Oneof)]
pub enum Object {
    #[prost(message, tag = "10")]
    DataSource(DataSource),
    #[prost(message, tag = "11")]
    BatchReader(BatchReader),
    #[prost(message, tag = "14")]
    PartitionReader(PartitionReader),
}

#[derive(Clone, Message)]
pub struct DataSource {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(map = "string, string", tag = "2")]
    pub options: HashMap<String, String>,
}

#[derive(Message)]
pub struct BatchReader {
    #[prost(message, optional, tag = "1")]
    pub data_source: Option<DataSource>,
    #[prost(bytes = "vec", tag = "2")]
    pub schema: Vec<u8>,
}

#[derive(Message)]
pub struct PartitionReader {
    #[prost(message, optional, tag = "1")]
    pub task: Option<()>,
    #[prost(bytes = "vec", tag = "2")]
    pub reader_state: Vec<u8>,
    #[prost(bytes = "vec", tag = "3")]
    pub partition: Vec<u8>,
}

#[derive(Message)]
pub struct CallRequest {
    #[prost(oneof = "Call", tags = "1, 5, 6")]
    pub call: Option<Call>,
}

#[derive(Oneof)]
pub enum Call {
    #[prost(message, tag = "1")]
    InferSchema(()),
    #[prost(message, tag = "5")]
    PlanPartitions(()),
    #[prost(message, tag = "6")]
    Serialize(()),
}

#[derive(Message)]
pub struct CallReply {
    #[prost(message, optional, tag = "1")]
    infer_schema: Option<Payloads>,
    #[prost(message, optional, tag = "5")]
    plan_partitions: Option<Payloads>,
    #[prost(message, optional, tag = "6")]
    serialize: Option<Payloads>,
}

/// All three replies hold bytes in their first field: a schema, the partitions or a state.
#[derive(Message)]
struct Payloads {
    #[prost(bytes = "vec", repeated, tag = "1")]
    payloads: Vec<Vec<u8>>,
}

impl CallReply {
    pub fn payloads(self) -> Vec<Vec<u8>> {
        let reply = self
            .infer_schema
            .or(self.plan_partitions)
            .or(self.serialize);
        reply.unwrap_or_default().payloads
    }
}

#[derive(Message)]
pub struct StreamRequest {
    #[prost(message, optional, tag = "1")]
    pub read: Option<()>,
}
