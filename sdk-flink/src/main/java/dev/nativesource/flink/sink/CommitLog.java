package dev.nativesource.flink.sink;

import static org.apache.flink.runtime.highavailability.HighAvailabilityServicesUtils.getClusterHighAvailableStoragePath;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serial;
import java.util.OptionalLong;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.blob.FileSystemBlobStore;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** Tells later attempts of a job without checkpoints how far its commit got, with how many rows. */
sealed interface CommitLog {
  enum Step {
    BEGUN,
    DONE
  }

  OptionalLong read(Step step) throws IOException;

  void write(Step step, long rows) throws IOException;

  /** Returns a log that lasts as long as the job's JobManager. */
  static CommitLog inJobManager(StreamingRuntimeContext context, String branch) {
    return new InJobManager(context.getGlobalAggregateManager(), branch);
  }

  /** Returns a log that lasts as long as the job, which outlives a JobManager only under HA. */
  static CommitLog durable(StreamingRuntimeContext context, String branch) {
    Configuration cluster = context.getTaskManagerRuntimeInfo().getConfiguration();
    if (!HighAvailabilityMode.isHighAvailabilityModeActivated(cluster)) {
      return inJobManager(context, branch);
    }
    // Flink removes the directory of a job's blobs when the job has ended.
    String prefix =
        "%s/job_%s/nativesource-v1-%s"
            .formatted(FileSystemBlobStore.BLOB_PATH_NAME, context.getJobInfo().getJobId(), branch);
    return new InFiles(new Path(getClusterHighAvailableStoragePath(cluster), prefix));
  }

  record InFiles(Path prefix) implements CommitLog {
    @Override
    public OptionalLong read(Step step) throws IOException {
      Path file = prefix.suffix("-" + step);
      if (!file.getFileSystem().exists(file)) {
        return OptionalLong.empty();
      }
      try (var in = new DataInputStream(file.getFileSystem().open(file))) {
        return OptionalLong.of(in.readLong());
      }
    }

    @Override
    public void write(Step step, long rows) throws IOException {
      Path file = prefix.suffix("-" + step);
      try (var out = file.getFileSystem().create(file, FileSystem.WriteMode.NO_OVERWRITE)) {
        new DataOutputStream(out).writeLong(rows);
        out.sync();
      }
    }
  }

  record InJobManager(GlobalAggregateManager aggregates, String prefix) implements CommitLog {
    private static final long ABSENT = -1;

    @Override
    public OptionalLong read(Step step) throws IOException {
      long rows = aggregates.<Long, Long, Long>updateGlobalAggregate(name(step), ABSENT, new Max());
      return rows == ABSENT ? OptionalLong.empty() : OptionalLong.of(rows);
    }

    @Override
    public void write(Step step, long rows) throws IOException {
      aggregates.updateGlobalAggregate(name(step), rows, new Max());
    }

    private String name(Step step) {
      return prefix + "-" + step;
    }

    private static final class Max implements AggregateFunction<Long, Long, Long> {
      @Serial private static final long serialVersionUID = 1;

      @Override
      public Long createAccumulator() {
        return ABSENT;
      }

      @Override
      public Long add(Long value, Long kept) {
        return merge(value, kept);
      }

      @Override
      public Long merge(Long first, Long second) {
        return Math.max(first, second);
      }

      @Override
      public Long getResult(Long kept) {
        return kept;
      }
    }
  }
}
