package dev.nativesource.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.internal.check.host.Trace;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.run.Schedule;
import dev.nativesource.internal.check.suite.LocalCheckRunner;
import dev.nativesource.internal.check.suite.Target;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Runs the checker on the C test library. */
final class Runs {
  /** Nulls, NaN, both zeros, an infinity, equal rows, and text of one to four bytes a character. */
  private static final String LINES =
      """
      0 1.5 apple
      1 -0.0 zebra
      2 nan éclair
      3 null null
      4 0.0 mango
      5 -7.25 😀
      6 inf kiwi
      7 2.5 null
      8 null fig
      9 1e300 Fig
      10 3 plum
      10 3 plum
      12 4 pear
      13 -1 quince
      """;

  private static final Trace.Listener DEAF =
      new Trace.Listener() {
        @Override
        public void request(String text, Request scan) {}

        @Override
        public void enter(String call) {}

        @Override
        public void leave() {}
      };

  private Runs() {}

  /** Returns the options of the working source, with one fault. */
  static Map<String, String> lines(Path directory, String fault) throws IOException {
    Path file = Files.writeString(directory.resolve("lines"), LINES);
    return Map.of("fault", fault, "path", file.toString(), "ledger", UUID.randomUUID().toString());
  }

  static Map<String, String> scratch(Path directory, String fault) {
    return Map.of("fault", fault, "path", directory.resolve("scratch").toString());
  }

  static Map<String, String> with(Map<String, String> options, String key, String value) {
    var more = new HashMap<>(options);
    more.put(key, value);
    return more;
  }

  static Conformance inWorker(Map<String, String> options, String... flags) {
    return Conformance.of(TestLibrary.NAME, options, TestLibrary.discovery(flags));
  }

  /** Runs one check and its basis in this JVM, which saves a worker where nothing crashes. */
  static Report here(
      Check check, Map<String, String> options, Map<String, String> scratch, String... flags) {
    SourceLibrary library = TestLibrary.discovery(flags).require(TestLibrary.NAME);
    var target =
        new Target(library, Path.of(""), options, null, scratch, Conformance.DEFAULT_SAMPLE_ROWS);
    return here(target, Set.of(check));
  }

  static Report here(Target target, Set<Check> checks) {
    return new Schedule(() -> new LocalCheckRunner(target, DEAF)).run(checks, result -> {});
  }

  /** Returns the failure of a check, which must be the only one. */
  static Result onlyFailure(Report report, Check check) {
    assertThat(report.withStatus(Result.Status.FAILED))
        .as("%s", report)
        .extracting(Result::check)
        .containsExactly(check);
    return resultOf(report, check);
  }

  static Result resultOf(Report report, Check check) {
    return report.results().stream()
        .filter(result -> result.check() == check)
        .findFirst()
        .orElseThrow();
  }

  static void assertPasses(Report report, Check... checks) {
    report.assertPassed();
    assertThat(report.withStatus(Result.Status.PASSED))
        .as("%s", report)
        .extracting(Result::check)
        .contains(checks);
  }
}
