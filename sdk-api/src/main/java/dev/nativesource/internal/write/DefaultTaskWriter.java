package dev.nativesource.internal.write;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.connection.MetricPoller;
import dev.nativesource.internal.driver.DataWriterHandle;
import dev.nativesource.internal.files.Locations;
import dev.nativesource.internal.task.Task;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.metric.Metrics;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Batch;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import java.io.IOException;
import java.io.Serial;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A data writer handle in a library. */
final class DefaultTaskWriter implements TaskWriter {
  private static final Logger LOG = LoggerFactory.getLogger(DefaultTaskWriter.class);
  private static final String WRITE = "write";

  private final ReentrantLock lock = new ReentrantLock();
  private final DefaultTaskWriterFactory plan;
  private final int partitionId;
  private final Cancellation stop;
  private final Task task;
  private final Connection<DataWriterHandle> connection;
  private final BufferAllocator scratch = new RootAllocator();
  private final Encoder encoder;
  private final Metrics metrics = new Metrics();
  private final MetricPoller poller;
  private long rows;
  private boolean written;
  private @Nullable Throwable failure;
  private @Nullable Path unfinishedFile;

  DefaultTaskWriter(
      DefaultTaskWriterFactory plan,
      Endpoint endpoint,
      TaskContext context,
      Cancellation cancellation,
      @Nullable String file) {
    this.plan = plan;
    partitionId = context.partitionId();
    SourceSchema sent = plan.sentSchema();
    encoder = new Encoder(sent, scratch);
    stop = Cancellation.when(cancellation::isCancelled);
    task = Task.start(context, stop::isCancelled);
    connection =
        Connection.open(
            endpoint,
            "open a task writer",
            task,
            driver -> driver.openDataWriter(task.context(), plan.state, sent, plan.epochId, file));
    poller = new MetricPoller(connection, metrics);
    // The driver looks after a file that goes through the host.
    unfinishedFile = file == null || Locations.isLocation(file) ? null : Path.of(file);
  }

  @Override
  public void write(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
    Iterator<VectorSchemaRoot> once = List.of(batch).iterator();
    convertAndWrite(() -> once.hasNext() ? once.next() : null, dictionaries, Supplier::get);
  }

  @Override
  public void writeAll(ArrowReader batches) throws IOException {
    writeAll(batches, Supplier::get);
  }

  /**
   * Converts a reader's batches, and writes those that {@code pick} returns. It owns the others.
   */
  void writeAll(ArrowReader batches, Function<Supplier<@Nullable Batch>, @Nullable Batch> pick)
      throws IOException {
    try {
      convertAndWrite(() -> nextOf(batches), batches, pick);
    } catch (InputFailure e) {
      throw e.exception;
    }
  }

  /** Writes batches that another task of this write has converted. */
  void writeConverted(Supplier<@Nullable Batch> batches) {
    step(WRITE, () -> send(batches));
  }

  private void convertAndWrite(
      Supplier<@Nullable VectorSchemaRoot> roots,
      DictionaryProvider dictionaries,
      Function<Supplier<@Nullable Batch>, @Nullable Batch> pick) {
    step(
        WRITE,
        () -> {
          try (var converted = new ConvertedBatches(roots, dictionaries, encoder)) {
            return send(() -> pick.apply(converted));
          }
        });
  }

  private @Nullable VectorSchemaRoot nextOf(ArrowReader batches) {
    task.checkNotCancelled();
    try {
      return batches.loadNextBatch() ? batches.getVectorSchemaRoot() : null;
    } catch (IOException e) {
      throw new InputFailure(e);
    }
  }

  private long send(Supplier<@Nullable Batch> batches) {
    try (var input = new Input(encoder.fields(), batches, task)) {
      written = true;
      connection.handle().write(input);
      // A library that was interrupted may have stopped early.
      task.checkNotCancelled();
      input.checkDrained();
      rows += input.rows();
      poller.pollIfDue();
      return rows;
    }
  }

  @Override
  public CommitMessage commit() {
    String action = "commit a task";
    return step(
        action,
        () -> {
          if (!written) {
            // The contract promises at least one Write.
            send(() -> null);
          }
          DataWriterHandle.Committed committed =
              connection.finish(action, DataWriterHandle::commit);
          unfinishedFile = null;
          poller.accept(committed.metrics());
          return new DefaultCommitMessage(
              Stored.CommitMessage.newBuilder()
                  .setSource(plan.provenance.source())
                  .setEpochId(plan.epochId)
                  .setPartitionId(partitionId)
                  .setRows(rows)
                  .setMessage(committed.message())
                  .build());
        });
  }

  @Override
  public Map<String, Long> metrics() {
    return metrics.totals();
  }

  /** After a failure nobody knows which rows the library has, so the attempt must never commit. */
  private <T> T step(String action, Supplier<T> work) {
    lock.lock();
    try {
      connection.checkOpen(action);
      if (failure != null) {
        throw NativeSourceException.of(
            ErrorCode.CLOSED,
            plan.provenance.source(),
            action,
            "the task writer has failed before",
            failure);
      }
      try {
        return connection.call(action, writer -> task.run(work));
      } catch (RuntimeException | Error e) {
        failure = e;
        throw e;
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    if (!lock.tryLock()) {
      stop.cancel();
      lock.lock();
    }
    try (scratch;
        connection) {
      // A lost attempt gets no abort. A sink's writer cleans up after it.
      if (connection.isOpen() && !connection.handle().isLost()) {
        connection.run("abort a task", DataWriterHandle::abort);
      }
    } finally {
      removeUnfinishedFile();
      lock.unlock();
    }
  }

  /** The library cannot remove it after a crash, or after a commit whose reply was bad. */
  private void removeUnfinishedFile() {
    Path file = unfinishedFile;
    unfinishedFile = null;
    if (file != null) {
      try {
        Files.deleteIfExists(file);
      } catch (IOException e) {
        LOG.warn("Cannot remove the unfinished file {}", file, e);
      }
    }
  }

  /** Carries a reader's checked exception through the library's call. */
  private static final class InputFailure extends RuntimeException {
    @Serial private static final long serialVersionUID = 1;

    final IOException exception;

    InputFailure(IOException exception) {
      super(exception.toString(), exception);
      this.exception = exception;
    }
  }
}
