package dev.nativesource.internal.compute;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * A hash aggregation. Partial rows differ from plain ones only in that their counts are added up.
 */
final class Aggregator implements Reducer {
  private final GroupTable groups;
  private final List<Accumulator> accumulators = new ArrayList<>();
  private final BufferAllocator allocator;
  private int given;

  /**
   * Starts an aggregation.
   *
   * @param partial whether the input has partial rows, whose columns are known by their positions
   */
  Aggregator(
      Aggregation aggregation,
      SourceSchema input,
      boolean partial,
      SourceSchema output,
      BufferAllocator allocator) {
    this.allocator = allocator;
    var columns = new ColumnResolver(input);
    List<Leaf> keys = new ArrayList<>();
    for (ColumnReference key : aggregation.groupBy()) {
      keys.add(Leaf.of(columns, partial ? named(input, keys.size()) : key));
    }
    groups = new GroupTable(keys, allocator);
    for (Aggregate aggregate : aggregation.aggregates()) {
      int position = keys.size() + accumulators.size();
      Optional<Leaf> column =
          (partial ? Optional.of(named(input, position)) : aggregate.column())
              .map(it -> Leaf.of(columns, it));
      ColumnType result = output.columns().get(position).type();
      accumulators.add(
          switch (aggregate.kind()) {
            case COUNT -> new Accumulator.Count(column.orElse(null), partial, allocator);
            case MIN -> new Accumulator.Bound(column.orElseThrow(), false, allocator);
            case MAX -> new Accumulator.Bound(column.orElseThrow(), true, allocator);
            case SUM ->
                result.equals(ColumnType.DOUBLE)
                    ? new Accumulator.FloatingSum(column.orElseThrow(), allocator)
                    : new Accumulator.ExactSum(column.orElseThrow(), result, aggregate, allocator);
          });
    }
  }

  private static ColumnReference named(SourceSchema schema, int position) {
    return Predicates.column(schema.columns().get(position).name());
  }

  @Override
  public void add(Batch batch) {
    GroupTable.RowGroups assigned = groups.assign(batch);
    reserve();
    accumulators.forEach(accumulator -> accumulator.add(batch, assigned));
  }

  private void reserve() {
    accumulators.forEach(accumulator -> accumulator.states.reserve(groups.size()));
  }

  @Override
  public @Nullable Batch next() {
    int first = given;
    int count = Math.min(groups.size() - first, BATCH_ROWS);
    if (count == 0) {
      return null;
    }
    given += count;
    reserve();
    return Reducer.newBatch(
        count,
        allocator,
        memory ->
            Stream.concat(
                    groups.toArrays(first, count, memory).stream(),
                    accumulators.stream().map(it -> it.toArray(first, count, memory)))
                .toList());
  }

  @Override
  public void close() {
    given = groups.size();
    groups.close();
    accumulators.forEach(Accumulator::close);
  }
}
