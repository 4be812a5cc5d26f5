package dev.nativesource.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.internal.protobuf.DescriptorProtos.FileOptions.OptimizeMode;
import dev.nativesource.internal.protobuf.Descriptors.Descriptor;
import dev.nativesource.internal.protobuf.Descriptors.EnumDescriptor;
import dev.nativesource.internal.protobuf.Descriptors.FieldDescriptor;
import dev.nativesource.internal.protobuf.Descriptors.FileDescriptor;
import dev.nativesource.internal.protobuf.Descriptors.GenericDescriptor;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.FileMessages;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Pushdowns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Pins the messages. Libraries that are already built depend on every line here. */
class WireFormatTest {
  /** Each message or enum, followed by the number, name, type and label of its members. */
  private static final String VERSION_1 =
      """
      OpenRequest
        1 spark_version string
        2 protocol_version int32
        10 data_source DataSource oneof:object
        11 batch_reader BatchReader oneof:object
        12 stream_reader StreamReader oneof:object
        13 writer Writer oneof:object
        14 partition_reader PartitionReader oneof:object
        15 data_writer DataWriter oneof:object
      OpenReply
        1 capabilities Capability repeated
      Capability
        0 CAPABILITY_UNSPECIFIED enum-value
        1 CAPABILITY_BATCH_READ enum-value
        2 CAPABILITY_MICRO_BATCH_READ enum-value
        3 CAPABILITY_BATCH_WRITE enum-value
        4 CAPABILITY_STREAMING_WRITE enum-value
        5 CAPABILITY_TRUNCATE enum-value
      DataSource
        1 name string
        2 options map<string,string>
      BatchReader
        1 data_source DataSource
        2 schema StructType
      StreamReader
        1 data_source DataSource
        2 schema StructType
      Writer
        1 data_source DataSource
        2 schema StructType
        3 mode WriteMode
        4 query_id string
      WriteMode
        0 WRITE_MODE_APPEND enum-value
        1 WRITE_MODE_TRUNCATE enum-value
      PartitionReader
        1 task TaskContext
        2 reader_state bytes
        3 partition bytes
      DataWriter
        1 task TaskContext
        2 writer_state bytes
        3 epoch_id int64
      TaskContext
        1 stage_id int32
        2 stage_attempt_number int32
        3 partition_id int32
        4 attempt_number int32
        5 task_attempt_id int64
      CallRequest
        1 infer_schema InferSchema oneof:call
        2 push_predicates PushPredicates oneof:call
        3 push_limit PushLimit oneof:call
        4 prune_columns PruneColumns oneof:call
        5 plan_partitions PlanPartitions oneof:call
        6 serialize Serialize oneof:call
        7 initial_offset InitialOffset oneof:call
        8 latest_offset LatestOffset oneof:call
        9 plan_stream_partitions PlanStreamPartitions oneof:call
        10 commit_offset CommitOffset oneof:call
        11 commit Commit oneof:call
        12 abort Abort oneof:call
        13 commit_data_writer CommitDataWriter oneof:call
        14 abort_data_writer AbortDataWriter oneof:call
      CallReply
        1 infer_schema InferSchemaReply oneof:reply
        2 push_predicates PushPredicatesReply oneof:reply
        3 push_limit PushLimitReply oneof:reply
        4 prune_columns PruneColumnsReply oneof:reply
        5 plan_partitions PlanPartitionsReply oneof:reply
        6 serialize SerializeReply oneof:reply
        7 initial_offset OffsetReply oneof:reply
        8 latest_offset OffsetReply oneof:reply
        9 plan_stream_partitions PlanPartitionsReply oneof:reply
        13 commit_data_writer CommitDataWriterReply oneof:reply
      InferSchema
      InferSchemaReply
        1 schema StructType
      PushPredicates
        1 predicates_json string repeated
      PushPredicatesReply
        1 uses PredicateUse repeated
      PredicateUse
        0 PREDICATE_USE_UNUSED enum-value
        1 PREDICATE_USE_PARTIAL enum-value
        2 PREDICATE_USE_COMPLETE enum-value
      PushLimit
        1 limit int32
      PushLimitReply
        1 applied bool
      PruneColumns
        1 columns string repeated
      PruneColumnsReply
        1 pruned bool
      PlanPartitions
      PlanPartitionsReply
        1 partitions bytes repeated
      Serialize
      SerializeReply
        1 state bytes
      InitialOffset
      LatestOffset
      OffsetReply
        1 offset_json string
      PlanStreamPartitions
        1 start_json string
        2 end_json string
      CommitOffset
        1 end_json string
      Commit
        1 epoch_id int64
        2 messages TaskMessage repeated
      Abort
        1 epoch_id int64
        2 messages TaskMessage repeated
      TaskMessage
        1 committed bool
        2 message bytes
      CommitDataWriter
      CommitDataWriterReply
        1 message bytes
      AbortDataWriter
      StreamRequest
        1 read Read oneof:stream
        2 write Write oneof:stream
      Read
      Write
      StructType
        1 fields StructField repeated
      StructField
        1 name string
        2 data_type DataType
        3 nullable bool
      DataType
        1 null DataType.Null oneof:kind
        2 boolean DataType.Boolean oneof:kind
        3 byte DataType.Byte oneof:kind
        4 short DataType.Short oneof:kind
        5 integer DataType.Integer oneof:kind
        6 long DataType.Long oneof:kind
        7 float DataType.Float oneof:kind
        8 double DataType.Double oneof:kind
        9 decimal DataType.Decimal oneof:kind
        10 string DataType.String oneof:kind
        11 binary DataType.Binary oneof:kind
        12 date DataType.Date oneof:kind
        13 timestamp DataType.Timestamp oneof:kind
        14 timestamp_ntz DataType.TimestampNtz oneof:kind
        15 year_month_interval DataType.YearMonthInterval oneof:kind
        16 day_time_interval DataType.DayTimeInterval oneof:kind
        17 calendar_interval DataType.CalendarInterval oneof:kind
        18 array DataType.Array oneof:kind
        19 map DataType.Map oneof:kind
        20 struct StructType oneof:kind
      DataType.Null
      DataType.Boolean
      DataType.Byte
      DataType.Short
      DataType.Integer
      DataType.Long
      DataType.Float
      DataType.Double
      DataType.Decimal
        1 precision int32
        2 scale int32
      DataType.String
        1 collation string
      DataType.Binary
      DataType.Date
      DataType.Timestamp
      DataType.TimestampNtz
      DataType.YearMonthInterval
        1 start_field int32
        2 end_field int32
      DataType.DayTimeInterval
        1 start_field int32
        2 end_field int32
      DataType.CalendarInterval
      DataType.Array
        1 element_type DataType
        2 contains_null bool
      DataType.Map
        1 key_type DataType
        2 value_type DataType
        3 value_contains_null bool
      """;

