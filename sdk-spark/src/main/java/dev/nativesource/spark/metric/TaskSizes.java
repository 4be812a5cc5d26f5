package dev.nativesource.spark.metric;

import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.OutputMetrics;
import org.apache.spark.util.TaskCompletionListener;

/** Gives a task the input and output that the UI shows for its stage. */
public final class TaskSizes {
  private static final String BYTES_READ = "bytes_read";
  private static final String BYTES_WRITTEN = "bytes_written";

  /**
   * Spark keeps setting a task's input to what Hadoop's statistics have for the task's thread. They
   * lack a library's reads, which bypass Hadoop or reach it on other threads. No file system has
   * these statistics, so none of them counts a byte twice.
   */
  @SuppressWarnings("deprecation") // Spark reads no others.
  private static final FileSystem.Statistics READS =
      FileSystem.getStatistics("nativesource", FileSystem.class);

  private TaskSizes() {}

  /** Adds the bytes that a reader has reported, or else the given number. Any thread may call. */
  public static void addInput(TaskContext task, Map<String, Long> totals, long otherwise) {
    long bytes = totals.getOrDefault(BYTES_READ, otherwise);
    TaskCompletionListener onTasksThread =
        ended -> {
          READS.incrementBytesRead(bytes);
          // Spark may have taken its last look.
          ended.taskMetrics().inputMetrics().incBytesRead(bytes);
        };
    task.addTaskCompletionListener(onTasksThread);
  }

  public static void setOutput(TaskContext task, Map<String, Long> totals, long rows) {
    OutputMetrics output = task.taskMetrics().outputMetrics();
    output.setBytesWritten(totals.getOrDefault(BYTES_WRITTEN, 0L));
    output.setRecordsWritten(rows);
  }
}
