package dev.nativesource.internal.check.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.value.ColumnReader;
import dev.nativesource.predicate.Literal;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The values of plain arrays, as predicates and messages need them. */
public final class Values {
  private static final int CHARACTERS_IN_MESSAGE = 60;

  private Values() {}

  /** Returns whether a predicate that reaches a library can compare values of this type. */
  public static boolean isComparable(ColumnType column) {
    ColumnType type = compared(column);
    return switch (type.kind()) {
      case BOOLEAN,
          BYTE,
          SHORT,
          INTEGER,
          LONG,
          FLOAT,
          DOUBLE,
          DECIMAL,
          BINARY,
          DATE,
          TIMESTAMP,
          TIMESTAMP_NTZ ->
          true;
      case ARROW ->
          type.arrowType() instanceof ArrowType.Timestamp
              || type.arrowType() instanceof ArrowType.Time;
      default -> type.equals(ColumnType.STRING) || type.equals(ColumnType.UUID);
    };
  }

  /** Returns the type as which a column is compared. Only a UUID is not its storage. */
  public static ColumnType compared(ColumnType type) {
    return type instanceof ColumnType.Extension extension && !type.equals(ColumnType.UUID)
        ? extension.storage()
        : type;
  }

  /** Returns the literal of a value, unless that is outside its type, as a time of 25:00 is. */
  public static Optional<Literal> literal(ColumnType type, Object value) {
    try {
      return Optional.of(Literal.of(type, value));
    } catch (IllegalArgumentException outside) {
      return Optional.empty();
    }
  }

  /**
   * Returns the values that are not null, in the class that a {@link Literal} holds.
   *
   * @param type a comparable one, as it is {@linkplain #compared compared}
   */
  public static IntFunction<Object> of(ColumnType type, ArrayData data) {
    ColumnReader values = new ColumnReader(Column.optional("value", type)).load(data);
    return switch (type.kind()) {
      case DATE -> row -> (int) requireNonNull(values.get(row, LocalDate.class)).toEpochDay();
      case TIMESTAMP, TIMESTAMP_NTZ, ARROW -> values::getCount;
      default -> row -> requireNonNull(values.get(row, Object.class));
    };
  }

  static String describe(ColumnType column, ArrayData data, int row) {
    ColumnType type = compared(column);
    if (data.isNull(row)) {
      return "NULL";
    }
    if (type instanceof ColumnType.Struct struct) {
      return IntStream.range(0, struct.fields().size())
          .mapToObj(i -> describe(struct.fields().get(i).type(), data.child(i), row))
          .collect(Collectors.collectingAndThen(joining(", "), all -> "{" + abbreviate(all) + "}"));
    }
    if (!isComparable(type)) {
      return "...";
    }
    return describe(type, of(type, data).apply(row));
  }

  /** Spells a value of a comparable type, which may be {@linkplain #canonical canonical}. */
  public static String describe(ColumnType type, @Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    Object plain = value instanceof ByteString bytes ? bytes.toByteArray() : value;
    return abbreviate(literal(type, plain).map(Literal::toString).orElseGet(value::toString));
  }

  /** Returns an object that equals another if the contract takes their values for equal. */
  public static @Nullable Object canonical(@Nullable Object value) {
    // The sum of two different zeros is the positive one.
    if (value instanceof Double number) {
      return number + 0d;
    }
    if (value instanceof Float number) {
      return number + 0f;
    }
    return value instanceof byte[] bytes ? ByteString.copyFrom(bytes) : value;
  }

  /** Has the contract's order, if floating-point numbers are {@linkplain #canonical canonical}. */
  @SuppressWarnings("unchecked") // The values of one column have one class.
  public static int compare(Object left, Object right) {
    if (left instanceof String || left instanceof UUID) {
      // Their own orders are those of UTF-16, and of signed halves.
      return compare(left.toString().getBytes(UTF_8), right.toString().getBytes(UTF_8));
    }
    if (left instanceof ByteString bytes) {
      return ByteString.unsignedLexicographicalComparator().compare(bytes, (ByteString) right);
    }
    return left instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) right)
        : ((Comparable<Object>) left).compareTo(right);
  }

  /** Returns the order of lists that have a canonical value for each of these keys. */
  public static Comparator<List<@Nullable Object>> order(List<SortKey> keys) {
    return (left, right) -> {
      int result = 0;
      for (int i = 0; i < keys.size() && result == 0; i++) {
        result = compare(keys.get(i), left.get(i), right.get(i));
      }
      return result;
    };
  }

  private static int compare(SortKey key, @Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left == null, right == null) * (key.nullsFirst() ? -1 : 1);
    }
    return key.descending() ? compare(right, left) : compare(left, right);
  }

  private static String abbreviate(String text) {
    return text.codePointCount(0, text.length()) <= CHARACTERS_IN_MESSAGE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, CHARACTERS_IN_MESSAGE)) + "...";
  }
}
