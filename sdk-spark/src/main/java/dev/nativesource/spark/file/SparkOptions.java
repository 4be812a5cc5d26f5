package dev.nativesource.spark.file;

import dev.nativesource.spark.Options;
import dev.nativesource.spark.version.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;

/** Tells the options that Spark acts on itself from a library's, which may refuse others. */
public final class SparkOptions {
  private static final Pattern SPARKS =
      Pattern.compile(
          """
          # Listing and reading
          paths? | basePath | recursiveFileLookup | pathGlobFilter | modifiedBefore | modifiedAfter
          | ignoreCorruptFiles | ignoreMissingFiles | ignoreInvalidPartitionPaths
          | ignoredPathSegmentRegex | timeZone | ignoreTableLog
          # Writing
          | maxRecordsPerFile | partitionOverwriteMode
          # Streams
          | maxFilesPerTrigger | maxBytesPerTrigger | maxFileAge | latestFirst | fileNameOnly
          | cleanSource | sourceArchiveDir | maxCachedFiles | discardCachedInputRatio
          | checkpointLocation | queryName | retention | asyncProgressTracking.*
          # What Spark tells itself
          | returning_batch | __.*
          # Settings of Hadoop's streams and committers
          | (io|mapred|mapreduce|spark)\\..*
          """,
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

  private SparkOptions() {}

  public static Options all(scala.collection.immutable.Map<String, String> options) {
    return Options.of(
        Scala.asJava(
            options instanceof CaseInsensitiveMap<String> folded ? folded.originalMap() : options));
  }

  /**
   * Returns the options that are not Spark's. A source call keeps those of file systems to itself.
   */
  public static Options others(Options options) {
    Map<String, String> others = new HashMap<>(options.asMap());
    others.keySet().removeIf(SPARKS.asMatchPredicate());
    return Options.of(others);
  }
}
