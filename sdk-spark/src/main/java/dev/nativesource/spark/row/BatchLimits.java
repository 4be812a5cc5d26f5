package dev.nativesource.spark.row;

import java.io.Serializable;

/**
 * A batch ends with the row that reaches either limit. One of zero or less means no limit, as in
 * Spark.
 */
public record BatchLimits(int rows, long bytes) implements Serializable {
  /** Leaves room for the last row below the 2 GiB that Arrow's offsets reach. */
  private static final long MOST_BYTES = 1L << 30;

  public BatchLimits {
    rows = rows > 0 ? rows : Integer.MAX_VALUE / 2;
    bytes = bytes > 0 ? Math.min(bytes, MOST_BYTES) : MOST_BYTES;
  }
}
