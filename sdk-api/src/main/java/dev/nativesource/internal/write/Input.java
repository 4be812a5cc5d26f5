package dev.nativesource.internal.write;

import dev.nativesource.internal.task.Task;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The stream of converted batches that a library pulls. */
final class Input implements BatchStream {
  private final List<Field> fields;
  private final Supplier<@Nullable Batch> batches;
  private final Task task;
  private boolean ended;
  private long rows;

  Input(List<Field> fields, Supplier<@Nullable Batch> batches, Task task) {
    this.fields = fields;
    this.batches = batches;
    this.task = task;
  }

  @Override
  public List<Field> fields() {
    return fields;
  }

  @Override
  public @Nullable Batch next() {
    if (ended) {
      return null;
    }
    task.checkNotCancelled();
    Batch batch = batches.get();
    ended = batch == null;
    rows += batch == null ? 0 : batch.rowCount();
    return batch;
  }

  /** Returns how many rows the library has pulled. */
  long rows() {
    return rows;
  }

  /** Fails if the library has left rows behind, which would be lost without a sign. */
  void checkDrained() {
    try (Batch left = next()) {
      if (left != null) {
        throw Fault.violation("it reported success before it had pulled every batch");
      }
    }
  }

  /** The batches that were not pulled are still their supplier's. */
  @Override
  public void close() {}
}
