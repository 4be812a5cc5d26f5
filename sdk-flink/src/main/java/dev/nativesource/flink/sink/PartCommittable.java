package dev.nativesource.flink.sink;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.nativesource.flink.StateSerializer;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One subtask's finished part of an epoch. Any build of the library can commit it. */
public record PartCommittable(Epoch epoch, CommitMessage message) {
  static final StateSerializer<PartCommittable> SERIALIZER =
      new StateSerializer<>("committable", 1, PartCommittable::write, (in, version) -> read(in));

  /** Returns the messages of each epoch, both in the order that a library takes them. */
  static Map<Epoch, List<CommitMessage>> byEpoch(Collection<PartCommittable> parts) {
    Map<Epoch, List<CommitMessage>> epochs =
        new TreeMap<>(comparingLong(Epoch::id).thenComparing(Epoch::queryId));
    for (PartCommittable part : parts) {
      epochs.computeIfAbsent(part.epoch, unused -> new ArrayList<>()).add(part.message);
    }
    epochs.values().forEach(messages -> messages.sort(comparingInt(CommitMessage::partitionId)));
    return epochs;
  }

  private void write(DataOutput out) throws IOException {
    StateSerializer.writeText(epoch.queryId(), out);
    out.writeLong(epoch.id());
    StateSerializer.writeBytes(message.toBytes(), out);
  }

  private static PartCommittable read(DataInput in) throws IOException {
    return new PartCommittable(
        new Epoch(StateSerializer.readText(in), in.readLong()),
        CommitMessage.fromBytes(StateSerializer.readBytes(in)));
  }
}
