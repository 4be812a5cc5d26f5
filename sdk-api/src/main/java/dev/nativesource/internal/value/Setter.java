package dev.nativesource.internal.value;

import org.apache.arrow.vector.ValueVector;

/** Writes one value that is not null. The rows of a vector are written in order. */
interface Setter {
  /** Returns how many bytes the value takes besides the fixed part that every row has. */
  long set(ValueVector vector, int row, Object value);
}
