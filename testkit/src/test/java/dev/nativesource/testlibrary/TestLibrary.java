package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Compiles the library in {@code testkit/test_library}, once for each set of flags. */
public final class TestLibrary {
  public static final String NAME = "test_library";
  public static final String FILE_NAME = System.mapLibraryName("spark_datasource_" + NAME);

  /** Whether sdk-worker is running the tests. It leaves out those tagged {@link #IN_PROCESS}. */
  public static final boolean ISOLATED = Boolean.getBoolean("isolated");

  public static final String IN_PROCESS = "in-process";

  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  private static final Map<List<String>, Path> BUILDS = new ConcurrentHashMap<>();

  private TestLibrary() {}

  /** Returns the file of a build. It has a directory of its own. */
  public static Path file(String... flags) {
    return BUILDS.computeIfAbsent(List.of(flags), TestLibrary::build);
  }

  public static Discovery discovery(String... flags) {
    return discovery(file(flags));
  }

  /**
   * Finds a library in this process, or in a worker when sdk-worker runs the tests. That is one
   * worker, because a ledger belongs to its process.
   */
  public static Discovery discovery(Path library) {
    Discovery discovery = Discovery.ofLibrary(library);
    return ISOLATED ? discovery.withIsolation(Isolation.inWorker().withOneWorker()) : discovery;
  }

  /** Compiles a shared library. */
  public static void compile(Path library, List<String> arguments) throws IOException {
    var command = new ArrayList<>(List.of("cc", "-shared", "-fPIC", "-o", library.toString()));
    command.addAll(arguments);
    Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertThat(compiler.onExit().join().exitValue()).as(output).isZero();
  }

  /** Compiles the test library into a file. */
  public static void compileWith(Path library, List<String> flags) throws IOException {
    var arguments = new ArrayList<>(List.of("-pthread", "-I" + ROOT.resolve("include")));
    sources().stream().map(Path::toString).filter(f -> f.endsWith(".c")).forEach(arguments::add);
    arguments.addAll(flags);
    compile(library, arguments);
  }

  private static Path build(List<String> flags) {
    try {
      var checksum = new CRC32();
      checksum.update(flags.toString().getBytes(UTF_8));
      checksum.update(Files.readAllBytes(ROOT.resolve("include/spark_datasource.h")));
      checksum.update(Files.readAllBytes(ROOT.resolve("include/nativesource_files.h")));
      for (Path source : sources()) {
        checksum.update(Files.readAllBytes(source));
      }
      Path directory = ROOT.resolve("build/test-library/" + checksum.getValue());
      Path library = directory.toAbsolutePath().resolve(FILE_NAME);
      if (!Files.exists(library)) {
        Path partial = Files.createTempFile(Files.createDirectories(directory), "partial", null);
        compileWith(partial, flags);
        Files.move(partial, library, StandardCopyOption.ATOMIC_MOVE);
      }
      return library;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("testkit/" + NAME))) {
      return files.filter(file -> file.toString().matches(".*\\.[ch]")).sorted().toList();
    }
  }
}
