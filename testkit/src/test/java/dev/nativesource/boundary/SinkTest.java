package dev.nativesource.boundary;

import static dev.nativesource.write.WriteMode.APPEND;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.ArrowImporter;
import dev.nativesource.testlibrary.Ledger;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** What the tests of writes share: a sink, inputs for it, and what it received. */
abstract class SinkTest extends BoundaryTest {
  static final SourceSchema IDS = SourceSchema.of(ID);

  /** Returns a script that declares every kind of write. */
  final Script sink() {
    return script().option("capabilities", "3 4 5");
  }

  /** Returns a reader that refills one root with the ids 0 to 2, then 3 to 5, and so on. */
  final ArrowReader refilling(int batches) {
    return refilling(batches, null);
  }

  /** Like {@link #refilling(int)}, but it throws instead of ending. */
  final ArrowReader refilling(int batches, Throwable failure) {
    return new ArrowReader(allocator) {
      private int loaded;

      @Override
      public boolean loadNextBatch() throws IOException {
        if (loaded < batches) {
          fill(getVectorSchemaRoot(), 3L * loaded++);
          return true;
        }
        if (failure instanceof IOException checked) {
          throw checked;
        }
        if (failure instanceof Error error) {
          throw error;
        }
        if (failure != null) {
          throw (RuntimeException) failure;
        }
        return false;
      }

      @Override
      public long bytesRead() {
        return 0;
      }

      @Override
      protected void closeReadSource() {}

      @Override
      protected Schema readSchema() {
        return IDS.toArrow();
      }
    };
  }

  static void fill(VectorSchemaRoot root, long first) {
    for (int row = 0; row < 3; row++) {
      ((BigIntVector) root.getVector(0)).setSafe(row, first + row);
    }
    root.setRowCount(3);
  }

  final long write(Script sink, ArrowReader batches) throws IOException {
    try (batches) {
      return open(sink).write(batches, APPEND);
    }
  }

  /** Writes and commits one attempt of three rows. */
  final CommitMessage finish(TaskWriterFactory factory, int partition, int attempt)
      throws IOException {
    try (ArrowReader batches = refilling(1);
        TaskWriter task =
            factory.open(
                TaskContext.of(partition, attempt), new Cancellation(), Discovery.standard())) {
      task.writeAll(batches);
      return task.commit();
    }
  }

  /** Returns the rows that a sink kept, as Arrow's own importer reads them. */
  final List<List<Object>> received(Script sink) throws Throwable {
    return ArrowImporter.read(replay(sink), allocator);
  }

  final SourceSchema receivedSchema(Script sink) throws Throwable {
    return ArrowImporter.use(
        replay(sink),
        allocator,
        reader -> {
          try (reader) {
            return SourceSchema.fromArrow(reader.getVectorSchemaRoot().getSchema(), reader);
          }
        });
  }

  private Script replay(Script sink) {
    Ledger ledger = sink.ledger();
    return script().option("arrow_schema", ledger.texts("received_schema").get(0)).stream(
        ledger.texts("received").stream().map(array -> "batch " + array).toArray(String[]::new));
  }

  final List<Object> receivedFirsts(Script sink) throws Throwable {
    return received(sink).stream().map(row -> row.get(0)).toList();
  }

  /** Returns the commits and aborts of tasks and writers, in order. */
  static List<String> endings(Script sink) {
    return sink.ledger().steps().stream().filter(step -> step.matches("(commit|abort).*")).toList();
  }

  static Messages.Commit commitOf(Script sink) {
    return sink.ledger().request("commit", Messages.CallRequest.parser()).getCommit();
  }

  static Messages.Abort abortOf(Script sink) {
    return sink.ledger().request("abort", Messages.CallRequest.parser()).getAbort();
  }

  /** Names each task as PARTITION/ATTEMPT, or as a dash if it is unfinished. */
  static List<String> tasks(List<Messages.TaskMessage> messages) {
    return messages.stream()
        .map(task -> task.getCommitted() ? task.getMessage().toStringUtf8() : "-")
        .toList();
  }
}
