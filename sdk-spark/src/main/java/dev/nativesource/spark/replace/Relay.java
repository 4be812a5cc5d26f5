package dev.nativesource.spark.replace;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.SparkVersion;
import dev.nativesource.spark.file.FileBatches;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.OptionalLong;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The rows or batches of one range of a file. The library gives them until it fails, and Spark's
 * reader then gives the rest, or its own error. One thread reads at a time, and any may close.
 */
final class Relay extends AbstractIterator<Object> implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

  /** The metrics by which a library says how far into the range it has come. */
  private static final String ROWS_GIVEN = "rows_given";

  private static final String ROWS_RULED_OUT = "rows_ruled_out";

  private final StandInReads reads;
  private final PartitionedFile range;
  private final FileBatches batches;
  private final Iterator<?> library;
  private long given;

  private volatile SparkReads.@Nullable Reader spark;

  Relay(StandInReads reads, PartitionedFile range) {
    this.reads = reads;
    this.range = range;
    batches = new FileBatches(reads.library(), range);
    library = reads.library().asWanted(batches);
    reads.library().metrics().add(Map.of(StandInFormat.RANGES, 1L));
    // Spark's readers open their file at once, and Spark words a failure by when it came.
    var unused = libraryHasNext();
  }

  @Override
  public boolean hasNext() {
    if (spark == null && libraryHasNext()) {
      return true;
    }
    Iterator<?> rest = spark;
    return rest != null && rest.hasNext();
  }

  @Override
  public Object next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Iterator<?> rest = spark;
    if (rest != null) {
      return rest.next();
    }
    Object next = library.next();
    given += SparkReads.rowsOf(next);
    return next;
  }

  private boolean libraryHasNext() {
    try {
      return library.hasNext();
    } catch (Exception failure) {
      handOver(failure);
      return false;
    }
  }

  private void handOver(Exception failure) {
    try {
      batches.close();
    } catch (Exception also) {
      failure.addSuppressed(also);
    }
    TaskContext.get().killTaskIfInterrupted();
    long passed = rowsPassed().orElseThrow(() -> Errors.rethrow(failure));
    LOG.info("Spark reads {} from row {}: {}", range, passed, failure.getMessage());
    reads.library().metrics().add(Map.of(StandInFormat.RANGES_LEFT_TO_SPARK, 1L));
    SparkReads.Reader rest = reads.spark().open(range, /* everyRow= */ passed > 0);
    spark = rest;
    if (passed > 0 && !SparkVersion.isAtLeast(4, 0)) {
      startAsSpark3(rest);
    }
    if (!rest.skip(passed)) {
      throw Errors.rethrow(failure);
    }
  }

  /** Spark 3.5 gives a failed read its condition only if the file has given no rows yet. */
  private void startAsSpark3(Iterator<?> rest) {
    try {
      var unused = rest.hasNext();
    } catch (Exception e) {
      boolean fails =
          e instanceof IOException
              && !(e instanceof FileNotFoundException)
              && !reads.library().ignoreCorruptFiles();
      throw Errors.rethrow(
          fails ? QueryExecutionErrors.cannotReadFilesError(e, range.urlEncodedPath()) : e);
    }
  }

  /** Returns how many of the range's rows are done with, unless that cannot be known. */
  private OptionalLong rowsPassed() {
    if (given == 0) {
      return OptionalLong.of(0);
    } else if (batches.mayHaveChanged()) {
      return OptionalLong.empty();
    } else if (!reads.hinted()) {
      return OptionalLong.of(given);
    }
    Map<String, Long> totals = batches.metrics();
    return totals.getOrDefault(ROWS_GIVEN, 0L) == given
        ? OptionalLong.of(given + totals.getOrDefault(ROWS_RULED_OUT, 0L))
        : OptionalLong.empty();
  }

  @Override
  public void close() throws IOException {
    try (Closeable rest = spark) {
      batches.close();
    }
  }
}
