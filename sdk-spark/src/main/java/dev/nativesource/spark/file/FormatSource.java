package dev.nativesource.spark.file;

import dev.nativesource.Capability;
import dev.nativesource.metric.Metric;
import dev.nativesource.spark.DeclaredSettings;
import dev.nativesource.spark.Options;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.version.SessionConf;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A file format's source on the driver, and the options that it is opened with. Thread-safe. */
public final class FormatSource {
  private record Description(
      DeclaredSettings settings,
      boolean splittable,
      Set<Capability> capabilities,
      List<Metric> metrics) {}

  private final SourceCall plain;

  /** Spark asks again for each file whether it can be split. */
  private final Map<Options, Description> descriptions = new ConcurrentHashMap<>();

  public FormatSource(SparkSession session, String name) {
    plain = SourceCall.in(session, name, Options.of(Map.of()));
  }

  public boolean isSameBuild(FormatSource other) {
    return plain.equals(other.plain);
  }

  /** A task that must copy the whole of a remote file should read all of it. */
  boolean isSplittable(scala.collection.immutable.Map<String, String> options, boolean local) {
    return isSplittable(SparkOptions.all(options), local);
  }

  public boolean isSplittable(Options given, boolean local) {
    Description format = describe(SparkOptions.others(given));
    return format.splittable() && (local || format.capabilities().contains(Capability.HOST_FILES));
  }

  public boolean takesKeys(Options given) {
    return describe(SparkOptions.others(given)).capabilities().contains(Capability.RUNTIME_FILTERS);
  }

  public DeclaredSettings settings(Options given) {
    return describe(SparkOptions.others(given)).settings();
  }

  List<Metric> metrics(scala.collection.immutable.Map<String, String> options) {
    return describe(SparkOptions.others(SparkOptions.all(options))).metrics();
  }

  private Description describe(Options options) {
    return descriptions.computeIfAbsent(
        options,
        unused ->
            plain
                .withOptions(options)
                .apply(
                    source ->
                        new Description(
                            DeclaredSettings.of(source),
                            source.fileFormat().isSplittable(),
                            source.capabilities(),
                            source.metrics())));
  }

  /**
   * Gives the source its own options and the settings that it declares. It gets one of Spark's
   * options only by declaring it.
   */
  SourceCall call(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop,
      @Nullable StructType schema) {
    return call(session, SparkOptions.all(options), hadoop, schema);
  }

  public SourceCall call(
      SparkSession session, Options given, Configuration hadoop, @Nullable StructType schema) {
    Options own = SparkOptions.others(given);
    Options declared =
        describe(own).settings().read(given, SessionConf.of(session), hadoop, schema);
    return plain.withOptions(own.with(declared), hadoop);
  }
}
