//! The messages of `nativesource_extensions.proto`. Its oneofs have the prefix `Extension`.

use std::collections::BTreeMap;

use prost::{Enumeration, Message, Oneof};

use super::{InferSchemaReply, OffsetReply, SerializeReply, StructType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum Extension {
    Unspecified = 0,
    Encodings = 1,
    Statistics = 2,
    Metrics = 3,
    ExactFilters = 4,
    AdmissionControl = 5,
    FileFormat = 6,
}

#[derive(Clone, PartialEq, Message)]
pub struct OpenRequestCompanion {
    #[prost(enumeration = "Extension", repeated, tag = "1000")]
    pub extensions: Vec<i32>,
    #[prost(string, tag = "1001")]
    pub file_path: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct OpenReplyCompanion {
    #[prost(enumeration = "Extension", repeated, tag = "1000")]
    pub extensions: Vec<i32>,
    #[prost(message, repeated, tag = "1001")]
    pub metrics: Vec<Metric>,
    #[prost(message, optional, tag = "1002")]
    pub file_format: Option<FileFormat>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Metric {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub description: String,
    #[prost(enumeration = "MetricUnit", tag = "3")]
    pub unit: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum MetricUnit {
    Count = 0,
    Bytes = 1,
    Nanoseconds = 2,
}

#[derive(Clone, PartialEq, Message)]
pub struct FileFormat {
    #[prost(bool, tag = "1")]
    pub readable: bool,
    #[prost(bool, tag = "2")]
    pub writable: bool,
    #[prost(bool, tag = "3")]
    pub splittable: bool,
    #[prost(string, tag = "4")]
    pub file_extension: String,
    #[prost(btree_map = "string, string", tag = "5")]
    pub spark_settings: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct CallRequestCompanion {
    #[prost(oneof = "ExtensionCall", tags = "1000, 1001, 1002, 1003, 1004, 1005")]
    pub call: Option<ExtensionCall>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum ExtensionCall {
    #[prost(message, tag = "1000")]
    EstimateStatistics(EstimateStatistics),
    #[prost(message, tag = "1001")]
    ReportMetrics(ReportMetrics),
    #[prost(message, tag = "1002")]
    LimitRange(LimitRange),
    #[prost(message, tag = "1003")]
    InferFileSchema(InferFileSchema),
    #[prost(message, tag = "1004")]
    PlanFileReads(PlanFileReads),
    #[prost(message, tag = "1005")]
    PlanFileWrites(PlanFileWrites),
}

#[derive(Clone, PartialEq, Message)]
pub struct CallReplyCompanion {
    #[prost(oneof = "ExtensionReply", tags = "1000, 1001, 1002, 1003, 1004, 1005")]
    pub reply: Option<ExtensionReply>,
    #[prost(message, optional, tag = "1100")]
    pub final_metrics: Option<MetricValues>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum ExtensionReply {
    #[prost(message, tag = "1000")]
    EstimateStatistics(Statistics),
    #[prost(message, tag = "1001")]
    ReportMetrics(MetricValues),
    #[prost(message, tag = "1002")]
    LimitRange(OffsetReply),
    #[prost(message, tag = "1003")]
    InferFileSchema(InferSchemaReply),
    #[prost(message, tag = "1004")]
    PlanFileReads(SerializeReply),
    #[prost(message, tag = "1005")]
    PlanFileWrites(SerializeReply),
}

#[derive(Clone, PartialEq, Message)]
pub struct EstimateStatistics {}

#[derive(Clone, PartialEq, Message)]
pub struct Statistics {
    #[prost(int64, optional, tag = "1")]
    pub rows: Option<i64>,
    #[prost(int64, optional, tag = "2")]
    pub bytes: Option<i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ReportMetrics {}

#[derive(Clone, PartialEq, Message)]
pub struct MetricValues {
    #[prost(btree_map = "string, int64", tag = "1")]
    pub values: BTreeMap<String, i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct LimitRange {
    #[prost(string, tag = "1")]
    pub start_json: String,
    #[prost(string, tag = "2")]
    pub end_json: String,
    #[prost(int64, tag = "3")]
    pub max_rows: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct InferFileSchema {
    #[prost(string, repeated, tag = "1")]
    pub paths: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PlanFileReads {
    #[prost(message, optional, tag = "1")]
    pub schema: Option<StructType>,
    #[prost(string, repeated, tag = "2")]
    pub predicates_json: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct FileRange {
    #[prost(string, tag = "1")]
    pub path: String,
    #[prost(int64, tag = "2")]
    pub start: i64,
    #[prost(int64, tag = "3")]
    pub length: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct PlanFileWrites {
    #[prost(message, optional, tag = "1")]
    pub schema: Option<StructType>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StreamRequestCompanion {}
