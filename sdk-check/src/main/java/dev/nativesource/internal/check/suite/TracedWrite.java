package dev.nativesource.internal.check.suite;

import dev.nativesource.Cancellation;
import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.check.host.SecretOptions;
import dev.nativesource.internal.check.host.Trace;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One write to the scratch destination, with each of its steps in the trace. */
final class TracedWrite implements AutoCloseable {
  private final Trace trace;
  private final RowGenerator rows;
  private final Discovery discovery;
  private final SecretOptions secrets;
  private final Writer writer;

  /** Starts the write of an epoch, or a batch write for null. */
  TracedWrite(
      SourceUnderTest subject,
      ScratchDestination destination,
      WriteMode mode,
      @Nullable Epoch epoch) {
    trace = subject.trace();
    rows = destination.rows();
    secrets = subject.secrets();
    discovery = subject.target().discovery();
    NativeSource sink = destination.sink();
    SourceSchema schema = rows.schema();
    writer =
        trace.call(
            "open Writer",
            () -> epoch == null ? sink.writer(schema, mode) : sink.writer(schema, mode, epoch));
  }

  /** Starts a batch write, or the first epoch of a new query if the sink takes only those. */
  static TracedWrite start(
      SourceUnderTest subject, ScratchDestination destination, WriteMode mode) {
    if (destination.has(Capability.BATCH_WRITE)) {
      return new TracedWrite(subject, destination, mode, null);
    }
    destination.require(Capability.STREAMING_WRITE, "writes");
    return new TracedWrite(subject, destination, mode, new Epoch(UUID.randomUUID().toString(), 0));
  }

  /** Runs one attempt to its commit, with one Write for each group. */
  CommitMessage task(int partition, int attempt, RowGenerator.Group... groups) {
    return trace.call(
        "write and commit a task",
        () -> {
          try (TaskWriter task = open(partition, attempt)) {
            Stream.of(groups).forEach(group -> rows.write(group, task));
            CommitMessage message = task.commit();
            secrets.requireAbsent("its commit message", message.toBytes());
            secrets.requireAbsent("the state of its writer", writer.taskFactory().toBytes());
            return message;
          }
        });
  }

  void abortedTask(int partition, int attempt, RowGenerator.Group group) {
    trace.run(
        "write and abort a task",
        () -> {
          try (TaskWriter task = open(partition, attempt)) {
            rows.write(group, task);
          }
        });
  }

  private TaskWriter open(int partition, int attempt) {
    return writer
        .taskFactory()
        .open(TaskContext.of(partition, attempt), new Cancellation(), discovery);
  }

  void commit(CommitMessage... messages) {
    trace.run("Commit", () -> writer.commit(List.of(messages)));
  }

  void abort(@Nullable CommitMessage... messages) {
    trace.run("Abort", () -> writer.abort(Arrays.<@Nullable CommitMessage>asList(messages)));
  }

  @Override
  public void close() {
    trace.run("close Writer", writer::close);
  }
}
