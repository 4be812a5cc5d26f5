package dev.nativesource.flink.source;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a job wants.
 *
 * @param declared the columns that the job knows of, and that Flink has types for
 * @param refusals for each other column that it knows of, why it cannot be used
 * @param selected the names of the columns that it reads
 * @param reshaped what it makes of those columns, unless it emits them as they are
 * @param filters predicates as JSON
 * @param limit the most rows of one partition
 */
record Query(
    NativeTable table,
    RowType declared,
    Map<String, String> refusals,
    List<String> selected,
    @Nullable Output reshaped,
    List<String> filters,
    long limit)
    implements Serializable {
  static final long NO_LIMIT = Long.MAX_VALUE;

  static Query of(NativeTable table, RowType columns) {
    FlinkTypes.toSchema(columns);
    return new Query(table, columns, Map.of(), columns.getFieldNames(), null, List.of(), NO_LIMIT);
  }

  static Query of(NativeTable table, SourceSchema inferred) {
    return new Query(
        table,
        FlinkTypes.usableColumns(inferred),
        FlinkTypes.refusals(inferred),
        inferred.names(),
        null,
        List.of(),
        NO_LIMIT);
  }

  Query select(List<String> columns) {
    requireUsable(columns);
    if (!Set.copyOf(declared.getFieldNames()).containsAll(columns)) {
      throw new IllegalArgumentException(
          "Expected columns among " + declared.getFieldNames() + " but found " + columns);
    }
    return new Query(table, declared, refusals, List.copyOf(columns), null, filters, limit);
  }

  Query where(Predicate predicate) {
    requireUsable(predicate.columns());
    List<String> more = Stream.concat(filters.stream(), Stream.of(encode(predicate))).toList();
    return new Query(table, declared, refusals, selected, reshaped, more, limit);
  }

  /**
   * Savepoints hold a filter as it is bound to microseconds, so it keeps that form if that means
   * the same in nanoseconds. Any other is bound when the source has said which unit a column has.
   */
  private String encode(Predicate predicate) {
    SourceSchema schema = FlinkTypes.toSchema(declared);
    Predicate coarse = predicate.bind(FlinkTypes.inMicroseconds(schema));
    return PredicateJson.encode(
        coarse.bind(schema).equals(predicate.bind(schema)) ? coarse : predicate);
  }

  Query limit(long rows) {
    return new Query(table, declared, refusals, selected, reshaped, filters, rows);
  }

  /** Takes paths of indexes into the selected columns, and the names and types to give them. */
  Query project(int[][] paths, RowType produced) {
    RowType input = rowType();
    if (Arrays.stream(paths).allMatch(path -> path.length == 1)) {
      List<String> names = input.getFieldNames();
      return select(Arrays.stream(paths).map(path -> names.get(path[0])).toList());
    }
    var fields = FlatFields.of(declared, output().references(paths), produced);
    return new Query(
        table, declared, refusals, fields.read().getFieldNames(), fields, filters, limit);
  }

  Query aggregate(PartialAggregates aggregates) {
    return new Query(table, declared, refusals, selected, aggregates, filters, limit);
  }

  Output output() {
    if (reshaped != null) {
      return reshaped;
    }
    requireUsable(selected);
    Map<String, RowType.RowField> fields = new HashMap<>();
    declared.getFields().forEach(field -> fields.put(field.getName(), field));
    return new Output.Columns(new RowType(false, selected.stream().map(fields::get).toList()));
  }

  RowType rowType() {
    return output().rowType();
  }

  private void requireUsable(Collection<String> columns) {
    for (String column : columns) {
      String refusal = refusals.get(column);
      if (refusal != null) {
        throw new ValidationException(refusal);
      }
    }
  }

  Scan scan(NativeSource source) {
    List<Predicate> predicates = filters.stream().map(PredicateJson::decode).toList();
    Set<String> used = new HashSet<>(selected);
    predicates.forEach(predicate -> used.addAll(predicate.columns()));
    SourceSchema wanted = FlinkTypes.toSchema(declared, source);
    Scan scan =
        source.scan(source.inferSchema().map(own -> merge(own, wanted, used)).orElse(wanted));
    for (Predicate predicate : predicates) {
      scan = scan.where(predicate);
    }
    return (reshaped instanceof FlatFields flat
            ? scan.selectFields(flat.references())
            : scan.select(selected))
        .limit(limit);
  }

  /** Returns text that differs between queries whose partitions may keep other rows. */
  String restriction() {
    return "the filters "
        + filters.stream().sorted().toList()
        + (limit == NO_LIMIT ? "" : " and the limit " + limit);
  }

  /**
   * A job may declare only some of the columns, in any order, but a library that does not prune
   * sends all of its own.
   */
  private SourceSchema merge(SourceSchema inferred, SourceSchema wanted, Set<String> used) {
    Map<String, Column> unmatched = new LinkedHashMap<>();
    wanted.columns().forEach(column -> unmatched.put(column.name(), column));
    List<Column> columns = new ArrayList<>();
    for (Column own : inferred.columns()) {
      Column replacement = unmatched.remove(own.name());
      Column column =
          replacement == null ? own : merge(own, replacement, used.contains(own.name()));
      if (column.isSupported()) {
        columns.add(column);
      }
    }
    if (!unmatched.isEmpty()) {
      throw new ValidationException(
          "%s has no column %s. Its columns are: %s"
              .formatted(table.source(), String.join(" or ", unmatched.keySet()), inferred));
    }
    return new SourceSchema(columns);
  }

  /**
   * The declared type wins, so that the SDK checks every batch against it. But a column that the
   * job does not use must not fail it, whether Flink lacks its type or its values would lose
   * digits.
   */
  private static Column merge(Column own, Column declared, boolean used) {
    Optional<String> refusal = FlinkTypes.refusal(own);
    if (used && refusal.isPresent()) {
      throw new ValidationException(refusal.get());
    }
    return used || (refusal.isEmpty() && own.type().equals(own.type().basic()))
        ? FlinkTypes.readAs(declared, own)
        : own;
  }
}
