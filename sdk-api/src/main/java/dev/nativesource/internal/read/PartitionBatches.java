package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.protocol.Endpoint;
import dev.nativesource.internal.task.Task;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The batches of one partition reader in a library. */
final class PartitionBatches implements Batches {
  private static final String READ = "read a partition";

  private final Connection connection;
  private final Task task;
  private final BatchStream stream;
  private final Conformer conformer;

  private PartitionBatches(
      Connection connection, Task task, BatchStream stream, Conformer conformer) {
    this.connection = connection;
    this.task = task;
    this.stream = stream;
    this.conformer = conformer;
  }

  static PartitionBatches open(
      PlannedPartition partition,
      BufferAllocator allocator,
      ReadOptions options,
      Conformer.Encodings encodings,
      Cancellation stop) {
    ReadPlan plan = partition.plan;
    Endpoint endpoint = Endpoint.restore(plan.origin, options.discovery());
    Task task =
        Task.start(
            options.task().orElseGet(() -> TaskContext.of(partition.index(), 0)),
            stop::isCancelled);
    var reader =
        Messages.PartitionReader.newBuilder()
            .setTask(task.toMessage())
            .setReaderState(plan.readerState)
            .setPartition(partition.part);
    Connection connection =
        Connection.open(
            endpoint, READ, Messages.OpenRequest.newBuilder().setPartitionReader(reader), task);
    try {
      return connection.use(
          READ,
          () -> {
            BatchStream stream = task.run(() -> connection.read(allocator));
            return new PartitionBatches(
                connection, task, stream, new Conformer(plan, stream.fields(), encodings, options));
          });
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  List<Field> fields() {
    return conformer.fields();
  }

  @Override
  public @Nullable Batch next() {
    return connection.<@Nullable Batch>use(
        READ, () -> task.<@Nullable Batch>run(this::nextWithRows));
  }

  private @Nullable Batch nextWithRows() {
    while (true) {
      Batch batch = stream.next();
      Batch result = null;
      try {
        // A library may end its stream early when it is interrupted. That must not pass for the
        // end.
        task.checkNotCancelled();
        if (batch == null) {
          return null;
        }
        result = conformer.apply(batch);
        if (result != null) {
          return result;
        }
      } finally {
        if (batch != null && result == null) {
          batch.close();
        }
      }
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
