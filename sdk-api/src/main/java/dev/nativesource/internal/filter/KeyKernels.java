package dev.nativesource.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.util.List;

/**
 * Compares {@link Keys}, 64 rows at a time and without branches, since the outcome of a filter is
 * what a processor predicts worst.
 *
 * @param scale the scale of every operand, in the exact domain
 */
record KeyKernels(Domain domain, int scale) implements Kernels<Keys> {
  @Override
  public Keys column(ArrayData array, ColumnType type, String path) {
    return domain.isBytes()
        ? new Bytes(array, type, path).keys()
        : Keys.ofColumn(array, type, domain);
  }

  @Override
  public Keys constant(Literal literal) {
    Object value = requireNonNull(literal.value());
    if (value instanceof Boolean flag) {
      return new Keys.Constant(flag ? 1 : 0);
    }
    if (domain.isBytes()) {
      return new Keys.Constant(new Bytes(value).key());
    }
    Number number = (Number) value;
    return new Keys.Constant(
        switch (domain) {
          case FLOATING -> Keys.ofDouble(number.doubleValue());
          case EXACT -> Decimals.of(number).movePointRight(scale).longValueExact();
          default -> number.longValue();
        });
  }

  @Override
  public long[] equal(Keys left, Keys right, long[] rows) {
    return compare(left, right, rows, KeyKernels::equalBits);
  }

  @Override
  public long[] less(Keys left, Keys right, long[] rows) {
    return compare(left, right, rows, KeyKernels::lessBits);
  }

  @Override
  public Unary<Keys> memberOf(List<Keys> constants) {
    KeySet set = new KeySet(constants.stream().mapToLong(c -> ((Keys.Constant) c).key()).toArray());
    return (values, rows) -> compare(values, new Keys.Constant(0), rows, (a, b) -> set.find(a));
  }

  private interface WordTest {
    long apply(long[] left, long[] right);
  }

  private static long[] compare(Keys left, Keys right, long[] rows, WordTest test) {
    long[] result = new long[rows.length];
    long[] a = block(left);
    long[] b = block(right);
    for (int word = 0; word < rows.length; word++) {
      if (rows[word] != 0) {
        // Stopping at the last wanted row also keeps the reads inside the buffers.
        int count = 64 - Long.numberOfLeadingZeros(rows[word]);
        if (!(left instanceof Keys.Constant)) {
          left.read(word * 64, count, a);
        }
        if (!(right instanceof Keys.Constant)) {
          right.read(word * 64, count, b);
        }
        result[word] = test.apply(a, b) & rows[word];
      }
    }
    return result;
  }

  private static long[] block(Keys keys) {
    long[] block = new long[64];
    if (keys instanceof Keys.Constant) {
      keys.read(0, 64, block);
    }
    return block;
  }

  private static long equalBits(long[] left, long[] right) {
    long different = 0;
    for (int i = 0; i < 64; i++) {
      long difference = left[i] ^ right[i];
      different |= ((difference | -difference) >>> 63) << i;
    }
    return ~different;
  }

  private static long lessBits(long[] left, long[] right) {
    long bits = 0;
    for (int i = 0; i < 64; i++) {
      // The sign of half the difference, which unlike the whole cannot overflow.
      long half = ((left[i] ^ right[i]) >> 1) - (~left[i] & right[i]);
      bits |= (half >>> 63) << i;
    }
    return bits;
  }
}
