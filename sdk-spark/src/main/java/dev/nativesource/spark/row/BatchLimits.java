package dev.nativesource.spark.row;

import dev.nativesource.spark.SparkVersion;
import java.io.Serializable;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/**
 * A batch ends with the row that reaches either limit. One of zero or less means no limit, as in
 * Spark.
 */
public record BatchLimits(int rows, long bytes) implements Serializable {
  /** Leaves room for the last row below the 2 GiB that Arrow's offsets reach. */
  private static final long MOST_BYTES = 1L << 30;

  private static final String BYTES = "spark.sql.execution.arrow.maxBytesPerBatch";

  /** Spark 3.5 has no limit in bytes, so it gets the setting of Spark 4. */
  public static BatchLimits of(SQLConf conf) {
    String bytes =
        SparkVersion.isAtLeast(4, 0) ? conf.getConfString(BYTES) : conf.getConfString(BYTES, "64m");
    return new BatchLimits(conf.arrowMaxRecordsPerBatch(), Utils.byteStringAsBytes(bytes));
  }

  public BatchLimits {
    rows = rows > 0 ? rows : Integer.MAX_VALUE / 2;
    bytes = bytes > 0 ? Math.min(bytes, MOST_BYTES) : MOST_BYTES;
  }
}
