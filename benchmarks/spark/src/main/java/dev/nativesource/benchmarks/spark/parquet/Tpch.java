package dev.nativesource.benchmarks.spark.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The TPC-H tables in Spark's catalog, in a database that is named after their format. */
final class Tpch {
  static final int QUERIES = 22;

  private final SparkSession spark;

  /** The directory has a file or a directory {@code TABLE.parquet} for each table. */
  Tpch(SparkSession shared, String format, Path directory) {
    spark = shared.newSession();
    spark.sql("CREATE DATABASE " + format);
    spark.catalog().setCurrentDatabase(format);
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      Path location = directory.resolve(name + ".parquet");
      spark.catalog().createTable(name, format, Map.of("path", location.toString()));
    }
  }

  List<Row> sql(String query) {
    return spark.sql(query).collectAsList();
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
