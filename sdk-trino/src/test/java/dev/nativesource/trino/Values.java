package dev.nativesource.trino;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Rows;
import io.trino.spi.type.SqlDate;
import io.trino.spi.type.SqlDecimal;
import io.trino.spi.type.SqlTime;
import io.trino.spi.type.SqlTimestamp;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.spi.type.SqlVarbinary;
import io.trino.type.SqlIntervalDayTime;
import io.trino.type.SqlIntervalYearMonth;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Brings Trino's values to the form of {@link Rows}, except that a map is a {@code Map}, and that a
 * time or a timestamp of nanoseconds is its text.
 */
final class Values {
  private Values() {}

  static List<Object> fromTrino(List<?> values) {
    return values.stream().map(Values::plain).toList();
  }

  private static Object plain(Object value) {
    return switch (value) {
      case null -> null;
      case Byte _, Short _, Integer _ -> ((Number) value).longValue();
      case SqlDecimal decimal -> decimal.toBigDecimal();
      case SqlVarbinary binary -> HexFormat.of().formatHex(binary.getBytes());
      case SqlDate date -> (long) date.getDays();
      case SqlTime time -> time.toString();
      case SqlTimestamp time when time.getPrecision() > 6 -> time.toString();
      case SqlTimestampWithTimeZone time when time.getPrecision() > 6 -> time.toString();
      case SqlTimestamp time -> time.getEpochMicros();
      case SqlTimestampWithTimeZone time ->
          time.getEpochMillis() * 1000 + time.getPicosOfMilli() / 1_000_000;
      case SqlIntervalYearMonth interval -> (long) interval.getMonths();
      case SqlIntervalDayTime interval -> interval.getMillis() * 1000;
      case List<?> list -> fromTrino(list);
      case Map<?, ?> map -> {
        Map<Object, Object> entries = new HashMap<>();
        map.forEach((key, entry) -> entries.put(plain(key), plain(entry)));
        yield entries;
      }
      default -> value;
    };
  }

  /** Returns how often each row comes, to compare many rows in any order. */
  static Map<List<Object>, Long> counted(List<List<Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }

  /** Converts what {@link Rows} has read. */
  static List<List<Object>> fromJava(List<Column> columns, List<List<Object>> rows) {
    return rows.stream().map(row -> fields(columns, row, Values::asMap)).toList();
  }

  private static Object asMap(ColumnType type, Object value) {
    if (!(type instanceof ColumnType.Map)) {
      return value;
    }
    Map<Object, Object> entries = new HashMap<>();
    for (Object entry : (List<?>) value) {
      entries.put(((List<?>) entry).get(0), ((List<?>) entry).get(1));
    }
    return entries;
  }

  /** Moves the instants and intervals of a row to ones that Trino can hold. */
  static List<Object> withinTrinosRange(List<Column> columns, List<Object> row) {
    return fields(
        columns,
        row,
        (type, value) ->
            switch (type.kind()) {
              case TIMESTAMP -> (Long) value >> 3;
              case DAY_TIME_INTERVAL -> (Long) value / 1000 * 1000;
              default -> value;
            });
  }

  private static List<Object> fields(
      List<Column> columns, List<?> row, BiFunction<ColumnType, Object, Object> change) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> visit(columns.get(i), row.get(i), change))
        .toList();
  }

  /** Changes each value that is not null, the inner ones first. */
  private static Object visit(
      Column column, Object value, BiFunction<ColumnType, Object, Object> change) {
    if (value instanceof List<?> list) {
      List<Column> children = column.children();
      return change.apply(
          column.type(),
          column.type() instanceof ColumnType.Struct
              ? fields(children, list, change)
              : list.stream().map(element -> visit(children.getFirst(), element, change)).toList());
    }
    return value == null ? null : change.apply(column.type(), value);
  }
}
