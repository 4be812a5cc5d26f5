package dev.nativesource.benchmarks.spark.parquet;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** Runs tpch. */
public final class Main {
  private static final String READER = "Spark's vectorized Parquet reader";
  private static final String CHECKSUM = "sum(hash(*))";

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    Path scratch = Utils.createTempDir().toPath();
    try (SparkSession spark = Sessions.start(scratch)) {
      Result.report(arguments[0], tpch(spark));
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
}
