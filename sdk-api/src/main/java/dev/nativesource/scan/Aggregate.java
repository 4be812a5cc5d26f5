package dev.nativesource.scan;

import static java.util.Objects.requireNonNull;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicates;
import java.util.Locale;
import java.util.Optional;

/**
 * A function of all rows in a group. An immutable value. Each function passes over nulls. Of no
 * values, a count is 0 and the others are null.
 *
 * @param column empty to count rows
 * @param name that of the result's column: by default {@code count}, or for example {@code
 *     sum_fare}
 */
public record Aggregate(Kind kind, Optional<ColumnReference> column, String name) {
  /** A function, without its column. */
  public enum Kind {
    COUNT,
    MIN,
    MAX,
    SUM
  }

  public Aggregate {
    requireNonNull(name);
    if (column.isEmpty() && kind != Kind.COUNT) {
      throw new IllegalArgumentException(kind + " needs a column");
    }
  }

  /** Applies a function to a column, or to a field inside it. */
  public static Aggregate of(Kind kind, ColumnReference column) {
    return new Aggregate(
        kind, Optional.of(column), nameOf(kind) + "_" + String.join("_", column.path()));
  }

  /** Counts rows, as a {@code bigint}. */
  public static Aggregate count() {
    return new Aggregate(Kind.COUNT, Optional.empty(), nameOf(Kind.COUNT));
  }

  /** Counts the values that are not null, as a {@code bigint}. */
  public static Aggregate count(String column, String... fields) {
    return of(Kind.COUNT, Predicates.column(column, fields));
  }

  /** Finds the least value, in the order that predicates use. */
  public static Aggregate min(String column, String... fields) {
    return of(Kind.MIN, Predicates.column(column, fields));
  }

  /** Finds the greatest value, in the order that predicates use. */
  public static Aggregate max(String column, String... fields) {
    return of(Kind.MAX, Predicates.column(column, fields));
  }

  /**
   * Adds up integers as a {@code bigint}, decimals as a {@code decimal(38,s)}, and floating-point
   * numbers as a {@code double}. A total that does not fit fails the read, and never wraps.
   */
  public static Aggregate sum(String column, String... fields) {
    return of(Kind.SUM, Predicates.column(column, fields));
  }

  /** Gives the result's column another name. */
  public Aggregate as(String name) {
    return new Aggregate(kind, column, name);
  }

  private static String nameOf(Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return nameOf(kind) + "(" + column.map(ColumnReference::toString).orElse("*") + ")";
  }
}
