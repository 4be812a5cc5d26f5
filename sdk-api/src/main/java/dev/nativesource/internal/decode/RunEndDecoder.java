package dev.nativesource.internal.decode;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import java.util.Arrays;

/** Expands runs of equal values. */
final class RunEndDecoder extends Decoder {
  private final Integers runEnds;
  private final Decoder values;
  private final String path;

  RunEndDecoder(Integers runEnds, Decoder values, String path) {
    this.runEnds = runEnds;
    this.values = values;
    this.path = path;
  }

  @Override
  ArrayData take(ArrayData data, int[] rows, BatchMemory memory) {
    long[] ends = readEnds(data, runEnds, path);
    int[] runs = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      // A row that equals a run's end is the first of the next run.
      runs[i] = rows[i] == NULL_ROW ? NULL_ROW : Math.abs(Arrays.binarySearch(ends, rows[i]) + 1);
    }
    return values.take(data.child(1), runs, memory);
  }

  /** Returns the run ends, after checking that they ascend and cover the array. */
  static long[] readEnds(ArrayData data, Integers runEnds, String path) {
    long[] ends = new long[data.child(0).length()];
    long previous = 0;
    for (int i = 0; i < ends.length; i++) {
      ends[i] = runEnds.get(data.child(0).address(0), i);
      if (ends[i] <= previous) {
        throw Fault.inColumn(path, "ascending run ends", previous + " then " + ends[i]);
      }
      previous = ends[i];
    }
    if (previous < data.length()) {
      throw Fault.inColumn(path, "runs that cover " + data.length() + " rows", previous);
    }
    return ends;
  }
}
