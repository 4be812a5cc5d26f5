package dev.nativesource.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A running command. Closing it ends it, with all that it has started. */
record Program(Process process, Path log) implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));
  static final String VERSION = System.getProperty("nativesource.version");

  /** Starts a command. An argument that is a list stands for its elements. */
  static Program start(Path directory, Map<String, String> environment, Object... command)
      throws IOException {
    Path log = Files.createTempFile(directory, "output", ".log");
    var builder =
        new ProcessBuilder(
            Stream.of(command)
                .<Object>flatMap(
                    part -> part instanceof List<?> list ? list.stream() : Stream.of(part))
                .map(String::valueOf)
                .toList());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().putAll(environment);
    builder.directory(directory.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    return new Program(builder.start(), log);
  }

  /** Returns the output of a command that must succeed. */
  static String run(Path directory, Map<String, String> environment, Object... command)
      throws IOException, InterruptedException {
    try (Program program = start(directory, environment, command)) {
      assertThat(program.process.waitFor(8, TimeUnit.MINUTES)).as(program.output()).isTrue();
      assertThat(program.process.exitValue()).as(program.output()).isZero();
      return program.output();
    }
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
