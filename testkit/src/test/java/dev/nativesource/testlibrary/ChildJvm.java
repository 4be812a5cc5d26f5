package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Runs {@link ChildMain} in a JVM that is set up as the README says, but for what a test changes.
 */
public final class ChildJvm {
  private final ProcessBuilder process = new ProcessBuilder();
  private final List<String> classPath = new ArrayList<>(classPath());
  private final List<String> flags =
      new ArrayList<>(
          List.of(
              "--enable-native-access=ALL-UNNAMED",
              "--add-opens=java.base/java.nio=ALL-UNNAMED",
              "-Dsun.misc.unsafe.memory.access=allow",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC"));
  private Path java = Path.of(System.getProperty("java.home"), "bin", "java");

  public static List<String> classPath() {
    return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
  }

  /** Uses the {@code java} on {@code PATH}, and skips the test unless that is Java 17 to 21. */
  public static ChildJvm ofOldJavaOnPath(Path scratch) throws IOException {
    Optional<Path> java =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(directory -> Path.of(directory, "java"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(java.isPresent(), "there is no java on PATH");
    Process version = new ProcessBuilder(java.get().toString(), "-version").start();
    assumeTrue(
        new String(version.getErrorStream().readAllBytes(), UTF_8)
            .matches("(?s).*version \"(17|18|19|20|21)\\b.*"),
        "the java on PATH is not Java 17 to 21");

    var jvm = new ChildJvm().withoutOnClassPath("testkit/target/");
    jvm.java = java.get();
    Path source =
        Path.of(System.getProperty("repository.root"), "testkit/src/test/java")
            .resolve(ChildMain.class.getName().replace('.', '/') + ".java");
    String[] arguments = {
      "--release",
      "17",
      "-proc:none",
      "-cp",
      jvm.joinedClassPath(),
      "-d",
      scratch.toString(),
      source.toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    jvm.classPath.add(scratch.toString());
    return jvm;
  }

  public ChildJvm withFlag(String flag) {
    flags.add(flag);
    return this;
  }

  public ChildJvm withoutFlag(String prefix) {
    assertThat(flags.removeIf(flag -> flag.startsWith(prefix))).as(prefix).isTrue();
    return this;
  }

  public ChildJvm withClassPath(List<String> entries) {
    classPath.clear();
    classPath.addAll(entries);
    return this;
  }

  public ChildJvm withoutOnClassPath(String part) {
    assertThat(classPath.removeIf(entry -> entry.contains(part))).as(part).isTrue();
    return this;
  }

  public ChildJvm withPath(String path) {
    return withVariable("PATH", path);
  }

  public ChildJvm withVariable(String name, String value) {
    process.environment().put(name, value);
    return this;
  }

  public ChildJvm in(Path directory) {
    process.directory(directory.toFile());
    return this;
  }

  /** Returns what the program printed, once it has exited by itself and without a crash. */
  public String run(List<String> arguments) throws IOException {
    return run(ChildMain.class, arguments);
  }

  /** Like {@link #run(List)}, for another program. */
  public String run(Class<?> program, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(java.toString(), "-cp", joinedClassPath()));
    command.addAll(flags);
    command.add(program.getName());
    command.addAll(arguments);
    Process child = process.command(command).start();
    try {
      var errors = CompletableFuture.supplyAsync(() -> child.errorReader().lines().toList());
      int status = child.onExit().orTimeout(100, TimeUnit.SECONDS).join().exitValue();
      String output = new String(child.getInputStream().readAllBytes(), UTF_8).strip();
      assertThat(status).as("%s%n%s", output, errors.join()).isZero();
      return output;
    } finally {
      child.destroyForcibly();
    }
  }

  private String joinedClassPath() {
    return String.join(File.pathSeparator, classPath);
  }
}
