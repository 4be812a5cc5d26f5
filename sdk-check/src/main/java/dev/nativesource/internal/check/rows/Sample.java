package dev.nativesource.internal.check.rows;

import dev.nativesource.internal.filter.RowFilter;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.List;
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

  /** Returns the rows that match, cut down to the columns at these positions. */
  public ExpectedRows matching(List<Predicate> predicates, List<Integer> columns) {
    RowFilter filter = RowFilter.compile(predicates, schema);
    var expected = new ExpectedRows();
    for (Part part : parts) {
      Rows rows = part.rows();
      int[] matches = filter.select(rows.count(), rows.columns());
      if (matches.length > 0) {
        long[] hashes =
            Hashes.ofRows(columns.stream().map(part.cells()::get).toList(), rows.count());
        for (int row : matches) {
          expected.add(hashes[row], rows, row);
        }
      }
    }
    return expected;
  }
}
