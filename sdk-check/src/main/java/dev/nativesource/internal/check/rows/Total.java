package dev.nativesource.internal.check.rows;

import dev.nativesource.scan.Aggregate;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate of one group, from rows or from partial results. It shares no code with the
 * runtime's, and its exact sums never overflow. Not thread-safe.
 */
public final class Total {
  private final Aggregate.Kind kind;
  private @Nullable Object value;
  private long terms;

  /** These bound every partial sum, in whatever order the terms are added. */
  private double finiteMagnitude;

  private BigDecimal exactMagnitude = BigDecimal.ZERO;

  public Total(Aggregate.Kind kind) {
    this.kind = kind;
    value = kind == Aggregate.Kind.COUNT ? BigDecimal.ZERO : null;
  }

  /** Takes the canonical value of one row. */
  public void addRow(@Nullable Object cell) {
    addPartial(kind == Aggregate.Kind.COUNT && cell != null ? Long.valueOf(1) : cell);
  }

  /** Takes the canonical value of one partial result. */
  public void addPartial(@Nullable Object part) {
    if (part == null) {
      return;
    }
    terms++;
    value =
        switch (kind) {
          case MIN -> value == null || Values.compare(part, value) < 0 ? part : value;
          case MAX -> value == null || Values.compare(part, value) > 0 ? part : value;
          case COUNT, SUM -> plus((Number) part);
        };
  }

  private Object plus(Number term) {
    if (term instanceof Double || term instanceof Float) {
      double number = term.doubleValue();
      finiteMagnitude += Double.isFinite(number) ? Math.abs(number) : 0;
      return value == null ? number : (Double) value + number;
    }
    BigDecimal number =
        term instanceof BigDecimal exact ? exact : BigDecimal.valueOf(term.longValue());
    exactMagnitude = exactMagnitude.add(number.abs());
    return value == null ? number : ((BigDecimal) value).add(number);
  }

  /** Returns whether some of the terms could have a sum that no partial row can hold. */
  public boolean mayOverflow() {
    return exactMagnitude.precision() > ColumnType.Decimal.MAX_PRECISION;
  }

  /** Returns whether another total could be that of the same rows. */
  public boolean agreesWith(Total other) {
    if (kind != Aggregate.Kind.SUM
        || !(value instanceof Double sum)
        || !(other.value instanceof Double found)) {
      return Objects.equals(value, other.value);
    }
    // Some order of the terms may overflow, and then any result can follow.
    if (finiteMagnitude > Double.MAX_VALUE / 2) {
      return true;
    }
    // In any order, each addition errs by at most half an ulp of the magnitude. Both sides add.
    double tolerance = 2 * Math.ulp(1d) * (double) terms * finiteMagnitude;
    return Double.compare(sum, found) == 0 || Math.abs(sum - found) <= tolerance;
  }

  /** Returns whether another total could be that of these rows and some more. */
  public boolean mayGrowTo(Total other) {
    if (value == null || other.value == null) {
      return value == null;
    }
    return switch (kind) {
      case COUNT, MAX -> Values.compare(other.value, value) >= 0;
      case MIN -> Values.compare(other.value, value) <= 0;
      case SUM -> true;
    };
  }

  /** Spells the result, whose partial rows have this type. */
  public String describe(ColumnType type) {
    return value instanceof BigDecimal number
        ? number.toPlainString()
        : Values.describe(type, value);
  }
}
