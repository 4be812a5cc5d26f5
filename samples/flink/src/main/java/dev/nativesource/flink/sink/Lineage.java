package dev.nativesource.flink.sink;

import dev.nativesource.flink.StateFormat;
import dev.nativesource.write.Epoch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A writer's state: the query that it belongs to, and how that numbers its epochs.
 *
 * <p>An epoch is named after the checkpoint before its rows. Every writer knows that one, whatever
 * it has missed before.
 *
 * @param firstEpoch when the job was built, in microseconds. A job that starts from an old
 *     savepoint repeats checkpoint ids, and without this the library would drop its new rows as
 *     replays.
 */
public record Lineage(String queryId, long firstEpoch) {
  static final StateFormat<Lineage> FORMAT =
      new StateFormat<>("writer state", Lineage::write, Lineage::read);

  Epoch epochAfter(long checkpointId) {
    return new Epoch(queryId, firstEpoch + checkpointId);
  }

  /** Returns this lineage as a later job goes on with it, even one whose clock is behind. */
  Lineage continuedAt(long epoch) {
    return new Lineage(queryId, Math.max(firstEpoch, epoch));
  }

  private void write(DataOutput out) throws IOException {
    StateFormat.writeText(queryId, out);
    out.writeLong(firstEpoch);
  }

  private static Lineage read(DataInput in) throws IOException {
    return new Lineage(StateFormat.readText(in), in.readLong());
  }
}
