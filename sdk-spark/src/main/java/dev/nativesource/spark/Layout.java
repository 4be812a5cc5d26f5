package dev.nativesource.spark;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.version.SessionConf;
import dev.nativesource.spark.version.SparkUtils;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.read.partitioning.KeyGroupedPartitioning;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * What Spark is told of a scan's partitions. It can only use top-level columns that it reads.
 *
 * @param keys the columns by which Spark may group partitions
 * @param order that of the rows in each of Spark's tasks
 * @param filterable the columns on which a runtime filter skips partitions or rows
 */
record Layout(List<String> keys, List<SortKey> order, List<String> filterable) {
  static final Layout NONE = new Layout(List.of(), List.of(), List.of());

  /** Spark groups by the bits of a value, so -0.0 and 0.0 would be two keys. */
  private static final Set<ColumnType.Kind> KEY_TYPES =
      EnumSet.of(
          ColumnType.Kind.BOOLEAN,
          ColumnType.Kind.BYTE,
          ColumnType.Kind.SHORT,
          ColumnType.Kind.INTEGER,
          ColumnType.Kind.LONG,
          ColumnType.Kind.DECIMAL,
          ColumnType.Kind.STRING,
          ColumnType.Kind.DATE,
          ColumnType.Kind.TIMESTAMP,
          ColumnType.Kind.TIMESTAMP_NTZ);

  static Layout of(ScanRequest request, ScanLayout claim, List<ColumnReference> hinted) {
    List<String> filterable =
        Stream.concat(claim.keyColumns().stream().map(Predicates::column), hinted.stream())
            .filter(column -> request.givesEveryRow() && canName(request, column))
            .map(column -> column.path().get(0))
            .distinct()
            .toList();
    boolean groups =
        SessionConf.of(request.call().session()).isOn("spark.sql.sources.v2.bucketing.enabled");
    List<String> keys =
        claim.keyColumns().stream()
            .filter(key -> groups && filterable.contains(key) && canGroupBy(request, key))
            .toList();
    // A key is the same in all rows of a task, and an operator that needs no shuffle sorts by it.
    Stream<SortKey> byKeys = keys.stream().map(key -> SortKey.ascending(key).withNullsFirst());
    Stream<SortKey> within =
        claim.order().stream()
            .filter(key -> !keys.contains(key.column().path().get(0)))
            .takeWhile(key -> canName(request, key.column()));
    return new Layout(
        keys,
        (joinsPartitions(claim, keys) ? byKeys : Stream.concat(byKeys, within)).toList(),
        filterable);
  }

  /** Spark looks a name up among all columns of the table, and may ignore its case. */
  private static boolean canName(ScanRequest request, ColumnReference column) {
    String name = column.path().get(0);
    return request.aggregates() == null
        && column.path().size() == 1
        && request.readSchema().getFieldIndex(name).isDefined()
        && request.schema().names().stream().filter(name::equalsIgnoreCase).count() == 1;
  }

  private static boolean canGroupBy(ScanRequest request, String key) {
    var type = request.readSchema().apply(key).dataType();
    ColumnType ours = SparkTypes.typeFromSpark(type);
    return KEY_TYPES.contains(ours.kind()) && SparkTypes.toSpark(ours).equals(type);
  }

  /** Before 4.2, the scan itself may read the partitions of one key in a row, in one task. */
  private static boolean joinsPartitions(ScanLayout claim, List<String> keys) {
    return !keys.isEmpty()
        && !SparkVersion.isAtLeast(4, 2)
        && claim.partitions().stream()
                .map(it -> values(claim, it, keys).toList())
                .distinct()
                .count()
            < claim.partitions().size();
  }

  private static Stream<@Nullable Object> values(
      ScanLayout claim, PartitionAttributes partition, List<String> keys) {
    return keys.stream()
        .map(key -> partition.keyValues().get(claim.keyColumns().indexOf(key)).value());
  }

  /** Returns a partition's values in the {@link #keys}. */
  InternalRow key(ScanLayout claim, PartitionAttributes partition) {
    return SparkUtils.row(values(claim, partition, keys).map(Layout::toSpark).toArray());
  }

  private static @Nullable Object toSpark(@Nullable Object value) {
    if (value instanceof String text) {
      return UTF8String.fromString(text);
    }
    return value instanceof BigDecimal number ? Decimal.apply(number) : value;
  }

  Partitioning partitioning(int partitions) {
    return new KeyGroupedPartitioning(
        keys.stream().map(key -> Expressions.identity(quote(key))).toArray(Expression[]::new),
        partitions);
  }

  SortOrder[] ordering() {
    return order.stream()
        .map(
            key ->
                Expressions.sort(
                    reference(key.column().path().get(0)),
                    key.descending() ? SortDirection.DESCENDING : SortDirection.ASCENDING,
                    key.nullsFirst() ? NullOrdering.NULLS_FIRST : NullOrdering.NULLS_LAST))
        .toArray(SortOrder[]::new);
  }

  NamedReference[] filterAttributes() {
    return filterable.stream().map(Layout::reference).toArray(NamedReference[]::new);
  }

  private static NamedReference reference(String column) {
    return Expressions.column(quote(column));
  }

  private static String quote(String column) {
    return "`" + column.replace("`", "``") + "`";
  }
}
