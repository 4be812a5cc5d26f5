package dev.nativesource.spark.file;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * A Hadoop configuration without the defaults that every executor has in its jars. It is small
 * enough to go with the tasks, which spares each scan a broadcast that local files never need.
 */
record HadoopSettings(Map<String, String> values) implements Serializable {
  static HadoopSettings of(Configuration hadoop) {
    Map<String, String> values = new HashMap<>();
    for (Map.Entry<String, String> setting : hadoop) {
      String[] origins = hadoop.getPropertySources(setting.getKey());
      if (origins == null || origins.length != 1 || !origins[0].endsWith("-default.xml")) {
        values.put(setting.getKey(), setting.getValue());
      }
    }
    return new HadoopSettings(values);
  }

  Configuration toConfiguration() {
    var hadoop = new Configuration();
    values.forEach(hadoop::set);
    return hadoop;
  }

  /** The values may be credentials. */
  @Override
  public String toString() {
    return "HadoopSettings";
  }
}
