package dev.nativesource.spark.version;

import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Adds the names of secrets to Spark's patterns of what to hide. Spark prints options and settings
 * in many places, and asks only those patterns.
 */
public final class Redaction {
  private Redaction() {}

  /** Hides an option from a session's plans and commands, also under a prefix. */
  public static synchronized void hideOption(SparkSession session, String name) {
    SQLConf conf = session.sessionState().conf();
    String key = SQLConf.SQL_OPTIONS_REDACTION_PATTERN().key();
    extend(conf.getConfString(key), "(^|\\.)", name, wider -> conf.setConfString(key, wider));
  }

  /** Hides a setting from the UI, and from the events that are logged from here on. */
  public static synchronized void hideSetting(String name) {
    SparkConf conf = SparkEnv.get().conf();
    var entry = package$.MODULE$.SECRET_REDACTION_PATTERN();
    extend(conf.get(entry).regex(), "^", name, wider -> conf.set(entry.key(), wider));
  }

  private static void extend(String pattern, String start, String name, Consumer<String> store) {
    String addition = "|(?i:" + start + Pattern.quote(name) + "$)";
    if (!pattern.contains(addition) && !Pattern.compile(pattern).matcher(name).find()) {
      store.accept(pattern + addition);
    }
  }
}
