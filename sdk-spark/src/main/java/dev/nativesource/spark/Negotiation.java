package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Pushdown;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Statistics;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The one source and the one reader of a scan. Spark never says that it is done with a plan, so
 * {@link #finish} asks all that Spark may want to know, and closes both. Not thread-safe.
 */
final class Negotiation {
  record Answer(Pushdown pushdown, Statistics statistics, List<Partition> partitions) {}

  private final NativeSource source;
  private final Reader reader;

  private Negotiation(NativeSource source, Reader reader) {
    this.source = source;
    this.reader = reader;
  }

  /** Offers the library a request's filter. Its columns and its limit are not yet needed. */
  static Negotiation start(ScanRequest request) {
    NativeSource source = request.call().open();
    try {
      return request
          .call()
          .errors()
          .get(() -> new Negotiation(source, request.rows(source).select().reader()));
    } catch (Throwable e) {
      source.close();
      throw e;
    }
  }

  /** Negotiates a whole request. The SDK applies any filter that Spark has already dropped. */
  static Answer anew(ScanRequest request) {
    Negotiation fresh = start(request);
    return request.entrusted().isEmpty()
        ? fresh.finish(request)
        : fresh.finish(request, fresh.reader::planExactPartitions);
  }

  /** Returns the conjuncts of the filter that the library applies completely. */
  Set<Predicate> exact(List<Predicate> filter) {
    Set<Predicate> conjuncts = new HashSet<>();
    filter.forEach(predicate -> conjuncts.addAll(predicate.conjuncts()));
    // If the SDK has reshaped a conjunct, there is no telling which one remains.
    if (!conjuncts.containsAll(reader.remaining())) {
      return Set.of();
    }
    reader.remaining().forEach(conjuncts::remove);
    return conjuncts;
  }

  Answer finish(ScanRequest request) {
    return finish(request, reader::planPartitions);
  }

  private Answer finish(ScanRequest request, Supplier<List<Partition>> partitions) {
    try (source;
        reader) {
      Unreadable.refuse(request.call().name(), "read", request.readSchema());
      return request
          .call()
          .errors()
          .get(
              () -> {
                reader.select(request.columns());
                request.limit().ifPresent(reader::limit);
                return new Answer(reader.pushdown(), reader.statistics(), partitions.get());
              });
    }
  }
}
