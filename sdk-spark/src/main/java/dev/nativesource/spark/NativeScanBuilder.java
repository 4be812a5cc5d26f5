package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.file.FileRules;
import dev.nativesource.spark.version.SparkUtils;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Collects Spark's pushdown. Spark keeps the order and the limit, merges partial aggregates, and
 * keeps every filter except those that a source with exact filters applies completely.
 *
 * <p>To tell what the library takes, a negotiation stays open from {@link #pushPredicates} or
 * {@link #pushAggregation} to {@link #build}. Spark takes each step for all scans of a query in
 * turn, so a failure in between would leave the others' open. Such a failure is therefore met
 * again, and thrown, when the scan is used.
 */
final class NativeScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownAggregates,
        SupportsPushDownTopN,
        SupportsPushDownLimit,
        SupportsPushDownRequiredColumns {
  private static final Set<Capability> EXACT_SCANS =
      Set.of(Capability.BATCH_READ, Capability.EXACT_FILTERS);

  private final SourceCall call;
  private final StructType table;
  private final List<dev.nativesource.predicate.Predicate> filter = new ArrayList<>();
  private final Set<dev.nativesource.predicate.Predicate> entrusted = new HashSet<>();
  private OptionalInt limit = OptionalInt.empty();
  private List<SortKey> order = List.of();
  private @Nullable PushedAggregates aggregates;
  private boolean keepsAverages = true;
  private SourceSchema schema;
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

  /** Spark sorts and limits again, so the library's answer can wait. */
  @Override
  public boolean pushTopN(SortOrder[] keys, int rows) {
    List<SortKey> ours =
        Stream.of(keys)
            .flatMap(
                key ->
                    SparkColumn.of(key.expression(), table).stream()
                        .map(
                            column ->
                                new SortKey(
                                    column.reference(),
                                    key.direction() == SortDirection.DESCENDING,
                                    key.nullOrdering() == NullOrdering.NULLS_FIRST)))
            .toList();
    if (ours.isEmpty()
        || ours.size() < keys.length
        || !declares(Capability.TOP_N)
        || !pushLimit(rows)) {
      return false;
    }
    order = ours;
    return true;
  }

  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  /** Only this call shows an average. The next has a sum and a count in its place. */
  @Override
  public boolean supportCompletePushDown(Aggregation aggregation) {
    keepsAverages &= PushedAggregates.keepsAverages(aggregation, table);
    return false;
  }

  /** A session without our rules lacks {@link DistinctConstants}. */
  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    PushedAggregates offered = PushedAggregates.translate(aggregation, table).orElse(null);
    if (offered == null
        || !keepsAverages
        || !declares(Capability.AGGREGATES)
        || !FileRules.areIn(call.session())) {
      return false;
    }
    try {
      if (negotiation == null) {
        negotiation = Negotiation.start(request());
      }
      if (negotiation.offer(offered)) {
        aggregates = offered;
        output = offered.schema();
      }
    } catch (Exception unreadable) {
      abandonNegotiation();
    }
    return aggregates != null;
  }

  private boolean declares(Capability capability) {
    return call.capabilities().contains(capability);
  }

  @Override
  public void pruneColumns(StructType required) {
    output = (StructType) prune(table, required);
    // The SDK reads no part of a column that has an unknown type in it, so it is told of less.
    List<Column> columns = new ArrayList<>(schema.columns());
    for (StructField field : output.fields()) {
      int position = table.fieldIndex(field.name());
      if (Unreadable.isIn(table.fields()[position].dataType())
          && !Unreadable.isIn(field.dataType())) {
        columns.set(
            position,
            new Column(field.name(), SparkTypes.typeFromSpark(field.dataType()), field.nullable()));
        abandonNegotiation();
      }
    }
    schema = new SourceSchema(columns);
  }

  /** Keeps the table's own order, nullability and metadata. */
  private static DataType prune(DataType whole, DataType wanted) {
    if (whole instanceof StructType struct && wanted instanceof StructType part) {
      return new StructType(
          Stream.of(struct.fields())
              .filter(field -> part.getFieldIndex(field.name()).isDefined())
              .map(
                  field ->
                      new StructField(
                          field.name(),
                          prune(field.dataType(), part.apply(field.name()).dataType()),
                          field.nullable(),
                          field.metadata()))
              .toArray(StructField[]::new));
    } else if (whole instanceof ArrayType array && wanted instanceof ArrayType part) {
      return new ArrayType(prune(array.elementType(), part.elementType()), array.containsNull());
    } else if (whole instanceof MapType map && wanted instanceof MapType part) {
      return new MapType(
          prune(map.keyType(), part.keyType()),
          prune(map.valueType(), part.valueType()),
          map.valueContainsNull());
    }
    return whole;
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
      return open == null ? null : open.finish(request, request.needsStatistics());
    } catch (Exception unreadable) {
      return null;
    }
  }

  private void abandonNegotiation() {
    Negotiation open = negotiation;
    negotiation = null;
    if (open != null) {
      open.abandon();
    }
  }

  private ScanRequest request() {
    return new ScanRequest(
        call, schema, output, List.copyOf(filter), Set.copyOf(entrusted), aggregates, order, limit);
  }
}
