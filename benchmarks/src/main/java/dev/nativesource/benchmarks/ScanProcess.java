package dev.nativesource.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Another process that scans lineitem when it is asked to, and times itself. */
final class ScanProcess implements Callable<Race.Lap>, AutoCloseable {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Path JAVA_17_CLASSES = Workspace.BUILT.resolve("java-17");

  private final Process process;

  private ScanProcess(String... command) throws IOException {
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** Starts the native program. */
  static ScanProcess ofDrain(int threads) throws IOException {
    return new ScanProcess(
        Workspace.RUST.resolve("drain").toString(),
        Workspace.SAMPLES.require("native_parquet").file().toString(),
        "native_parquet",
        "" + threads,
        "path=" + Workspace.LINEITEM);
  }

  /** This module is compiled for a later Java, so {@link #ofJava} needs classes of its own. */
  static void compileForJava17() {
    Path sources = Workspace.ROOT.resolve("benchmarks/src/main/java/dev/nativesource/benchmarks");
    String[] arguments =
        Stream.concat(
                Stream.of(
                    "--release",
                    "17",
                    "-proc:none",
                    "-cp",
                    CLASS_PATH,
                    "-d",
                    JAVA_17_CLASSES.toString()),
                Stream.of(ScanMain.class, Checksums.class, Workspace.class)
                    .map(type -> sources.resolve(type.getSimpleName() + ".java").toString()))
            .toArray(String[]::new);
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) {
      throw new IllegalStateException("ScanMain does not compile as Java 17");
    }
  }

  /** Starts {@link ScanMain} on exactly this version of Java. */
  static ScanProcess ofJava(int version) throws IOException {
    String script = Workspace.ROOT.resolve("scripts/find-java").toString();
    String home;
    try (var search = new ScanProcess(script, "--exactly", "" + version)) {
      home = search.readLine();
    }
    return new ScanProcess(
        Path.of(home, "bin", "java").toString(),
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-Drepository.root=" + Workspace.ROOT,
        "-cp",
        JAVA_17_CLASSES + File.pathSeparator + CLASS_PATH,
        ScanMain.class.getName());
  }

  @Override
  public Race.Lap call() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    List<Long> reply = Stream.of(readLine().split(" ", -1)).map(Long::valueOf).toList();
    return new Race.Lap(reply.getFirst(), reply.subList(1, 3));
  }

  private String readLine() throws IOException {
    String line = process.inputReader(UTF_8).readLine();
    if (line == null) {
      throw new IOException("Process " + process.pid() + " ended without an answer");
    }
    return line;
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }
}
