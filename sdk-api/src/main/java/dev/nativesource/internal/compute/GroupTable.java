package dev.nativesource.internal.compute;

import static org.apache.arrow.memory.util.MemoryUtil.getInt;
import static org.apache.arrow.memory.util.MemoryUtil.getLong;
import static org.apache.arrow.memory.util.MemoryUtil.putInt;
import static org.apache.arrow.memory.util.MemoryUtil.putLong;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/** Numbers the distinct keys of rows in the order of their arrival. With no keys, there is one. */
final class GroupTable implements AutoCloseable {
  private static final int MAX_GROUPS = 1 << 29;

  private final List<Leaf> columns;
  private final CellFormat[] formats;
  private final Slab[] keys;
  private final Arena arena;
  private final BufferAllocator allocator;

  /** A source cannot choose keys that collide. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  /** Open addressing, at most half full. An entry has a hash, and one more than its group. */
  private Slab entries;

  private int mask = -1;
  private int size;

  /** The group of each row of a batch. */
  static final class RowGroups {
    private static final RowGroups ONE = new RowGroups(new int[1], 0);

    private final int[] groups;
    private final int mask;

    private RowGroups(int[] groups, int mask) {
      this.groups = groups;
      this.mask = mask;
    }

    int of(int row) {
      return groups[row & mask];
    }

    boolean areOne() {
      return this == ONE;
    }
  }

  GroupTable(List<Leaf> columns, BufferAllocator allocator) {
    this.columns = columns;
    this.allocator = allocator;
    formats = columns.stream().map(CellFormat::of).toArray(CellFormat[]::new);
    keys = new Slab[formats.length];
    Arrays.setAll(keys, i -> new Slab(CellFormat.CELL_BYTES, allocator));
    arena = new Arena(allocator);
    entries = new Slab(Long.BYTES, allocator);
    size = columns.isEmpty() ? 1 : 0;
  }

  int size() {
    return size;
  }

  RowGroups assign(Batch batch) {
    if (columns.isEmpty()) {
      return RowGroups.ONE;
    }
    int rows = batch.rowCount();
    long[] cells = new long[formats.length];
    long[] hashes = new long[rows];
    Arrays.fill(hashes, seed);
    for (int i = 0; i < formats.length; i++) {
      CellFormat format = formats[i];
      cells[i] = format.load(columns.get(i).in(batch), rows, batch.memory());
      for (int row = 0; row < rows; row++) {
        long cell = CellFormat.at(cells[i], row);
        hashes[row] =
            CellFormat.isNull(cell)
                ? CellFormat.mix(hashes[row], ~seed >>> 1)
                : format.hash(hashes[row], cell);
      }
    }
    int[] groups = new int[rows];
    for (int row = 0; row < rows; row++) {
      groups[row] = find((int) (hashes[row] >>> Integer.SIZE), cells, row);
    }
    return new RowGroups(groups, -1);
  }

  private int find(int hash, long[] cells, int row) {
    if (2 * size > mask) {
      grow();
    }
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      long entry = entries.at(slot);
      int group = getInt(entry + Integer.BYTES) - 1;
      if (group < 0) {
        add(cells, row);
        putInt(entry, hash);
        putInt(entry + Integer.BYTES, size);
        return size - 1;
      }
      if (getInt(entry) == hash && matches(group, cells, row)) {
        return group;
      }
    }
  }

  private boolean matches(int group, long[] cells, int row) {
    for (int i = 0; i < formats.length; i++) {
      long key = keys[i].at(group);
      long cell = CellFormat.at(cells[i], row);
      boolean isNull = CellFormat.isNull(cell);
      if (isNull != CellFormat.isNull(key) || (!isNull && formats[i].compare(key, cell) != 0)) {
        return false;
      }
    }
    return true;
  }

  private void add(long[] cells, int row) {
    for (int i = 0; i < formats.length; i++) {
      keys[i].reserve(size + 1L);
      long cell = CellFormat.at(cells[i], row);
      if (!CellFormat.isNull(cell)) {
        formats[i].store(cell, keys[i].at(size), arena);
      }
    }
    size++;
  }

  private void grow() {
    if (size >= MAX_GROUPS) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED, "an aggregation has reached the limit of 2^29 groups");
    }
    int slots = mask + 1;
    try (Slab old = entries) {
      mask = Math.max(2 * slots, 64) - 1;
      entries = new Slab(Long.BYTES, allocator);
      entries.reserve(mask + 1L);
      for (int i = 0; i < slots; i++) {
        if (getInt(old.at(i) + Integer.BYTES) != 0) {
          int slot = getInt(old.at(i)) & mask;
          while (getLong(entries.at(slot)) != 0) {
            slot = (slot + 1) & mask;
          }
          putLong(entries.at(slot), getLong(old.at(i)));
        }
      }
    }
  }

  /** Returns the keys of some groups. */
  List<ArrayData> toArrays(int first, int count, BatchMemory memory) {
    return IntStream.range(0, formats.length)
        .mapToObj(i -> formats[i].toArray(keys[i].at(first), count, memory))
        .toList();
  }

  @Override
  public void close() {
    Stream.of(keys).forEach(Slab::close);
    entries.close();
    arena.close();
  }
}
