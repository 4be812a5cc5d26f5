package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Finds the other Javas that tests run on. */
public final class Javas {
  private Javas() {}

  /** Returns the home of exactly this version. The test fails if none is installed. */
  public static Path home(int version) {
    Path script = Path.of(System.getProperty("repository.root"), "scripts/find-java");
    try {
      Process search =
          new ProcessBuilder(script.toString(), "--exactly", String.valueOf(version))
              .redirectErrorStream(true)
              .start();
      String output = new String(search.getInputStream().readAllBytes(), UTF_8).strip();
      assertThat(search.onExit().join().exitValue()).as(output).isZero();
      return Path.of(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
