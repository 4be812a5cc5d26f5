package dev.nativesource.scan;

import static java.util.Objects.requireNonNull;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import java.io.Serial;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A filter that arrives after planning, such as the keys of a join's small side. Immutable and
 * thread-safe. It is a hint: a source may leave out the rows that fail it, or send them.
 *
 * <p>Keys are sorted and encoded once, so share one filter among the partitions of a scan.
 */
public sealed interface RuntimeFilter extends Serializable {
  /** Keeps the rows for which a predicate is true. Give a long list of values as keys instead. */
  static RuntimeFilter of(Predicate predicate) {
    return new Matching(predicate);
  }

  /**
   * Keeps the rows whose column is one of these values, in any order, and so never a null. They are
   * integers, days of a date, counts of a timestamp's unit, or unscaled decimals of up to 18
   * digits.
   */
  static RuntimeFilter keys(ColumnReference column, long[] values) {
    return new IntegerKeys(column, values);
  }

  /** Does the same for a column of binaries, or of strings in UTF-8. */
  static RuntimeFilter keys(ColumnReference column, Collection<byte[]> values) {
    return new BinaryKeys(column, values);
  }

  /** The filter of a predicate. */
  record Matching(Predicate predicate) implements RuntimeFilter {
    @Serial
    private Object writeReplace() {
      return new Json(PredicateJson.encode(predicate));
    }

    private record Json(String predicate) implements Serializable {
      @Serial
      private Object readResolve() {
        return new Matching(PredicateJson.decode(predicate));
      }
    }
  }

  /** A set of values for one column. */
  abstract sealed class Keyed implements RuntimeFilter {
    @Serial private static final long serialVersionUID = 1;

    private final String[] path;

    private Keyed(ColumnReference column) {
      path = column.path().toArray(String[]::new);
    }

    public ColumnReference column() {
      return new ColumnReference(List.of(path));
    }

    /** Returns the number of distinct values. */
    public abstract int size();

    @Override
    public String toString() {
      return column() + " IN (" + size() + " keys)";
    }
  }

  /** A set of integers. */
  final class IntegerKeys extends Keyed {
    @Serial private static final long serialVersionUID = 1;

    private final long[] values;

    private IntegerKeys(ColumnReference column, long[] given) {
      super(column);
      long[] sorted = given.clone();
      Arrays.sort(sorted);
      int count = 0;
      for (long value : sorted) {
        if (count == 0 || value != sorted[count - 1]) {
          sorted[count++] = value;
        }
      }
      values = Arrays.copyOf(sorted, count);
    }

    /** Returns the distinct values in ascending order. */
    public LongBuffer values() {
      return LongBuffer.wrap(values).asReadOnlyBuffer();
    }

    public boolean contains(long value) {
      return Arrays.binarySearch(values, value) >= 0;
    }

    @Override
    public int size() {
      return values.length;
    }
  }

  /** A set of strings or binaries. */
  final class BinaryKeys extends Keyed {
    @Serial private static final long serialVersionUID = 1;

    private final byte[][] values;

    private BinaryKeys(ColumnReference column, Collection<byte[]> given) {
      super(column);
      Set<byte[]> sorted = new TreeSet<>(Arrays::compareUnsigned);
      given.forEach(value -> sorted.add(requireNonNull(value).clone()));
      values = sorted.toArray(byte[][]::new);
    }

    /** Returns the distinct values in ascending order of their unsigned bytes. */
    public Stream<ByteBuffer> values() {
      return Stream.of(values).map(value -> ByteBuffer.wrap(value).asReadOnlyBuffer());
    }

    public boolean contains(byte[] value) {
      return Arrays.binarySearch(values, value, Arrays::compareUnsigned) >= 0;
    }

    @Override
    public int size() {
      return values.length;
    }
  }
}
