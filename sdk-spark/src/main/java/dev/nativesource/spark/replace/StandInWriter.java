package dev.nativesource.spark.replace;

import dev.nativesource.metric.Metric;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.file.Accumulators;
import dev.nativesource.spark.file.FileWrites;
import dev.nativesource.spark.file.Measured;
import dev.nativesource.spark.file.NativeWriter;
import dev.nativesource.spark.version.JavaFileFormat;
import dev.nativesource.spark.version.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/**
 * One of Spark's formats, in a write whose files a library encodes. Spark's format still sets up
 * the job, so it chooses the committer, checks the options and ends the names of the files.
 */
final class StandInWriter extends JavaFileFormat implements Measured, NativeWriter {
  private static final Logger LOG = LoggerFactory.getLogger(StandInWriter.class);

  private final FileFormat sparks;
  private final StandIn standIn;

  /** Why the write stays with Spark, if that was known when it was planned. */
  private final @Nullable String refusal;

  /** Null unless the write was planned, and the library took it. */
  private final @Nullable Accumulators metrics;

  /** For a stream, which asks the library again for each micro-batch. */
  StandInWriter(FileFormat sparks, StandIn standIn) {
    this(sparks, standIn, null, null);
  }

  private StandInWriter(
      FileFormat sparks,
      StandIn standIn,
      @Nullable String refusal,
      @Nullable Accumulators metrics) {
    this.sparks = sparks;
    this.standIn = standIn;
    this.refusal = refusal;
    this.metrics = metrics;
  }

  /** Rehearses the write on a job that never runs, so that a plan can say who will do it. */
  StandInWriter planned(SparkSession session, Map<String, String> options, StructType schema) {
    try {
      Job job = Job.getInstance(session.sessionState().newHadoopConfWithOptions(options));
      sparks.prepareWrite(session, job, options, schema);
      SourceCall call = call(session, job, options, schema);
      return new StandInWriter(sparks, standIn, null, check(call, session, schema));
    } catch (Exception refused) {
      return new StandInWriter(sparks, standIn, StandIn.reason(refused), null);
    }
  }

  private Accumulators check(SourceCall call, SparkSession session, StructType schema) {
    List<Metric> declared = FileWrites.check(call, schema, /* standsIn= */ true);
    return Accumulators.forWrites(standIn.name(), declared, session.sparkContext());
  }

  @Override
  public boolean writesNatively() {
    return refusal == null;
  }

  @Override
  public @Nullable Accumulators metrics() {
    return metrics;
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    OutputWriterFactory own = sparks.prepareWrite(session, job, options, schema);
    String reason = refusal;
    if (reason == null) {
      // The tasks of a stream have the settings of a session of its own.
      SparkSession running = SparkSession.getActiveSession().getOrElse(() -> session);
      try {
        SourceCall call = call(running, job, options, schema);
        Accumulators counted = metrics != null ? metrics : check(call, running, schema);
        return FileWrites.prepare(call, job.getConfiguration(), schema, counted, own);
      } catch (Exception refused) {
        reason = StandIn.reason(refused);
      }
    }
    LOG.info("{} is unreplaced in a write because {}", sparks, reason);
    return own;
  }

  /**
   * Spark's writer goes by the job that its format has set up, and by the session. So the library
   * gets the job's keys for the format, such as {@code parquet.block.size}, in place of the options
   * of those names, and no option that would override a setting.
   */
  private SourceCall call(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    Configuration hadoop = job.getConfiguration();
    String prefix = ((DataSourceRegister) sparks).shortName() + ".";
    checkAgrees(hadoop, session.sessionState().conf(), "spark.sql." + prefix);
    var given = new HashMap<>(Scala.asJava(options));
    given
        .keySet()
        .removeIf(
            key ->
                key.toLowerCase(Locale.ROOT).startsWith(prefix)
                    || key.toLowerCase(Locale.ROOT).startsWith("spark.")
                    || (prefix.equals("parquet.") && key.equalsIgnoreCase("timeZone")));
    hadoop.getPropsWithPrefix(prefix).forEach((key, value) -> given.put(prefix + key, value));
    return standIn.call(session, Scala.map(given), hadoop, schema);
  }

  /** Which of the two counts depends on the setting, and on the release of Spark. */
  private static void checkAgrees(Configuration job, SQLConf session, String prefix) {
    job.getPropsWithPrefix(prefix)
        .forEach(
            (suffix, value) -> {
              String key = prefix + suffix;
              if (SQLConf$.MODULE$.containsConfigKey(key)
                  && !value.trim().equalsIgnoreCase(session.getConfString(key).trim())) {
                throw new IllegalArgumentException(
                    "the write has another value of " + key + " than the session");
              }
            });
  }

  @Override
  public boolean supportDataType(DataType type) {
    return sparks.supportDataType(type);
  }

  @Override
  public boolean supportFieldName(String name) {
    return sparks.supportFieldName(name);
  }

  @Override
  protected Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, List<FileStatus> files) {
    throw new UnsupportedOperationException("This format only writes");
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
    throw new UnsupportedOperationException("This format only writes");
  }

  /** EXPLAIN shows this among the arguments of the command. */
  @Override
  public String toString() {
    return refusal == null
        ? "%s replaced by %s".formatted(sparks, standIn.name())
        : "%s unreplaced because %s".formatted(sparks, refusal);
  }
}
