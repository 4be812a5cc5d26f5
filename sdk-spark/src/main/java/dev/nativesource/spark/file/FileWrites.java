package dev.nativesource.spark.file;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.Shipment;
import dev.nativesource.spark.SparkTask;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import dev.nativesource.write.TaskWriter;
import java.io.IOException;
import java.io.Serial;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;

/** Opens the files of one write. Each task deserializes a copy of its own. Not thread-safe. */
final class FileWrites extends OutputWriterFactory {
  @Serial private static final long serialVersionUID = 1;

  /** The open files of a task share this for the rows that the library does not have yet. */
  private static final long TASK_BYTES = 16 << 20;

  private static final long MOST_FILE_BYTES = 2 << 20;

  private final FileWriterFactory files;
  private final String extension;
  private final Shipment shipment;
  private final boolean hostFiles;
  private final Accumulators metrics;
  private final Set<NativeOutputWriter> open = new HashSet<>();
  private boolean listening;
  private volatile boolean failed;

  FileWrites(
      FileWriterFactory files,
      String extension,
      Shipment shipment,
      boolean hostFiles,
      Accumulators metrics) {
    this.files = files;
    this.extension = extension;
    this.shipment = shipment;
    this.hostFiles = hostFiles;
    this.metrics = metrics;
  }

  @Override
  public String getFileExtension(TaskAttemptContext attempt) {
    return extension;
  }

  @Override
  public NativeOutputWriter newInstance(
      String path, StructType schema, TaskAttemptContext attempt) {
    return open(path, attempt.getConfiguration());
  }

  NativeOutputWriter open(String path, Configuration hadoop) {
    if (!listening) {
      listening = true;
      // Spark leaves a task's other files open when closing one of them fails.
      TaskCompletionListener discardAll =
          task -> List.copyOf(open).forEach(NativeOutputWriter::discard);
      TaskContext.get().addTaskCompletionListener(discardAll);
      TaskContext.get()
          .addTaskFailureListener((TaskFailureListener) (task, cause) -> failed = true);
    }
    try {
      NativeOutputWriter writer = create(path, hadoop);
      open.add(writer);
      return writer;
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  private NativeOutputWriter create(String path, Configuration hadoop) throws IOException {
    SparkTask task = SparkTask.current();
    var given = new Path(path);
    Path location = given.getFileSystem(hadoop).makeQualified(given);
    LocalFile file =
        hostFiles && !LocalFile.isLocal(location) ? null : LocalFile.toWrite(location, hadoop);
    String target = (file == null ? location : file.path()).toString();
    try {
      Discovery discovery = shipment.discovery(new HadoopFileIO(hadoop));
      TaskWriter writer =
          errors().get(() -> files.open(target, task.context(), task.cancellation(), discovery));
      return new NativeOutputWriter(this, path, file, hadoop, writer, files.schema());
    } catch (Exception e) {
      try (file) {
        throw e;
      }
    }
  }

  boolean hasFailed() {
    return failed;
  }

  Errors errors() {
    return shipment.errors();
  }

  /** Returns how many bytes of rows a file may now hold back. */
  long bytesPerFile() {
    return open.size() <= TASK_BYTES / MOST_FILE_BYTES ? MOST_FILE_BYTES : TASK_BYTES / open.size();
  }

  void closed(NativeOutputWriter file, TaskWriter writer) {
    open.remove(file);
    metrics.add(writer.metrics());
  }
}
