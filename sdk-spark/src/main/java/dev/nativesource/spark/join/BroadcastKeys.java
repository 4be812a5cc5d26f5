package dev.nativesource.spark.join;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.RuntimeFilter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;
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

  /** Returns whether Spark's values of a type are equal exactly when a library's are. */
  static boolean supports(DataType type) {
    return Field.isInteger(type)
        || (type instanceof DecimalType decimal && decimal.precision() <= Decimal.MAX_LONG_DIGITS())
        || List.of(
                DataTypes.DateType,
                DataTypes.TimestampType,
                DataTypes.TimestampNTZType,
                DataTypes.StringType,
                DataTypes.BinaryType)
            .contains(type);
  }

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
    LongStream.Builder integers = LongStream.builder();
    List<byte[]> binaries = new ArrayList<>();
    long bytes = 0;
    for (Iterator<InternalRow> rows = relation.keys(); rows.hasNext(); ) {
      Object value = key.eval(rows.next());
      if (value instanceof Number number) {
        integers.add(number.longValue());
      } else if (value instanceof Decimal decimal) {
        integers.add(decimal.toUnscaledLong());
      } else if (value != null) {
        byte[] binary = value instanceof UTF8String text ? text.getBytes() : (byte[]) value;
        binaries.add(binary);
        bytes += binary.length;
      }
      bytes += Long.BYTES;
      if (bytes > MAX_BYTES) {
        return Optional.empty();
      }
    }
    var reference = new ColumnReference(column);
    RuntimeFilter filter =
        List.of(DataTypes.StringType, DataTypes.BinaryType).contains(key.dataType())
            ? RuntimeFilter.keys(reference, binaries)
            : RuntimeFilter.keys(reference, integers.build().toArray());
    return Optional.of(new Extract(filter, bytes));
  }
}
