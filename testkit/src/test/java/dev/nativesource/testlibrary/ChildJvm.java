package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs {@link ChildMain} in a JVM that is set up as the README says, but for what a test changes.
 */
public final class ChildJvm {
  private final ProcessBuilder process = new ProcessBuilder();
  private final List<String> classPath = new ArrayList<>(classPath());
  private final List<String> flags =
      new ArrayList<>(
          List.of(
              "--add-opens=java.base/java.nio=ALL-UNNAMED",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC"));
  private Path java = Path.of(System.getProperty("java.home"), "bin", "java");

  public static List<String> classPath() {
    return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
  }

  /** Uses the Java of exactly this version, and fails if none is installed. */
  public ChildJvm onJava(int version) {
    java = Javas.home(version).resolve("bin/java");
    return this;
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
