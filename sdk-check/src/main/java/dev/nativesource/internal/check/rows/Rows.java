package dev.nativesource.internal.check.rows;

import static java.util.stream.Collectors.joining;

import dev.nativesource.internal.decode.ColumnDecoder;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/** Checked rows in the plain encoding. They are valid until their memory is closed. */
public record Rows(SourceSchema schema, int count, List<ArrayData> columns, BatchMemory memory) {
  private static final int COLUMNS_IN_MESSAGE = 8;

  /** Returns the same rows in memory that owes nothing to the library. */
  public Rows copy(BufferAllocator allocator) {
    var own = new BatchMemory(allocator);
    int[] all = IntStream.range(0, count).toArray();
    List<ArrayData> copies = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = schema.columns().get(i);
      copies.add(ColumnDecoder.of(column, column.toArrow()).take(columns.get(i), all, own));
    }
    return new Rows(schema, count, copies, own);
  }

  /** Converts the columns at these positions in the same memory, or throws for an inexact value. */
  Rows inBasicForm(List<Integer> positions) {
    List<Column> basic = new ArrayList<>();
    List<ArrayData> converted = new ArrayList<>();
    for (int i : positions) {
      Column column = schema.columns().get(i);
      basic.add(column.basic());
      converted.add(ColumnDecoder.of(column.basic(), column.toArrow()).all(columns.get(i), memory));
    }
    return new Rows(new SourceSchema(basic), count, converted, memory);
  }

  /** Returns the hash of each value, by column and then by row. */
  public long[][] cellHashes() {
    long[][] cells = new long[columns.size()][];
    Arrays.setAll(cells, i -> Hashes.of(schema.columns().get(i), columns.get(i)));
    return cells;
  }

  /** Returns the hash of each row. */
  public long[] hashes() {
    return Hashes.ofRows(Arrays.asList(cellHashes()), count);
  }

  /** Spells a row for a message, starting with the columns that matter most to it. */
  public String describe(int row, Collection<String> first) {
    List<String> names = schema.names();
    return IntStream.range(0, names.size())
        .boxed()
        .sorted(Comparator.comparing(i -> !first.contains(names.get(i))))
        .limit(COLUMNS_IN_MESSAGE)
        .map(
            i ->
                names.get(i)
                    + "="
                    + Values.describe(schema.columns().get(i).type(), columns.get(i), row))
        .collect(joining(", ", "(", names.size() > COLUMNS_IN_MESSAGE ? ", ...)" : ")"));
  }
}
