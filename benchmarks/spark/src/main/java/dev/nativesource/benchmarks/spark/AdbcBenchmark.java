package dev.nativesource.benchmarks.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.database.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** Runs adbc: whole tables of real databases, through {@code native_adbc}. */
public final class AdbcBenchmark {
  private static final String KEY = "l_orderkey";
  private static final int PARTITIONS = 2;

  private AdbcBenchmark() {}

  /** Takes the benchmark's name, and then the cases to run, or none for all. */
  public static void main(String[] arguments) throws Exception {
    List<String> cases = List.of(arguments).subList(1, arguments.length);
    List<Result> results = new ArrayList<>();
    for (String name : cases.isEmpty() ? List.of("duckdb", "postgresql") : cases) {
      results.add(
          switch (name) {
            case "duckdb" -> duckdb();
            case "postgresql" -> postgresql();
            default -> throw new IllegalArgumentException("There is no case " + name);
          });
    }
    Result.report(arguments[0], results);
  }

  @SuppressWarnings("try") // The open connection keeps the peer's database and its cache alive.
  private static Result duckdb() throws Exception {
    Path file = Utils.createTempDir().toPath().resolve("tpch.duckdb");
    Database database =
        Database.duckdb(file)
            .execute(
                "create table lineitem as from read_parquet('%s')"
                    .formatted(Workspace.LINEITEM.toString().replace("'", "''")));
    String url = "jdbc:duckdb:" + file;
    var settings = Map.of("duckdb.read_only", "true", "jdbc_stream_results", "true");
    var properties = new Properties();
    properties.putAll(settings);
    try (Connection kept = DriverManager.getConnection(url, properties);
        SparkSession spark =
            SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", false)
                .config("spark.driver.host", "127.0.0.1")
                .getOrCreate()) {
      DataFrameReader ours =
          spark
              .read()
              .format(Database.SOURCE)
              .options(database.options("table", "lineitem", "partitionColumn", KEY))
              .option("partitions", PARTITIONS);
      Row bounds = ours.load().selectExpr("min(" + KEY + ")", "max(" + KEY + ")").first();
      DataFrameReader peer =
          spark
              .read()
              .format("jdbc")
              .options(settings)
              .options(Map.of("url", url, "dbtable", "lineitem", "partitionColumn", KEY))
              .option("lowerBound", bounds.getLong(0))
              .option("upperBound", bounds.getLong(1))
              .option("numPartitions", PARTITIONS);
      return new Race(1, 3)
          .run(
              "duckdb",
              "Spark's JDBC source",
              Race.timed(() -> checksum(ours)),
              Race.timed(() -> checksum(peer)));
    }
  }

  /** Neither source can push this down, so Spark gets every value. */
  private static Row checksum(DataFrameReader table) {
    return table.load().selectExpr("count(*)", "bit_xor(xxhash64(*))").first();
  }

  private static Result postgresql() throws Exception {
    Database database =
        Database.postgresql()
            .execute(
                """
                create table events as
                select id, hashint8(id) % 10000 as device, (id % 1000 / 10.0)::float8 as reading,
                  to_timestamp(1767225600 + id) as at, md5(id::text) as token
                from generate_series(1::bigint, 2000000) id
                """,
                "vacuum analyze events");
    String script = Workspace.ROOT.resolve("benchmarks/adbc_drain.py").toString();
    String[] drain = {Database.PYTHON.toString(), script, database.uri(), "select * from events"};
    try (NativeSource source = database.open("table", "events")) {
      return new Race(2, 7)
          .run(
              "postgresql",
              "the same driver, with no JVM",
              Race.timed(() -> countRows(source)),
              () -> {
                String[] reply = Database.run("", drain).strip().split(" ", -1);
                return new Race.Lap(Long.parseLong(reply[0]), Long.parseLong(reply[1]));
              });
    }
  }

  private static long countRows(NativeSource source) throws IOException {
    try (var allocator = new RootAllocator();
        ArrowReader reader = source.scan().read(allocator)) {
      long rows = 0;
      while (reader.loadNextBatch()) {
        rows += reader.getVectorSchemaRoot().getRowCount();
      }
      return rows;
    }
  }
}
