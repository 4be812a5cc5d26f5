package dev.nativesource.benchmarks.spark.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The TPC-H tables in Spark's catalog, as ordinary Parquet tables. */
final class Tpch {
  static final int QUERIES = 22;

  private final SparkSession spark;
  private final String scan;
  private final String unwanted;

  /** Printing a plan takes time, so only the first run of each query does. */
  private final Set<String> checked = new HashSet<>();

  private Tpch(SparkSession spark, String scan, String unwanted) {
    this.spark = spark;
    this.scan = scan;
    this.unwanted = unwanted;
  }

  /** Its queries fail if a scan is left to Spark. */
  static Tpch ours(SparkSession shared) {
    return new Tpch(Sessions.replacing(shared), Sessions.OUR_SCAN, "UnreplacedScan");
  }

  static Tpch peer(SparkSession shared) {
    return new Tpch(shared.newSession(), "FileScan parquet", "ReplacedScan");
  }

  /** The directory has a file or a directory {@code TABLE.parquet} for each table. */
  static void createTables(SparkSession spark, Path directory) {
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      Path location = directory.resolve(name + ".parquet");
      spark.catalog().createTable(name, Sessions.PEER, Map.of("path", location.toString()));
    }
  }

  List<Row> sql(String query) {
    Dataset<Row> result = spark.sql(query);
    List<Row> rows = result.collectAsList();
    // A statement that defines a view reads nothing.
    if (!result.schema().isEmpty() && checked.add(query)) {
      Sessions.checkPlan(result, scan, unwanted);
    }
    return rows;
  }

  /** Runs a query, numbered from 1. Number 15 defines a view first. */
  List<Row> query(int number) {
    List<Row> rows = List.of();
    for (String statement : inSparkSql(text(number)).split(";\\s*", -1)) {
      rows = sql(statement);
    }
    return rows;
  }

  private static String inSparkSql(String trinoSql) {
    return trinoSql
        .replaceAll("--.*", "")
        .replaceAll("decimal '(.*?)'", "$1")
        .replace("REPLACE VIEW", "REPLACE TEMPORARY VIEW")
        .replaceAll(";\\s*$", "");
  }

  private static String text(int number) {
    try (InputStream in = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return new String(requireNonNull(in).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
