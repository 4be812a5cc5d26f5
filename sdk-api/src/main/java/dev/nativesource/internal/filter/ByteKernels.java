package dev.nativesource.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** Compares strings and binaries by their unsigned bytes, visiting only the rows asked for. */
final class ByteKernels implements Kernels<Bytes> {
  private static final Bytes UNUSED = new Bytes(new byte[0]);

  @Override
  public Bytes column(ArrayData array, ColumnType type, String path) {
    return new Bytes(array, type, path);
  }

  @Override
  public Bytes constant(Literal literal) {
    return new Bytes(requireNonNull(literal.value()));
  }

  @Override
  public long[] equal(Bytes left, Bytes right, long[] rows) {
    return test(left, right, rows, Bytes::equals);
  }

  @Override
  public long[] less(Bytes left, Bytes right, long[] rows) {
    return test(left, right, rows, (a, b) -> a.compareTo(b) < 0);
  }

  @Override
  public Unary<Bytes> memberOf(List<Bytes> constants) {
    Set<Bytes> set = new HashSet<>(constants);
    return (values, rows) -> test(values, UNUSED, rows, (value, unused) -> set.contains(value));
  }

  static long[] startsWith(Bytes left, Bytes right, long[] rows) {
    return test(left, right, rows, Bytes::startsWith);
  }

  static long[] endsWith(Bytes left, Bytes right, long[] rows) {
    return test(left, right, rows, Bytes::endsWith);
  }

  static long[] contains(Bytes left, Bytes right, long[] rows) {
    return test(left, right, rows, Bytes::contains);
  }

  private static long[] test(Bytes left, Bytes right, long[] rows, BiPredicate<Bytes, Bytes> test) {
    long[] result = new long[rows.length];
    for (int word = 0; word < rows.length; word++) {
      for (long rest = rows[word]; rest != 0; rest &= rest - 1) {
        int row = word * 64 + Long.numberOfTrailingZeros(rest);
        left.moveTo(row);
        right.moveTo(row);
        result[word] |= test.test(left, right) ? Long.lowestOneBit(rest) : 0;
      }
    }
    return result;
  }
}
