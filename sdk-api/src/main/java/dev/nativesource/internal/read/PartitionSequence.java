package dev.nativesource.internal.read;

import dev.nativesource.spi.Batch;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads one partition after another from a queue, which other sequences may share. */
final class PartitionSequence implements Batches {
  private final Queue<DefaultPartition> waiting;
  private final Function<DefaultPartition, Batches> opener;
  private @Nullable Batches current;

  PartitionSequence(Queue<DefaultPartition> waiting, Function<DefaultPartition, Batches> opener) {
    this.waiting = waiting;
    this.opener = opener;
  }

  @Override
  public @Nullable Batch next() {
    while (true) {
      if (current == null) {
        DefaultPartition partition = waiting.poll();
        if (partition == null) {
          return null;
        }
        current = opener.apply(partition);
      }
      Batch batch = current.next();
      if (batch != null) {
        return batch;
      }
      close();
    }
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
