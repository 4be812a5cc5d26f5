package dev.nativesource.internal.filter;

import dev.nativesource.spi.ArrayData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A compiled column, literal or condition that stands in a comparison. */
interface Operand<V> {
  Values<V> open(List<ArrayData> columns, long[] rows);

  /** An operand in one batch. */
  final class Values<V> {
    /** Those of the requested rows that are not null. */
    final long[] present;

    /** Null for an operand that is null by its type or as a literal. */
    final @Nullable V reader;

    Values(long[] present, @Nullable V reader) {
      this.present = present;
      this.reader = reader;
    }

    /** Applies a kernel to the rows where neither side is null. */
    Truth test(Kernels.Binary<V> kernel, Values<V> other) {
      long[] both = Masks.and(present, other.present);
      return reader == null || other.reader == null
          ? new Truth(both, both)
          : Truth.among(both, kernel.apply(reader, other.reader, both));
    }
  }
}
