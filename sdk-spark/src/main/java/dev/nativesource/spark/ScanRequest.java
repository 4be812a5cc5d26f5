package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import java.util.HashSet;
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
    // One AND of them all could pass the depth limit, and balancing it would reshape its parts.
    for (Predicate predicate : filter) {
      scan = scan.where(predicate);
    }
    return limit.isPresent() ? scan.limit(limit.getAsInt()) : scan;
  }

  /** Asks the library which parts of the filter it applies completely. */
  Set<Predicate> exact() {
    return call.apply(
        source -> {
          try (Reader reader = refine(source).reader()) {
            return exact(reader.pushdown());
          }
        });
  }

  /** Returns whether the library applies all that Spark no longer does. */
  boolean isHonouredBy(Pushdown pushdown) {
    return exact(pushdown).containsAll(entrusted);
  }

  private static Set<Predicate> exact(Pushdown pushdown) {
    Set<Predicate> exact = new HashSet<>(pushdown.pushed());
    pushdown.remaining().forEach(exact::remove);
    return exact;
  }
}
