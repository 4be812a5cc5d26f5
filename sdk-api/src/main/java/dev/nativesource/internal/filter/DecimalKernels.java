package dev.nativesource.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.binding.TimeUnits;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Compares what {@link Keys} cannot hold: wide or mixed decimals, and times of mixed units as
 * nanoseconds.
 *
 * @param scale the scale of the operand that the constants are compared with
 */
record DecimalKernels(int scale) implements Kernels<WideDecimal> {
  @Override
  public WideDecimal column(ArrayData array, ColumnType type, String path) {
    return new WideDecimal(array, type);
  }

  @Override
  public WideDecimal constant(Literal literal) {
    BigDecimal unit = BigDecimal.valueOf(TimeUnits.nanosecondsIn(literal.type()));
    BigDecimal extra = BigDecimal.valueOf(literal.extraNanoseconds());
    BigDecimal value = Decimals.of((Number) requireNonNull(literal.value()));
    return new WideDecimal(value.multiply(unit).add(extra), scale);
  }

  @Override
  public long[] equal(WideDecimal left, WideDecimal right, long[] rows) {
    return test(left, right, rows, (a, b) -> a.compareTo(b) == 0);
  }

  @Override
  public long[] less(WideDecimal left, WideDecimal right, long[] rows) {
    return test(left, right, rows, (a, b) -> a.compareTo(b) < 0);
  }

  @Override
  public Unary<WideDecimal> memberOf(List<WideDecimal> constants) {
    Set<WideDecimal> set = new HashSet<>(constants);
    return (values, rows) -> test(values, values, rows, (value, unused) -> set.contains(value));
  }

  private static long[] test(
      WideDecimal left,
      WideDecimal right,
      long[] rows,
      BiPredicate<WideDecimal, WideDecimal> test) {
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
