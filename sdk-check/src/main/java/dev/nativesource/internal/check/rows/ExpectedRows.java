package dev.nativesource.internal.check.rows;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Rows that are crossed off as they arrive, in any order. Not thread-safe. */
public final class ExpectedRows {
  private final Map<Long, Copies> awaited = new LinkedHashMap<>();
  private int total;

  private static final class Copies {
    final Rows rows;
    final int row;
    int count;

    Copies(Rows rows, int row) {
      this.rows = rows;
      this.row = row;
    }
  }

  ExpectedRows() {}

  void add(long hash, Rows rows, int row) {
    awaited.computeIfAbsent(hash, unused -> new Copies(rows, row)).count++;
    total++;
  }

  /** Returns how many rows were expected at the start. */
  public int total() {
    return total;
  }

  /** Returns false for a row that is not expected, or has come too often. */
  public boolean crossOff(long hash) {
    Copies copies = awaited.get(hash);
    if (copies != null && --copies.count == 0) {
      awaited.remove(hash);
    }
    return copies != null;
  }

  public boolean allArrived() {
    return awaited.isEmpty();
  }

  public int missing() {
    return awaited.values().stream().mapToInt(copies -> copies.count).sum();
  }

  /** Spells the first row that has not come. */
  public String describeMissing(Collection<String> firstColumns) {
    Copies first = awaited.values().iterator().next();
    return first.rows.describe(first.row, firstColumns);
  }
}