  /** These may grow, but what is listed never changes. */
  private static final String EXTENSIONS =
      """
      Extension
        0 EXTENSION_UNSPECIFIED enum-value
        1 EXTENSION_ENCODINGS enum-value
        2 EXTENSION_STATISTICS enum-value
        3 EXTENSION_METRICS enum-value
        4 EXTENSION_EXACT_FILTERS enum-value
        5 EXTENSION_ADMISSION_CONTROL enum-value
        6 EXTENSION_FILE_FORMAT enum-value
        7 EXTENSION_ARROW_TYPES enum-value
        8 EXTENSION_PARTITIONED_WRITES enum-value
        9 EXTENSION_HOST_FILES enum-value
        10 EXTENSION_CATALOG enum-value
        11 EXTENSION_NESTED_FIELDS enum-value
        12 EXTENSION_AGGREGATES enum-value
        13 EXTENSION_TOP_N enum-value
        14 EXTENSION_RUNTIME_FILTERS enum-value
        15 EXTENSION_PARTITION_ATTRIBUTES enum-value
        16 EXTENSION_SECRETS enum-value
      ArrowSchema
        1 fields ArrowField repeated
      ArrowField
        1 name string
        2 format string
        3 nullable bool
        4 metadata map<string,string>
        5 children ArrowField repeated
      OpenRequestCompanion
        1000 extensions Extension repeated
        1001 file_path string
        1002 arrow_schema ArrowSchema
        1003 partition_columns string repeated
        1004 threads uint32
        1005 host_files HostFiles
        1006 runtime_filters RuntimeFilters
        1007 secrets map<string,string>
      HostFiles
        1 function fixed64
        2 context int64
      OpenReplyCompanion
        1000 extensions Extension repeated
        1001 metrics Metric repeated
        1002 file_format FileFormat
        1003 secret_options string repeated
      Metric
        1 name string
        2 description string
        3 unit MetricUnit
        4 scope MetricScope
      MetricScope
        0 METRIC_SCOPE_ALL enum-value
        1 METRIC_SCOPE_READS enum-value
        2 METRIC_SCOPE_WRITES enum-value
      MetricUnit
        0 METRIC_UNIT_COUNT enum-value
        1 METRIC_UNIT_BYTES enum-value
        2 METRIC_UNIT_NANOSECONDS enum-value
      FileFormat
        1 readable bool
        2 writable bool
        3 splittable bool
        4 file_extension string
        5 spark_settings map<string,string>
      CallRequestCompanion
        1000 estimate_statistics EstimateStatistics oneof:call
        1001 report_metrics ReportMetrics oneof:call
        1002 limit_range LimitRange oneof:call
        1003 infer_file_schema InferFileSchema oneof:call
        1004 plan_file_reads PlanFileReads oneof:call
        1005 plan_file_writes PlanFileWrites oneof:call
        1006 list_namespaces ListNamespaces oneof:call
        1007 list_tables ListTables oneof:call
        1008 find_table FindTable oneof:call
        1009 prune_fields PruneFields oneof:call
        1010 push_aggregates PushAggregates oneof:call
        1011 push_top_n PushTopN oneof:call
        1012 list_runtime_filter_columns ListRuntimeFilterColumns oneof:call
      CallReplyCompanion
        1000 estimate_statistics Statistics oneof:reply
        1001 report_metrics MetricValues oneof:reply
        1002 limit_range OffsetReply oneof:reply
        1003 infer_file_schema InferSchemaReply oneof:reply
        1004 plan_file_reads SerializeReply oneof:reply
        1005 plan_file_writes SerializeReply oneof:reply
        1006 list_namespaces Namespaces oneof:reply
        1007 list_tables Tables oneof:reply
        1008 find_table FoundTable oneof:reply
        1009 prune_fields PushReply oneof:reply
        1010 push_aggregates PushReply oneof:reply
        1011 push_top_n PushReply oneof:reply
        1012 list_runtime_filter_columns RuntimeFilterColumns oneof:reply
        1100 final_metrics MetricValues
        1101 arrow_schema ArrowSchema
        1102 layout ScanLayout
      EstimateStatistics
      Statistics
        1 rows int64 oneof:_rows
        2 bytes int64 oneof:_bytes
      ReportMetrics
      MetricValues
        1 values map<string,int64>
      LimitRange
        1 start_json string
        2 end_json string
        3 max_rows int64
      InferFileSchema
        1 paths string repeated
      PlanFileReads
        1 schema StructType
        2 predicates_json string repeated
        3 arrow_schema ArrowSchema
      FileRange
        1 path string
        2 start int64
        3 length int64
      PlanFileWrites
        1 schema StructType
        2 arrow_schema ArrowSchema
      PruneFields
        1 schema StructType
        2 arrow_schema ArrowSchema
      Namespace
        1 names string repeated
      ListNamespaces
      Namespaces
        1 namespaces Namespace repeated
      ListTables
        1 namespace Namespace
      Tables
        1 names string repeated
      FindTable
        1 namespace Namespace
        2 name string
      FoundTable
        1 found bool
        2 options map<string,string>
      StreamRequestCompanion
      """;

