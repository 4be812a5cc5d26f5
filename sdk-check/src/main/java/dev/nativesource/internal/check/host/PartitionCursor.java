package dev.nativesource.internal.check.host;

import static java.util.Objects.requireNonNull;

import dev.nativesource.TaskContext;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.decode.ColumnDecoder;
import dev.nativesource.internal.decode.FullChecks;
import dev.nativesource.internal.messages.MessagePartitionHandle;
import dev.nativesource.internal.task.Task;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A partition reader, whose every batch is checked in full. One thread at a time uses it. */
public final class PartitionCursor implements AutoCloseable {
  private final HostExchange host;
  private final SourceSchema schema;
  private final int partition;
  private final Task task;
  private final MessagePartitionHandle handle;
  private final List<ColumnDecoder> decoders = new ArrayList<>();
  private @Nullable BatchStream stream;
  private long rowsSent;

  PartitionCursor(HostExchange host, Plan plan, int partition) {
    this.host = host;
    this.partition = partition;
    schema = plan.schema();
    task = Task.start(TaskContext.of(partition, 0), () -> false);
    try {
      handle =
          host.driver()
              .openPartition(
                  task.context(),
                  plan.state(),
                  schema,
                  plan.partitions().get(partition),
                  1,
                  plan.filters());
    } catch (Fault fault) {
      task.end();
      throw fault;
    }
  }

  public MessagePartitionHandle handle() {
    return handle;
  }

  public int partition() {
    return partition;
  }

  /** Returns how many rows the library has sent so far. */
  public long rowsSent() {
    return rowsSent;
  }

  /** Asks for the stream and checks its schema, unless that is done. */
  public void start() {
    if (stream != null) {
      return;
    }
    stream = handle.read(host.allocator());
    List<Field> sent = stream.fields();
    ColumnDecoder.checkNames(schema.columns(), sent, "");
    for (int i = 0; i < sent.size(); i++) {
      Column column = schema.columns().get(i);
      decoders.add(ColumnDecoder.of(column, sent.get(i)));
      if (!host.offers(Extension.EXTENSION_ENCODINGS)) {
        PlainTypes.require(column, sent.get(i), column.name());
      }
    }
  }

  /**
   * Returns the first rows of the next batch, perhaps none, or null at the end. The caller passes
   * them to {@link #release}.
   */
  public @Nullable Rows next(int mostRows) {
    start();
    BatchStream batches = requireNonNull(stream);
    Batch batch = host.trace().<@Nullable Batch>call("get_next", batches::next);
    if (batch == null) {
      return null;
    }
    try {
      rowsSent += batch.rowCount();
      return decode(batches.fields(), batch, Math.min(mostRows, batch.rowCount()));
    } catch (Fault fault) {
      host.trace().run("release a batch", batch::close);
      throw new Fault(fault.code(), "in partition " + partition + ", " + fault.reason(), fault);
    }
  }

  private Rows decode(List<Field> sent, Batch batch, int count) {
    int[] first = count == batch.rowCount() ? null : IntStream.range(0, count).toArray();
    List<ArrayData> columns = new ArrayList<>();
    for (int i = 0; i < sent.size(); i++) {
      ArrayData column = batch.columns().get(i);
      FullChecks.check(sent.get(i), column);
      if (count > 0) {
        ColumnDecoder decoder = decoders.get(i);
        columns.add(
            first == null
                ? decoder.all(column, batch.memory())
                : decoder.take(column, first, batch.memory()));
      }
    }
    return new Rows(schema, count, columns, batch.memory());
  }

  public void release(Rows rows) {
    host.trace().run("release a batch", rows.memory()::close);
  }

  /** Passes on each batch that has rows, and returns whether the partition ended in the budget. */
  public boolean read(Budget budget, Consumer<Rows> reader) {
    while (budget.hasTime()) {
      long before = rowsSent;
      Rows rows = next(budget.rowsLeft());
      if (rows == null) {
        return true;
      }
      try {
        budget.spend(rows);
        if (rows.count() > 0) {
          reader.accept(rows);
        }
      } finally {
        release(rows);
      }
      if (rows.count() < rowsSent - before) {
        return false;
      }
    }
    return false;
  }

  public Digest digest(Budget budget) {
    return digest(budget, () -> {});
  }

  public Digest digest(Budget budget, Runnable afterEachBatch) {
    Digest[] digest = {Digest.EMPTY};
    boolean whole =
        read(
            budget,
            rows -> {
              digest[0] = digest[0].plus(Digest.of(rows));
              afterEachBatch.run();
            });
    return whole ? digest[0] : digest[0].plus(Digest.UNFINISHED);
  }

  @Override
  public void close() {
    task.end();
    BatchStream open = stream;
    stream = null;
    if (open != null) {
      host.trace().run("release a stream", open::close);
    }
    handle.close();
  }
}
