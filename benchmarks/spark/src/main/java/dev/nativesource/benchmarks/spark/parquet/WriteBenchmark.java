package dev.nativesource.benchmarks.spark.parquet;

import static org.apache.spark.sql.functions.col;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** Runs parquet-write: the same job on lineitem, in a session with replace and in one without. */
public final class WriteBenchmark {
  private static final double LARGEST_SIZE_DIFFERENCE = 0.1;

  private enum Case {
    COPY(Dataset::write),
    PARTITIONED(
        rows -> rows.withColumn("key", col("l_partkey").mod(100)).write().partitionBy("key")),
    ROWS(rows -> rows.repartition(4, col("l_orderkey")).write()),
    /** The same job, of which only the stage that reads the shuffle and writes is timed. */
    STAGE(ROWS.writer);

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    final Function<Dataset<Row>, DataFrameWriter<Row>> writer;

    Case(Function<Dataset<Row>, DataFrameWriter<Row>> writer) {
      this.writer = writer;
    }

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final SparkSession peer;
  private final SparkSession ours;
  private final Path scratch;
  private volatile long lastStageMillis;

  private WriteBenchmark(SparkSession peer, Path scratch) {
    this.peer = peer;
    this.scratch = scratch;
    ours = Sessions.replacing(peer);
    peer.sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onStageCompleted(SparkListenerStageCompleted event) {
                StageInfo stage = event.stageInfo();
                lastStageMillis =
                    (Long) stage.completionTime().get() - (Long) stage.submissionTime().get();
              }
            });
  }

  /** Takes the benchmark's name, and then the cases to run, or none for all. */
  public static void main(String[] arguments) throws Exception {
    List<String> chosen = List.of(arguments).subList(1, arguments.length);
    Path scratch = Utils.createTempDir().toPath();
    try (SparkSession spark = Sessions.start(scratch)) {
      var benchmark = new WriteBenchmark(spark, scratch);
      List<Result> results = new ArrayList<>();
      for (Case job : Case.values()) {
        if (chosen.isEmpty() || chosen.contains(job.label())) {
          results.add(benchmark.race(job));
        }
      }
      Result.report(arguments[0], results);
    }
  }

  private Result race(Case job) throws Exception {
    File ourFiles = scratch.resolve("ours").toFile();
    File peerFiles = scratch.resolve("peer").toFile();
    Result result =
        new Race(1, 3)
            .run(
                job.label(),
                "Spark's Parquet reader and writer",
                () -> write(ours, job, ourFiles),
                () -> write(peer, job, peerFiles));
    long ourBytes = FileUtils.sizeOfDirectory(ourFiles);
    long peerBytes = FileUtils.sizeOfDirectory(peerFiles);
    System.out.printf(Locale.ROOT, "We wrote %,d bytes, and the peer %,d%n", ourBytes, peerBytes);
    if (Math.abs(ourBytes - peerBytes) > LARGEST_SIZE_DIFFERENCE * (double) peerBytes) {
      throw new IllegalStateException("The sizes differ by more than a tenth");
    }
    return result;
  }

  /** Spark's own reader takes the checksum, after the clock has stopped. */
  private Race.Lap write(SparkSession session, Case job, File target) throws Exception {
    FileUtils.deleteDirectory(target);
    long start = System.nanoTime();
    job.writer
        .apply(session.read().parquet(Workspace.LINEITEM.toString()))
        .option("compression", "snappy")
        .parquet(target.toString());
    long time = System.nanoTime() - start;
    if (job == Case.STAGE) {
      peer.sparkContext().listenerBus().waitUntilEmpty();
      time = TimeUnit.MILLISECONDS.toNanos(lastStageMillis);
    }
    Dataset<Row> written = peer.read().parquet(target.toString());
    var first =
        HadoopInputFile.fromPath(
            new org.apache.hadoop.fs.Path(written.inputFiles()[0]), new Configuration());
    try (var file = ParquetFileReader.open(first)) {
      if (file.getFileMetaData().getCreatedBy().contains(Sessions.OURS) != session.equals(ours)) {
        throw new IllegalStateException("The other side's writer wrote " + first);
      }
    }
    Row checksum = written.selectExpr("sum(hash(*))").first();
    return new Race.Lap(time, List.of(checksum, written.inputFiles().length));
  }
}
