package dev.nativesource.internal.write;

import dev.nativesource.internal.protocol.SerialForm;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.write.CommitMessage;
import java.io.Serial;

/** A library's commit message, with the write that it belongs to. */
public record FinishedTask(Stored.CommitMessage stored) implements CommitMessage {
  public static FinishedTask fromBytes(byte[] bytes) {
    return new FinishedTask(
        StoredFormat.COMMIT_MESSAGE.decode(Stored.CommitMessage.parser(), bytes));
  }

  @Override
  public byte[] toBytes() {
    return StoredFormat.COMMIT_MESSAGE.encode(stored);
  }

  @Override
  public int partitionId() {
    return stored.getPartitionId();
  }

  @Override
  public long rowCount() {
    return stored.getRows();
  }

  @Override
  public String toString() {
    return "CommitMessage["
        + stored.getSource()
        + ", epoch "
        + stored.getEpochId()
        + ", partition "
        + partitionId()
        + "]";
  }

  @Serial
  private Object writeReplace() {
    return new SerialForm(StoredFormat.COMMIT_MESSAGE, toBytes());
  }
}
