package dev.nativesource.internal.check.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Bitmaps;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.util.DecimalUtility;

/** Reads single values of plain arrays. */
public final class Values {
  private static final int CHARACTERS_IN_MESSAGE = 60;

  private Values() {}

  /** Returns whether a predicate that reaches a library can compare values of this type. */
  public static boolean isComparable(ColumnType type) {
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
      default -> type.equals(ColumnType.STRING);
    };
  }

  /** Returns a comparable value that is not null, in the class that a {@link Literal} holds. */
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
      default -> throw new IllegalArgumentException("Values of " + type + " cannot be compared");
    };
  }

  private static byte[] bytes(ArrayData data, long row) {
    int start = data.buffer(0).getInt(4 * row);
    byte[] bytes = new byte[data.buffer(0).getInt(4 * row + 4) - start];
    data.buffer(1).getBytes(start, bytes);
    return bytes;
  }

  static String describe(ColumnType type, ArrayData data, int row) {
    if (data.isNull(row)) {
      return "NULL";
    }
    if (type instanceof ColumnType.Struct struct) {
      return IntStream.range(0, struct.fields().size())
          .mapToObj(i -> describe(struct.fields().get(i).type(), data.child(i), row))
          .collect(Collectors.collectingAndThen(joining(", "), all -> "{" + abbreviate(all) + "}"));
    }
    return isComparable(type)
        ? abbreviate(Literal.of(type, get(type, data, row)).toString())
        : "...";
  }

  private static String abbreviate(String text) {
    return text.codePointCount(0, text.length()) <= CHARACTERS_IN_MESSAGE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, CHARACTERS_IN_MESSAGE)) + "...";
  }
}
