package dev.nativesource.trino.read;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.schema.SourceSchema;
import io.airlift.slice.SizeOf;
import io.trino.spi.HostAddress;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.stream.Stream;

/**
 * One worker's share of a scan. Trino keeps it out of plans and query JSON, but may log its string.
 *
 * @param bytes a partition, which holds the library's state and so perhaps options that are no
 *     secrets. For the one split of an aggregate, they are the table's schema.
 */
@SuppressWarnings("ArrayRecordComponent") // Trino tells splits apart by identity.
public record NativeSplit(byte[] bytes, List<HostAddress> hosts, SplitWeight weight)
    implements ConnectorSplit {
  private static final int INSTANCE_SIZE = SizeOf.instanceSize(NativeSplit.class);

  // A worker queues more splits if they are small. These are the numbers of Trino's Hive connector.
  private static final long STANDARD_BYTES = 64 << 20;
  private static final double LEAST_WEIGHT = 0.05;

  static NativeSplit of(Partition partition, PartitionAttributes attributes) {
    double share = (double) attributes.statistics().bytes().orElse(STANDARD_BYTES) / STANDARD_BYTES;
    return new NativeSplit(
        partition.toBytes(),
        attributes.hosts().stream().flatMap(NativeSplit::address).toList(),
        SplitWeight.fromProportion(Math.clamp(share, LEAST_WEIGHT, 1)));
  }

  static NativeSplit ofAggregate(SourceSchema table) {
    return new NativeSplit(SchemaBytes.of(table), List.of(), SplitWeight.standard());
  }

  /** A host is only a preference, and one that Trino cannot parse is none of its nodes. */
  private static Stream<HostAddress> address(String host) {
    try {
      return Stream.of(HostAddress.fromString(host));
    } catch (IllegalArgumentException _) {
      return Stream.empty();
    }
  }

  @Override
  public List<HostAddress> getAddresses() {
    return hosts;
  }

  @Override
  public SplitWeight getSplitWeight() {
    return weight;
  }

  @Override
  public long getRetainedSizeInBytes() {
    return INSTANCE_SIZE
        + SizeOf.sizeOf(bytes)
        + SizeOf.estimatedSizeOf(hosts, HostAddress::getRetainedSizeInBytes)
        + weight.getRetainedSizeInBytes();
  }

  @Override
  public String toString() {
    return "NativeSplit[" + bytes.length + " bytes]";
  }
}
