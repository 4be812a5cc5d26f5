package dev.nativesource.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.Commands;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A library that gives its secret away is found out, and the report does not repeat the secret. */
class LeaksTest {
  private static final String PASSWORD = "open sesame";

  @TempDir Path directory;

  private static Map<String, String> withPassword(Map<String, String> options) {
    return Runs.with(
        Runs.with(options, "password", PASSWORD), "on.open_source", Commands.replySecretPassword());
  }

  @Test
  void inTheLogOfAnOpen() throws IOException {
    String script = Commands.log(4, "using " + PASSWORD) + " " + Commands.replySecretPassword();
    Map<String, String> options =
        Runs.with(withPassword(Runs.lines(directory, "none")), "on.open_source", script);

    assertThat(Runs.onlyFailure(Runs.here(Check.SECRETS, options, null), Check.SECRETS).detail())
        .isEqualTo("the value of the secret option password is in its log");
  }

  /** The test library keeps all its options in its states. */
  @Test
  void inTheStateOfAWriter() {
    Report report =
        Runs.here(Check.APPEND, Map.of(), withPassword(Runs.scratch(directory, "none")));

    assertThat(Runs.onlyFailure(report, Check.APPEND).detail())
        .endsWith("the value of the secret option password is in the state of its writer");
  }

  @Test
  void theLastOutputOfACrashIsShownWithoutIt() throws IOException {
    String script = "print " + Commands.text("denied: " + PASSWORD + "\n") + " abort";
    Map<String, String> options =
        Runs.with(withPassword(Runs.lines(directory, "none")), "on.plan_partitions", script);

    Report report = Runs.inWorker(options).only(Check.BATCHES).run();

    assertThat(Runs.onlyFailure(report, Check.BATCHES).detail()).contains("denied: <password>");
    assertThat(report.toString()).doesNotContain(PASSWORD);
  }
}
