package dev.nativesource.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the scripts of src/test/python. */
final class Pyarrow {
  private Pyarrow() {}

  /** Returns the lines that the script prints, and fails if the script does. */
  static List<String> run(String script, List<?> arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Samples.ROOT.resolve("build/pyarrow/venv/bin/python").toString());
    command.add(Samples.ROOT.resolve("sources/tests/src/test/python").resolve(script).toString());
    arguments.forEach(argument -> command.add(argument.toString()));
    // Arrow warns there about processors and page sizes that it does not know.
    Path errors = Files.createTempFile("pyarrow", ".txt");
    try {
      Process python = new ProcessBuilder(command).redirectError(errors.toFile()).start();
      String output = new String(python.getInputStream().readAllBytes(), UTF_8);
      assertThat(python.waitFor()).as(Files.readString(errors)).isZero();
      return output.lines().toList();
    } finally {
      Files.delete(errors);
    }
  }
}
