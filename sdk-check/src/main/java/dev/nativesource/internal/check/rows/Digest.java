package dev.nativesource.internal.check.rows;

import dev.nativesource.spi.Fault;
import java.io.Serializable;
import java.util.stream.LongStream;

/**
 * Stands for rows in any order. The digests of the parts add up to that of the whole.
 *
 * @param whole false if the read stopped before the end of its rows
 */
public record Digest(long rows, long sum, boolean whole) implements Serializable {
  public static final Digest EMPTY = new Digest(0, 0, true);
  public static final Digest UNFINISHED = new Digest(0, 0, false);

  public static Digest of(Rows rows) {
    return new Digest(rows.count(), LongStream.of(rows.hashes()).sum(), true);
  }

  public Digest plus(Digest other) {
    return new Digest(rows + other.rows, sum + other.sum, whole && other.whole);
  }

  /**
   * Fails if another read is known to have other rows. Two unfinished reads may differ only because
   * their rows came in another order.
   *
   * @param how continues the sentence "expected 5 rows, but found 4 rows"
   * @return whether the two are known to agree
   */
  public boolean confirm(Digest again, String how) {
    if (rows == again.rows && sum == again.sum) {
      return whole ? again.whole : !again.whole && rows > 0;
    }
    if ((whole && (again.whole || again.rows >= rows)) || (again.whole && rows >= again.rows)) {
      throw Fault.violation(
          "expected %s but found %s %s"
              .formatted(this, rows == again.rows ? "other values" : again, how));
    }
    return false;
  }

  @Override
  public String toString() {
    return (whole ? "" : "at least ") + Counts.of(rows, "row");
  }
}
