package dev.nativesource.spark.row;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.ShuffleWriteMetrics;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.apache.spark.util.collection.unsafe.sort.UnsafeSorterSpillReader;
import org.apache.spark.util.collection.unsafe.sort.UnsafeSorterSpillWriter;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort for rows that share few keys. It puts each row after the others of its key and
 * sorts only the keys, so it compares no rows and reads memory in order. The rows are in the task's
 * share of Spark's memory, and spill as those of Spark's sorter do. Not thread-safe.
 */
public final class KeyedRows extends MemoryConsumer implements AutoCloseable {
  /** A key's blocks double up to this size, so at most half of its memory is unused. */
  private static final int BLOCK_BYTES = 32 << 10;

  private static final int SPILL_BUFFER_BYTES = 1 << 20;

  /** Part of a page, which holds rows, each after a word with its length. */
  private static final class Block {
    final @Nullable Object base;
    final long start;
    final long limit;
    long end;
    @Nullable Block next;

    Block(@Nullable Object base, long start, long bytes) {
      this.base = base;
      this.start = start;
      limit = start + bytes;
      end = start;
    }
  }

  private static final class Group {
    /** Stands for the key in spills. */
    final int id;

    final UnsafeRow key;
    @Nullable Block first;
    @Nullable Block last;

    Group(int id, UnsafeRow key) {
      this.id = id;
      this.key = key;
    }
  }

  private final TaskContext task;
  private final int fields;
  private final Comparator<Group> order;
  private final Map<UnsafeRow, Group> groups = new HashMap<>();
  private final List<MemoryBlock> pages = new ArrayList<>();
  private final List<UnsafeSorterSpillWriter> spills = new ArrayList<>();
  private final List<Spill> readers = new ArrayList<>();
  private long usedOfPage;
  private int rowsInMemory;
  private long peakBytes;
  private long spilledBytes;

  /** Takes the number of a row's fields, and the order of keys. */
  public KeyedRows(TaskContext task, int fields, Comparator<InternalRow> keys) {
    super(task.taskMemoryManager(), task.taskMemoryManager().getTungstenMemoryMode());
    this.task = task;
    this.fields = fields;
    order =
        Comparator.<Group, InternalRow>comparing(it -> it.key, keys).thenComparingInt(it -> it.id);
  }

  /** Copies both rows. */
  public void add(UnsafeRow key, UnsafeRow row) throws IOException {
    if (rowsInMemory == Integer.MAX_VALUE) {
      spill();
    }
    Group group = groups.get(key);
    if (group == null) {
      group = new Group(groups.size(), key.copy());
      groups.put(group.key, group);
    }
    int length = row.getSizeInBytes();
    long bytes = recordBytes(length);
    Block block = group.last;
    if (block == null || block.limit - block.end < bytes) {
      block = extend(group, bytes);
    }
    Platform.putLong(block.base, block.end, length);
    row.writeToMemory(block.base, block.end + Long.BYTES);
    block.end += bytes;
    rowsInMemory++;
  }

  private static long recordBytes(int length) {
    return Long.BYTES + ((length + 7L) & ~7L);
  }

  private Block extend(Group group, long least) {
    long doubled = group.last == null ? 0 : 2 * (group.last.limit - group.last.start);
    long bytes = Math.max(least, Math.min(doubled, BLOCK_BYTES));
    if (pages.isEmpty() || lastPage().size() - usedOfPage < bytes) {
      // This may spill, and so empty every group.
      MemoryBlock page = allocatePage(bytes);
      pages.add(page);
      usedOfPage = 0;
      peakBytes = Math.max(peakBytes, getUsed());
    }
    var block =
        new Block(lastPage().getBaseObject(), lastPage().getBaseOffset() + usedOfPage, bytes);
    usedOfPage += bytes;
    if (group.last == null) {
      group.first = block;
    } else {
      group.last.next = block;
    }
    group.last = block;
    return block;
  }

  private MemoryBlock lastPage() {
    return pages.get(pages.size() - 1);
  }

