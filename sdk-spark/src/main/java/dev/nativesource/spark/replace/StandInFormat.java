package dev.nativesource.spark.replace;

import dev.nativesource.metric.Metric;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.SparkTypes;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.file.Accumulators;
import dev.nativesource.spark.file.FileReads;
import dev.nativesource.spark.file.LocalFile;
import dev.nativesource.spark.file.Measured;
import dev.nativesource.spark.join.BroadcastKeys;
import dev.nativesource.spark.join.KeyTaker;
import dev.nativesource.spark.version.JavaFileFormat;
import dev.nativesource.spark.version.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.FileSourceGeneratedMetadataStructField;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/**
 * The format of one scan in which a library stands in for Spark's reader. It names no classes of
 * vectors for Spark to generate code with, because either reader may give the next batch.
 */
final class StandInFormat extends JavaFileFormat implements DataSourceRegister, Measured, KeyTaker {
  static final String RANGES = "file_ranges";
  static final String RANGES_LEFT_TO_SPARK = "file_ranges_left_to_spark";

  private static final Logger LOG = LoggerFactory.getLogger(StandInFormat.class);

  private final StandIn standIn;
  private final FileFormat original;
  private final String shortName;
  private final Accumulators metrics;
  private volatile List<BroadcastKeys> keys = List.of();

  /** Takes the metrics that {@link #check} has returned. */
  StandInFormat(StandIn standIn, HadoopFsRelation files, List<Metric> declared) {
    this.standIn = standIn;
    original = files.fileFormat();
    shortName = files.toString();
    List<Metric> all = new ArrayList<>(declared);
    all.add(new Metric(RANGES, "file ranges", Metric.Unit.COUNT));
    all.add(new Metric(RANGES_LEFT_TO_SPARK, "file ranges left to Spark", Metric.Unit.COUNT));
    metrics = Accumulators.forReads(standIn.name(), all, files.sparkSession().sparkContext());
  }

  /**
   * Returns the library's metrics, or fails with the reason if it might not read these columns as
   * Spark does.
   */
  static List<Metric> check(StandIn standIn, HadoopFsRelation files, StructType columns) {
    SparkSession session = files.sparkSession();
    refuseWhatOnlySparkKnows(columns, files.options());
    Configuration hadoop = session.sessionState().newHadoopConfWithOptions(files.options());
    return standIn
        .call(session, files.options(), hadoop, columns)
        .apply(
            source -> {
              source.fileFormat().readerFactory(SparkTypes.fromSpark(columns), List.of());
              return source.metrics();
            });
  }

  private static void refuseWhatOnlySparkKnows(StructType columns, Map<String, String> options) {
    for (StructField column : columns.fields()) {
      if (FileSourceGeneratedMetadataStructField.unapply(column).isDefined()) {
        throw NativeSparkException.raise(
            "only Spark's reader gives " + column.name().replace("_tmp_metadata_", "_metadata."));
      } else if (SparkTypes.needsDefault(column)) {
        throw NativeSparkException.raise("the column " + column.name() + " has a DEFAULT value");
      }
    }
    // Spark's readers heed such an option in some places, and the session's setting in others.
    for (String key : Scala.asJava(options).keySet()) {
      if (key.toLowerCase(Locale.ROOT).startsWith("spark.sql.")) {
        throw NativeSparkException.raise("the setting " + key + " is given as an option");
      }
    }
  }

  @Override
  protected Function1<PartitionedFile, Iterator<InternalRow>> reader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      List<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    var quick = new QuickConfiguration(hadoop);
    Function1<List<Filter>, Function1<PartitionedFile, Iterator<InternalRow>>> sparks =
        pushed ->
            original.buildReaderWithPartitionValues(
                session,
                dataSchema,
                partitionSchema,
                requiredSchema,
                Scala.seq(pushed),
                options,
                quick);
    var filtered = sparks.apply(filters);
    var spark =
        new SparkReads(
            filtered,
            filters.isEmpty() ? filtered : sparks.apply(List.of()),
            new StructType(
                Stream.concat(
                        Stream.of(requiredSchema.fields()), Stream.of(partitionSchema.fields()))
                    .toArray(StructField[]::new)));
    try {
      SourceCall call = standIn.call(session, options, hadoop, requiredSchema);
      return new StandInReads(
          FileReads.plan(
              call, requiredSchema, partitionSchema, filters, keys, options, hadoop, metrics),
          !filters.isEmpty() || !keys.isEmpty(),
          spark);
    } catch (Exception refused) {
      // The session's settings may have changed since the plan was made.
      LOG.warn("Spark reads the files of a replaced scan: {}", StandIn.reason(refused));
      return spark;
    }
  }

  /** A scan gives either rows or batches, so the library must give what Spark's reader would. */
  @Override
  public boolean supportBatch(SparkSession session, StructType schema) {
    return original.supportBatch(session, schema);
  }

  @Override
  public boolean isSplitable(SparkSession session, Map<String, String> options, Path file) {
    return original.isSplitable(session, options, file)
        && standIn.isSplittable(options, LocalFile.isLocal(file));
  }

  @Override
  public Map<String, Function1<PartitionedFile, Object>> fileConstantMetadataExtractors() {
    return original.fileConstantMetadataExtractors();
  }

  @Override
  protected Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, List<FileStatus> files) {
    return original.inferSchema(session, options, Scala.seq(files));
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    return original.prepareWrite(session, job, options, schema);
  }

  @Override
  public Accumulators metrics() {
    return metrics;
  }

  @Override
  public boolean takesKeys(HadoopFsRelation files) {
    return standIn.takesKeys(files.options());
  }

  @Override
  public void take(List<BroadcastKeys> given) {
    keys = given;
  }

  /** Spark decides by this name whether filters on nested fields are passed on. */
  @Override
  public String shortName() {
    return shortName;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StandInFormat that
        && original.equals(that.original)
        && standIn.equals(that.standIn);
  }

  @Override
  public int hashCode() {
    return standIn.hashCode();
  }

  @Override
  public String toString() {
    return standIn.name();
  }
}
