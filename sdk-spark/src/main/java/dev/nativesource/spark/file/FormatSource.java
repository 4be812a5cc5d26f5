package dev.nativesource.spark.file;

import dev.nativesource.file.FileFormat;
import dev.nativesource.spark.Options;
import dev.nativesource.spark.SourceCall;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A file format's source on the driver, and the options that it is opened with. Thread-safe. */
final class FormatSource {
  /** The contract's name for the columns that are read or written. */
  private static final String SCHEMA_SETTING = "spark.sql.schema";

  /** How Spark shows an optional setting that has no value. */
  private static final String UNDEFINED = "<undefined>";

  private record Description(Map<String, String> settings, boolean splittable) {}

  private final SourceCall plain;

  /** Spark asks again for each file whether it can be split. */
  private final Map<Options, Description> descriptions = new ConcurrentHashMap<>();

  FormatSource(SparkSession session, String name) {
    plain = SourceCall.in(session, name, Options.of(Map.of()));
  }

  boolean isSameBuild(FormatSource other) {
    return plain.equals(other.plain);
  }

  boolean isSplittable(scala.collection.immutable.Map<String, String> options) {
    return describe(SparkOptions.others(SparkOptions.all(options))).splittable();
  }

  private Description describe(Options options) {
    return descriptions.computeIfAbsent(
        options,
        unused ->
            plain
                .withOptions(options)
                .apply(
                    source -> {
                      FileFormat format = source.fileFormat();
                      return new Description(format.sparkSettings(), format.isSplittable());
                    }));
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
    Options given = SparkOptions.all(options);
    Options own = SparkOptions.others(given);
    Map<String, @Nullable String> declared = new HashMap<>();
    describe(own)
        .settings()
        .forEach(
            (option, setting) -> {
              String value = given.get(option);
              declared.put(option, value != null ? value : read(setting, session, hadoop, schema));
              if (SQLConf$.MODULE$.containsConfigKey(setting)) {
                // Spark's own formats take some settings as options too, under the same key.
                declared.putIfAbsent(setting, given.get(setting));
              }
            });
    return plain.withOptions(own.with(Options.of(declared)));
  }

  private static @Nullable String read(
      String setting, SparkSession session, Configuration hadoop, @Nullable StructType schema) {
    if (setting.equals(SCHEMA_SETTING)) {
      return schema == null ? null : schema.json();
    }
    if (!SQLConf$.MODULE$.containsConfigKey(setting)) {
      return hadoop.get(setting);
    }
    SQLConf conf = session.sessionState().conf();
    String value = conf.getConfString(setting);
    return UNDEFINED.equals(value) ? null : value;
  }
}
