package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The command in a JVM of its own. Closing it sends SIGKILL. */
record Child(Process process) implements AutoCloseable {
  static Child start(Object... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dnativesource.samples=" + System.getProperty("nativesource.samples"),
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    return new Child(new ProcessBuilder(command).redirectErrorStream(true).start());
  }

  /** Waits for a condition, and fails if the process ends first. */
  void await(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!condition.call()) {
      assertThat(process.isAlive()).as(() -> "alive, but it said " + output()).isTrue();
      assertThat(System.nanoTime()).as("the time").isLessThan(deadline);
      Thread.sleep(1);
    }
  }

  String output() {
    return process.inputReader(UTF_8).lines().collect(joining("\n"));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
