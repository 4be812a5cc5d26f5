package dev.nativesource.internal.filter;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import java.util.List;

/** Predicates compiled for one schema. Immutable, so partitions and threads can share it. */
public final class RowFilter {
  private final List<Condition> conditions;

  private RowFilter(List<Condition> conditions) {
    this.conditions = conditions;
  }

  /**
   * Compiles the AND of {@linkplain Predicate#bind bound} predicates.
   *
   * @param schema the columns that {@link #select} will get, which may be fewer than at binding
   */
  public static RowFilter compile(List<Predicate> bound, SourceSchema schema) {
    ConditionCompiler compiler = new ConditionCompiler(schema);
    return new RowFilter(
        bound.stream().flatMap(p -> p.conjuncts().stream()).map(compiler::compile).toList());
  }

  /**
   * Returns the rows for which every predicate is true, in ascending order.
   *
   * @param columns one array of {@code rowCount} rows for each column, in its plain encoding
   * @throws dev.nativesource.spi.Fault if a string that is read lies outside its buffer
   */
  public int[] select(int rowCount, List<ArrayData> columns) {
    long[] rows = Masks.all(rowCount);
    for (Condition condition : conditions) {
      if (Masks.isEmpty(rows)) {
        break;
      }
      rows = condition.evaluate(columns, rows).yes;
    }
    return Masks.positions(rows);
  }
}
