package dev.nativesource.spark.file;

import java.util.List;
import org.apache.spark.sql.internal.SQLConf;

/** Spark gives filters on nested fields only to the formats that a setting names. */
final class NestedFilters {
  private NestedFilters() {}

  /** Adds a format to that setting, unless the user has taken some of Spark's own out of it. */
  static void allow(String format, SQLConf conf) {
    var setting = SQLConf.NESTED_PREDICATE_PUSHDOWN_FILE_SOURCE_LIST();
    String formats = conf.getConf(setting);
    if (formats.startsWith(setting.defaultValueString())
        && !List.of(formats.split(",")).contains(format)) {
      conf.setConf(setting, formats + "," + format);
    }
  }
}
