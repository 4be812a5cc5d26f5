package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides which rows a scan returns.
 *
 * @param entrusted the parts of the filter that Spark does not apply
 * @param aggregates those that the library has taken, whose partial rows Spark then expects
 * @param order by which Spark sorts before it applies the limit
 */
record ScanRequest(
    SourceCall call,
    SourceSchema schema,
    StructType readSchema,
    List<Predicate> filter,
    Set<Predicate> entrusted,
    @Nullable PushedAggregates aggregates,
    List<SortKey> order,
    OptionalInt limit) {

  Scan rows(NativeSource source) {
    Scan scan = source.scan(schema);
    // One AND of them all could pass the depth limit, and balancing it would reshape its parts.
    for (Predicate predicate : filter) {
      scan = scan.where(predicate);
    }
    return scan;
  }

  /** Leaves out what {@link UnreadableColumns} takes from a stream, and refuses in a batch. */
  SourceSchema columns() {
    return SparkTypes.fromSpark(
        new StructType(
            Stream.of(readSchema.fields())
                .filter(field -> !Unreadable.isIn(field.dataType()))
                .toArray(StructField[]::new)));
  }

  /** Spark knows that an aggregate without groups has one row. */
  boolean needsStatistics() {
    return aggregates == null || !aggregates.groupBy().isEmpty();
  }

  boolean givesEveryRow() {
    return aggregates == null && limit.isEmpty();
  }
}
