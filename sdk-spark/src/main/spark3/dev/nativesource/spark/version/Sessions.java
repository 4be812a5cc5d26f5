package dev.nativesource.spark.version;

import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.StreamExecution;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.util.Utils;

/** The state of a session and of its streams. */
public final class Sessions {
  private Sessions() {}

  /** Returns the loader of the jars that were added to a session. */
  public static ClassLoader artifacts(SparkSession session) {
    return Utils.getContextOrSparkClassLoader();
  }

  public static boolean hasPythonSource(SparkSession session, String name) {
    return false;
  }

  public static void recacheByPath(SparkSession session, Path path, FileSystem system) {
    session.sharedState().cacheManager().recacheByPath(session, path, system);
  }

  /** Spark logs the offsets of a new batch, and reads those of a replay. */
  static Streams.Batch currentBatch(StreamingQuery query) {
    var run = (StreamExecution) query;
    var durations =
        run.org$apache$spark$sql$execution$streaming$ProgressReporter$$currentDurationsMs();
    return new Streams.Batch(
        run.currentBatchId(),
        run.offsetSeqMetadata().batchTimestampMs(),
        durations.contains("walCommit"));
  }
}
