package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/**
 * Everything that decides which rows a scan returns.
 *
 * @param entrusted the parts of the filter that Spark no longer applies
 */
record ScanRequest(
    SourceCall call,
    SourceSchema schema,
    StructType readSchema,
    List<Predicate> filter,
    Set<Predicate> entrusted,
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

  /** Asks the library which parts of the filter it leaves to its host. */
  List<Predicate> remaining() {
    return call.apply(
        source -> {
          try (Reader reader = refine(source).reader()) {
            return reader.pushdown().remaining();
          }
        });
  }
}
