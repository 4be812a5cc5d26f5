package dev.nativesource.internal.read;

import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.files.Locations;
import dev.nativesource.internal.messages.MessageDriver;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.protocol.StoredValue;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.scan.Partition;
import java.io.Serial;
import java.nio.file.Path;

/** A plan whose partitions the host chooses. */
public final class DefaultFileReaderFactory extends StoredValue implements FileReaderFactory {
  @Serial private static final long serialVersionUID = 1;
  private static final int ARROW_SCHEMA_VERSION = 2;
  private static final int EXTENDED_VERSION = 3;

  private final transient ReadPlan plan;

  public DefaultFileReaderFactory(ReadPlan plan) {
    super(StoredFormat.FILE_READER_FACTORY);
    this.plan = plan;
  }

  public static DefaultFileReaderFactory fromBytes(byte[] bytes) {
    return new DefaultFileReaderFactory(
        ReadPlan.fromMessage(
            StoredFormat.FILE_READER_FACTORY.decode(Stored.Partition.parser(), bytes)));
  }

  @Override
  public byte[] toBytes() {
    Stored.Partition message = plan.toMessage();
    int version = message.getArrowSchema() ? ARROW_SCHEMA_VERSION : 1;
    return StoredFormat.FILE_READER_FACTORY.encode(
        message, ReadPlan.isExtended(message) ? EXTENDED_VERSION : version);
  }

  @Override
  public Partition partition(Path file, long start, long length) {
    return range(Locations.of(file), start, length);
  }

  @Override
  public Partition partition(String location, long start, long length) {
    return range(Locations.of(location), start, length);
  }

  private Partition range(String file, long start, long length) {
    Endpoint.checkReachable(plan.provenance.origin(), "read files", file);
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException(
          "Expected a start and a length of 0 or more but found " + start + " and " + length);
    }
    return new DefaultPartition(plan, 0, MessageDriver.fileRange(file, start, length));
  }

  @Override
  public String toString() {
    return "FileReaderFactory[" + plan.provenance.source() + "]";
  }
}
