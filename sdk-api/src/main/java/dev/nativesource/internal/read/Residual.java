package dev.nativesource.internal.read;

import dev.nativesource.internal.filter.RowFilter;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the host does to each batch: it filters the rows, and picks columns and fields. Immutable.
 */
public final class Residual {
  /** The columns of a batch. */
  final SourceSchema input;

  /** The columns to return, as positions in a batch. */
  final List<Integer> output;

  /** Those columns, perhaps without some fields of their structs. */
  final SourceSchema outputSchema;

  final List<Predicate> filter;

  /** The columns that {@link #rowFilter} takes, as positions in a batch. */
  final List<Integer> filterInput;

  final @Nullable RowFilter rowFilter;

  public Residual(
      SourceSchema input, List<Integer> output, SourceSchema outputSchema, List<Predicate> filter) {
    this.input = input;
    this.output = output;
    this.outputSchema = outputSchema;
    this.filter = filter;
    Set<String> names =
        filter.stream()
            .flatMap(predicate -> predicate.columns().stream())
            .collect(Collectors.toSet());
    List<Column> columns = input.columns();
    filterInput =
        IntStream.range(0, columns.size())
            .filter(i -> names.contains(columns.get(i).name()))
            .boxed()
            .toList();
    rowFilter =
        filter.isEmpty() ? null : RowFilter.compile(filter, ReadPlan.project(input, filterInput));
  }

  /** Keeps every row, and the first columns. */
  public static Residual keeping(SourceSchema input, int columns) {
    List<Integer> first = IntStream.range(0, columns).boxed().toList();
    return new Residual(input, first, ReadPlan.project(input, first), List.of());
  }

  boolean prunesFields() {
    return !outputSchema.equals(ReadPlan.project(input, output));
  }
}
