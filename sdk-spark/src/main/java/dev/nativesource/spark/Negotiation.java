package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.scan.Statistics;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.error.NativeSparkException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The one source and the one reader of a scan. Spark never says that it is done with a plan, so
 * {@link #finish} asks all that Spark may want to know, and closes both. Not thread-safe.
 */
final class Negotiation {
  /**
   * What the library said.
   *
   * @param statistics empty if it was not asked
   * @param takesHints whether its partitions use runtime filters
   */
  record Answer(
      Pushdown pushdown,
      boolean topNPushed,
      Optional<Statistics> statistics,
      List<Partition> partitions,
      ScanLayout claim,
      Layout layout,
      boolean takesHints) {}

  private final NativeSource source;
  private final Reader reader;
  private final Errors errors;

  /** Whether Spark has learned from this reader which filters remain. */
  private boolean answeredSpark;

  private boolean aggregated;

  private Negotiation(NativeSource source, Reader reader, Errors errors) {
    this.source = source;
    this.reader = reader;
    this.errors = errors;
  }

  /** Offers the library a request's filter. The rest of it is not yet needed. */
  static Negotiation start(ScanRequest request) {
    NativeSource source = request.call().open();
    Errors errors = request.call().errors();
    try {
      return errors.get(
          () -> new Negotiation(source, request.rows(source).select().reader(), errors));
    } catch (Throwable e) {
      source.close();
      throw e;
    }
  }

  /** Returns the conjuncts of the filter that the library applies completely. */
  Set<Predicate> exact(List<Predicate> filter) {
    answeredSpark = true;
    Set<Predicate> conjuncts = new HashSet<>();
    filter.forEach(predicate -> conjuncts.addAll(predicate.conjuncts()));
    // If the SDK has reshaped a conjunct, there is no telling which one remains.
    if (!conjuncts.containsAll(reader.remaining())) {
      return Set.of();
    }
    reader.remaining().forEach(conjuncts::remove);
    return conjuncts;
  }

  /** Returns whether the library takes these. */
  boolean offer(PushedAggregates offered) {
    aggregated = errors.get(() -> reader.pushAggregates(offered.groupBy(), offered.aggregates()));
    return aggregated;
  }

  /** Takes whether Spark may still ask for statistics, which cannot follow the partitions. */
  Answer finish(ScanRequest request, boolean estimate) {
    try (source;
        reader) {
      Unreadable.refuse(request.call().name(), "read", request.readSchema());
      return errors.get(() -> ask(request, estimate));
    }
  }

  private Answer ask(ScanRequest request, boolean estimate) {
    boolean topN = false;
    // The SDK applies any filter that Spark has dropped on the word of another reader.
    boolean exact = !answeredSpark && !request.entrusted().isEmpty();
    PushedAggregates aggregates = request.aggregates();
    if (aggregates == null) {
      SourceSchema columns = request.columns();
      topN =
          !request.order().isEmpty()
              && reader.pushTopN(request.order(), request.limit().getAsInt());
      reader.select(columns);
      if (request.order().isEmpty()) {
        request.limit().ifPresent(reader::limit);
      }
      // Spark finds fields by position, and a remaining filter may have widened a struct.
      exact |= !shape(reader.pushdown().schema()).equals(shape(columns));
    } else if (!aggregated && !offer(aggregates)) {
      throw NativeSparkException.raise(
          "%s took the aggregates %s, and declined them when it was asked again"
              .formatted(request.call().name(), aggregates.aggregates()));
    }
    Pushdown pushdown = reader.pushdown();
    Optional<Statistics> statistics =
        estimate ? Optional.of(reader.statistics()) : Optional.empty();
    List<Partition> partitions = exact ? reader.planExactPartitions() : reader.planPartitions();
    ScanLayout claim = reader.layout();
    List<ColumnReference> hinted = reader.runtimeFilterColumns();
    return new Answer(
        pushdown,
        topN,
        statistics,
        partitions,
        claim,
        Layout.of(request, claim, hinted),
        !hinted.isEmpty());
  }

  private static String shape(SourceSchema columns) {
    return SparkTypes.toSpark(columns.columns()).catalogString();
  }

  void abandon() {
    try (source) {
      reader.close();
    }
  }
}
