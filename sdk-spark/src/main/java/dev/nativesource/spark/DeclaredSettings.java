package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.spark.hadoop.HadoopSettings;
import dev.nativesource.spark.version.SessionConf;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The Spark and Hadoop settings that a library asks for, on either route. It gets none of a file
 * system, which may be a credential.
 *
 * @param settings each by the option that it supplies
 */
public record DeclaredSettings(Map<String, String> settings) {
  /** The contract's name for the columns that are read or written. */
  private static final String SCHEMA = "spark.sql.schema";

  /** The contract has only a file format declare settings. */
  public static DeclaredSettings of(NativeSource source) {
    Set<Capability> capabilities = source.capabilities();
    boolean isFormat =
        capabilities.contains(Capability.FILE_READ) || capabilities.contains(Capability.FILE_WRITE);
    return new DeclaredSettings(isFormat ? source.fileFormat().sparkSettings() : Map.of());
  }

  /** Returns each declared option, with the user's value or else the setting's. */
  public Options read(
      Options given, SessionConf conf, Configuration hadoop, @Nullable StructType schema) {
    Map<String, @Nullable String> options = new HashMap<>();
    settings.forEach(
        (option, setting) -> {
          String value = given.get(option);
          options.put(option, value != null ? value : read(setting, conf, hadoop, schema));
          if (SessionConf.exists(setting)) {
            // Spark's own formats take some settings as options too, under the same key.
            options.putIfAbsent(setting, given.get(setting));
          }
        });
    return Options.of(options);
  }

  private static @Nullable String read(
      String setting, SessionConf conf, Configuration hadoop, @Nullable StructType schema) {
    if (setting.equals(SCHEMA)) {
      return schema == null ? null : schema.json();
    }
    if (!SessionConf.exists(setting)) {
      return HadoopSettings.isOfFileSystem(setting) ? null : hadoop.get(setting);
    }
    return conf.get(setting).orElse(null);
  }
}
