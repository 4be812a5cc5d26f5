package dev.nativesource.spi;

import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Batches of one schema. Not thread-safe. Batches stay valid after the stream is closed. */
public interface BatchStream extends AutoCloseable {
  /**
   * Returns the columns in the encodings that the batches have. As in Arrow IPC, a
   * dictionary-encoded field has the type and children of its values.
   */
  List<Field> fields();

  /** Returns the next batch, which the caller owns, or null at the end. */
  @Nullable Batch next();

  @Override
  void close();
}
