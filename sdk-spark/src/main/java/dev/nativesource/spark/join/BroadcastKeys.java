package dev.nativesource.spark.join;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.spark.SparkKeys;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.joins.HashedRelation;
import scala.collection.Iterator;

/**
 * The keys of a join for one column of a scan. Nothing is shipped but the hash table that the join
 * needs anyway, and each executor takes the keys out of it once. Thread-safe.
 *
 * @param key gives the column's value from a key of the table
 */
public record BroadcastKeys(Broadcast<?> table, Expression key, List<String> column)
    implements Serializable {
  static final long MAX_BYTES = 8 << 20;

  private record Use(Expression key, List<String> column) {}

  private record Extract(RuntimeFilter filter, long bytes) {}

  private static final Map<HashedRelation, Map<Use, Optional<Extract>>> EXTRACTS =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Returns the filter, in a task, unless its keys take more than so many bytes. */
  public Optional<RuntimeFilter> filter(long maxBytes) {
    // Another plugin may have put its own kind of table in the place of Spark's.
    if (!(table.value() instanceof HashedRelation relation)) {
      return Optional.empty();
    }
    return EXTRACTS
        .computeIfAbsent(relation, unused -> new ConcurrentHashMap<>())
        .computeIfAbsent(new Use(key, column), unused -> extract(relation.asReadOnlyCopy()))
        .filter(extract -> extract.bytes() <= maxBytes)
        .map(Extract::filter);
  }

  private Optional<Extract> extract(HashedRelation relation) {
    var keys = new SparkKeys(key.dataType());
    for (Iterator<InternalRow> rows = relation.keys(); rows.hasNext(); ) {
      keys.add(key.eval(rows.next()));
      if (keys.bytes() > MAX_BYTES) {
        return Optional.empty();
      }
    }
    return Optional.of(new Extract(keys.toFilter(new ColumnReference(column)), keys.bytes()));
  }
}
