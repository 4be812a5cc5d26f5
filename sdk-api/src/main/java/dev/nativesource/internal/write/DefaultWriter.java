package dev.nativesource.internal.write;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.WriterHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A writer handle in a library. */
public final class DefaultWriter implements Writer {
  private final ReentrantLock lock = new ReentrantLock();
  private final Connection<WriterHandle> connection;
  private DefaultTaskWriterFactory plan;

  /** What closing aborts. */
  private List<@Nullable CommitMessage> finished = new ArrayList<>();

  private DefaultWriter(Connection<WriterHandle> connection, DefaultTaskWriterFactory plan) {
    this.connection = connection;
    this.plan = plan;
  }

  public static DefaultWriter open(
      Endpoint endpoint,
      SourceDefinition source,
      KnownTypes types,
      SourceSchema schema,
      WriteMode mode,
      List<String> partitionBy,
      @Nullable Epoch epoch) {
    String action = "open a writer";
    Fault.report(endpoint.source(), action, () -> types.checkSupported(schema));
    for (String key : partitionBy) {
      long found = schema.columns().stream().filter(column -> column.name().equals(key)).count();
      if (found != 1 || Collections.frequency(partitionBy, key) > 1) {
        throw endpoint.refuse(
            ErrorCode.INVALID_ARGUMENT,
            "partition a write by " + Names.quote(List.of(key)),
            found == 1
                ? "that column is named twice"
                : "expected one column of that name but found %d in %.500s"
                    .formatted(found, schema));
      }
    }
    String queryId = epoch == null ? null : epoch.queryId();
    Connection<WriterHandle> connection =
        Connection.open(
            endpoint,
            action,
            it -> it.openWriter(source, types.forSource(schema), mode, partitionBy, queryId));
    try {
      return new DefaultWriter(
          connection,
          new DefaultTaskWriterFactory(
              endpoint.provenance(),
              connection.call(action, WriterHandle::state),
              schema,
              types,
              epoch == null ? Driver.BATCH_EPOCH : epoch.id()));
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public DefaultTaskWriterFactory taskFactory() {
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
          messages.forEach(message -> requireOurs(action, message));
          finished = new ArrayList<>(messages);
          List<ByteString> contents =
              messages.stream().flatMap(it -> content(it).stream()).toList();
          connection.finish(action, writer -> publish(writer, contents));
        });
  }

  private boolean publish(WriterHandle writer, List<ByteString> messages) {
    // A worker that is already lost gets no request.
    boolean mayPublish = !writer.isLost();
    try {
      writer.commit(plan.epochId, messages);
      return true;
    } catch (Fault fault) {
      if (mayPublish && !fault.isReported() && writer.isLost()) {
        throw new Fault(
            ErrorCode.COMMIT_OUTCOME_UNKNOWN,
            "the outcome is unknown, and nothing was aborted. Look at the destination before you write again, because "
                + fault.reason());
      }
      throw fault;
    }
  }

  @Override
  public void abort(List<? extends @Nullable CommitMessage> messages) {
    whileOpen(
        "abort",
        () -> {
          List<Optional<ByteString>> contents = new ArrayList<>();
          messages.forEach(message -> contents.add(content(message)));
          try (connection) {
            connection.run("abort", writer -> writer.abort(plan.epochId, contents));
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
    if (content(message).isEmpty()) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.INVALID_ARGUMENT,
              action,
              "expected a message of epoch " + plan.epochId + " but found " + message);
    }
  }

  /**
   * A message of another write counts as missing, so that an abort never removes that write's data.
   */
  private Optional<ByteString> content(@Nullable CommitMessage message) {
    return message instanceof DefaultCommitMessage task
            && task.stored.getEpochId() == plan.epochId
            && task.stored.getSource().equals(connection.endpoint().source())
        ? Optional.of(task.stored.getMessage())
        : Optional.empty();
  }
}
