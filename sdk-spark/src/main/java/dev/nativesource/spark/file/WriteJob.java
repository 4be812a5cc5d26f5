package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Since;
import java.io.Serializable;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.SparkHadoopWriterUtils;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.datasources.FileFormatDataWriter;
import org.apache.spark.sql.execution.datasources.WriteFilesSpec;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.util.Utils;
import scala.runtime.BoxedUnit;

/** A write to files, whose tasks commit or abort under the attempt ids that Spark would use. */
@Since("4.0")
record WriteJob(WriteJobDescription description, FileCommitProtocol committer, String jobTrackerId)
    implements Serializable {
  @SuppressWarnings("JavaUtilDate") // Spark's method takes one.
  static WriteJob of(WriteFilesSpec spec) {
    String jobTrackerId = SparkHadoopWriterUtils.createJobTrackerID(new Date());
    return new WriteJob(spec.description(), spec.committer(), jobTrackerId);
  }

  /** Runs the calling task's part, and returns its one message. */
  <W extends FileFormatDataWriter> Iterator<WriterCommitMessage> runTask(
      Function<TaskAttemptContext, W> open, Consumer<W> write) {
    TaskAttemptContext attempt = attempt(TaskContext.get());
    committer.setupTask(attempt);
    W files = open.apply(attempt);
    WriterCommitMessage result =
        Utils.tryWithSafeFinallyAndFailureCallbacks(
            () -> {
              write.accept(files);
              return files.commit();
            },
            () -> {
              files.abort();
              return BoxedUnit.UNIT;
            },
            () -> BoxedUnit.UNIT);
    return List.of(result).iterator();
  }

  private TaskAttemptContext attempt(TaskContext task) {
    JobID jobId = SparkHadoopWriterUtils.createJobID(jobTrackerId, task.stageId());
    var taskId = new TaskID(jobId, TaskType.MAP, task.partitionId());
    var attemptId = new TaskAttemptID(taskId, (int) task.taskAttemptId() & Integer.MAX_VALUE);
    Configuration hadoop = description.serializableHadoopConf().value();
    hadoop.set("mapreduce.job.id", jobId.toString());
    hadoop.set("mapreduce.task.id", taskId.toString());
    hadoop.set("mapreduce.task.attempt.id", attemptId.toString());
    hadoop.setBoolean("mapreduce.task.ismap", true);
    hadoop.setInt("mapreduce.task.partition", 0);
    return new TaskAttemptContextImpl(hadoop, attemptId);
  }
}
