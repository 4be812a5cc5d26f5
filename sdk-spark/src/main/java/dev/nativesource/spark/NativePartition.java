package dev.nativesource.spark;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.spark.version.SizedPartition;
import java.io.Serial;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.HasPartitionKey;
import org.apache.spark.sql.connector.read.InputPartition;
import org.jspecify.annotations.Nullable;

/** A library's partition, as Spark sends it to a task. Its attributes stay on the driver. */
public class NativePartition implements SizedPartition {
  @Serial private static final long serialVersionUID = 1;

  private final Partition partition;
  private final @Nullable LateFilters filters;
  private final transient @Nullable SourceCall call;
  private final transient @Nullable PartitionAttributes attributes;

  NativePartition(
      Partition partition,
      SourceCall call,
      PartitionAttributes attributes,
      @Nullable LateFilters filters) {
    this.partition = partition;
    this.call = call;
    this.attributes = attributes;
    this.filters = filters;
  }

  static InputPartition[] wrap(List<Partition> partitions, SourceCall call) {
    return partitions.stream()
        .map(partition -> new NativePartition(partition, call, PartitionAttributes.UNKNOWN, null))
        .toArray(InputPartition[]::new);
  }

  Partition partition() {
    return partition;
  }

  List<RuntimeFilter> filters() {
    return filters == null ? List.of() : filters.receive();
  }

  /** Returns the source that planned it, which only the driver knows. */
  public @Nullable SourceCall call() {
    return call;
  }

  private PartitionAttributes attributes() {
    return attributes == null ? PartitionAttributes.UNKNOWN : attributes;
  }

  @Override
  public String[] preferredLocations() {
    return attributes().hosts().toArray(String[]::new);
  }

  @Override
  public OptionalLong sizeInBytes() {
    return attributes().statistics().bytes();
  }

  @Override
  public OptionalLong numRows() {
    return attributes().statistics().rows();
  }

  @Override
  public OptionalLong filesCount() {
    return OptionalLong.empty();
  }

  /** One whose rows all have the same key. */
  static final class Keyed extends NativePartition implements HasPartitionKey {
    @Serial private static final long serialVersionUID = 1;

    private final InternalRow key;

    Keyed(
        Partition partition,
        SourceCall call,
        PartitionAttributes attributes,
        @Nullable LateFilters filters,
        InternalRow key) {
      super(partition, call, attributes, filters);
      this.key = key;
    }

    @Override
    public InternalRow partitionKey() {
      return key;
    }
  }
}
