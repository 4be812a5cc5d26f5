package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.OptionalInt;
import org.apache.spark.sql.types.StructType;

/** Everything that decides which rows a scan returns. */
record ScanRequest(
    SourceCall call,
    SourceSchema schema,
    StructType readSchema,
    List<Predicate> filter,
    OptionalInt limit) {

  Scan refine(NativeSource source) {
    Scan scan = source.scan(schema);
    if (readSchema.size() < schema.columns().size()) {
      scan = scan.select(readSchema.fieldNames());
    }
    if (!filter.isEmpty()) {
      scan = scan.where(Predicates.and(filter));
    }
    return limit.isPresent() ? scan.limit(limit.getAsInt()) : scan;
  }
}
