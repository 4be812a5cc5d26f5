package dev.nativesource.internal.scan;

import dev.nativesource.predicate.Predicate;
import java.util.List;

/**
 * What a library took of a filter. An engine hears this before it chooses columns and a limit.
 *
 * @param pushed the predicates with which the library skips rows
 * @param complete those that it claims to apply completely, whether or not that is trusted
 * @param remaining the predicates that the host must apply
 */
public record FilterAnswer(
    List<Predicate> pushed, List<Predicate> complete, List<Predicate> remaining) {}
