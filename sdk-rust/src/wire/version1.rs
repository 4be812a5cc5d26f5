//! The messages of `spark_datasource.proto`. Those nested in `DataType` have the suffix `Type`.

use prost::{Enumeration, Message, Oneof};

#[derive(Clone, PartialEq, Message)]
pub struct OpenRequest {
    #[prost(string, tag = "1")]
    pub spark_version: String,
    #[prost(int32, tag = "2")]
    pub protocol_version: i32,
    #[prost(oneof = "Object", tags = "10, 11, 12, 13, 14, 15")]
    pub object: Option<Object>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Object {
    #[prost(message, tag = "10")]
    DataSource(DataSource),
    #[prost(message, tag = "11")]
    BatchReader(BatchReader),
    #[prost(message, tag = "12")]
    StreamReader(StreamReader),
    #[prost(message, tag = "13")]
    Writer(Writer),
    #[prost(message, tag = "14")]
    PartitionReader(PartitionReader),
    #[prost(message, tag = "15")]
    DataWriter(DataWriter),
}

#[derive(Clone, PartialEq, Message)]
pub struct OpenReply {
    #[prost(enumeration = "Capability", repeated, tag = "1")]
    pub capabilities: Vec<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum Capability {
    Unspecified = 0,
    BatchRead = 1,
    MicroBatchRead = 2,
    BatchWrite = 3,
    StreamingWrite = 4,
    Truncate = 5,
}

#[derive(Clone, PartialEq, Message)]
pub struct DataSource {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(btree_map = "string, string", tag = "2")]
    pub options: std::collections::BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct BatchReader {
    #[prost(message, optional, tag = "1")]
    pub data_source: Option<DataSource>,
    #[prost(message, optional, tag = "2")]
    pub schema: Option<StructType>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StreamReader {
    #[prost(message, optional, tag = "1")]
    pub data_source: Option<DataSource>,
    #[prost(message, optional, tag = "2")]
    pub schema: Option<StructType>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Writer {
    #[prost(message, optional, tag = "1")]
    pub data_source: Option<DataSource>,
    #[prost(message, optional, tag = "2")]
    pub schema: Option<StructType>,
    #[prost(enumeration = "WriteMode", tag = "3")]
    pub mode: i32,
    #[prost(string, tag = "4")]
    pub query_id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum WriteMode {
    Append = 0,
    Truncate = 1,
}

#[derive(Clone, PartialEq, Message)]
pub struct PartitionReader {
    #[prost(message, optional, tag = "1")]
    pub task: Option<TaskContext>,
    #[prost(bytes, tag = "2")]
    pub reader_state: Vec<u8>,
    #[prost(bytes, tag = "3")]
    pub partition: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct DataWriter {
    #[prost(message, optional, tag = "1")]
    pub task: Option<TaskContext>,
    #[prost(bytes, tag = "2")]
    pub writer_state: Vec<u8>,
    #[prost(int64, tag = "3")]
    pub epoch_id: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct TaskContext {
    #[prost(int32, tag = "1")]
    pub stage_id: i32,
    #[prost(int32, tag = "2")]
    pub stage_attempt_number: i32,
    #[prost(int32, tag = "3")]
    pub partition_id: i32,
    #[prost(int32, tag = "4")]
    pub attempt_number: i32,
    #[prost(int64, tag = "5")]
    pub task_attempt_id: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct CallRequest {
    #[prost(oneof = "Call", tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14")]
    pub call: Option<Call>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Call {
    #[prost(message, tag = "1")]
    InferSchema(InferSchema),
    #[prost(message, tag = "2")]
    PushPredicates(PushPredicates),
    #[prost(message, tag = "3")]
    PushLimit(PushLimit),
    #[prost(message, tag = "4")]
    PruneColumns(PruneColumns),
    #[prost(message, tag = "5")]
    PlanPartitions(PlanPartitions),
    #[prost(message, tag = "6")]
    Serialize(Serialize),
    #[prost(message, tag = "7")]
    InitialOffset(InitialOffset),
    #[prost(message, tag = "8")]
    LatestOffset(LatestOffset),
    #[prost(message, tag = "9")]
    PlanStreamPartitions(PlanStreamPartitions),
    #[prost(message, tag = "10")]
    CommitOffset(CommitOffset),
    #[prost(message, tag = "11")]
    Commit(Commit),
    #[prost(message, tag = "12")]
    Abort(Abort),
    #[prost(message, tag = "13")]
    CommitDataWriter(CommitDataWriter),
    #[prost(message, tag = "14")]
    AbortDataWriter(AbortDataWriter),
}

#[derive(Clone, PartialEq, Message)]
pub struct CallReply {
    #[prost(oneof = "Reply", tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 13")]
    pub reply: Option<Reply>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Reply {
    #[prost(message, tag = "1")]
    InferSchema(InferSchemaReply),
    #[prost(message, tag = "2")]
    PushPredicates(PushPredicatesReply),
    #[prost(message, tag = "3")]
    PushLimit(PushLimitReply),
    #[prost(message, tag = "4")]
    PruneColumns(PruneColumnsReply),
    #[prost(message, tag = "5")]
    PlanPartitions(PlanPartitionsReply),
    #[prost(message, tag = "6")]
    Serialize(SerializeReply),
    #[prost(message, tag = "7")]
    InitialOffset(OffsetReply),
    #[prost(message, tag = "8")]
    LatestOffset(OffsetReply),
    #[prost(message, tag = "9")]
    PlanStreamPartitions(PlanPartitionsReply),
    #[prost(message, tag = "13")]
    CommitDataWriter(CommitDataWriterReply),
}

#[derive(Clone, PartialEq, Message)]
pub struct InferSchema {}

#[derive(Clone, PartialEq, Message)]
pub struct InferSchemaReply {
    #[prost(message, optional, tag = "1")]
    pub schema: Option<StructType>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PushPredicates {
    #[prost(string, repeated, tag = "1")]
    pub predicates_json: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PushPredicatesReply {
    #[prost(enumeration = "PredicateUse", repeated, tag = "1")]
    pub uses: Vec<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum PredicateUse {
    Unused = 0,
    Partial = 1,
    Complete = 2,
}

#[derive(Clone, PartialEq, Message)]
pub struct PushLimit {
    #[prost(int32, tag = "1")]
    pub limit: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct PushLimitReply {
    #[prost(bool, tag = "1")]
    pub applied: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct PruneColumns {
    #[prost(string, repeated, tag = "1")]
    pub columns: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct PruneColumnsReply {
    #[prost(bool, tag = "1")]
    pub pruned: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct PlanPartitions {}

#[derive(Clone, PartialEq, Message)]
pub struct PlanPartitionsReply {
    #[prost(bytes, repeated, tag = "1")]
    pub partitions: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Serialize {}

#[derive(Clone, PartialEq, Message)]
pub struct SerializeReply {
    #[prost(bytes, tag = "1")]
    pub state: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct InitialOffset {}

#[derive(Clone, PartialEq, Message)]
pub struct LatestOffset {}

#[derive(Clone, PartialEq, Message)]
pub struct OffsetReply {
    #[prost(string, tag = "1")]
    pub offset_json: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct PlanStreamPartitions {
    #[prost(string, tag = "1")]
    pub start_json: String,
    #[prost(string, tag = "2")]
    pub end_json: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct CommitOffset {
    #[prost(string, tag = "1")]
    pub end_json: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Commit {
    #[prost(int64, tag = "1")]
    pub epoch_id: i64,
    #[prost(message, repeated, tag = "2")]
    pub messages: Vec<TaskMessage>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Abort {
    #[prost(int64, tag = "1")]
    pub epoch_id: i64,
    #[prost(message, repeated, tag = "2")]
    pub messages: Vec<TaskMessage>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TaskMessage {
    #[prost(bool, tag = "1")]
    pub committed: bool,
    #[prost(bytes, tag = "2")]
    pub message: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct CommitDataWriter {}

#[derive(Clone, PartialEq, Message)]
pub struct CommitDataWriterReply {
    #[prost(bytes, tag = "1")]
    pub message: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct AbortDataWriter {}

#[derive(Clone, PartialEq, Message)]
pub struct StreamRequest {
    #[prost(oneof = "Stream", tags = "1, 2")]
    pub stream: Option<Stream>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Stream {
    #[prost(message, tag = "1")]
    Read(Read),
    #[prost(message, tag = "2")]
    Write(Write),
}

#[derive(Clone, PartialEq, Message)]
pub struct Read {}

#[derive(Clone, PartialEq, Message)]
pub struct Write {}

#[derive(Clone, PartialEq, Message)]
pub struct StructType {
    #[prost(message, repeated, tag = "1")]
    pub fields: Vec<StructField>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StructField {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub data_type: Option<DataType>,
    #[prost(bool, tag = "3")]
    pub nullable: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct DataType {
    #[prost(
        oneof = "Kind",
        tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20"
    )]
    pub kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = "1")]
    Null(NullType),
    #[prost(message, tag = "2")]
    Boolean(BooleanType),
    #[prost(message, tag = "3")]
    Byte(ByteType),
    #[prost(message, tag = "4")]
    Short(ShortType),
    #[prost(message, tag = "5")]
    Integer(IntegerType),
    #[prost(message, tag = "6")]
    Long(LongType),
    #[prost(message, tag = "7")]
    Float(FloatType),
    #[prost(message, tag = "8")]
    Double(DoubleType),
    #[prost(message, tag = "9")]
    Decimal(DecimalType),
    #[prost(message, tag = "10")]
    String(StringType),
    #[prost(message, tag = "11")]
    Binary(BinaryType),
    #[prost(message, tag = "12")]
    Date(DateType),
    #[prost(message, tag = "13")]
    Timestamp(TimestampType),
    #[prost(message, tag = "14")]
    TimestampNtz(TimestampNtzType),
    #[prost(message, tag = "15")]
    YearMonthInterval(YearMonthIntervalType),
    #[prost(message, tag = "16")]
    DayTimeInterval(DayTimeIntervalType),
    #[prost(message, tag = "17")]
    CalendarInterval(CalendarIntervalType),
    #[prost(message, tag = "18")]
    Array(ArrayType),
    #[prost(message, tag = "19")]
    Map(MapType),
    #[prost(message, tag = "20")]
    Struct(StructType),
}

#[derive(Clone, PartialEq, Message)]
pub struct NullType {}

#[derive(Clone, PartialEq, Message)]
pub struct BooleanType {}

#[derive(Clone, PartialEq, Message)]
pub struct ByteType {}

#[derive(Clone, PartialEq, Message)]
pub struct ShortType {}

#[derive(Clone, PartialEq, Message)]
pub struct IntegerType {}

#[derive(Clone, PartialEq, Message)]
pub struct LongType {}

#[derive(Clone, PartialEq, Message)]
pub struct FloatType {}

#[derive(Clone, PartialEq, Message)]
pub struct DoubleType {}

#[derive(Clone, PartialEq, Message)]
pub struct DecimalType {
    #[prost(int32, tag = "1")]
    pub precision: i32,
    #[prost(int32, tag = "2")]
    pub scale: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct StringType {
    #[prost(string, tag = "1")]
    pub collation: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct BinaryType {}

#[derive(Clone, PartialEq, Message)]
pub struct DateType {}

#[derive(Clone, PartialEq, Message)]
pub struct TimestampType {}

#[derive(Clone, PartialEq, Message)]
pub struct TimestampNtzType {}

#[derive(Clone, PartialEq, Message)]
pub struct YearMonthIntervalType {
    #[prost(int32, tag = "1")]
    pub start_field: i32,
    #[prost(int32, tag = "2")]
    pub end_field: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct DayTimeIntervalType {
    #[prost(int32, tag = "1")]
    pub start_field: i32,
    #[prost(int32, tag = "2")]
    pub end_field: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct CalendarIntervalType {}

#[derive(Clone, PartialEq, Message)]
pub struct ArrayType {
    #[prost(message, optional, boxed, tag = "1")]
    pub element_type: Option<Box<DataType>>,
    #[prost(bool, tag = "2")]
    pub contains_null: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct MapType {
    #[prost(message, optional, boxed, tag = "1")]
    pub key_type: Option<Box<DataType>>,
    #[prost(message, optional, boxed, tag = "2")]
    pub value_type: Option<Box<DataType>>,
    #[prost(bool, tag = "3")]
    pub value_contains_null: bool,
}
