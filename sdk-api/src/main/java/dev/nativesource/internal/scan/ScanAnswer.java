package dev.nativesource.internal.scan;

import dev.nativesource.predicate.Predicate;
import java.util.List;

/**
 * What a library took of a {@link ScanRequest}, and what remains to do.
 *
 * @param needed the selected columns, then the others that the remaining predicates read
 * @param sent the columns that the library will send, in its order
 */
public record ScanAnswer(
    FilterAnswer filter,
    boolean limitOffered,
    boolean limitPushed,
    List<Integer> needed,
    List<Integer> sent) {
  /** Returns the predicates that the library claims to apply completely. */
  public List<Predicate> complete() {
    return filter.complete();
  }
}
