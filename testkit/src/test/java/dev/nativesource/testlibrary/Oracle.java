package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares, groups and sorts {@link Rows} as the contract says, in plain Java. */
public record Oracle(SourceSchema schema) {
  /** Returns a row for each group, or nothing if a sum overflows. */
  public Optional<List<List<Object>>> aggregate(
      List<List<Object>> rows, List<ColumnReference> groupBy, List<Aggregate> aggregates) {
    Map<List<Object>, List<List<Object>>> groups = new HashMap<>();
    if (groupBy.isEmpty()) {
      groups.put(List.of(), new ArrayList<>());
    }
    for (List<Object> row : rows) {
      List<Object> key = groupBy.stream().map(column -> value(row, column)).toList();
      groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(row);
    }
    List<List<Object>> result = new ArrayList<>();
    try {
      groups.forEach(
          (key, members) ->
              result.add(
                  Stream.concat(key.stream(), aggregates.stream().map(it -> compute(it, members)))
                      .toList()));
    } catch (ArithmeticException e) {
      return Optional.empty();
    }
    return Optional.of(result);
  }

  private Object compute(Aggregate aggregate, List<List<Object>> rows) {
    if (aggregate.column().isEmpty()) {
      return (long) rows.size();
    }
    List<Object> values =
        rows.stream()
            .map(row -> value(row, aggregate.column().get()))
            .filter(Objects::nonNull)
            .toList();
    return switch (aggregate.kind()) {
      case COUNT -> (long) values.size();
      case MIN -> values.stream().min(Oracle::compare).orElse(null);
      case MAX -> values.stream().max(Oracle::compare).orElse(null);
      case SUM -> values.isEmpty() ? null : sum(values);
    };
  }

  private static Object sum(List<Object> values) {
    if (values.get(0) instanceof Float || values.get(0) instanceof Double) {
      return values.stream().map(it -> ((Number) it).doubleValue()).reduce(0.0, Double::sum);
    }
    BigDecimal total =
        values.stream()
            .map(it -> new BigDecimal(it.toString()))
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    if (total.precision() > 38) {
      throw new ArithmeticException();
    }
    return values.get(0) instanceof Long ? (Object) total.longValueExact() : total;
  }

  public Comparator<List<Object>> order(List<SortKey> keys) {
    return keys.stream().map(this::order).reduce(Comparator::thenComparing).orElseThrow();
  }

  private Comparator<List<Object>> order(SortKey key) {
    Comparator<Object> values = Oracle::compare;
    values = key.descending() ? values.reversed() : values;
    return Comparator.comparing(
        row -> value(row, key.column()),
        key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
  }

  /** Returns a column or a field, with 0.0 for -0.0. */
  public Object value(List<Object> row, ColumnReference column) {
    Object value = row;
    List<Column> fields = schema.columns();
    for (String name : column.path()) {
      int position = 0;
      while (!fields.get(position).name().equals(name)) {
        position++;
      }
      value = value == null ? null : ((List<?>) value).get(position);
      fields = fields.get(position).children();
    }
    return withoutSignedZero(value);
  }

  @SuppressWarnings("unchecked") // Both are of one column.
  public static int compare(Object left, Object right) {
    return left instanceof String text
        ? Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8))
        : ((Comparable<Object>) withoutSignedZero(left)).compareTo(withoutSignedZero(right));
  }

  private static Object withoutSignedZero(Object value) {
    if (value instanceof Float single) {
      return single + 0f;
    }
    return value instanceof Double wide ? (Object) (wide + 0.0) : value;
  }
}
