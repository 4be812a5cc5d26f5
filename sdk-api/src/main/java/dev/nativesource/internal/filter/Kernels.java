package dev.nativesource.internal.filter;

import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.util.List;

/**
 * The loops for one way to represent values. Each returns those of the given rows that pass.
 *
 * @param <V> reads the values of an operand. Readers of constants are shared between threads.
 */
interface Kernels<V> {
  interface Unary<V> {
    long[] apply(V values, long[] rows);
  }

  interface Binary<V> {
    long[] apply(V left, V right, long[] rows);
  }

  V column(ArrayData array, ColumnType type, String path);

  /** The literal is not null. */
  V constant(Literal literal);

  long[] equal(V left, V right, long[] rows);

  long[] less(V left, V right, long[] rows);

  /** Indexes constants, so that a row is looked up in constant time. */
  Unary<V> memberOf(List<V> constants);
}
