package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.version.SparkUtils;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Collects Spark's pushdown. Spark keeps the limit, and every filter except those that a source
 * with exact filters applies completely.
 *
 * <p>To tell which those are, a negotiation stays open from {@link #pushPredicates} to {@link
 * #build}. Spark takes each step for all scans of a query in turn, so a failure in between would
 * leave the others' open. Such a failure is therefore met again, and thrown, when the scan is used.
 */
final class NativeScanBuilder
    implements SupportsPushDownV2Filters, SupportsPushDownLimit, SupportsPushDownRequiredColumns {
  private static final Set<Capability> EXACT_SCANS =
      Set.of(Capability.BATCH_READ, Capability.EXACT_FILTERS);

  private final SourceCall call;
  private final StructType table;
  private final SourceSchema schema;
  private final List<dev.nativesource.predicate.Predicate> filter = new ArrayList<>();
  private final Set<dev.nativesource.predicate.Predicate> entrusted = new HashSet<>();
  private OptionalInt limit = OptionalInt.empty();
  private StructType output;
  private boolean defersFailures;
  private @Nullable Negotiation negotiation;

  NativeScanBuilder(SourceCall call, StructType table) {
    this.call = call;
    this.table = table;
    this.output = table;
    schema = SparkTypes.fromSpark(table);
  }

  /** Has a source that cannot be read fail when the scan runs, and not while it is planned. */
  NativeScanBuilder deferFailures() {
    defersFailures = true;
    return this;
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    if (negotiation != null) {
      return predicates;
    }
    var translated = new IdentityHashMap<Predicate, List<dev.nativesource.predicate.Predicate>>();
    for (Predicate predicate : predicates) {
      SparkPredicates.translate(predicate, schema)
          .ifPresent(
              ours -> {
                translated.put(predicate, ours.conjuncts());
                filter.add(ours);
              });
    }
    if (filter.isEmpty() || !call.capabilities().containsAll(EXACT_SCANS)) {
      return predicates;
    }
    var exact = exact();
    List<Predicate> kept = new ArrayList<>();
    for (Predicate predicate : predicates) {
      var conjuncts = translated.get(predicate);
      if (conjuncts != null && exact.containsAll(conjuncts)) {
        entrusted.addAll(conjuncts);
      } else {
        kept.add(predicate);
      }
    }
    return kept.toArray(Predicate[]::new);
  }

  private Collection<dev.nativesource.predicate.Predicate> exact() {
    try {
      negotiation = Negotiation.start(request());
      return negotiation.exact(filter);
    } catch (Exception unreadable) {
      return Set.of();
    }
  }

  /**
   * The scan reports those that the library takes. Spark only logs these, and version 4.2 fails
   * when it prints a null binary.
   */
  @Override
  public Predicate[] pushedPredicates() {
    return new Predicate[0];
  }

  /** Spark offers a limit only where no filter stands between it and the scan. */
  @Override
  public boolean pushLimit(int rows) {
    // A limit plus an offset can overflow.
    limit = rows < 0 ? OptionalInt.empty() : OptionalInt.of(rows);
    return limit.isPresent();
  }

  /**
   * Spark may ask for a part of a struct. The contract prunes whole columns, and the scan says so.
   */
  @Override
  public void pruneColumns(StructType required) {
    Set<String> names = new HashSet<>(List.of(required.fieldNames()));
    output =
        new StructType(
            Stream.of(table.fields())
                .filter(field -> names.contains(field.name()))
                .toArray(StructField[]::new));
  }

  @Override
  public Scan build() {
    ScanRequest request = request();
    var scan = new NativeScan(request, finishNegotiation(request));
    // Spark's optimizer finds fields by name, and would read one of two namesakes for both.
    SparkUtils.refuseDuplicates(output);
    return defersFailures ? scan.orDeferred() : scan;
  }

  private Negotiation.@Nullable Answer finishNegotiation(ScanRequest request) {
    Negotiation open = negotiation;
    negotiation = null;
    try {
      return open == null ? null : open.finish(request);
    } catch (Exception unreadable) {
      return null;
    }
  }

  private ScanRequest request() {
    return new ScanRequest(call, schema, output, List.copyOf(filter), Set.copyOf(entrusted), limit);
  }
}
