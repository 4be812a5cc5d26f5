package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.INVALID_LIBRARY;
import static dev.nativesource.error.ErrorCode.LIBRARY_NOT_FOUND;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding and loading libraries. */
class LoadingTest extends BoundaryTest {
  @TempDir Path directory;

  private Path install(Path library, String subdirectory, String name) throws IOException {
    Path parent = Files.createDirectories(directory.resolve(subdirectory));
    return Files.copy(library, parent.resolve(System.mapLibraryName("spark_datasource_" + name)));
  }

  private static void assertInvalid(Path library, String... words) {
    assertFails(
            INVALID_LIBRARY,
            () -> NativeSource.open("any", Map.of(), TestLibrary.discovery(library)),
            words)
        .hasMessageContaining(library.getFileName().toString());
  }

  @Test
  void theFirstDirectoryWithTheNameWins() throws IOException {
    Path first = install(TestLibrary.file("-DBUILD_TAG=1"), "first", TestLibrary.NAME);
    Path shadowed = install(TestLibrary.file(), "second", TestLibrary.NAME);
    Path other = install(TestLibrary.file(), "second", "other");
    Files.createFile(directory.resolve("second/libunrelated.so"));
    Discovery discovery =
        Discovery.standard()
            .withDirectories(
                List.of(directory.resolve("absent"), first.getParent(), shadowed.getParent()));

    assertThat(discovery.list())
        .containsSubsequence(
            new SourceLibrary("other", other, SourceLibrary.Form.LIBRARY),
            new SourceLibrary(TestLibrary.NAME, first, SourceLibrary.Form.LIBRARY))
        .noneMatch(found -> found.file().equals(shadowed));
    assertThat(script().in(discovery).ledger().count("build_tag")).isOne();
    try (var source = NativeSource.open("OtHeR", Map.of(), discovery)) {
      assertThat(source.name()).isEqualTo("other");
    }
    assertFails(
        LIBRARY_NOT_FOUND,
        () -> NativeSource.open("missing", Map.of(), discovery),
        System.mapLibraryName("spark_datasource_missing"),
        first.getParent().toString(),
        "other");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "../x", "a.b", "a b", "é", "a\0", "a\n"})
  void aNameCannotBeAPath(String name) {
    assertFails(LIBRARY_NOT_FOUND, () -> NativeSource.open(name, Map.of()), "letters, digits");
  }

  @Test
  void aMissingFileIsNamed() {
    Discovery discovery = Discovery.ofLibrary(directory.resolve("absent.so"));
    assertFails(
        LIBRARY_NOT_FOUND, () -> NativeSource.open("any", Map.of(), discovery), "absent.so");
  }

  @Test
  void anotherInterfaceIsRefusedByName() {
    assertInvalid(TestLibrary.file("-DABI_VERSION=2", "-DNO_STREAM"), "ABI version 1", "found 2");
    assertInvalid(TestLibrary.file("-DONLY_INIT"), "spark_ds_init", "Rebuild");
    assertInvalid(TestLibrary.file("-DNO_STREAM"), "does not export spark_ds_stream");
  }

  private Path compile(String name, String code, String... flags) throws IOException {
    Path source = Files.writeString(directory.resolve(name + ".c"), code);
    Path library = directory.resolve(System.mapLibraryName(name));
    TestLibrary.compile(
        library, Stream.concat(Stream.of(source.toString()), Stream.of(flags)).toList());
    return library;
  }

  @Test
  void aFileThatIsNoDataSourceIsRefused() throws IOException {
    assertInvalid(compile("plain", "int answer;"), "does not export spark_ds_abi_version");
    assertInvalid(
        Files.writeString(directory.resolve("text.so"), "words ".repeat(99)), "cannot load");
    assertInvalid(Files.createFile(directory.resolve("empty.so")), "cannot load");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aLibraryThatWasCutShortIsRefused() throws IOException {
    byte[] whole = Files.readAllBytes(TestLibrary.file());
    for (int length : new int[] {100, 5000, whole.length / 2, whole.length - 1}) {
      assertInvalid(
          Files.write(directory.resolve(length + ".so"), Arrays.copyOf(whole, length)),
          "cut short");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anotherArchitectureIsNamed() throws IOException {
    byte[] elf = Files.readAllBytes(TestLibrary.file());
    int machine = 18;
    elf[machine] = (byte) (elf[machine] == 62 ? 183 : 62);
    assertInvalid(
        Files.write(directory.resolve("foreign.so"), elf), "x86_64", "aarch64", "Use a build");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aMissingDependencyOrSymbolIsNamedAndCanBeSuppliedLater() throws IOException {
    String user = "int version(void); int spark_ds_abi_version(void) { return version(); }";
    assertInvalid(compile("unbound", user), "undefined symbol: version");

    Path dependency = compile("helper", "int version(void) { return 7; }");
    Path library = compile("user", user, "-L" + directory, "-lhelper", "-Wl,-rpath," + directory);
    Path hidden = Files.move(dependency, directory.resolve("hidden"));
    assertInvalid(library, "libhelper.so", "LD_LIBRARY_PATH");
    Files.move(hidden, dependency);
    assertInvalid(library, "found 7");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aNoexecDirectoryIsNamed() throws IOException {
    Path shared = Path.of("/dev/shm");
    assumeTrue(
        Files.isWritable(shared)
            && Files.readAllLines(Path.of("/proc/mounts")).stream()
                .anyMatch(mount -> mount.contains(" /dev/shm ") && mount.contains("noexec")),
        "/dev/shm is not a noexec mount");
    Path library = Files.createTempFile(shared, "nativesource", ".so");
    try {
      assertInvalid(Files.write(library, Files.readAllBytes(TestLibrary.file())), "noexec");
    } finally {
      Files.delete(library);
    }
  }

  @Test
  void twoLibrariesKeepTheirOwnSymbols() {
    Script first = ids().in(TestLibrary.discovery("-DBUILD_TAG=1")).stream(idBatch(1, 2));
    Script second = ids().stream(idBatch(2, 3));
    assertThat(rows(first)).containsExactly(listOf(1));
    assertThat(rows(second)).containsExactly(listOf(2));
    assertThat(first.ledger().count("build_tag")).isOne();
    assertThat(second.ledger().count("build_tag")).isZero();
  }

  @Test
  void anotherBuildAtALoadedPathIsRefused() throws IOException {
    Path library = install(TestLibrary.file(), "lib", TestLibrary.NAME);
    NativeSource.open("any", Map.of(), TestLibrary.discovery(library)).close();
    Files.delete(library);
    install(TestLibrary.file("-DBUILD_TAG=1"), "lib", TestLibrary.NAME);
    assertInvalid(library, "has changed", "Restart");
    Files.delete(library);
    install(TestLibrary.file(), "lib", TestLibrary.NAME);
    NativeSource.open("any", Map.of(), TestLibrary.discovery(library)).close();
  }

  /** Runs in a second copy of the SDK. It takes and returns only the JDK's types. */
  public static final class OtherCopy implements Function<Map<String, String>, List<Object>> {
    @Override
    public List<Object> apply(Map<String, String> options) {
      try (var allocator = new RootAllocator();
          var source = NativeSource.open(TestLibrary.NAME, options, TestLibrary.discovery())) {
        return firstColumn(source.scan().read(allocator));
      }
    }
  }

  @Test
  @Tag(TestLibrary.IN_PROCESS)
  void twoCopiesOfTheSdkShareOneLibraryButNotTheirTasks() throws Exception {
    Script script = ids().stream(idBatch(0, 2));
    assertThat(firsts(open(script).scan())).isEqualTo(idRange(0, 2));
    long ended = taskIds(script).get(0);
    script.on("read", "ask_interrupted " + ended);

    try (var loader = new SecondSdkLoader()) {
      @SuppressWarnings("unchecked") // OtherCopy implements this.
      var copy =
          (Function<Map<String, String>, List<Object>>)
              loader.loadClass(OtherCopy.class.getName()).getConstructor().newInstance();
      assertThat(copy).isNotInstanceOf(OtherCopy.class);
      assertThat(copy.apply(script.options())).isEqualTo(idRange(0, 2));
    }
    assertThat(firsts(open(script).scan())).isEqualTo(idRange(0, 2));
    assertThat(taskIds(script)).hasSize(3).doesNotHaveDuplicates();
    assertThat(script.ledger().details("interrupted"))
        .containsExactly(new byte[] {0}, new byte[] {1});
  }

  private static List<Long> taskIds(Script script) {
    return script.ledger().requests("open_partition", Messages.TaskContext.parser()).stream()
        .map(Messages.TaskContext::getTaskAttemptId)
        .toList();
  }

  /** Defines the project's classes again, and shares its dependencies. */
  private static final class SecondSdkLoader extends URLClassLoader {
    SecondSdkLoader() throws IOException {
      super(new URL[0], LoadingTest.class.getClassLoader());
      for (String entry : ChildJvm.classPath()) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("dev.nativesource.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }
}