  private static final String PUSHDOWN =
      """
      ColumnPath
        1 names string repeated
      PushAggregates
        1 group_by ColumnPath repeated
        2 aggregates Aggregate repeated
      Aggregate
        1 function AggregateFunction
        2 column ColumnPath
      AggregateFunction
        0 AGGREGATE_FUNCTION_UNSPECIFIED enum-value
        1 AGGREGATE_FUNCTION_COUNT enum-value
        2 AGGREGATE_FUNCTION_MIN enum-value
        3 AGGREGATE_FUNCTION_MAX enum-value
        4 AGGREGATE_FUNCTION_SUM enum-value
      PushTopN
        1 order SortKey repeated
        2 limit int32
      SortKey
        1 column ColumnPath
        2 descending bool
        3 nulls_first bool
      PushReply
        1 applied bool
      ListRuntimeFilterColumns
      RuntimeFilterColumns
        1 columns ColumnPath repeated
      RuntimeFilters
        1 predicates_json string repeated
        2 key_sets KeySet repeated
      KeySet
        1 column ColumnPath
        2 integers bytes
        3 binaries bytes repeated
      ScanLayout
        1 key_columns string repeated
        2 order SortKey repeated
        3 partitions PartitionAttributes repeated
      PartitionAttributes
        1 rows int64 oneof:_rows
        2 bytes int64 oneof:_bytes
        3 hosts string repeated
        4 key_values_json string repeated
      """;

