package dev.nativesource.spark.hadoop;

import dev.nativesource.spark.version.SparkUtils;
import java.io.Serial;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * A Hadoop configuration without the defaults that every executor has in its jars. It is small
 * enough to go with the tasks, which spares each scan a broadcast that local files never need.
 * Thread-safe.
 */
public final class HadoopSettings implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private static final Pattern OF_FILE_SYSTEMS =
      Pattern.compile(
          "(fs|dfs|hadoop|spark\\.hadoop|google\\.cloud\\.auth)\\..*", Pattern.CASE_INSENSITIVE);

  /** Parsing Hadoop's XML takes longer than reading a small file, so tasks copy this. */
  private static final Configuration DEFAULTS = new Configuration();

  private final HashMap<String, String> values = new HashMap<>();
  private transient @Nullable Configuration restored;

  public HadoopSettings(Configuration hadoop) {
    for (Map.Entry<String, String> setting : hadoop) {
      String[] origins = hadoop.getPropertySources(setting.getKey());
      if (origins == null || origins.length != 1 || !origins[0].endsWith("-default.xml")) {
        values.put(setting.getKey(), setting.getValue());
      }
    }
  }

  /** Returns whether a key belongs to a file system, and so may hold a credential. */
  public static boolean isOfFileSystem(String key) {
    return OF_FILE_SYSTEMS.matcher(key).matches();
  }

  public synchronized Configuration toConfiguration() {
    if (restored == null) {
      // Only what has been loaded is copied.
      var unused = DEFAULTS.size();
      var hadoop = new Configuration(DEFAULTS);
      hadoop.setClassLoader(SparkUtils.contextLoader());
      values.forEach(hadoop::set);
      restored = hadoop;
    }
    return restored;
  }
}
