package dev.nativesource.spark.version;

import dev.nativesource.spark.SparkVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Spark's classes for streams, which 4.1 moved into packages of their own. */
public final class Streams {
  /** Where a file sink keeps its log. */
  public static final String LOG_DIRECTORY = "_spark_metadata";

  private static final Class<?> LOG_INDEX = type("runtime", "MetadataLogFileIndex");
  private static final Class<?> RELATION = type("runtime", "StreamingRelation");

  private static final Class<?> FILE_SINK = type("sinks", "FileStreamSink");

  /**
   * The micro-batch that a query is planning.
   *
   * @param isNew false for a replay
   */
  public record Batch(long id, long timestampMs, boolean isNew) {}

  /** One run of a streaming query. */
  public record Run(StreamingQuery query, String checkpoint, Batch batch) {}

  private Streams() {}

  private static Class<?> type(String laterPackage, String name) {
    String infix = SparkVersion.isAtLeast(4, 1) ? laterPackage + "." : "";
    return Members.type("sql.execution.streaming." + infix + name);
  }

  /** Returns the run of a query, if the calling thread is the one that executes it. */
  public static Optional<Run> ofThisThread(SparkSession session, UUID queryId) {
    Map<UUID, ?> active = session.sharedState().activeStreamingQueries();
    return Optional.ofNullable((StreamingQuery) active.get(queryId))
        .filter(query -> Members.call(query, "queryExecutionThread").equals(Thread.currentThread()))
        .map(
            query ->
                new Run(
                    query,
                    (String) Members.call(query, "resolvedCheckpointRoot"),
                    Sessions.currentBatch(query)));
  }

  /** Returns Spark's {@code CheckpointFileManager} for a directory. */
  public static Object checkpointFiles(Path directory, Configuration hadoop) {
    return Members.call(
        type("checkpointing", "CheckpointFileManager"), "create", directory, hadoop);
  }

  /** Returns whether Spark takes the files of these paths from a sink's log. */
  public static boolean hasLog(List<String> paths, Configuration hadoop, SQLConf conf) {
    return (Boolean) Members.call(FILE_SINK, "hasMetadata", Scala.seq(paths), hadoop, conf);
  }

  /** Returns the format of Spark's own sink for files. */
  public static Optional<FileFormat> format(Table sink) {
    return sink.getClass().equals(FILE_SINK)
        ? Optional.of((FileFormat) Members.get(sink, "fileFormat"))
        : Optional.empty();
  }

  /** Returns such a sink with another format. */
  public static Table withFormat(Table sink, FileFormat format) {
    return (Table)
        Members.create(
            FILE_SINK,
            Members.get(sink, "sparkSession"),
            Members.get(sink, "path"),
            format,
            Members.get(sink, "partitionColumnNames"),
            Members.get(sink, "options"));
  }

  public static boolean isLogIndex(FileIndex index) {
    return LOG_INDEX.isInstance(index);
  }

  public static FileIndex logIndex(HadoopFsRelation files, Option<StructType> schema) {
    Path root = files.location().rootPaths().head();
    return (FileIndex)
        Members.create(LOG_INDEX, files.sparkSession(), root, files.options(), schema);
  }

  /** Returns the source of a stream that is not of Data Source V2, as a file stream is not. */
  public static Optional<DataSource> source(LogicalPlan node) {
    return RELATION.isInstance(node)
        ? Optional.of((DataSource) Members.call(node, "dataSource"))
        : Optional.empty();
  }

  /** Returns such a stream with another source, and with the columns of that. */
  public static LogicalPlan withSource(LogicalPlan stream, DataSource source) {
    var output = DataTypeUtils.toAttributes(source.sourceInfo().schema());
    return CaseClasses.copy(stream, Map.of("dataSource", source, "output", output));
  }
}
