package dev.nativesource.flink.sink;

import dev.nativesource.flink.StateFormat;
import java.io.IOException;
import java.io.Serial;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * Stands in for the last checkpoint of a job that has none.
 *
 * <p>Such a job starts again from the beginning if it fails in or after its commit, and writes to
 * another branch, where the library sees no replay. So the JobManager keeps the parts of the first
 * attempt that reaches the end, and later attempts commit those instead of their own.
 */
final class FinalCommit {
  private static final StateFormat<List<Delivery>> FORMAT =
      new StateFormat<>(
          "final commit",
          (parts, out) -> StateFormat.writeList(parts, Delivery::write, out),
          in -> StateFormat.readList(Delivery::read, in));

  private final StreamingRuntimeContext context;
  private final List<Delivery> all = new ArrayList<>();

  FinalCommit(StreamingRuntimeContext context) {
    this.context = context;
  }

  /** Notes parts that a savepoint has sent to the committer ahead of the last. */
  void add(List<Delivery> parts) {
    all.addAll(parts);
  }

  /** Returns what to commit in place of this attempt's last parts. */
  List<Delivery> settle(List<Delivery> last) throws IOException {
    add(last);
    byte[] own = FORMAT.serialize(all);
    byte[] first =
        context
            .getGlobalAggregateManager()
            .updateGlobalAggregate(context.getOperatorUniqueID(), own, new KeepFirst());
    if (Arrays.equals(first, own)) {
      return last;
    }
    List<Delivery> earlier = FORMAT.deserialize(FORMAT.getVersion(), first);
    if (rows(earlier) != rows(last)) {
      throw new SuppressRestartsException(
          new IllegalStateException(
              ("This job began to commit %d rows, started again, and now has %d. Without"
                      + " checkpoints it cannot tell which of them the sink holds")
                  .formatted(rows(earlier), rows(last))));
    }
    return earlier;
  }

  private static long rows(List<Delivery> parts) {
    return parts.stream().mapToLong(part -> part.message().rowCount()).sum();
  }

  private static final class KeepFirst implements AggregateFunction<byte[], byte[], byte[]> {
    @Serial private static final long serialVersionUID = 1;

    @Override
    public byte[] createAccumulator() {
      return new byte[0];
    }

    @Override
    public byte[] add(byte[] value, byte[] kept) {
      return merge(kept, value);
    }

    @Override
    public byte[] merge(byte[] first, byte[] second) {
      return first.length > 0 ? first : second;
    }

    @Override
    public byte[] getResult(byte[] kept) {
      return kept;
    }
  }
}
