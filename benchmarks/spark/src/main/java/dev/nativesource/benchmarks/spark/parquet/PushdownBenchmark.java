package dev.nativesource.benchmarks.spark.parquet;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.util.Utils;

/**
 * Runs pushdown: queries that a source can answer from little of its data, on events in time order.
 * Each lap lists the files, infers the schema, plans and collects.
 */
public final class PushdownBenchmark {
  private static final long ROWS = 60_000_000;
  private static final int FILES = 8;

  private final SparkSession spark;
  private final String events;

  private PushdownBenchmark(SparkSession spark, String events) {
    this.spark = spark;
    this.events = events;
  }

  /** Takes the benchmark's name, and then perhaps another number of rows. */
  public static void main(String[] arguments) throws Exception {
    Path scratch = Utils.createTempDir().toPath();
    try (SparkSession spark = Sessions.start(scratch)) {
      var benchmark = new PushdownBenchmark(spark, scratch.resolve("events").toString());
      benchmark.write(arguments.length > 1 ? Long.parseLong(arguments[1]) : ROWS);
      Result.report(
          arguments[0],
          List.of(
              benchmark.race(
                  "top-n", "PushedTopN", rows -> rows.orderBy(functions.desc("at")).limit(10)),
              benchmark.race(
                  "bounds",
                  "PushedAggregates",
                  rows -> rows.selectExpr("count(*)", "min(at)", "max(at)"))));
    }
  }

  /** Spark's default, INT96, is a type for which Parquet defines no bounds. */
  private void write(long rows) {
    SparkSession writer = spark.newSession();
    writer.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    writer
        .range(0, rows, 1, FILES)
        .selectExpr(
            "timestamp_micros(1767225600000000 + id * 1000 + pmod(hash(id), 1000)) AS at",
            "pmod(hash(id, 1), 10000) AS device",
            "pmod(hash(id, 2), 1000) / 10 AS reading")
        .write()
        .parquet(events);
  }

  private Dataset<Row> ours() {
    return spark.read().format("native").option("source", Sessions.OURS).load(events);
  }

  private Result race(String name, String pushed, UnaryOperator<Dataset<Row>> query)
      throws Exception {
    Sessions.checkPlan(query.apply(ours()), pushed, "FileScan");
    return new Race(2, 5)
        .run(
            name,
            "Spark's Parquet reader",
            Race.timed(() -> query.apply(ours()).collectAsList()),
            Race.timed(() -> query.apply(spark.read().parquet(events)).collectAsList()));
  }
}
