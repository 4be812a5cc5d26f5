package dev.nativesource.spark.row;

import dev.nativesource.spark.version.SessionConf;
import java.io.Serializable;

/**
 * A batch ends with the row that reaches either limit. One of zero or less means no limit, as in
 * Spark.
 */
public record BatchLimits(int rows, long bytes) implements Serializable {
  /** Leaves room for the last row below the 2 GiB that Arrow's offsets reach. */
  private static final long MOST_BYTES = 1L << 30;

  private static final String BYTES = "spark.sql.execution.arrow.maxBytesPerBatch";

  /** Spark 3.5 has no limit in bytes, so it gets the setting of Spark 4. */
  public static BatchLimits of(SessionConf conf) {
    return new BatchLimits(conf.rowsPerArrowBatch(), conf.bytes(BYTES, "64m"));
  }

  public BatchLimits {
    rows = rows > 0 ? rows : Integer.MAX_VALUE / 2;
    bytes = bytes > 0 ? Math.min(bytes, MOST_BYTES) : MOST_BYTES;
  }
}
