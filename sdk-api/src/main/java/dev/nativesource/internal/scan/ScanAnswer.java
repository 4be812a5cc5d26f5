package dev.nativesource.internal.scan;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a library took of a {@link ScanRequest}, and what remains to do. If it took the aggregates,
 * the columns are those of partial rows, and positions count these.
 *
 * @param needed the selected columns, then the others that the remaining predicates read
 * @param sent the columns that the library will send, in its order
 * @param sentSchema those columns, with the fields that it will send
 */
public record ScanAnswer(
    FilterAnswer filter,
    boolean aggregatesPushed,
    boolean topNPushed,
    boolean limitOffered,
    boolean limitPushed,
    Projection needed,
    List<Integer> sent,
    SourceSchema sentSchema) {
  static ScanAnswer ofPartialRows(FilterAnswer filter, SourceSchema partial) {
    List<Integer> all = IntStream.range(0, partial.columns().size()).boxed().toList();
    return new ScanAnswer(
        filter, true, false, false, false, new Projection(all, partial), all, partial);
  }

  /** Returns the predicates that the library claims to apply completely. */
  public List<Predicate> complete() {
    return filter.complete();
  }
}
