package dev.nativesource.internal.read;

import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.internal.protocol.SerialForm;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.scan.Partition;
import java.io.Serial;
import java.nio.file.Path;

/** A plan whose partitions the host chooses. */
public record FileReadPlan(ReadPlan plan) implements FileReaderFactory {
  public static FileReadPlan fromBytes(byte[] bytes) {
    return new FileReadPlan(
        ReadPlan.fromMessage(
            StoredFormat.FILE_READER_FACTORY.decode(Stored.Partition.parser(), bytes)));
  }

  @Override
  public byte[] toBytes() {
    return StoredFormat.FILE_READER_FACTORY.encode(plan.toMessage());
  }

  @Override
  public Partition partition(Path file, long start, long length) {
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException(
          "Expected a start and a length of 0 or more but found " + start + " and " + length);
    }
    var range =
        Extensions.FileRange.newBuilder()
            .setPath(file.toAbsolutePath().toString())
            .setStart(start)
            .setLength(length);
    return new PlannedPartition(plan, 0, range.build().toByteString());
  }

  @Override
  public String toString() {
    return "FileReaderFactory[" + plan.origin.getSource() + "]";
  }

  @Serial
  private Object writeReplace() {
    return new SerialForm(StoredFormat.FILE_READER_FACTORY, toBytes());
  }
}
