package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Since;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.execution.datasources.FileFormatDataWriter;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.sql.execution.datasources.WriteTaskStatsTracker;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.Map$;

/** Writes one task's batches into one directory, under the file names that Spark would use. */
@Since("4.0")
record BatchWriteTask(WriteJob write, List<Integer> ordinals)
    implements FlatMapFunction<Iterator<ColumnarBatch>, WriterCommitMessage> {
  @Override
  public Iterator<WriterCommitMessage> call(Iterator<ColumnarBatch> batches) {
    return write.runTask(
        attempt -> new Files(write.description(), attempt, write.committer()),
        files -> {
          if (TaskContext.getPartitionId() == 0) {
            // Even an empty result leaves its schema.
            files.startFile();
          }
          while (batches.hasNext()) {
            ColumnarBatch batch = batches.next();
            files.writeBatch(select(batch));
            batch.closeIfFreeable();
          }
        });
  }

  private ColumnarBatch select(ColumnarBatch batch) {
    return new ColumnarBatch(
        ordinals.stream().map(batch::column).toArray(ColumnVector[]::new), batch.numRows());
  }

  /** Spark's superclass closes the files, commits or aborts the task, and reports statistics. */
  private static final class Files extends FileFormatDataWriter {
    private final WriteJobDescription job;
    private final TaskAttemptContext attempt;
    private final FileCommitProtocol committer;
    private final List<WriteTaskStatsTracker> trackers;
    private int started;
    private long rowsLeftInFile;

    Files(WriteJobDescription job, TaskAttemptContext attempt, FileCommitProtocol committer) {
      super(job, attempt, committer, Map$.MODULE$.empty());
      this.job = job;
      this.attempt = attempt;
      this.committer = committer;
      trackers = Scala.asJava(statsTrackers());
    }

    void startFile() {
      releaseResources();
      String suffix =
          String.format(Locale.ROOT, "-c%03d", started++)
              + job.outputWriterFactory().getFileExtension(attempt);
      String path =
          committer.newTaskTempFile(attempt, Option.empty(), new FileNameSpec("", suffix));
      StructType columns = DataTypeUtils.fromAttributes(job.dataColumns());
      currentWriter_$eq(job.outputWriterFactory().newInstance(path, columns, attempt));
      trackers.forEach(tracker -> tracker.newFile(path));
      rowsLeftInFile = job.maxRecordsPerFile() > 0 ? job.maxRecordsPerFile() : Long.MAX_VALUE;
    }

    void writeBatch(ColumnarBatch batch) {
      try {
        int done = 0;
        while (done < batch.numRows()) {
          if (rowsLeftInFile == 0) {
            startFile();
          }
          int count = (int) Math.min(batch.numRows() - done, rowsLeftInFile);
          write(batch, done, count);
          count(batch, done, count);
          rowsLeftInFile -= count;
          done += count;
        }
      } catch (Exception e) {
        throw Errors.rethrow(QueryExecutionErrors.taskFailedWhileWritingRowsError(job.path(), e));
      }
    }

    /** A stand-in may have left the job to Spark's writers since the plan was made. */
    private void write(ColumnarBatch batch, int first, int count) {
      if (currentWriter() instanceof NativeOutputWriter file) {
        file.write(batch, first, count);
      } else {
        IntStream.range(first, first + count).forEach(i -> currentWriter().write(batch.getRow(i)));
      }
    }

    /** A tracker has no call for several rows. Spark's own only counts, and reads no value. */
    private void count(ColumnarBatch batch, int first, int count) {
      String path = currentWriter().path();
      for (WriteTaskStatsTracker tracker : trackers) {
        for (int i = first; i < first + count; i++) {
          tracker.newRow(path, batch.getRow(i));
        }
      }
    }

    @Override
    public void write(InternalRow row) {
      throw new UnsupportedOperationException("This step writes batches");
    }
  }
}
