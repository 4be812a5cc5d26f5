package dev.nativesource.internal.read;

import dev.nativesource.internal.compute.Reducer;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.Fault;
import org.jspecify.annotations.Nullable;

/** Gives a reducer all of its input, and then passes on its result. */
final class ReducedBatches implements Batches {
  private final String source;
  private final Batches input;
  private final Reducer reducer;
  private boolean drained;

  ReducedBatches(String source, Batches input, Reducer reducer) {
    this.source = source;
    this.input = input;
    this.reducer = reducer;
  }

  @Override
  public @Nullable Batch next() {
    return Fault.<@Nullable Batch>report(
        source,
        "scan",
        () -> {
          while (!drained) {
            try (Batch batch = input.next()) {
              if (batch == null) {
                drained = true;
                input.close();
              } else {
                reducer.add(batch);
              }
            }
          }
          return reducer.next();
        });
  }

  @Override
  public void close() {
    try (reducer) {
      input.close();
    }
  }
}
