package dev.nativesource.benchmarks.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs spark-scan or spark-write. Both sides of each case use the C test library. */
public final class Main {
  private static final Race RACE = new Race(2, 5);
  private static final String OURS = "test_library";
  private static final int PARTITIONS = 2;
  private static final int SUM_BATCHES = 200_000_000 / 8192 / PARTITIONS + 1;
  private static final int STRING_BATCHES = 50_000_000 / 8192 / PARTITIONS + 1;
  private static final long WRITTEN_ROWS = 40_000_000;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    Path packaged = Workspace.BUILT.resolve("test_library.sparkpkg");
    new PackageWriter(List.of(OURS))
        .add(PackageWriter.currentPlatform(), Workspace.TEST_LIBRARY)
        .write(packaged);
    Map<String, String> settings =
        Map.of(
            "spark.master", "local[2]",
            "spark.ui.enabled", "false",
            "spark.driver.host", "127.0.0.1",
            "spark.sql.dataSource.native.paths", packaged.toString());
    boolean scan = arguments[0].equals("spark-scan");
    List<Result> results = new ArrayList<>();
    var builder = SparkSession.builder();
    settings.forEach(builder::config);
    try (SparkSession spark = builder.getOrCreate()) {
      if (scan) {
        results.add(
            read(
                spark,
                "sums",
                "nulls4",
                SUM_BATCHES,
                rows -> rows.selectExpr("sum(c0)", "sum(c1)", "sum(c2)", "sum(c3)")));
        results.add(
            read(
                spark,
                "strings",
                "string1",
                STRING_BATCHES,
                rows -> rows.where("c0 LIKE '%77%'").selectExpr("count(*)")));
      } else {
        results.add(
            RACE.run(
                "rows",
                "the sink fed by Spark's ArrowWriter",
                Race.timed(() -> write(spark, OURS)),
                Race.timed(() -> write(spark, ArrowPeer.class.getName()))));
      }
    }
    if (scan) {
      results.add(againstPython(settings));
    }
    Result.report(arguments[0], results);
  }

  private static Result read(
      SparkSession spark, String name, String shape, int batches, UnaryOperator<Dataset<Row>> query)
      throws Exception {
    Function<String, Object> run =
        format ->
            query
                .apply(
                    spark
                        .read()
                        .format(format)
                        .option("shape", shape)
                        .option("partitions", PARTITIONS)
                        .option("batches", batches)
                        .load())
                .collectAsList();
    return RACE.run(
        name,
        "arrow-c-data with ArrowColumnVector",
        Race.timed(() -> run.apply(OURS)),
        Race.timed(() -> run.apply(ArrowPeer.class.getName())));
  }

  /** Returns how many rows the library counted. */
  private static Object write(SparkSession spark, String format) {
    Map<String, String> options =
        Map.of(
            "capabilities", "1 3", "on.write", "discard", "ledger", UUID.randomUUID().toString());
    spark
        .range(0, WRITTEN_ROWS, 1, PARTITIONS)
        .selectExpr(
            "id", "id + 1 AS a", "id * 3 AS b", "id % 1000 AS c", "CAST(id % 1000 AS STRING) AS s")
        .write()
        .format(format)
        .options(options)
        .mode("append")
        .save();
    String report =
        spark
            .read()
            .format(format)
            .option("report", options.get("ledger"))
            .load()
            .first()
            .getString(0);
    String rows =
        report.lines().filter(line -> line.startsWith("rows_received ")).findFirst().orElseThrow();
    Race.checkEqual("rows", rows, "rows_received " + WRITTEN_ROWS);
    return rows;
  }

  /** A Python data source needs a Python driver, so both sides run in that one. */
  private static Result againstPython(Map<String, String> settings) throws Exception {
    Path python = Path.of(System.getProperty("python"));
    List<String> options = new ArrayList<>(List.of("--jars", "'" + bundle() + "'"));
    settings.forEach((key, value) -> options.add("--conf '" + key + "=" + value + "'"));
    var command =
        new ProcessBuilder(
            python.toString(),
            Workspace.ROOT.resolve("benchmarks/spark/python_peer.py").toString(),
            "" + PARTITIONS,
            "" + SUM_BATCHES);
    command.environment().put("PYSPARK_PYTHON", python.toString());
    command
        .environment()
        .put(
            "PYSPARK_SUBMIT_ARGS",
            String.join(" ", options) + " --conf spark.ui.showConsoleProgress=false pyspark-shell");
    Process driver = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (var requests = driver.outputWriter(UTF_8);
        var replies = driver.inputReader(UTF_8)) {
      Function<String, Callable<Race.Lap>> side =
          format ->
              () -> {
                requests.write(format + "\n");
                requests.flush();
                String[] reply = replies.readLine().split(" ", 2);
                return new Race.Lap(Long.parseLong(reply[0]), reply[1]);
              };
      return new Race(1, 3)
          .run(
              "python",
              "a Python data source of ready batches",
              side.apply(OURS),
              side.apply("Ready"));
    }
  }

  private static Path bundle() throws IOException {
    try (Stream<Path> jars = Files.list(Workspace.ROOT.resolve("sdk-spark/target"))) {
      return jars.filter(jar -> jar.toString().endsWith("-bundle.jar")).findFirst().orElseThrow();
    }
  }
}
