package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.connection.MetricPoller;
import dev.nativesource.internal.driver.PartitionHandle;
import dev.nativesource.internal.task.Task;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.spi.BatchStream;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Opens partitions of one plan, and keeps what they have in common. Not thread-safe. */
final class PartitionOpener {
  private final int threads;
  private final BufferAllocator allocator;
  private final ReadOptions options;
  private final Conformer.Encodings encodings;
  private final Cancellation stop;
  private @Nullable Endpoint endpoint;
  private @Nullable Conformer conformer;

  /** The library may use this many threads within each partition. */
  PartitionOpener(
      int threads,
      BufferAllocator allocator,
      ReadOptions options,
      Conformer.Encodings encodings,
      Cancellation stop) {
    this.threads = threads;
    this.allocator = allocator;
    this.options = options;
    this.encodings = encodings;
    this.stop = stop;
  }

  PartitionBatches open(DefaultPartition partition) {
    ReadPlan plan = partition.plan;
    Endpoint library = endpoint(plan);
    List<RuntimeFilter> filters = plan.offered(options.runtimeFilters());
    Task task =
        Task.start(
            options.task().orElseGet(() -> TaskContext.of(partition.index(), 0)),
            stop::isCancelled);
    Connection<PartitionHandle> connection =
        Connection.open(
            library,
            PartitionBatches.READ,
            task,
            driver ->
                driver.openPartition(
                    task.context(),
                    plan.readerState,
                    plan.residual.input,
                    partition.part,
                    threads,
                    filters));
    try {
      return connection.call(
          PartitionBatches.READ,
          reader -> {
            BatchStream stream = task.run(() -> connection.own(reader.read(allocator)));
            return new PartitionBatches(
                connection,
                task,
                stream,
                conformer(plan, stream.fields()),
                new MetricPoller(connection, options.metrics().orElse(null)));
          });
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  /** A worker may be lost, and its successor may need another copy of the library. */
  private Endpoint endpoint(ReadPlan plan) {
    if (endpoint == null || endpoint.library().isolation() != null) {
      endpoint = Endpoint.restore(plan.provenance, options.discovery(), stop::isCancelled);
    }
    return endpoint;
  }

  /** Each partition chooses its own encodings, but mostly those of the one before. */
  private Conformer conformer(ReadPlan plan, List<Field> sent) {
    if (conformer == null || !conformer.accepts(sent)) {
      conformer = new Conformer(plan.residual, sent, encodings, options);
    }
    return conformer;
  }
}
