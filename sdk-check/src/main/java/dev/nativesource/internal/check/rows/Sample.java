package dev.nativesource.internal.check.rows;

import dev.nativesource.internal.decode.FieldSelection;
import dev.nativesource.internal.filter.RowFilter;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The first rows of a plain scan, which other requests are compared with. It lives as long as its
 * worker.
 *
 * @param whole whether the source has no other rows
 */
public record Sample(SourceSchema schema, List<Part> parts, boolean whole) {
  /** One batch, with the hashes of its values. */
  public record Part(Rows rows, List<long[]> cells) {
    public static Part copyOf(Rows rows, BufferAllocator allocator) {
      return new Part(rows.copy(allocator), List.of(rows.cellHashes()));
    }

    private long[] cellsAs(int position, Column pruned) {
      Column whole = rows.schema().columns().get(position);
      if (whole.type().equals(pruned.type())) {
        return cells.get(position);
      }
      FieldSelection kept = FieldSelection.between(whole, pruned);
      return Hashes.of(pruned, kept.apply(whole.toArrow(), rows.columns().get(position)));
    }
  }

  public int count() {
    return parts.stream().mapToInt(part -> part.rows().count()).sum();
  }

  /** Returns whether the basic form of a column holds each of its values exactly. */
  public boolean fitsBasicForm(int column) {
    try {
      parts.forEach(part -> part.rows().inBasicForm(List.of(column)));
      return true;
    } catch (Fault inexact) {
      return false;
    }
  }

  /** Returns the columns at these positions, which must {@linkplain #fitsBasicForm fit}. */
  public Sample inBasicForm(List<Integer> columns) {
    return new Sample(
        ReadPlan.project(schema, columns).basic(),
        parts.stream()
            .map(part -> part.rows().inBasicForm(columns))
            .map(rows -> new Part(rows, List.of(rows.cellHashes())))
            .toList(),
        whole);
  }

  /** Passes on each batch with rows that match, and the positions of those. */
  public void forEachMatch(List<Predicate> predicates, BiConsumer<Part, int[]> reader) {
    RowFilter filter = RowFilter.compile(predicates, schema);
    for (Part part : parts) {
      int[] matches = filter.select(part.rows().count(), part.rows().columns());
      if (matches.length > 0) {
        reader.accept(part, matches);
      }
    }
  }

  /**
   * Returns the rows that match, cut down to the columns at some positions.
   *
   * @param sent those columns, whose structs may lack fields
   */
  public ExpectedRows matching(
      List<Predicate> predicates, List<Integer> columns, SourceSchema sent) {
    var expected = new ExpectedRows();
    forEachMatch(
        predicates,
        (part, matches) -> {
          List<long[]> cells =
              IntStream.range(0, columns.size())
                  .mapToObj(i -> part.cellsAs(columns.get(i), sent.columns().get(i)))
                  .toList();
          long[] hashes = Hashes.ofRows(cells, part.rows().count());
          for (int row : matches) {
            expected.add(hashes[row], part.rows(), row);
          }
        });
    return expected;
  }
}
