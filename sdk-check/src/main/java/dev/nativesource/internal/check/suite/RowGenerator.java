package dev.nativesource.internal.check.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Rows to write, each with a number that no other check uses. Their values are ordinary ones, which
 * any format keeps. Not thread-safe.
 */
final class RowGenerator {
  static final SourceSchema USUAL_SCHEMA =
      SourceSchema.of(
          Column.optional("id", ColumnType.LONG),
          Column.optional("text", ColumnType.STRING),
          Column.optional("amount", ColumnType.DOUBLE));

  /** The first string of each row holds this, so that the row can be found in a sink's files. */
  static final Pattern MARK = Pattern.compile("check-row-\\d+-");

  private static final int GROUP_ROWS = 3;

  private final SourceSchema schema;
  private final BufferAllocator allocator;
  private final List<Column> filled;
  private int next;

  /** Some rows that are written together. */
  record Group(int first) implements Serializable {}

  RowGenerator(SourceSchema schema, int first, BufferAllocator allocator) {
    for (Column column : schema.columns()) {
      if (!column.isSupported() || (!column.nullable() && !isFilled(column.type()))) {
        throw new SkipException("the checker cannot make up values for the column " + column);
      }
    }
    this.schema = schema;
    this.allocator = allocator;
    filled = schema.columns().stream().filter(column -> isFilled(column.type())).toList();
    next = first;
  }

  /** Other columns are left null. Not every value of its storage is one of an unknown extension. */
  private static boolean isFilled(ColumnType type) {
    return switch (type.kind()) {
      case NULL, YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL, CALENDAR_INTERVAL -> false;
      case EXTENSION -> type.equals(ColumnType.UUID) || type.equals(ColumnType.JSON);
      default -> !type.arrowType().isComplex();
    };
  }

  SourceSchema schema() {
    return schema;
  }

  Group next() {
    next += GROUP_ROWS;
    return new Group(next - GROUP_ROWS);
  }

  void write(Group group, TaskWriter writer) {
    try (VectorSchemaRoot root = create(group)) {
      writer.write(root);
    }
  }

  /** Returns the rows as {@link #spell(VectorSchemaRoot)} gives them. */
  List<String> spell(Group group) {
    try (VectorSchemaRoot root = create(group)) {
      return spell(root);
    }
  }

  /** Returns a line for each row. A column that was left null may come back as a default. */
  List<String> spell(VectorSchemaRoot root) {
    return IntStream.range(0, root.getRowCount())
        .mapToObj(
            row ->
                filled.stream()
                    .map(column -> column.name() + "=" + spell(root.getVector(column.name()), row))
                    .collect(joining(", ", "(", ")")))
        .toList();
  }

  private static String spell(@Nullable FieldVector vector, int row) {
    Object value = vector == null ? null : vector.getObject(row);
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  /** Returns the marks of the rows, which may have none. */
  List<String> marks(Group group) {
    return spell(group).stream()
        .flatMap(row -> MARK.matcher(row).results())
        .map(MatchResult::group)
        .toList();
  }

  /** Returns a batch that the caller closes. */
  VectorSchemaRoot create(Group group) {
    var root = VectorSchemaRoot.create(schema.toArrow(), allocator);
    root.allocateNew();
    boolean marked = false;
    for (int i = 0; i < schema.columns().size(); i++) {
      ColumnType type = schema.columns().get(i).type();
      for (int row = 0; row < GROUP_ROWS && isFilled(type); row++) {
        int number = group.first() + row;
        set(
            root.getVector(i),
            type,
            row,
            number,
            (marked ? "text-" : "check-row-") + number + "-é");
      }
      marked |= type.kind() == ColumnType.Kind.STRING;
    }
    root.setRowCount(GROUP_ROWS);
    return root;
  }

  private static void set(FieldVector vector, ColumnType type, int row, int number, String text) {
    byte[] digits = Integer.toString(number).getBytes(UTF_8);
    switch (type.arrowType().getTypeID()) {
      case Bool -> ((BitVector) vector).setSafe(row, number % 2);
      case Int -> ((BaseIntVector) vector).setWithPossibleTruncate(row, number);
      case FloatingPoint -> {
        if (vector instanceof Float2Vector halves) {
          halves.setSafe(row, Float16.toFloat16(number + 0.5f));
        } else {
          ((FloatingPointVector) vector).setSafeWithPossibleTruncate(row, number + 0.5);
        }
      }
      case Decimal -> setDecimal(vector, (ArrowType.Decimal) type.arrowType(), row, number);
      case Utf8 -> {
        String value = type.equals(ColumnType.JSON) ? "{\"number\":" + number + "}" : text;
        ((VarCharVector) vector).setSafe(row, value.getBytes(UTF_8));
      }
      case Binary -> ((VarBinaryVector) vector).setSafe(row, digits);
      case FixedSizeBinary -> {
        var fixed = (FixedSizeBinaryVector) vector;
        fixed.setSafe(row, Arrays.copyOf(digits, fixed.getByteWidth()));
      }
      case Date -> ((DateDayVector) vector).setSafe(row, number);
      // A sink that takes another unit than microseconds must keep that unit's last digit.
      case Timestamp ->
          ((TimeStampVector) vector)
              .setSafe(row, number * 1_000_000L + (type.kind() == ColumnType.Kind.ARROW ? 1 : 0));
      case Time, Duration -> setCount((BaseFixedWidthVector) vector, row, number);
      default -> throw new AssertionError(type);
    }
  }

  private static void setDecimal(FieldVector vector, ArrowType.Decimal type, int row, int number) {
    BigInteger unscaled = BigInteger.valueOf(number).mod(BigInteger.TEN.pow(type.getPrecision()));
    if (vector instanceof DecimalVector narrow) {
      narrow.setSafe(row, unscaled.longValue());
    } else {
      ((Decimal256Vector) vector).setSafe(row, new BigDecimal(unscaled, type.getScale()));
    }
  }

  /** Each unit has a vector class of its own, and they share no setter. */
  private static void setCount(BaseFixedWidthVector vector, int row, int count) {
    vector.setIndexDefined(row);
    if (vector.getTypeWidth() == Integer.BYTES) {
      vector.getDataBuffer().setInt((long) row * Integer.BYTES, count);
    } else {
      vector.getDataBuffer().setLong((long) row * Long.BYTES, count);
    }
  }
}
