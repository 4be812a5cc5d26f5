package dev.nativesource.internal.scan;

import dev.nativesource.predicate.Predicate;
import java.util.List;

/**
 * What a library took of a {@link ScanRequest}, and what remains to do.
 *
 * @param pushed the predicates with which the library skips rows
 * @param complete those that it claims to apply completely, whether or not that is trusted
 * @param remaining the predicates that the host must apply
 * @param needed the selected columns, then the others that the remaining predicates read
 * @param sent the columns that the library will send, in its order
 */
public record ScanAnswer(
    List<Predicate> pushed,
    List<Predicate> complete,
    List<Predicate> remaining,
    boolean limitOffered,
    boolean limitPushed,
    List<Integer> needed,
    List<Integer> sent) {}
