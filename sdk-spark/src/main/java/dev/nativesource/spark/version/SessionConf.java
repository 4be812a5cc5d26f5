package dev.nativesource.spark.version;

import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;
import org.apache.spark.sql.internal.SessionState$;
import org.apache.spark.util.Utils;

/** A session's SQL settings, by their keys, since not every Spark has each. */
public final class SessionConf {
  /** How Spark shows an optional setting that has no value. */
  private static final String UNDEFINED = "<undefined>";

  private final SQLConf conf;

  private SessionConf(SQLConf conf) {
    this.conf = conf;
  }

  public static SessionConf of(SparkSession session) {
    return new SessionConf(session.sessionState().conf());
  }

  /** Returns those of the calling thread, which inside a view are the view's own. */
  public static SessionConf current() {
    return new SessionConf(SQLConf.get());
  }

  /** Returns whether this Spark has such a setting. */
  public static boolean exists(String key) {
    return SQLConf$.MODULE$.containsConfigKey(key);
  }

  /** Returns the value that was set, or else Spark's default. */
  public Optional<String> get(String key) {
    return exists(key) || conf.contains(key)
        ? Optional.ofNullable(conf.getConfString(key)).filter(value -> !value.equals(UNDEFINED))
        : Optional.empty();
  }

  /** A flag is off in a Spark that lacks it. */
  public boolean isOn(String key) {
    return exists(key) && Boolean.parseBoolean(conf.getConfString(key).trim());
  }

  public long bytes(String key, String otherwise) {
    return Utils.byteStringAsBytes(get(key).orElse(otherwise));
  }

  public int rowsPerArrowBatch() {
    return conf.arrowMaxRecordsPerBatch();
  }

  public String timeZone() {
    return conf.sessionLocalTimeZone();
  }

  public SessionConf withTimeZone(String zone) {
    if (zone.equals(timeZone())) {
      return this;
    }
    SQLConf copy = conf.clone();
    copy.setConf(SQLConf.SESSION_LOCAL_TIMEZONE(), zone);
    return new SessionConf(copy);
  }

  public Map<String, String> redact(Map<String, String> options) {
    return Scala.asJava(conf.redactOptions(Scala.map(options)));
  }

  /** Returns a copy of a context's Hadoop configuration, with these settings. */
  public Configuration hadoop(SparkContext context) {
    return SessionState$.MODULE$.newHadoopConf(context.hadoopConfiguration(), conf);
  }
}
