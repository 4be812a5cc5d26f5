package dev.nativesource.flink.source;

import dev.nativesource.flink.StateFormat;
import dev.nativesource.stream.Offset;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An enumerator's state.
 *
 * @param splits those that are planned and that no reader has
 * @param end where the last micro-batch of a stream ends. A bounded scan has none.
 * @param microBatches how many have been planned
 */
public record Backlog(List<Split> splits, @Nullable Offset end, long microBatches) {
  static final StateFormat<Backlog> FORMAT =
      new StateFormat<>("enumerator state", Split.FORMAT.latest(), Backlog::write, Backlog::read);

  private void write(DataOutput out) throws IOException {
    StateFormat.writeList(splits, Split::write, out);
    StateFormat.writeText(end == null ? "" : end.json(), out);
    out.writeLong(microBatches);
  }

  private static Backlog read(DataInput in, int version) throws IOException {
    List<Split> splits = StateFormat.readList(Split::read, in, version);
    String end = StateFormat.readText(in);
    return new Backlog(splits, end.isEmpty() ? null : new Offset(end), in.readLong());
  }
}
