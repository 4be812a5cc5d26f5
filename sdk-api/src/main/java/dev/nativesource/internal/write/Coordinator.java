package dev.nativesource.internal.write;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.protocol.Endpoint;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A writer handle in a library. */
public final class Coordinator implements Writer {
  public static final long BATCH_EPOCH = -1;

  private final ReentrantLock lock = new ReentrantLock();
  private final Connection connection;
  private WritePlan plan;

  /** What closing aborts. */
  private List<@Nullable CommitMessage> finished = new ArrayList<>();

  private Coordinator(Connection connection, WritePlan plan) {
    this.connection = connection;
    this.plan = plan;
  }

  public static Writer open(
      Endpoint endpoint,
      Messages.DataSource source,
      SourceSchema schema,
      WriteMode mode,
      @Nullable Epoch epoch) {
    String action = "open a writer";
    Messages.StructType message =
        Fault.report(endpoint.source(), action, () -> SchemaCodec.encodeSupported(schema));
    var writer =
        Messages.Writer.newBuilder()
            .setDataSource(source)
            .setSchema(message)
            .setMode(
                mode == WriteMode.APPEND
                    ? Messages.WriteMode.WRITE_MODE_APPEND
                    : Messages.WriteMode.WRITE_MODE_TRUNCATE)
            .setQueryId(epoch == null ? "" : epoch.queryId());
    Connection connection =
        Connection.open(endpoint, action, Messages.OpenRequest.newBuilder().setWriter(writer));
    try {
      return new Coordinator(
          connection,
          new WritePlan(
              endpoint.origin(),
              connection.serialize(action),
              schema,
              epoch == null ? BATCH_EPOCH : epoch.id()));
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public TaskWriterFactory taskFactory() {
    lock.lock();
    try {
      return plan;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void setEpochId(long id) {
    whileOpen("change its epoch", () -> plan = plan.withEpochId(id));
  }

  @Override
  public void taskCommitted(CommitMessage message) {
    whileOpen(
        "note a task",
        () -> {
          requireOurs("note a task", message);
          while (finished.size() <= message.partitionId()) {
            finished.add(null);
          }
          finished.set(message.partitionId(), message);
        });
  }

  @Override
  public void commit(List<CommitMessage> messages) {
    String action = "commit";
    whileOpen(
        action,
        () -> {
          var commit = Messages.Commit.newBuilder().setEpochId(plan.epochId());
          for (CommitMessage message : messages) {
            requireOurs(action, message);
            commit.addMessages(toTaskMessage(message));
          }
          finished = new ArrayList<>(messages);
          connection.finish(action, CallRequest.newBuilder().setCommit(commit));
        });
  }

  @Override
  public void abort(List<? extends @Nullable CommitMessage> messages) {
    whileOpen(
        "abort",
        () -> {
          var abort = Messages.Abort.newBuilder().setEpochId(plan.epochId());
          messages.forEach(message -> abort.addMessages(toTaskMessage(message)));
          try (connection) {
            connection.call("abort", CallRequest.newBuilder().setAbort(abort));
          }
        });
  }

  @Override
  public void detach() {
    lock.lock();
    try {
      connection.close();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    lock.lock();
    try {
      if (connection.isOpen()) {
        abort(finished);
      }
    } finally {
      lock.unlock();
    }
  }

  private void whileOpen(String action, Runnable work) {
    lock.lock();
    try {
      connection.checkOpen(action);
      work.run();
    } finally {
      lock.unlock();
    }
  }

  private void requireOurs(String action, CommitMessage message) {
    if (!belongsHere(message)) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.INVALID_ARGUMENT,
              action,
              "expected a message of epoch " + plan.epochId() + " but found " + message);
    }
  }

  private boolean belongsHere(@Nullable CommitMessage message) {
    return message instanceof FinishedTask task
        && task.stored().getEpochId() == plan.epochId()
        && task.stored().getSource().equals(connection.endpoint().source());
  }

  /**
   * A message of another write counts as missing, so that an abort never removes that write's data.
   */
  private Messages.TaskMessage toTaskMessage(@Nullable CommitMessage message) {
    return message instanceof FinishedTask task && belongsHere(task)
        ? Messages.TaskMessage.newBuilder()
            .setCommitted(true)
            .setMessage(task.stored().getMessage())
            .build()
        : Messages.TaskMessage.getDefaultInstance();
  }
}
