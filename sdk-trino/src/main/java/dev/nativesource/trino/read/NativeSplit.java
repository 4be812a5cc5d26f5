package dev.nativesource.trino.read;

import io.airlift.slice.SizeOf;
import io.trino.spi.connector.ConnectorSplit;

/**
 * The bytes of a partition. They hold the library's state, and so perhaps options. Trino sends a
 * split to its worker and keeps it out of plans and query JSON, but may log its string.
 */
@SuppressWarnings("ArrayRecordComponent") // Trino tells splits apart by identity.
public record NativeSplit(byte[] partition) implements ConnectorSplit {
  private static final int INSTANCE_SIZE = SizeOf.instanceSize(NativeSplit.class);

  @Override
  public long getRetainedSizeInBytes() {
    return INSTANCE_SIZE + SizeOf.sizeOf(partition);
  }

  @Override
  public String toString() {
    return "NativeSplit[" + partition.length + " bytes]";
  }
}
