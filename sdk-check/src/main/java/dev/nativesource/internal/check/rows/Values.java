package dev.nativesource.internal.check.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Bitmaps;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.util.DecimalUtility;

/** Reads single values of plain arrays. */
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
   * Returns a value that is not null, in the class that a {@link Literal} holds.
   *
   * @param type a comparable one, as it is {@linkplain #compared compared}
   */
  public static Object get(ColumnType type, ArrayData data, long row) {
    ArrowBuf values = data.buffer(0);
    return switch (type.kind()) {
      case BOOLEAN -> Bitmaps.get(values.memoryAddress(), row);
      case BYTE -> values.getByte(row);
      case SHORT -> values.getShort(2 * row);
      case INTEGER, DATE -> values.getInt(4 * row);
      case LONG, TIMESTAMP, TIMESTAMP_NTZ -> values.getLong(8 * row);
      case FLOAT -> values.getFloat(4 * row);
      case DOUBLE -> values.getDouble(8 * row);
      case DECIMAL ->
          DecimalUtility.getBigDecimalFromArrowBuf(
              values, (int) row, ((ColumnType.Decimal) type).scale(), DecimalVector.TYPE_WIDTH);
      case STRING -> new String(bytes(data, row), UTF_8);
      case BINARY -> bytes(data, row);
      case ARROW ->
          type.arrowType() instanceof ArrowType.Time time && time.getBitWidth() == Integer.SIZE
              ? values.getInt(4 * row)
              : values.getLong(8 * row);
      case EXTENSION ->
          new UUID(
              Long.reverseBytes(values.getLong(16 * row)),
              Long.reverseBytes(values.getLong(16 * row + 8)));
      default -> throw new IllegalArgumentException("Values of " + type + " cannot be compared");
    };
  }

  private static byte[] bytes(ArrayData data, long row) {
    int start = data.buffer(0).getInt(4 * row);
    byte[] bytes = new byte[data.buffer(0).getInt(4 * row + 4) - start];
    data.buffer(1).getBytes(start, bytes);
    return bytes;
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
    Object value = get(type, data, row);
    return abbreviate(literal(type, value).map(Literal::toString).orElseGet(value::toString));
  }

  private static String abbreviate(String text) {
    return text.codePointCount(0, text.length()) <= CHARACTERS_IN_MESSAGE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, CHARACTERS_IN_MESSAGE)) + "...";
  }
}
