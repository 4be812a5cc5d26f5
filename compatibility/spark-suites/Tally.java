import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.scalatest.Reporter;
import org.scalatest.events.Event;
import org.scalatest.events.RunCompleted;
import org.scalatest.events.RunStarting;
import org.scalatest.events.SuiteAborted;
import org.scalatest.events.SuiteCompleted;
import org.scalatest.events.TestCanceled;
import org.scalatest.events.TestFailed;
import org.scalatest.events.TestIgnored;
import org.scalatest.events.TestSucceeded;
import scala.jdk.javaapi.CollectionConverters;

/** Prints, for each suite, how its tests ended and how much of its work the library did. */
public final class Tally implements Reporter {
  private enum Count {
    PASSED,
    FAILED,
    SKIPPED,
    NATIVE_READS,
    LEFT_TO_SPARK,
    NATIVE_WRITES
  }

  private static final String UNEXPECTED = "  UNEXPECTED: ";
  private static final Map<Count, Long> SUITE = new EnumMap<>(Count.class);
  private static final Map<Count, Long> ALL = new EnumMap<>(Count.class);

  @Override
  public void apply(Event event) {
    if (event instanceof RunStarting) {
      printRow(
          "suite", "passed", "failed", "skipped", "native reads", "handed over", "native writes");
    } else if (event instanceof TestSucceeded) {
      add(Count.PASSED, 1);
    } else if (event instanceof TestIgnored || event instanceof TestCanceled) {
      add(Count.SKIPPED, 1);
    } else if (event instanceof TestFailed failed) {
      add(Count.FAILED, 1);
      System.out.println((isExpected(failed) ? "  expected: " : UNEXPECTED) + failed.testName());
    } else if (event instanceof SuiteAborted aborted) {
      add(Count.FAILED, 1);
      System.out.println(UNEXPECTED + "the suite was aborted");
      print(aborted.suiteName(), SUITE);
    } else if (event instanceof SuiteCompleted completed) {
      print(completed.suiteName(), SUITE);
    } else if (event instanceof RunCompleted) {
      print("all", ALL);
    }
  }

  private static boolean isExpected(TestFailed failed) {
    try (Stream<String> lines = Files.lines(Path.of(System.getProperty("expected.failures")))) {
      return lines
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .anyMatch(start -> failed.testName().matches(start + ".*"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized void add(Count count, long amount) {
    SUITE.merge(count, amount, Long::sum);
    ALL.merge(count, amount, Long::sum);
  }

  private static synchronized void print(String name, Map<Count, Long> counts) {
    Stream<Long> numbers = Stream.of(Count.values()).map(count -> counts.getOrDefault(count, 0L));
    printRow(Stream.concat(Stream.of(name), numbers).toArray());
    counts.clear();
  }

  private static void printRow(Object... cells) {
    System.out.printf("%-42s %7s %7s %7s %13s %13s %13s%n", cells);
  }

  /**
   * Counts the ranges of files that the library read or gave up, and the tasks that it wrote for.
   */
  public static final class Tasks extends SparkListener {
    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
      for (AccumulableInfo metric : CollectionConverters.asJava(end.taskInfo().accumulables())) {
        if (metric.name().isDefined()
            && metric.update().isDefined()
            && metric.update().get() instanceof Long amount
            && amount > 0) {
          String name = metric.name().get();
          if (name.equals("native_parquet: file ranges")) {
            add(Count.NATIVE_READS, amount);
          } else if (name.equals("native_parquet: file ranges left to Spark")) {
            add(Count.NATIVE_READS, -amount);
            add(Count.LEFT_TO_SPARK, amount);
          } else if (name.equals("native_parquet: row groups written")) {
            add(Count.NATIVE_WRITES, 1);
          }
        }
      }
    }
  }
}
