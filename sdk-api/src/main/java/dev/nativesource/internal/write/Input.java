package dev.nativesource.internal.write;

import dev.nativesource.internal.task.Task;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The caller's batches as the stream that a library pulls: plain, checked and never empty. */
final class Input implements BatchStream {
  private final Supplier<@Nullable VectorSchemaRoot> roots;
  private final DictionaryProvider dictionaries;
  private final Encoder encoder;
  private final Task task;
  private Encoder.@Nullable Pieces pieces;
  private boolean ended;
  private long rows;

  Input(
      Supplier<@Nullable VectorSchemaRoot> roots,
      DictionaryProvider dictionaries,
      Encoder encoder,
      Task task) {
    this.roots = roots;
    this.dictionaries = dictionaries;
    this.encoder = encoder;
    this.task = task;
  }

  @Override
  public List<Field> fields() {
    return encoder.fields();
  }

  @Override
  public @Nullable Batch next() {
    while (!ended) {
      task.checkNotCancelled();
      Batch batch = pieces == null ? null : pieces.next();
      if (batch != null) {
        rows += batch.rowCount();
        return batch;
      }
      close();
      VectorSchemaRoot root = roots.get();
      ended = root == null;
      pieces = root == null ? null : encoder.cut(root, dictionaries);
    }
    return null;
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

  @Override
  public void close() {
    if (pieces != null) {
      pieces.close();
      pieces = null;
    }
  }
}
