/** Filters with Spark SQL's semantics, and their JSON form. Start at {@link Predicates}. */
@NullMarked
package dev.nativesource.predicate;

import org.jspecify.annotations.NullMarked;
