package dev.nativesource.flink.sink;

import dev.nativesource.flink.StateFormat;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** One subtask's finished part of an epoch. Any build of the library can commit it. */
public record Delivery(Epoch epoch, CommitMessage message) {
  static final StateFormat<Delivery> FORMAT =
      new StateFormat<>("committable", Delivery::write, Delivery::read);

  void write(DataOutput out) throws IOException {
    StateFormat.writeText(epoch.queryId(), out);
    out.writeLong(epoch.id());
    StateFormat.writeBytes(message.toBytes(), out);
  }

  static Delivery read(DataInput in) throws IOException {
    return new Delivery(
        new Epoch(StateFormat.readText(in), in.readLong()),
        CommitMessage.fromBytes(StateFormat.readBytes(in)));
  }
}
