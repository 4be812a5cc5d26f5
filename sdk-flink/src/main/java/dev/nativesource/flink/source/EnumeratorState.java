package dev.nativesource.flink.source;

import dev.nativesource.flink.StateSerializer;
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
public record EnumeratorState(
    List<NativeSourceSplit> splits, @Nullable Offset end, long microBatches) {
  static final StateSerializer<EnumeratorState> SERIALIZER =
      new StateSerializer<>(
          "enumerator state",
          NativeSourceSplit.SERIALIZER.latest(),
          EnumeratorState::write,
          EnumeratorState::read);

  private void write(DataOutput out) throws IOException {
    StateSerializer.writeList(splits, NativeSourceSplit::write, out);
    StateSerializer.writeText(end == null ? "" : end.json(), out);
    out.writeLong(microBatches);
  }

  private static EnumeratorState read(DataInput in, int version) throws IOException {
    List<NativeSourceSplit> splits = StateSerializer.readList(NativeSourceSplit::read, in, version);
    String end = StateSerializer.readText(in);
    return new EnumeratorState(splits, end.isEmpty() ? null : new Offset(end), in.readLong());
  }
}
