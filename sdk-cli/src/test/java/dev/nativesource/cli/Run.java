package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The outcome of running the command in this JVM. */
record Run(int status, String out, String err) {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));

  static Run of(Object... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int status =
        Main.run(out, err, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Returns the output of a run that must have succeeded in silence. */
  List<String> lines() {
    assertThat(err).isEmpty();
    assertThat(status).isZero();
    return out.lines().toList();
  }

  /** Returns the message of a run that must have failed with one line and no output. */
  String error() {
    assertThat(status).isEqualTo(1);
    assertThat(out).isEmpty();
    assertThat(err).startsWith("nativesource: ").hasLineCount(1);
    return err.strip();
  }
}
