package dev.nativesource.internal.check.host;

import dev.nativesource.check.Conformance;
import dev.nativesource.schema.SourceSchema;
import java.time.Duration;

/** Derives every bound on the checker's work from the size of the sample. */
public record Bounds(int sampleRows) {
  /** A sample of a wider table has fewer rows. */
  private static final int COLUMNS = 20;

  private static final long BYTES_PER_ROW = 640;
  private static final long LEAST_BYTES = 1 << 20;
  private static final int PARTITIONS = 256;
  private static final int SECONDS = 10;
  private static final int FEW_ROWS = 1000;

  /** Returns how long one read goes on, and how long a check starts new ones. */
  public Duration time() {
    return Duration.ofSeconds(SECONDS * growth());
  }

  /** A source of few rows should get all its scans, even on a busy machine. */
  public Duration timeForScans(int rows) {
    return time().multipliedBy(rows <= FEW_ROWS ? 6 : 1);
  }

  /** Returns the budget for so many times the sample. */
  public Budget budget(SourceSchema schema, int samples) {
    long rows =
        Math.max(1, (long) sampleRows * COLUMNS / Math.max(COLUMNS, schema.columns().size()));
    long bytes = Math.max(LEAST_BYTES, sampleRows * BYTES_PER_ROW);
    return new Budget(samples * rows, samples * bytes, samples * growth() * PARTITIONS, time());
  }

  private long growth() {
    return Math.max(1, sampleRows / Conformance.DEFAULT_SAMPLE_ROWS);
  }
}
