package dev.nativesource.internal.value;

import org.jspecify.annotations.Nullable;

/**
 * Reads one value of a column. Getters are lambdas without state: the JIT trusts what a lambda has
 * captured, so it inlines a whole tree of them under a record's method handle.
 */
interface Getter {
  @Nullable Object get(Cells cells, int row);

  /** Reads an integer, or a boolean as 0 or 1. */
  interface OfLong {
    long get(Cells cells, int row);
  }

  /** Reads a floating-point number. */
  interface OfDouble {
    double get(Cells cells, int row);
  }
}
