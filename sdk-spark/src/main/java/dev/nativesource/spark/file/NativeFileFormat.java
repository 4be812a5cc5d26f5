package dev.nativesource.spark.file;

import static java.util.Objects.requireNonNullElseGet;

import dev.nativesource.discovery.SparkEntryClass;
import dev.nativesource.schema.Column;
import dev.nativesource.spark.NativeExtensions;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.SparkTypes;
import dev.nativesource.spark.SparkVersion;
import dev.nativesource.spark.Unreadable;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.join.BroadcastKeys;
import dev.nativesource.spark.join.KeyTaker;
import dev.nativesource.spark.version.DataSources;
import dev.nativesource.spark.version.JavaFileFormat;
import dev.nativesource.spark.version.Members;
import dev.nativesource.spark.version.Scala;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.util.Try;

/**
 * The superclass of each {@link SparkEntryClass#FILE_FORMAT}, whose Java package is the name of its
 * source. Spark makes an instance for each relation, and reuses the results of relations whose
 * formats are equal. Thread-safe.
 */
public abstract class NativeFileFormat extends JavaFileFormat
    implements DataSourceRegister, Measured, KeyTaker {
  /** Found at the first use, since Spark also makes instances only to look at their class. */
  private @Nullable FormatSource source;

  private volatile @Nullable Accumulators metrics;
  private volatile List<BroadcastKeys> keys = List.of();

  protected NativeFileFormat() {
    SparkVersion.check();
    if (!SparkVersion.isAtLeast(4, 0)) {
      // This is the last that Spark 3.5 calls before a write deletes files.
      Scala.asJava(SparkSession.getActiveSession())
          .ifPresent(session -> NativeExtensions.require(session, toString(), "read or write"));
    }
  }

  /** Returns whether Spark takes a name for a native format. It reports a bad name itself. */
  static boolean isNamed(String name, SparkSession session) {
    return Try.apply(() -> DataSource.lookupDataSource(name, session.sessionState().conf()))
        .toOption()
        .exists(NativeFileFormat.class::isAssignableFrom);
  }

  static NativeFileFormat named(String name, SparkSession session) {
    return (NativeFileFormat)
        Members.create(DataSource.lookupDataSource(name, session.sessionState().conf()));
  }

  /** Returns an equal format for one scan, with metrics of its own. */
  final NativeFileFormat forScan(SparkSession session, Map<String, String> options) {
    return with(session, scanMetrics(session, options));
  }

  /** Returns an equal format for one write, with metrics of its own. */
  final NativeFileFormat forWrite(SparkSession session, Map<String, String> options) {
    return with(session, writeMetrics(session, options));
  }

  private NativeFileFormat with(SparkSession session, Accumulators own) {
    var copy = (NativeFileFormat) Members.create(getClass());
    copy.source = source(session);
    copy.metrics = own;
    return copy;
  }

  private Accumulators scanMetrics(SparkSession session, Map<String, String> options) {
    return Accumulators.forReads(
        shortName(), source(session).metrics(options), session.sparkContext());
  }

  private Accumulators writeMetrics(SparkSession session, Map<String, String> options) {
    return Accumulators.forWrites(
        shortName(), source(session).metrics(options), session.sparkContext());
  }

  @Override
  public final @Nullable Accumulators metrics() {
    return metrics;
  }

  @Override
  public final boolean takesKeys(HadoopFsRelation files) {
    return source(files.sparkSession()).takesKeys(SparkOptions.all(files.options()));
  }

  @Override
  public final void take(List<BroadcastKeys> given) {
    // An instance without metrics is shared by a relation's queries.
    if (metrics != null) {
      keys = given;
    }
  }

  private synchronized FormatSource source(SparkSession session) {
    if (source == null) {
      source = new FormatSource(session, shortName());
    }
    return source;
  }

  /** No service lists this class, so the name only shows in plans and is matched to settings. */
  @Override
  public final String shortName() {
    return getClass().getPackageName().toLowerCase(Locale.ROOT);
  }

  /** Spark asks this of every column of a table, also of those that no query uses. */
  @Override
  public final boolean supportDataType(DataType type) {
    return Unreadable.isIn(type)
        || Column.optional("column", SparkTypes.typeFromSpark(type)).isSupported();
  }

  @Override
  protected final Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, List<FileStatus> files) {
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(options);
    SourceCall call = source(session).call(session, options, hadoop, null);
    return Scala.option(new SchemaInference(call, options, hadoop).infer(files));
  }

  @Override
  public final boolean supportBatch(SparkSession session, StructType schema) {
    // A cached plan may be compared in another session before it has run in its own.
    source(session);
    return true;
  }

  @Override
  public final boolean isSplitable(SparkSession session, Map<String, String> options, Path file) {
    return source(session).isSplittable(options, LocalFile.isLocal(file));
  }

  @Override
  protected final Function1<PartitionedFile, Iterator<InternalRow>> reader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      List<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    refuseDefaults(requiredSchema);
    Unreadable.refuse(shortName(), "read", requiredSchema);
    SourceCall call = source(session).call(session, options, hadoop, requiredSchema);
    NativeExtensions.require(session, toString(), "read");
    Accumulators own = requireNonNullElseGet(metrics, () -> scanMetrics(session, options));
    return FileReads.plan(
        call, requiredSchema, partitionSchema, filters, keys, options, hadoop, own);
  }

  /** A library gives nulls for a column that a file lacks, and does not say that it did. */
  private void refuseDefaults(StructType schema) {
    for (StructField field : schema.fields()) {
      if (SparkTypes.needsDefault(field)) {
        throw NativeSparkException.raise(
            "%s cannot read column %s, because it cannot fill in its DEFAULT value"
                .formatted(this, field.name()));
      }
    }
  }

  @Override
  public final OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    Unreadable.refuse(shortName(), "write", schema);
    SourceCall call = source(session).call(session, options, job.getConfiguration(), schema);
    Accumulators counted = requireNonNullElseGet(metrics, () -> writeMetrics(session, options));
    return FileWrites.prepare(call, job.getConfiguration(), schema, counted, null);
  }

  /** Fails as {@link #prepareWrite} would, which Spark calls after it has deleted the old files. */
  final void checkWrite(SparkSession session, Map<String, String> options, StructType schema) {
    Unreadable.refuse(shortName(), "write", schema);
    DataSources.verifySchema(this, schema, /* readOnly= */ false);
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(options);
    FileWrites.check(
        source(session).call(session, options, hadoop, schema), schema, /* standsIn= */ false);
  }

  @Override
  protected final void beforeWrite() {
    NativeExtensions.require(SparkSession.active(), toString(), "write");
  }

  /** Sessions share their cached data, and may each have another library of this name. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof NativeFileFormat that
            && shortName().equals(that.shortName())
            && source(SparkSession.active()).isSameBuild(that.source(SparkSession.active())));
  }

  @Override
  public final int hashCode() {
    return shortName().hashCode();
  }

  @Override
  public final String toString() {
    return shortName();
  }
}
