package dev.nativesource.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Watches and signals the workers that this JVM has started. */
final class Workers {
  private Workers() {}

  static Set<ProcessHandle> running() {
    return ProcessHandle.current().children().collect(Collectors.toSet());
  }

  static void signal(ProcessHandle worker, String name) throws Exception {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + worker.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }

  /** Returns once the host has freed all that it had for them. */
  static void killAll() throws Exception {
    running().forEach(ProcessHandle::destroyForcibly);
    await(
        () ->
            running().isEmpty()
                && Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("nativesource-worker")));
  }

  /** Returns what a process's descriptors lead to. */
  static List<String> descriptors(ProcessHandle process) throws IOException {
    try (Stream<Path> links = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
      return links.flatMap(Workers::target).toList();
    }
  }

  private static Stream<String> target(Path link) {
    try {
      return Stream.of(Files.readSymbolicLink(link).toString());
    } catch (IOException closedMeanwhile) {
      return Stream.empty();
    }
  }

  /** The test's timeout ends a wait that is vain. */
  static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(5);
    }
  }

  static AbstractThrowableAssert<?, ?> assertFails(
      ErrorCode code, ThrowingCallable action, String... words) {
    return assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            NativeSourceException.class,
            failure -> assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code))
        .hasMessageContainingAll(words);
  }
}
