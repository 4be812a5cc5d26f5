package dev.nativesource.internal.filter;

import dev.nativesource.spi.ArrayData;
import java.util.List;

/** A compiled boolean expression. It keeps no state between calls. */
interface Condition {
  /** Decides the given rows only, so that no work goes to those that are already settled. */
  Truth evaluate(List<ArrayData> columns, long[] rows);

  default Condition not() {
    return (columns, rows) -> evaluate(columns, rows).not();
  }

  static Condition and(List<Condition> conditions) {
    return (columns, rows) -> {
      long[] yes = rows;
      long[] open = rows;
      for (Condition condition : conditions) {
        if (Masks.isEmpty(open)) {
          break;
        }
        // A row that is null so far stays open: a later false still makes it false.
        Truth truth = condition.evaluate(columns, open);
        yes = Masks.and(yes, truth.yes);
        open = Masks.without(open, truth.no);
      }
      return new Truth(yes, Masks.without(rows, open));
    };
  }

  static Condition or(List<Condition> conditions) {
    return and(conditions.stream().map(Condition::not).toList()).not();
  }
}
