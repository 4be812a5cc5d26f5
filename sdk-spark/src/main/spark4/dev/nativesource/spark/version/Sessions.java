package dev.nativesource.spark.version;

import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import scala.Option;

/** The state of a session and of its streams. */
public final class Sessions {
  private Sessions() {}

  /** Returns the loader of the jars that were added to a session. */
  public static ClassLoader artifacts(SparkSession session) {
    return classic(session).artifactManager().classloader();
  }

  public static boolean hasPythonSource(SparkSession session, String name) {
    return session.sessionState().dataSourceManager().dataSourceExists(name);
  }

  public static void recacheByPath(SparkSession session, Path path, FileSystem system) {
    session.sharedState().cacheManager().recacheByPath(classic(session), path, system);
  }

  /** Spark logs the offsets of a new batch, and reads those of a replay. */
  static Streams.Batch currentBatch(StreamingQuery query) {
    Object batch = Members.call(query, "getLatestExecutionContext");
    return new Streams.Batch(
        (Long) Members.call(batch, "batchId"),
        (Long) Members.call(Members.call(batch, "offsetSeqMetadata"), "batchTimestampMs"),
        ((Option<?>) Members.call(batch, "getDuration", "walCommit")).isDefined());
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession session) {
    return (org.apache.spark.sql.classic.SparkSession) session;
  }
}
