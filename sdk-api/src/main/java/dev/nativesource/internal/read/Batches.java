package dev.nativesource.internal.read;

import dev.nativesource.spi.Batch;
import org.jspecify.annotations.Nullable;

/** Batches that are ready to load into vectors. None is empty. Not thread-safe. */
interface Batches extends AutoCloseable {
  /** Returns the next batch, which the caller owns, or null at the end. */
  @Nullable Batch next();

  /** Closing twice does nothing. */
  @Override
  void close();
}
