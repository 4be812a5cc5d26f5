package dev.nativesource.scan;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicates;

/**
 * A column to sort by. An immutable value. Values are in the order that predicates use: strings by
 * their UTF-8 bytes, NaN above every other number, and -0.0 equal to 0.0.
 *
 * @param nullsFirst where nulls go, whatever the direction
 */
public record SortKey(ColumnReference column, boolean descending, boolean nullsFirst) {
  /** Puts the least value first, and nulls last. */
  public static SortKey ascending(String column, String... fields) {
    return new SortKey(Predicates.column(column, fields), false, false);
  }

  /** Puts the greatest value first, and nulls last. */
  public static SortKey descending(String column, String... fields) {
    return new SortKey(Predicates.column(column, fields), true, false);
  }

  /** Puts nulls before all values. */
  public SortKey withNullsFirst() {
    return new SortKey(column, descending, true);
  }

  @Override
  public String toString() {
    return column + (descending ? " DESC" : " ASC") + " NULLS " + (nullsFirst ? "FIRST" : "LAST");
  }
}
