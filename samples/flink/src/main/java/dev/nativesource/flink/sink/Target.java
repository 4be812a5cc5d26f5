package dev.nativesource.flink.sink;

import dev.nativesource.Cancellation;
import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.Serializable;
import org.apache.flink.table.types.logical.RowType;

/** What a sink writes, and where. */
record Target(NativeTable table, RowType columns, WriteMode mode) implements Serializable {
  /** Even a batch job writes an epoch if it can, because only that commit is safe to repeat. */
  boolean hasEpochs(NativeSource source) {
    return mode == WriteMode.APPEND && source.capabilities().contains(Capability.STREAMING_WRITE);
  }

  /** The caller detaches the writer, since closing it would abort what a checkpoint may hold. */
  Writer openWriter(NativeSource source, Epoch epoch) {
    SourceSchema schema = FlinkTypes.toSchema(columns);
    return hasEpochs(source) ? source.writer(schema, mode, epoch) : source.writer(schema, mode);
  }

  /** Opens one partition of an epoch. The caller closes it. */
  TaskWriter openPart(NativeSource source, Epoch epoch, TaskContext task) {
    Writer writer = openWriter(source, epoch);
    TaskWriterFactory factory = writer.taskFactory();
    writer.detach();
    // Flink cancels by interrupting the thread, which the SDK passes on to the library.
    return factory.open(task, new Cancellation(), table.discovery());
  }

  IllegalStateException cannotCheckpoint() {
    String write =
        mode == WriteMode.APPEND
            ? "A write to " + table.source() + ", which has no streaming write,"
            : "An overwrite";
    return new IllegalStateException(
        write + " commits once and cannot be checkpointed. Run the job in batch mode");
  }
}
