package dev.nativesource.flink.sink;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.Writer;

/** One partition of an epoch, while it is written. Closing it before it is finished aborts it. */
final class PartWriter implements AutoCloseable {
  private final Epoch epoch;
  private final Writer writer;
  private final TaskWriter task;

  PartWriter(SinkTarget target, NativeSource source, Epoch epoch, TaskContext attempt) {
    this.epoch = epoch;
    writer = target.openWriter(source, epoch);
    try {
      TaskWriterFactory factory = writer.taskFactory();
      // An epoch has other parts, which an abort could harm. A batch write is this part's alone.
      if (target.hasEpochs(source)) {
        writer.detach();
      }
      // Flink cancels by interrupting the thread, which the SDK passes on to the library.
      task = factory.open(attempt, new Cancellation(), target.table().discovery());
    } catch (RuntimeException e) {
      try (writer) {
        throw e;
      }
    }
  }

  TaskWriter task() {
    return task;
  }

  /** Whoever takes the result commits or aborts it. */
  PartCommittable finish() {
    var committable = new PartCommittable(epoch, task.commit());
    writer.detach();
    return committable;
  }

  @Override
  public void close() {
    try (writer) {
      task.close();
    }
  }
}
