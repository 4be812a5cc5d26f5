package dev.nativesource.flink.source;

import java.io.Serializable;
import java.time.Duration;

/**
 * How a stream is cut into micro-batches.
 *
 * @param maxRows the most rows of one, or {@link Query#NO_LIMIT}
 */
record PollingOptions(Duration interval, long maxRows) implements Serializable {
  PollingOptions {
    if (interval.toMillis() < 1) {
      throw new IllegalArgumentException(
          "Expected a poll interval of 1 ms or more but found " + interval);
    }
    if (maxRows < 1) {
      throw new IllegalArgumentException(
          "Expected 1 or more rows for each micro-batch but found " + maxRows);
    }
  }
}
