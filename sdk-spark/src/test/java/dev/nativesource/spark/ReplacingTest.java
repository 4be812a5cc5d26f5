package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs queries with and without a stand-in, and counts who read their files. */
abstract class ReplacingTest extends FileTest {
  static final String REPLACE = "spark.sql.dataSource.native.replace";
  static final String REPLACED = "ReplacedScan by native_parquet";
  static final String UNREPLACED = "UnreplacedScan because ";

  /** The ranges of files in the tasks of replaced scans that succeeded. */
  record Ranges(long all, long leftToSpark) {}

  private final Map<String, Long> totals = new ConcurrentHashMap<>();

  private final SparkListener listener =
      new SparkListener() {
        @Override
        public void onTaskEnd(SparkListenerTaskEnd end) {
          for (AccumulableInfo metric : Sparks.list(end.taskInfo().accumulables())) {
            if (metric.name().exists(name -> name.contains(": "))
                && metric.update().exists(Long.class::isInstance)) {
              String name = metric.name().get().replaceFirst(".*: ", "");
              totals.merge(name, (Long) metric.update().get(), Long::sum);
            }
          }
        }
      };

  String entry = "parquet=native_parquet";

  @BeforeEach
  final void listen() {
    spark.sparkContext().addSparkListener(listener);
  }

  @AfterEach
  final void stopListening() {
    spark.sparkContext().removeSparkListener(listener);
  }

  /** Returns the sum of a library's metric since it was last asked for. */
  long takeMetric(String description) {
    try {
      awaitListeners();
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    }
    Long total = totals.remove(description);
    return total == null ? 0 : total;
  }

  Ranges takeRanges() {
    return new Ranges(takeMetric("file ranges"), takeMetric("file ranges left to Spark"));
  }

  <T> T replaced(Supplier<T> work) {
    spark.conf().set(REPLACE, entry);
    try {
      return work.get();
    } finally {
      spark.conf().unset(REPLACE);
    }
  }

  /** Checks that a query gives Spark's rows, and returns its plan after it has run. */
  String assertAsSpark(Supplier<Dataset<Row>> query) {
    List<String> expected = texts(query.get());
    return replaced(
        () -> {
          Dataset<Row> rows = query.get();
          assertThat(texts(rows)).isNotEmpty().isEqualTo(expected);
          return plan(rows);
        });
  }

  /** Checks too that the library read every file. */
  String assertNative(Supplier<Dataset<Row>> query) {
    String plan = assertAsSpark(query);
    assertThat(plan).contains(REPLACED).doesNotContain(UNREPLACED);
    Ranges ranges = takeRanges();
    assertThat(ranges.all()).isPositive();
    assertThat(ranges.leftToSpark()).isZero();
    return plan;
  }

  /** Returns what tells one failure from another: its conditions, and the class of its root. */
  static List<String> conditions(Throwable failure) {
    List<Throwable> causes = causes(failure);
    return Stream.concat(
            causes.stream()
                .filter(SparkThrowable.class::isInstance)
                .map(cause -> String.valueOf(Sparks.condition((SparkThrowable) cause))),
            Stream.of(last(causes).getClass().getName()))
        .toList();
  }
}
