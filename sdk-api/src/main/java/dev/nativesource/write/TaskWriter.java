package dev.nativesource.write;

import java.io.IOException;
import java.util.Map;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * One attempt to write one partition. The caller owns it and closes it, which aborts the attempt
 * unless it has committed. One thread at a time writes. Another may close it, which cancels a write
 * in progress and waits for it.
 *
 * <p>The library gets its own copy of each batch, so the caller may refill a root at once. Columns
 * must have the schema's names, and may be in any encoding that holds their values exactly. After
 * any failure the attempt can only be closed.
 */
public interface TaskWriter extends AutoCloseable {
  /** Writes one batch. */
  default void write(VectorSchemaRoot batch) {
    write(batch, new DictionaryProvider.MapDictionaryProvider());
  }

  /** Writes one batch that has dictionary-encoded columns. */
  void write(VectorSchemaRoot batch, DictionaryProvider dictionaries);

  /**
   * Lets the library pull every batch of a reader, as one stream. It does not close the reader.
   * What the reader throws comes out of this method unchanged.
   */
  void writeAll(ArrowReader batches) throws IOException;

  /** Finishes the attempt. Its rows appear once the {@link Writer} commits the message. */
  CommitMessage commit();

  /**
   * Returns the attempt's metrics by name: recent ones while it writes, and the final ones after
   * its commit. Any thread may call it.
   */
  Map<String, Long> metrics();

  @Override
  void close();
}
