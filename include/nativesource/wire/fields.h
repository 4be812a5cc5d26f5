// The field numbers of the messages in proto/.
#pragma once

namespace nativesource::wire {

inline constexpr int protocol_version = 1;
/// The field of a request or a reply that has only one.
inline constexpr int only_field = 1;

// clang-format off
struct Extension { enum { Encodings = 1, Statistics, Metrics, ExactFilters, AdmissionControl, FileFormat, ArrowTypes,
                          HostFiles = 9, Catalog, NestedFields, Aggregates, TopN, RuntimeFilters, PartitionAttributes,
                          Secrets }; };
struct OpenRequest { enum { ProtocolVersion = 2, DataSource = 10, BatchReader, StreamReader, Writer, PartitionReader, DataWriter,
                            Extensions = 1000, FilePath, ArrowSchema, HostFiles = 1005, RuntimeFilters, Secrets }; };
struct HostFiles { enum { Function = 1, Context }; };
struct OpenReply { enum { Capabilities = 1, Extensions = 1000, Metrics, FileFormat, SecretOptions }; };
struct Metric { enum { Name = 1, Description, Unit, Scope }; };
struct FileFormat { enum { Readable = 1, Writable, Splittable, FileExtension, SparkSettings }; };
struct DataSource { enum { Name = 1, Options }; };
struct MapEntry { enum { Key = 1, Value }; };
/// BatchReader, StreamReader and Writer.
struct Coordinator { enum { DataSource = 1, Schema, Mode, QueryId }; };
/// PartitionReader and DataWriter.
struct Worker { enum { Task = 1, State, Partition, EpochId = 3 }; };
struct Task { enum { StageId = 1, StageAttemptNumber, PartitionId, AttemptNumber, TaskAttemptId }; };

/// CallRequest and CallReply, with their companions.
struct Call { enum { InferSchema = 1, PushPredicates, PushLimit, PruneColumns, PlanPartitions, Serialize, InitialOffset,
                     LatestOffset, PlanStreamPartitions, CommitOffset, Commit, Abort, CommitDataWriter, AbortDataWriter,
                     EstimateStatistics = 1000, ReportMetrics, LimitRange, InferFileSchema, PlanFileReads, PlanFileWrites,
                     ListNamespaces, ListTables, FindTable, PruneFields, PushAggregates, PushTopN, ListRuntimeFilterColumns,
                     FinalMetrics = 1100, ArrowSchema, Layout }; };
struct PlanStreamPartitions { enum { Start = 1, End }; };
/// Commit and Abort.
struct Outcome { enum { EpochId = 1, Messages }; };
struct TaskMessage { enum { Committed = 1, Message }; };
struct Statistics { enum { Rows = 1, Bytes }; };
struct LimitRange { enum { Start = 1, End, MaxRows }; };
struct PlanFileReads { enum { Schema = 1, Predicates, ArrowSchema }; };
struct PlanFileWrites { enum { Schema = 1, ArrowSchema }; };
struct FileRange { enum { Path = 1, Start, Length }; };
struct PruneFields { enum { Schema = 1, ArrowSchema }; };
/// And ListTables.
struct FindTable { enum { Namespace = 1, Name }; };
struct FoundTable { enum { Found = 1, Options }; };
struct StreamRequest { enum { Read = 1, Write }; };

struct PushAggregates { enum { GroupBy = 1, Aggregates }; };
struct Aggregate { enum { Function = 1, Column }; };
struct PushTopN { enum { Order = 1, Limit }; };
struct SortKey { enum { Column = 1, Descending, NullsFirst }; };
struct RuntimeFilters { enum { Predicates = 1, KeySets }; };
struct KeySet { enum { Column = 1, Integers, Binaries }; };
struct ScanLayout { enum { KeyColumns = 1, Order, Partitions }; };
struct PartitionAttributes { enum { Hosts = 3, KeyValues }; };

struct FileRequest { enum { Status = 1, List, Open, Read, Create, Write, Finish, Close, Rename, Delete, DescribeStore }; };
struct FileReply { enum { Failure = 1, Entries, File, Store }; };
struct FileFailure { enum { Kind = 1, Message }; };
/// A request that names a location has it in the same field.
struct FileEntry { enum { Location = 1, IsDirectory, Size, Version }; };
struct FileList { enum { Recursive = 2 }; };
/// Read, Write, Finish and Close.
struct FileTransfer { enum { File = 1, Offsets }; };
struct FileRename { enum { To = 2 }; };
struct FileStore { enum { AtomicRename = 1, AtomicCreate }; };

struct ArrowField { enum { Name = 1, Format, Nullable, Metadata, Children }; };
struct StructField { enum { Name = 1, DataType, Nullable }; };
struct Kind { enum { Null = 1, Boolean, Byte, Short, Integer, Long, Float, Double, Decimal, String, Binary, Date, Timestamp,
                     TimestampNtz, YearMonthInterval, DayTimeInterval, CalendarInterval, Array, Map, Struct }; };
struct DecimalType { enum { Precision = 1, Scale }; };
struct IntervalType { enum { StartField = 1, EndField }; };
struct ArrayType { enum { ElementType = 1, ContainsNull }; };
struct MapType { enum { KeyType = 1, ValueType, ValueContainsNull }; };
// clang-format on

}  // namespace nativesource::wire
