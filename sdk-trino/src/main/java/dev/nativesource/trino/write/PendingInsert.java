package dev.nativesource.trino.write;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import io.airlift.slice.Slice;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The coordinator's side of an insert. Closing it before a commit has succeeded aborts it. */
public final class PendingInsert implements AutoCloseable {
  private final Table table;
  private final Writer writer;
  private @Nullable List<CommitMessage> messages;

  private PendingInsert(Table table, Writer writer) {
    this.table = table;
    this.writer = writer;
  }

  public static PendingInsert begin(Table table) {
    table.checkUsable(table.handles());
    SourceSchema schema = table.schema(table.handles());
    return new PendingInsert(
        table, table.source().withSource(source -> source.writer(schema, WriteMode.APPEND)));
  }

  /** Trino gives sinks every column of the table, with nulls in those that the statement omits. */
  public NativeInsertHandle handle() {
    return new NativeInsertHandle(
        table.id(), table.handles().stream().map(NativeColumnHandle::type).toList());
  }

  public WriterCredentials credentials() {
    return new WriterCredentials(writer.taskFactory().toBytes());
  }

  /**
   * Takes the sink's result, if it had rows. Nothing is published yet: the query can still fail.
   */
  public void finish(Collection<Slice> fragments) {
    List<CommitMessage> finished =
        fragments.stream().map(fragment -> CommitMessage.fromBytes(fragment.getBytes())).toList();
    run(() -> finished.forEach(writer::taskCommitted));
    messages = finished;
  }

  /** Publishes the rows, unless the insert was only explained. */
  public void commit() {
    List<CommitMessage> finished = messages;
    if (finished != null) {
      run(() -> writer.commit(finished));
    }
  }

  @Override
  public void close() {
    run(writer::close);
  }

  private void run(Runnable step) {
    try {
      step.run();
    } catch (NativeSourceException e) {
      throw table.source().translate(e);
    }
  }
}
