package dev.nativesource.boundary;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.log;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.Threads;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls from many Java threads, and logs from the library's own. */
class ThreadsTest extends BoundaryTest {
  private static List<String> libraryLogs() {
    return Logs.lines().stream()
        .filter(line -> line.contains(" dev.nativesource.library "))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "1, ERROR",
    "2, WARN",
    "3, INFO",
    "4, DEBUG",
    "5, TRACE",
    "0, INFO",
    "-1, INFO",
    "6, INFO"
  })
  void logsKeepTheirLevelAndTextOnAnyThread(int level, String name) {
    Logs.clear();
    open(script().on("open_source", log(level, "{} 語"), "on_thread", log(level, "%s")));
    assertThat(libraryLogs())
        .containsExactly(
            name + " dev.nativesource.library {} 語", name + " dev.nativesource.library %s");
  }

  @Test
  void noLogCallCanHarmTheRead() {
    Logs.clear();
    Script script =
        ids().stream(
                log(3, null),
                "log 3 xff",
                "on_thread",
                log(3, Logs.BREAKS_THE_LOGGER),
                idBatch(0, 1))
            .on("close", log(3, "closing"));
    assertThat(firsts(open(script).scan())).isEqualTo(listOf(0));
    assertThat(libraryLogs())
        .anyMatch(line -> line.endsWith("\ufffd"))
        .anyMatch(line -> line.endsWith("closing"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_source", "plan_partitions", "read", "get_schema"})
  void eachVirtualThreadGetsItsOwnErrorText(String step) throws Exception {
    List<Callable<Object>> callers = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      String text = "failure " + i;
      Script script = ids().on(step, log(5, "an upcall"), fail(text));
      callers.add(
          () -> {
            for (int round = 0; round < 10; round++) {
              assertThatThrownBy(
                      () -> {
                        try (NativeSource source = script.open()) {
                          rows(source.scan());
                        }
                      })
                  .hasMessageEndingWith(": " + text);
              Thread.sleep(1);
            }
            return null;
          });
    }
    runAll(callers);
  }

  @Test
  void callsOnOneHandleTakeTurns() throws Exception {
    Script script =
        ids().on("plan_partitions", "sleep 20").stream(
            ("sleep 2 " + idBatch(0, 1) + " ").repeat(8));
    NativeSource source = open(script);
    runAll(Collections.nCopies(8, source::schema));
    try (Reader reader = source.scan().reader()) {
      assertThat(runAll(Collections.nCopies(8, reader::planPartitions)))
          .containsOnly(reader.planPartitions());
    }
    assertThat(script.ledger().steps()).containsOnlyOnce("infer_schema", "plan_partitions");
    try (ArrowReader batches = source.scan().read(allocator)) {
      assertThat(runAll(Collections.nCopies(9, batches::loadNextBatch))).containsOnlyOnce(false);
    }
  }

  @Test
  void oneScanServesManyThreadsAtOnce() throws Exception {
    Scan scan =
        open(ids().stream("await_streams 2", idBatch(0, 9))).scan().where(column("id").lessThan(5));
    try (Threads threads = Threads.fixed(4)) {
      for (Future<List<Object>> read :
          threads.invokeAll(Collections.<Callable<List<Object>>>nCopies(16, () -> firsts(scan)))) {
        assertThat(read.get()).isEqualTo(idRange(0, 5));
      }
    }
  }

  private static List<Object> runAll(List<Callable<Object>> callers) throws Exception {
    List<Object> results = new ArrayList<>();
    try (Threads threads = Threads.virtualThreadPerTask()) {
      for (Future<Object> result : threads.invokeAll(callers)) {
        results.add(result.get());
      }
    }
    return results;
  }
}