  private static final String FILES =
      """
      FileRequest
        1 status Status oneof:request
        2 list List oneof:request
        3 open Open oneof:request
        4 read Read oneof:request
        5 create Create oneof:request
        6 write Write oneof:request
        7 finish Finish oneof:request
        8 close Close oneof:request
        9 rename Rename oneof:request
        10 delete Delete oneof:request
        11 describe_store DescribeStore oneof:request
      FileReply
        1 failure Failure
        2 entries Entry repeated
        3 file int64
        4 store Store
      Failure
        1 kind FailureKind
        2 message string
      FailureKind
        0 FAILURE_KIND_OTHER enum-value
        1 FAILURE_KIND_NOT_FOUND enum-value
        2 FAILURE_KIND_ALREADY_EXISTS enum-value
        3 FAILURE_KIND_ACCESS_DENIED enum-value
        4 FAILURE_KIND_UNSUPPORTED enum-value
        5 FAILURE_KIND_CANCELLED enum-value
      Entry
        1 location string
        2 is_directory bool
        3 size int64
        4 version string
      Status
        1 location string
      List
        1 location string
        2 recursive bool
      Open
        1 file Entry
      Read
        1 file int64
        2 offsets int64 repeated
      Create
        1 location string
      Write
        1 file int64
      Finish
        1 file int64
      Close
        1 file int64
      Rename
        1 from string
        2 to string
      Delete
        1 location string
      DescribeStore
        1 location string
      Store
        1 atomic_rename bool
        2 atomic_create bool
      """;

  @Test
  void version1HoldsExactlyThePinnedMembers() {
    assertThat(members(Messages.getDescriptor())).isEqualTo(parse(VERSION_1));
  }

  @Test
  void extensionsHoldExactlyThePinnedMembers() {
    assertThat(members(Extensions.getDescriptor())).isEqualTo(parse(EXTENSIONS));
    assertThat(members(Pushdowns.getDescriptor())).isEqualTo(parse(PUSHDOWN));
    assertThat(members(FileMessages.getDescriptor())).isEqualTo(parse(FILES));
  }

