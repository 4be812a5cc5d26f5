package dev.nativesource.internal.check.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Rows to write, each with a number that no other check uses. Their values are ordinary ones, which
 * any format keeps. Not thread-safe.
 */
final class MadeUpRows {
  static final SourceSchema USUAL_SCHEMA =
      SourceSchema.of(
          Column.optional("id", ColumnType.LONG),
          Column.optional("text", ColumnType.STRING),
          Column.optional("amount", ColumnType.DOUBLE));

  /** The first string of each row holds this, so that the row can be found in a sink's files. */
  static final Pattern MARK = Pattern.compile("check-row-\\d+-");

  private static final int GROUP_ROWS = 3;
  private static final Set<ColumnType.Kind> LEFT_NULL =
      EnumSet.of(
          ColumnType.Kind.NULL,
          ColumnType.Kind.YEAR_MONTH_INTERVAL,
          ColumnType.Kind.DAY_TIME_INTERVAL,
          ColumnType.Kind.CALENDAR_INTERVAL,
          ColumnType.Kind.ARRAY,
          ColumnType.Kind.MAP,
          ColumnType.Kind.STRUCT);

  private final SourceSchema schema;
  private final BufferAllocator allocator;
  private final List<Column> filled;
  private int next;

  /** Some rows that are written together. */
  record Group(int first) implements Serializable {}

  MadeUpRows(SourceSchema schema, int first, BufferAllocator allocator) {
    for (Column column : schema.columns()) {
      if (!column.isSupported()
          || (!column.nullable() && LEFT_NULL.contains(column.type().kind()))) {
        throw new Skip("the checker cannot make up values for the column " + column);
      }
    }
    this.schema = schema;
    this.allocator = allocator;
    filled =
        schema.columns().stream()
            .filter(column -> !LEFT_NULL.contains(column.type().kind()))
            .toList();
    next = first;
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
      for (int row = 0; row < GROUP_ROWS; row++) {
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
    switch (type.kind()) {
      case BOOLEAN -> ((BitVector) vector).setSafe(row, number % 2);
      case BYTE, SHORT, INTEGER, LONG ->
          ((BaseIntVector) vector).setWithPossibleTruncate(row, number);
      case FLOAT, DOUBLE ->
          ((FloatingPointVector) vector).setSafeWithPossibleTruncate(row, number + 0.5);
      case DECIMAL -> {
        BigInteger bound = BigInteger.TEN.pow(((ColumnType.Decimal) type).precision());
        ((DecimalVector) vector).setSafe(row, BigInteger.valueOf(number).mod(bound).longValue());
      }
      case STRING -> ((VarCharVector) vector).setSafe(row, text.getBytes(UTF_8));
      case BINARY ->
          ((VarBinaryVector) vector).setSafe(row, Integer.toString(number).getBytes(UTF_8));
      case DATE -> ((DateDayVector) vector).setSafe(row, number);
      case TIMESTAMP, TIMESTAMP_NTZ ->
          ((TimeStampVector) vector).setSafe(row, TimeUnit.SECONDS.toMicros(number));
      default -> {}
    }
  }
}
