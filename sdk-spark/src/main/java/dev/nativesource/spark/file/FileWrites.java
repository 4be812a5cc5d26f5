package dev.nativesource.spark.file;

import static java.util.Objects.requireNonNull;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.metric.Metric;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.Shipment;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.SparkTask;
import dev.nativesource.spark.SparkTypes;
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
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.jspecify.annotations.Nullable;

/** Opens the files of one write. Each task deserializes a copy of its own. Not thread-safe. */
public final class FileWrites extends OutputWriterFactory {
  @Serial private static final long serialVersionUID = 1;

  /** The open files of a task share this for the rows that the library does not have yet. */
  private static final long TASK_BYTES = 16 << 20;

  private static final long MOST_FILE_BYTES = 2 << 20;

  private final FileWriterFactory files;
  private final String extension;
  private final Shipment shipment;
  private final boolean hostFiles;
  private final Accumulators metrics;
  private final StructType columns;

  /** Spark's own writers, if the library stands in for them. */
  private final @Nullable OutputWriterFactory sparks;

  private final Set<NativeOutputWriter> open = new HashSet<>();
  private boolean listening;
  private volatile boolean failed;

  private FileWrites(
      NativeSource source,
      Shipment shipment,
      StructType columns,
      Accumulators metrics,
      @Nullable OutputWriterFactory sparks) {
    this.shipment = shipment;
    this.columns = columns;
    this.metrics = metrics;
    this.sparks = sparks;
    files = plan(source, columns, standsIn());
    extension = source.fileFormat().fileExtension();
    hostFiles = source.capabilities().contains(Capability.HOST_FILES);
  }

  /** Takes Spark's own writers if the library stands in for them. */
  public static OutputWriterFactory prepare(
      SourceCall call,
      Configuration hadoop,
      StructType columns,
      Accumulators metrics,
      @Nullable OutputWriterFactory sparks) {
    return call.applyTo(
        columns, source -> new FileWrites(source, call.shipment(hadoop), columns, metrics, sparks));
  }

  /** Fails as {@link #prepare} would, and otherwise returns the metrics of the source. */
  public static List<Metric> check(SourceCall call, StructType columns, boolean standsIn) {
    return call.applyTo(
        columns,
        source -> {
          plan(source, columns, standsIn);
          return source.metrics();
        });
  }

  private static FileWriterFactory plan(NativeSource source, StructType columns, boolean standsIn) {
    SourceSchema schema = SparkTypes.fromSpark(columns);
    return source
        .fileFormat()
        .writerFactory(standsIn ? new SourceSchema(RawTypes.of(schema.columns())) : schema);
  }

  boolean standsIn() {
    return sparks != null;
  }

  SourceSchema schema() {
    return SparkTypes.fromSpark(columns);
  }

  @Override
  public String getFileExtension(TaskAttemptContext attempt) {
    return sparks == null ? extension : sparks.getFileExtension(attempt);
  }

  OutputWriter openSparks(String path, TaskAttemptContext attempt) {
    return requireNonNull(sparks).newInstance(path, columns, attempt);
  }

  @Override
  public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext attempt) {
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
      NativeOutputWriter writer = create(path, attempt);
      open.add(writer);
      return writer;
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  private NativeOutputWriter create(String path, TaskAttemptContext attempt) throws IOException {
    Configuration hadoop = attempt.getConfiguration();
    SparkTask task = SparkTask.current();
    var given = new Path(path);
    Path location = given.getFileSystem(hadoop).makeQualified(given);
    LocalFile file =
        hostFiles && !LocalFile.isLocal(location)
            ? null
            : LocalFile.toWrite(location, hadoop, /* withChecksums= */ standsIn());
    String target = (file == null ? location : file.path()).toString();
    try {
      Discovery discovery = shipment.discovery(new HadoopFileIO(hadoop));
      TaskWriter writer =
          errors().get(() -> files.open(target, task.context(), task.cancellation(), discovery));
      return new NativeOutputWriter(this, path, file, attempt, writer);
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
