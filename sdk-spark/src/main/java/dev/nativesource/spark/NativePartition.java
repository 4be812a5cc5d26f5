package dev.nativesource.spark;

import dev.nativesource.scan.Partition;
import java.io.Serial;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;
import org.jspecify.annotations.Nullable;

/** A library's partition, as Spark sends it to a task. */
public final class NativePartition implements InputPartition {
  @Serial private static final long serialVersionUID = 1;

  private final Partition partition;
  private final transient @Nullable SourceCall call;

  private NativePartition(Partition partition, SourceCall call) {
    this.partition = partition;
    this.call = call;
  }

  static InputPartition[] wrap(List<Partition> partitions, SourceCall call) {
    return partitions.stream()
        .map(partition -> new NativePartition(partition, call))
        .toArray(InputPartition[]::new);
  }

  Partition partition() {
    return partition;
  }

  /** Returns the source that planned it, which only the driver knows. */
  public @Nullable SourceCall call() {
    return call;
  }
}
