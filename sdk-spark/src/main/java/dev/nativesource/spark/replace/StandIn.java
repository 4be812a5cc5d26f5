package dev.nativesource.spark.replace;

import dev.nativesource.spark.Options;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.file.FormatSource;
import dev.nativesource.spark.file.SparkOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions$;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The source that a session wants in place of one of Spark's file formats. Thread-safe. */
final class StandIn {
  /** A library promises to do as Spark does by declaring this setting, and the next. */
  private static final String SPARK_VERSION = "spark.sql.dataSource.native.standIn";

  private static final String FORMAT = "spark.sql.dataSource.native.standInFor";

  private final Replacements.Entry entry;
  private final FormatSource source;

  private StandIn(Replacements.Entry entry, FormatSource source) {
    this.entry = entry;
    this.source = source;
  }

  /** Fails if the setting is malformed, or names a source for this format that is not found. */
  static Optional<StandIn> of(SparkSession session, FileFormat format) {
    return Replacements.of(format.getClass(), session.sessionState().conf())
        .map(entry -> new StandIn(entry, new FormatSource(session, entry.source())));
  }

  String name() {
    return entry.source();
  }

  /** Returns the library, told that it stands in. Fails if it makes no promise to. */
  SourceCall call(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop,
      StructType schema) {
    Options given = heeded(options);
    Map<String, String> role = Map.of(SPARK_VERSION, session.version(), FORMAT, entry.name());
    Map<String, String> declared = source.settings(given).settings();
    if (!declared.values().containsAll(role.keySet())) {
      throw NativeSparkException.raise(name() + " does not declare that it can stand in for Spark");
    }
    Map<String, @Nullable String> told = new HashMap<>();
    declared.forEach((option, setting) -> told.put(option, role.get(setting)));
    return source.call(session, given.with(Options.of(told)), hadoop, schema);
  }

  /** A task that must copy the whole of a remote file should read all of it. */
  boolean isSplittable(scala.collection.immutable.Map<String, String> options, boolean local) {
    return source.isSplittable(heeded(options), local);
  }

  boolean takesKeys(scala.collection.immutable.Map<String, String> options) {
    return source.takesKeys(heeded(options));
  }

  /** Leaves out the options that Spark's Parquet passes over, on which a library might act. */
  private Options heeded(scala.collection.immutable.Map<String, String> options) {
    Options all = SparkOptions.all(options);
    if (!entry.name().equals("parquet")) {
      return all;
    }
    Options others = SparkOptions.others(all);
    Map<String, String> heeded = new HashMap<>(all.asMap());
    heeded
        .keySet()
        .removeIf(
            key ->
                others.get(key) != null
                    && !key.contains(".")
                    && !ParquetOptions$.MODULE$.getAllOptions().exists(key::equalsIgnoreCase));
    return Options.of(heeded);
  }

  /** Returns why some work could not be planned with a library, as one line for EXPLAIN. */
  static String reason(Exception refused) {
    String message = Objects.requireNonNullElse(refused.getMessage(), refused.toString());
    return message.replaceFirst("^\\[[A-Z_.]+] ", "").replaceAll("\\s+", " ");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StandIn that
        && entry.equals(that.entry)
        && source.isSameBuild(that.source);
  }

  @Override
  public int hashCode() {
    return entry.hashCode();
  }
}
