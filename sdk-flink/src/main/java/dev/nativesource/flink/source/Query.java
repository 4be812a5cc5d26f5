package dev.nativesource.flink.source;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;

/**
 * The rows that a job wants.
 *
 * @param declared the columns that the job knows of
 * @param selected those that it reads
 * @param filters predicates as JSON
 * @param limit the most rows of one partition
 */
record Query(
    NativeTable table, RowType declared, RowType selected, List<String> filters, long limit)
    implements Serializable {
  static final long NO_LIMIT = Long.MAX_VALUE;

  Scan scan(NativeSource source) {
    SourceSchema schema = FlinkTypes.toSchema(declared);
    Scan scan =
        source.scan(source.inferSchema().map(inferred -> merge(inferred, schema)).orElse(schema));
    for (String filter : filters) {
      scan = scan.where(PredicateJson.decode(filter));
    }
    return scan.select(selected.getFieldNames()).limit(limit);
  }

  /** Returns text that differs between queries whose partitions may keep other rows. */
  String restriction() {
    return "the filters "
        + filters.stream().sorted().toList()
        + (limit == NO_LIMIT ? "" : " and the limit " + limit);
  }

  /**
   * A job may declare only some of the columns, in any order, but a library that does not prune
   * sends all of its own. The declared types win, so that the SDK checks every batch against them.
   */
  private SourceSchema merge(SourceSchema inferred, SourceSchema wanted) {
    Map<String, Column> unmatched = new LinkedHashMap<>();
    wanted.columns().forEach(column -> unmatched.put(column.name(), column));
    List<Column> columns = new ArrayList<>();
    for (Column column : inferred.columns()) {
      Column replacement = unmatched.remove(column.name());
      if (replacement != null) {
        FlinkTypes.requireMatch(column);
        columns.add(replacement);
      } else if (column.isSupported()) {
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
}
