package dev.nativesource.internal.write;

import dev.nativesource.spi.Batch;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/**
 * The caller's batches: plain, checked and never empty. Null follows the last. Each may share its
 * root's buffers, so it is valid only until the next.
 */
final class ConvertedBatches implements Supplier<@Nullable Batch>, AutoCloseable {
  private final Supplier<@Nullable VectorSchemaRoot> roots;
  private final DictionaryProvider dictionaries;
  private final Encoder encoder;
  private Encoder.@Nullable Pieces pieces;

  ConvertedBatches(
      Supplier<@Nullable VectorSchemaRoot> roots,
      DictionaryProvider dictionaries,
      Encoder encoder) {
    this.roots = roots;
    this.dictionaries = dictionaries;
    this.encoder = encoder;
  }

  @Override
  public @Nullable Batch get() {
    while (true) {
      Batch batch = pieces == null ? null : pieces.next();
      if (batch != null) {
        return batch;
      }
      close();
      VectorSchemaRoot root = roots.get();
      if (root == null) {
        return null;
      }
      pieces = encoder.cut(root, dictionaries);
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