  @Test
  void theFilesAreProto3ForTheLiteRuntime() {
    assertThat(Messages.getDescriptor().getPackage()).isEqualTo("spark.datasource");
    for (FileDescriptor file :
        List.of(
            Messages.getDescriptor(),
            Extensions.getDescriptor(),
            Pushdowns.getDescriptor(),
            FileMessages.getDescriptor())) {
      assertThat(file.toProto().getSyntax()).isEqualTo("proto3");
      assertThat(file.getOptions().getOptimizeFor()).isEqualTo(OptimizeMode.LITE_RUNTIME);
    }
  }

  @Test
  void companionsNumberTheirFieldsFrom1000() {
    assertThat(Extensions.getDescriptor().getMessageTypes())
        .filteredOn(message -> message.getName().endsWith("Companion"))
        .flatMap(Descriptor::getFields)
        .isNotEmpty()
        .allSatisfy(field -> assertThat(field.getNumber()).isGreaterThanOrEqualTo(1000));
  }

  @Test
  void version1MatchesTheReferenceTable() throws IOException {
    Path table = Path.of(System.getProperty("repository.root"), "../shared/abi/wire-v1.tsv");
    assumeTrue(Files.exists(table), "the reference table is not beside the repository");
    Map<String, List<String>> expected = new TreeMap<>();
    for (String line : Files.readAllLines(table).stream().skip(1).toList()) {
      String[] cells = line.split("\t", -1);
      List<String> members = expected.computeIfAbsent(cells[0], owner -> new ArrayList<>());
      if (!cells[1].equals("-")) {
        String label = cells[4].equals("-") ? "" : " " + cells[4];
        members.add(cells[2] + " " + cells[1] + " " + cells[3] + label);
      }
    }
    assertThat(members(Messages.getDescriptor())).isEqualTo(expected);
  }

  private static Map<String, List<String>> parse(String pin) {
    Map<String, List<String>> owners = new TreeMap<>();
    List<String> members = new ArrayList<>();
    for (String line : pin.lines().toList()) {
      if (line.startsWith(" ")) {
        members.add(line.strip());
      } else {
        members = new ArrayList<>();
        owners.put(line, members);
      }
    }
    return owners;
  }

  private static Map<String, List<String>> members(FileDescriptor file) {
    Map<String, List<String>> owners = new TreeMap<>();
    collect(file.getMessageTypes(), file.getEnumTypes(), owners);
    return owners;
  }

  private static void collect(
      List<Descriptor> messages, List<EnumDescriptor> enums, Map<String, List<String>> owners) {
    for (EnumDescriptor type : enums) {
      owners.put(
          name(type),
          type.getValues().stream()
              .map(value -> value.getNumber() + " " + value.getName() + " enum-value")
              .toList());
    }
    for (Descriptor message : messages) {
      if (!message.getOptions().getMapEntry()) {
        owners.put(
            name(message), message.getFields().stream().map(WireFormatTest::describe).toList());
        collect(message.getNestedTypes(), message.getEnumTypes(), owners);
      }
    }
  }

  private static String describe(FieldDescriptor field) {
    String member = field.getNumber() + " " + field.getName() + " " + type(field);
    if (field.getContainingOneof() != null) {
      return member + " oneof:" + field.getContainingOneof().getName();
    }
    return field.isRepeated() && !field.isMapField() ? member + " repeated" : member;
  }

  private static String type(FieldDescriptor field) {
    if (field.isMapField()) {
      List<FieldDescriptor> entry = field.getMessageType().getFields();
      return "map<" + type(entry.get(0)) + "," + type(entry.get(1)) + ">";
    }
    return switch (field.getType()) {
      case MESSAGE -> name(field.getMessageType());
      case ENUM -> name(field.getEnumType());
      default -> field.getType().name().toLowerCase(Locale.ROOT);
    };
  }

  private static String name(GenericDescriptor type) {
    return type.getFullName().substring(type.getFile().getPackage().length() + 1);
  }
}
