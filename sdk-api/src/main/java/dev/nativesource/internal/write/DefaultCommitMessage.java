package dev.nativesource.internal.write;

import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.protocol.StoredValue;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.write.CommitMessage;
import java.io.Serial;

/** A library's commit message, with the write that it belongs to. */
public final class DefaultCommitMessage extends StoredValue implements CommitMessage {
  @Serial private static final long serialVersionUID = 1;

  final transient Stored.CommitMessage stored;

  DefaultCommitMessage(Stored.CommitMessage stored) {
    super(StoredFormat.COMMIT_MESSAGE);
    this.stored = stored;
  }

  public static DefaultCommitMessage fromBytes(byte[] bytes) {
    return new DefaultCommitMessage(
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
}
