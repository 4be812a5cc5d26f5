package dev.nativesource.benchmarks.spark.parquet;

import static dev.nativesource.benchmarks.spark.parquet.Sessions.OURS;
import static dev.nativesource.benchmarks.spark.parquet.Sessions.PEER;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** Runs tpch or parquet-write. */
public final class Main {
  private static final String READER = "Spark's vectorized Parquet reader";
  private static final String CHECKSUM = "sum(hash(*))";
  private static final double LARGEST_SIZE_DIFFERENCE = 0.1;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    Path scratch = Utils.createTempDir().toPath();
    try (SparkSession spark = Sessions.start(scratch)) {
      Result.report(
          arguments[0], arguments[0].equals("tpch") ? tpch(spark) : List.of(copy(spark, scratch)));
    }
  }

  private static List<Result> tpch(SparkSession spark) throws Exception {
    Tpch.createTables(spark, Workspace.BUILT.resolve("tpch"));
    Tpch ours = Tpch.ours(spark);
    Tpch peer = Tpch.peer(spark);
    String everything = "SELECT " + CHECKSUM + " FROM lineitem";
    Result scan =
        new Race(3, 5)
            .run(
                "scan",
                READER,
                Race.timed(() -> ours.sql(everything)),
                Race.timed(() -> peer.sql(everything)));
    // Spark's own code takes long to compile, and would slow the first queries on both sides.
    for (int number = 1; number <= Tpch.QUERIES; number++) {
      Race.checkEqual("q" + number, ours.query(number), peer.query(number));
    }
    List<Result> queries = new ArrayList<>();
    for (int i = 1; i <= Tpch.QUERIES; i++) {
      int number = i;
      Result query =
          new Race(1, 6)
              .run(
                  "q" + number,
                  READER,
                  Race.timed(() -> ours.query(number)),
                  Race.timed(() -> peer.query(number)));
      System.out.printf(
          Locale.ROOT,
          "%-4s %6.0f ms %6.0f ms %5.2f%n",
          query.name(),
          query.ours(),
          query.peer(),
          query.ratio());
      queries.add(query);
    }
    return List.of(
        scan,
        new Result(
            "total",
            READER,
            queries.stream().mapToDouble(Result::ours).sum(),
            queries.stream().mapToDouble(Result::peer).sum(),
            "ms"),
        Result.worst(queries).named("worst"));
  }

  private static Result copy(SparkSession spark, Path scratch) throws Exception {
    File ours = scratch.resolve(OURS).toFile();
    File peer = scratch.resolve(PEER).toFile();
    Result result =
        new Race(1, 3)
            .run(
                "copy",
                "Spark's Parquet reader and writer",
                () -> copy(spark, OURS, ours),
                () -> copy(spark, PEER, peer));
    long ourBytes = FileUtils.sizeOfDirectory(ours);
    long peerBytes = FileUtils.sizeOfDirectory(peer);
    System.out.printf(Locale.ROOT, "We wrote %,d bytes, and the peer %,d%n", ourBytes, peerBytes);
    if (Math.abs(ourBytes - peerBytes) > LARGEST_SIZE_DIFFERENCE * (double) peerBytes) {
      throw new IllegalStateException("The sizes differ by more than a tenth");
    }
    return result;
  }

  /** Spark's own reader takes the checksum, after the clock has stopped. */
  private static Race.Lap copy(SparkSession spark, String format, File target) {
    long start = System.nanoTime();
    spark
        .read()
        .format(format)
        .load(Workspace.LINEITEM.toString())
        .write()
        .format(format)
        .option("compression", "snappy")
        .mode("overwrite")
        .save(target.toString());
    long time = System.nanoTime() - start;
    return new Race.Lap(time, spark.read().parquet(target.toString()).selectExpr(CHECKSUM).first());
  }
}