  /** Like Spark's sorter while it takes rows, this spills only for its own needs. */
  @Override
  public long spill(long size, MemoryConsumer trigger) throws IOException {
    if (!equals(trigger) || rowsInMemory == 0) {
      return 0;
    }
    var written = new ShuffleWriteMetrics();
    var file =
        new UnsafeSorterSpillWriter(
            SparkEnv.get().blockManager(), SPILL_BUFFER_BYTES, written, rowsInMemory);
    spills.add(file);
    for (var rows = new Rows(List.of()); rows.hasNext(); ) {
      UnsafeRow row = rows.next();
      file.write(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes(), rows.id);
    }
    file.close();
    long freed = getUsed();
    freeRows();
    spilledBytes += freed;
    task.taskMetrics().incMemoryBytesSpilled(freed);
    task.taskMetrics().incDiskBytesSpilled(written.bytesWritten());
    return freed;
  }

  /**
   * Returns the rows, after which none may be added. Each lasts until the iterator is used again.
   */
  public Iterator<InternalRow> sorted() throws IOException {
    for (UnsafeSorterSpillWriter spill : spills) {
      var reader = new Spill(spill.getReader(SparkEnv.get().serializerManager()));
      readers.add(reader);
      reader.advance();
    }
    return new Rows(readers);
  }

  public long peakBytes() {
    return peakBytes;
  }

  public long spilledBytes() {
    return spilledBytes;
  }

  private void freeRows() {
    for (Group group : groups.values()) {
      group.first = null;
      group.last = null;
    }
    pages.forEach(this::freePage);
    pages.clear();
    rowsInMemory = 0;
  }

  @Override
  public void close() {
    freeRows();
    readers.forEach(spill -> IOUtils.closeQuietly(spill.reader));
    spills.forEach(spill -> spill.getFile().delete());
  }

  /** A spill that is being read. */
  private static final class Spill {
    final UnsafeSorterSpillReader reader;

    /** The key of the row that the reader holds, or -1 at the end. */
    long id;

    Spill(UnsafeSorterSpillReader reader) {
      this.reader = reader;
    }

    void advance() {
      id = -1;
      if (reader.hasNext()) {
        try {
          reader.loadNext();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        id = reader.getKeyPrefix();
      }
    }
  }

  /** For each key in turn, gives its rows in each of the spills, and then those in memory. */
  private final class Rows implements Iterator<InternalRow> {
    private final Iterator<Group> keys = groups.values().stream().sorted(order).iterator();
    private final List<Spill> older;
    private final UnsafeRow row = new UnsafeRow(fields);
    private int id = -1;
    private int spill;
    private @Nullable Spill taken;
    private @Nullable Block block;
    private long position;

    Rows(List<Spill> older) {
      this.older = older;
      spill = older.size();
    }

    @Override
    public boolean hasNext() {
      return (spill == older.size() && block != null && position < block.end) || seek();
    }

    private boolean seek() {
      task.killTaskIfInterrupted();
      if (taken != null) {
        taken.advance();
        taken = null;
      }
      while (true) {
        if (spill < older.size()) {
          if (older.get(spill).id == id) {
            return true;
          }
          spill++;
        } else if (block != null) {
          if (position < block.end) {
            return true;
          }
          enter(block.next);
        } else if (keys.hasNext()) {
          Group group = keys.next();
          id = group.id;
          spill = 0;
          enter(group.first);
        } else {
          return false;
        }
      }
    }

    private void enter(@Nullable Block next) {
      block = next;
      position = next == null ? 0 : next.start;
    }

    @Override
    public UnsafeRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      if (spill < older.size()) {
        taken = older.get(spill);
        UnsafeSorterSpillReader reader = taken.reader;
        row.pointTo(reader.getBaseObject(), reader.getBaseOffset(), reader.getRecordLength());
      } else {
        Object base = requireNonNull(block).base;
        int length = (int) Platform.getLong(base, position);
        row.pointTo(base, position + Long.BYTES, length);
        position += recordBytes(length);
      }
      return row;
    }
  }
}
