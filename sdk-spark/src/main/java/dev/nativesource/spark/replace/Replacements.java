package dev.nativesource.spark.replace;

import dev.nativesource.spark.error.NativeSparkException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.apache.spark.sql.internal.SQLConf;

/** Reads the setting that says what each source replaces. */
final class Replacements {
  static final String SETTING = "spark.sql.dataSource.native.replace";

  /**
   * @param name what is replaced, in lower case
   */
  record Entry(String name, String source) {}

  /**
   * The names of the classes of file formats. To find one, Spark makes an instance of every source
   * on the class path, which takes longer than planning a small query.
   */
  private static final Map<List<String>, String> CLASSES = new ConcurrentHashMap<>();

  private Replacements() {}

  static boolean areAny(SQLConf conf) {
    return !conf.getConfString(SETTING, "").isBlank();
  }

  /**
   * Returns the entry for exactly this class, since a subclass reads and writes in its own way. A
   * bad entry fails only the queries that come here, so that a SET can still correct it.
   */
  static Optional<Entry> of(Class<? extends FileFormat> format, SQLConf conf) {
    Map<String, Entry> byClass = new HashMap<>();
    for (String text : conf.getConfString(SETTING, "").split(",", -1)) {
      if (!text.isBlank()) {
        Entry entry = parse(text);
        String type =
            CLASSES.computeIfAbsent(
                List.of(entry.name(), conf.getConf(SQLConf.ORC_IMPLEMENTATION())),
                unused -> formatClass(entry.name(), conf).getName());
        if (byClass.put(type, entry) != null) {
          throw NativeSparkException.raise(SETTING + " names " + entry.name() + " twice");
        }
      }
    }
    return Optional.ofNullable(byClass.get(format.getName()));
  }

  private static Entry parse(String text) {
    String[] parts = text.split("=", -1);
    if (parts.length != 2 || parts[0].isBlank() || parts[1].isBlank()) {
      throw NativeSparkException.raise(
          "Expected NAME=SOURCE in %s, such as parquet=native_parquet, but found %s"
              .formatted(SETTING, text.strip()));
    }
    return new Entry(parts[0].strip().toLowerCase(Locale.ROOT), parts[1].strip());
  }

  private static Class<?> formatClass(String name, SQLConf conf) {
    Class<?> type;
    try {
      type = DataSource.lookupDataSource(name, conf);
      if (FileDataSourceV2.class.isAssignableFrom(type)) {
        type = ((FileDataSourceV2) type.getConstructor().newInstance()).fallbackFileFormat();
      }
    } catch (Exception unknown) {
      throw noFormat(name);
    }
    if (!FileFormat.class.isAssignableFrom(type)) {
      throw noFormat(name);
    }
    return type;
  }

  private static RuntimeException noFormat(String name) {
    return NativeSparkException.raise(
        "%s names %s, but Spark has no such file format".formatted(SETTING, name));
  }
}
