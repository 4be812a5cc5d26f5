package dev.nativesource.spark;

import dev.nativesource.schema.StoredAs;
import dev.nativesource.spark.metric.SparkMetric;
import dev.nativesource.testlibrary.ReferenceSource;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;

/** Tables of the source reference, which takes every pushdown unless it is told otherwise. */
abstract class ReferenceTest extends SparkTest {
  static final String NOTHING =
      "filters,columns,limit,fields,aggregates,top_n,runtime_filters,attributes";

  public record Point(@Nullable Integer x, @Nullable String label) {}

  public record Edge(
      long id,
      @Nullable Integer k,
      @Nullable String s,
      @Nullable Long big,
      @Nullable Short small,
      @Nullable Double d,
      @StoredAs("decimal(4,2)") @Nullable BigDecimal price,
      @StoredAs("decimal(20,2)") @Nullable BigDecimal total,
      @Nullable LocalDate day,
      @Nullable Point p,
      @Nullable List<Point> path) {}

  /** A finished adaptive plan hides its scans in stages. */
  @BeforeEach
  final void planAtOnce() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
  }

  @SafeVarargs
  static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Writes a table of edge values, with so many rows in each partition. */
  Path write(String name, Random random, int partitions, int rows) throws IOException {
    long[] id = {0};
    Path file = directory.resolve(name + ".arrow");
    ReferenceSource.write(
        file,
        Edge.class,
        Stream.generate(() -> Stream.generate(() -> edge(id[0]++, random)).limit(rows).toList())
            .limit(partitions)
            .toList());
    return file;
  }

  /** The sums of its numbers are the same in any order, and so is whether they overflow. */
  private static Edge edge(long id, Random random) {
    return new Edge(
        id,
        pick(random, null, 0, 1, 2),
        pick(random, null, "", "a", "A", "é", "\uFFFD", "😀"),
        pick(random, null, 0L, 7L, 1L << 62, Long.MAX_VALUE),
        pick(random, null, Short.MIN_VALUE, (short) 3, Short.MAX_VALUE),
        pick(random, null, 0.0, 1.5, -2.25, 8.0, 0.5, Double.NaN, Double.NEGATIVE_INFINITY),
        pick(random, null, new BigDecimal("99.99"), new BigDecimal("-99.99"), BigDecimal.ONE),
        pick(random, null, new BigDecimal("999999999999999999.99"), new BigDecimal("-0.01")),
        pick(random, null, LocalDate.of(1969, 12, 31), LocalDate.of(2030, 1, 1)),
        pick(random, null, point(random), point(random)),
        pick(random, null, List.of(), List.of(point(random), point(random))));
  }

  private static Point point(Random random) {
    return new Point(pick(random, null, -1, 5), pick(random, null, "up", "down"));
  }

  /** Takes the further options as keys and values in turn. */
  void view(String name, Path file, String... options) {
    var reader = spark.read().format(ReferenceSource.NAME);
    for (int i = 0; i < options.length; i += 2) {
      reader.option(options[i], options[i + 1]);
    }
    reader.load(file.toString()).createOrReplaceTempView(name);
  }

  static List<String> sorted(Dataset<Row> query) {
    return query.collectAsList().stream().map(Row::toString).sorted().toList();
  }

  static String plan(Dataset<Row> query) {
    return query.queryExecution().executedPlan().toString();
  }

  static List<BatchScanExec> scans(Dataset<Row> query) {
    return Sparks.list(query.queryExecution().executedPlan().collectLeaves()).stream()
        .filter(BatchScanExec.class::isInstance)
        .map(BatchScanExec.class::cast)
        .toList();
  }

  /** Returns how many rows the library sent to the first scan of a query that has run. */
  static long rowsSent(Dataset<Row> query) {
    return scans(query).get(0).metrics().apply(SparkMetric.key("rows_sent")).value();
  }
}
