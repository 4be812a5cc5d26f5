package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The Spark that tests compare with, and its rows in the form of {@link Samples#rows}. As an
 * extension it stops Spark after a class, since other classes start their own.
 */
final class Spark implements AfterAllCallback {
  static final String EVERY_TYPE =
      """
      SELECT id, id % 2 = 0 AS bool, CAST(id % 100 AS TINYINT) AS i8, CAST(id AS SMALLINT) AS i16,
        IF(id % 7 = 0, NULL, CAST(id AS INT)) AS i32, CAST(id / 3 AS FLOAT) AS f32, IF(id = 5, double('NaN'), id / 7) AS f64,
        CAST(id / 8 AS DECIMAL(9, 2)) AS d9, CAST(id * 1e9 / 8 AS DECIMAL(18, 3)) AS d18, CAST(id * -1e20 AS DECIMAL(38, 5)) AS d38,
        IF(id % 5 = 0, NULL, concat('é', id % 50)) AS text, unhex(hex(id)) AS bytes, date_add(DATE '1969-06-01', CAST(id AS INT)) AS day,
        timestamp_micros((id - 500) * 86400000123) AS instant, TIMESTAMP_NTZ '1969-12-31 00:00:00' + make_dt_interval(0, 0, CAST(id AS INT)) AS local,
        make_ym_interval(0, CAST(id AS INT)) AS months, make_dt_interval(0, 0, 0, id) AS span,
        IF(id % 3 = 0, NULL, array(id, NULL)) AS list, map(concat('k', id), array(id)) AS pairs,
        IF(id % 4 = 0, NULL, named_struct('a', id, 'b', IF(id % 3 = 0, NULL, concat('b', id % 10)))) AS nested
      FROM range(0, 3000, 1, 1)
      """;

  private static SparkSession root;

  @Override
  public void afterAll(ExtensionContext context) {
    if (root != null) {
      root.stop();
      root = null;
    }
  }

  static SparkSession session(Map<String, String> settings) {
    if (root == null) {
      root =
          SparkSession.builder()
              .master("local[1]")
              .config("spark.ui.enabled", false)
              .config("spark.sql.codegen.wholeStage", false)
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.sql.session.timeZone", "UTC")
              .config("spark.sql.datetime.java8API.enabled", true)
              .getOrCreate();
    }
    SparkSession session = root.newSession();
    settings.forEach(session.conf()::set);
    return session;
  }

  /** Writes a frame of one partition with Spark's own writer, and returns the file. */
  static Path write(Dataset<Row> frame, Path directory) throws IOException {
    frame.write().parquet(directory.toString());
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).findAny().orElseThrow();
    }
  }

  static void assertSameTypes(SourceSchema schema, Dataset<Row> expected) {
    assertThat(new ColumnType.Struct(schema.columns()).toString())
        .isEqualTo(expected.schema().catalogString());
  }

  static List<List<Object>> rows(Dataset<Row> frame) {
    return frame.collectAsList().stream().map(row -> plainList(row.toSeq())).toList();
  }

  private static List<Object> plainList(scala.collection.Iterable<?> values) {
    return asJava(values.toSeq()).stream().map(Spark::plain).toList();
  }

  private static Object plain(Object value) {
    return switch (value) {
      case null -> null;
      case Byte _, Short _, Integer _ -> ((Number) value).longValue();
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case LocalDate date -> date.toEpochDay();
      case LocalDateTime time -> plain(time.toInstant(ZoneOffset.UTC));
      case Instant instant -> instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1_000;
      case Period period -> period.toTotalMonths();
      case Duration duration -> duration.toNanos() / 1_000;
      case Row row -> plain(row.toSeq());
      case scala.Tuple2<?, ?> entry -> Arrays.asList(plain(entry._1()), plain(entry._2()));
      case scala.collection.Map<?, ?> entries -> new HashSet<>(plainList(entries));
      case scala.collection.Iterable<?> values -> plainList(values);
      default -> value;
    };
  }
}
