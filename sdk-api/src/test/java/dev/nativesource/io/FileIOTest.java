package dev.nativesource.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.spi.FileSystemProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileIOTest {
  private static final String ODD = "a b+c%20%é?#[1].bin";
  private static final FileIO STANDARD = FileIO.standard();

  @TempDir Path directory;
  private final List<FileSystem> systems = new ArrayList<>();

  private record Store(FileIO io, String root) {}

  @AfterEach
  void closeFileSystems() throws IOException {
    for (FileSystem system : systems) {
      system.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"uri", "path", "windows", "open zip", "deflated", "stored", "memory"})
  void listsAndReads(String kind) throws IOException {
    byte[] small = random(100_000);
    byte[] large = random(5 << 20);
    String odd = kind.equals("windows") ? "a b%é" : ODD;
    Store store = store(kind, Map.of("t/" + odd, small, "t/d e/large", large, "t2", new byte[0]));
    FileIO io = store.io();
    String table = store.root() + "/t";

    assertThat(io.status(store.root())).contains(FileStatus.ofDirectory(store.root()));
    assertThat(io.status(table)).contains(FileStatus.ofDirectory(table));
    assertThat(io.status(table + "/none")).isEmpty();
    assertThat(io.list(table + "/none", true)).isEmpty();
    FileStatus first = io.status(table + "/" + odd).orElseThrow();
    FileStatus second = io.status(table + "/d e/large").orElseThrow();
    assertThat(first.size()).isEqualTo(small.length);
    assertThat(io.list(table, true)).containsExactlyInAnyOrder(first, second);
    assertThat(io.list(table + "/", false))
        .containsExactlyInAnyOrder(first, FileStatus.ofDirectory(table + "/d e"));

    for (var file : Map.of(first, small, second, large).entrySet()) {
      byte[] bytes = file.getValue();
      try (InputFile input = io.open(file.getKey())) {
        for (int start : new int[] {bytes.length - 70_000, 3, 0}) {
          assertThat(read(input, start, 70_000))
              .isEqualTo(Arrays.copyOfRange(bytes, start, start + 70_000));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"uri", "path", "open zip"})
  void aWriteAppearsWholeOrNotAtAll(String kind) throws IOException {
    Store store = store(kind, Map.of("t/old", "old".getBytes(UTF_8)));
    FileIO io = store.io();
    String table = store.root() + "/t";
    assertThat(io.hasAtomicCreate(table)).isTrue();
    assertThat(io.hasAtomicRename(table)).isFalse();

    OutputFile aborted = io.create(table + "/old");
    aborted.write(UTF_8.encode("lost"));
    assertThat(text(io, table + "/old")).isEqualTo("old");
    aborted.abort();
    assertThat(io.list(table, true)).extracting(FileStatus::size).containsExactly(3L);

    write(io, table + "/old", "newer");
    write(io, table + "/d/" + ODD, "deep");
    assertThat(text(io, table + "/old")).isEqualTo("newer");
    assertThatThrownBy(() -> io.rename(table + "/d/" + ODD, table + "/old"))
        .isInstanceOf(FileAlreadyExistsException.class);
    io.rename(table, store.root() + "/u/v");
    assertThat(io.status(table)).isEmpty();
    assertThat(text(io, store.root() + "/u/v/d/" + ODD)).isEqualTo("deep");
    io.delete(store.root() + "/u");
    io.delete(store.root() + "/u");
    assertThat(io.list(store.root(), true)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"path", "open zip"})
  void aFileThatChangesFailsItsReads(String kind) throws IOException {
    Store store = store(kind, Map.of("f", "old".getBytes(UTF_8)));
    try (InputFile input = store.io().open(store.io().status(store.root() + "/f").orElseThrow())) {
      write(store.io(), store.root() + "/f", "new");
      assertThatThrownBy(() -> read(input, 0, 3)).hasMessageContaining("has changed");
    }
  }

  @Test
  void otherBuffersAreOtherVersions() throws IOException {
    String location = FileIO.MEMORY_ROOT + "/f";
    ByteBuffer buffer = UTF_8.encode("..old").position(2);
    FileIO old = FileIO.of(Map.of("f", buffer));
    assertThat(text(old, location)).isEqualTo("old");
    assertThat(buffer.position()).isEqualTo(2);
    FileStatus listed = old.status(location).orElseThrow();
    assertThatThrownBy(() -> FileIO.of(Map.of("f", UTF_8.encode("new"))).open(listed))
        .hasMessageContaining("has changed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"deflated", "stored"})
  void aZipThatIsReplacedIsReadAnew(String kind) throws IOException {
    String location = store(kind, Map.of("f", "old".getBytes(UTF_8))).root() + "/f";
    Path zip = directory.resolve("a 100%.zip");
    FileTime time = Files.getLastModifiedTime(zip);
    FileStatus listed = STANDARD.status(location).orElseThrow();
    try (InputFile input = STANDARD.open(listed)) {
      Path other = directory.resolve("other.zip");
      zip(other, kind, Map.of("f", "new".getBytes(UTF_8))).close();
      Files.move(Files.setLastModifiedTime(other, time), zip, StandardCopyOption.REPLACE_EXISTING);
      assertThatThrownBy(() -> read(input, 0, 3)).hasMessageContaining("has changed");
    }
    assertThatThrownBy(() -> STANDARD.open(listed)).hasMessageContaining("has changed");
    assertThat(text(STANDARD, location)).isEqualTo("new");
    assertThat(text(STANDARD, "jar:" + zip.toUri() + "!/f")).isEqualTo("new");
  }

  @Test
  void aLargeEntryIsInflatedOnceAndNothingStaysOpen() throws Exception {
    String location = store("deflated", Map.of("f", new byte[5 << 20])).root() + "/f";
    awaitNoOpenFiles();
    FileStatus file = STANDARD.status(location).orElseThrow();
    try (InputFile first = STANDARD.open(file);
        InputFile second = STANDARD.open(file)) {
      assertThat(read(first, 9, 1)).isEqualTo(read(second, 8, 1));
      assertThat(openFiles()).hasSize(2);
    }
    awaitNoOpenFiles();
  }

  @Test
  void anInterruptLeavesTheCallersZipOpen() throws IOException {
    Path file = directory.resolve("a.zip");
    zip(file, "stored", Map.of("f", "text".getBytes(UTF_8))).close();
    Path root = keep(FileSystems.newFileSystem(file)).getPath("/");
    FileIO io = FileIO.of(root);
    Thread.currentThread().interrupt();
    try (InputFile input = io.open(io.status(FileIO.PATH_ROOT + "/f").orElseThrow())) {
      assertThat(read(input, 1, 3)).asString(UTF_8).isEqualTo("ext");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(Files.readString(root.resolve("f"))).isEqualTo("text");
  }

  @Test
  void aDamagedEntryIsRefused() throws IOException {
    String location = store("deflated", Map.of("f", random(1000))).root() + "/f";
    Path zip = directory.resolve("a 100%.zip");
    byte[] bytes = Files.readAllBytes(zip);
    bytes[500] ^= 1;
    Files.write(zip, bytes);
    assertThatThrownBy(() -> text(STANDARD, location)).hasMessageContaining("checksum");
  }

  @Test
  void saysWhatIsWrongWithALocation() throws IOException {
    Path text = Files.writeString(directory.resolve("text"), "no zip");
    Map.of(
            "gs://bucket/a",
            "no java.nio.file provider has the scheme 'gs'",
            "s3://bucket/a",
            "Put software.amazon.nio.s3:aws-java-nio-spi-for-s3 on the class path",
            "jimfs://closed/a",
            "Call FileSystems.newFileSystem first",
            "jar:file:/a.zip",
            "looks like jar:file:/data.zip!/sales",
            "jar:file:" + text + "!/a",
            "is not a zip")
        .forEach(
            (location, message) ->
                assertThatThrownBy(() -> STANDARD.status(location))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining(message));
    assertThat(STANDARD.status("jar:file:" + directory + "/none.zip!/a")).isEmpty();
  }

  @Test
  void findsAProviderThatOnlyTheContextClassLoaderHas() throws IOException {
    Files.writeString(directory.resolve("f"), "text");
    Path source =
        Files.writeString(
            directory.resolve("App.java"),
            "public class App extends %s {}".formatted(LocalProvider.class.getName()));
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    String classPath = System.getProperty("java.class.path");
    assertThat(javac.run(System.out, System.err, "-cp", classPath, source.toString())).isZero();
    Files.writeString(
        Files.createDirectories(directory.resolve("META-INF/services"))
            .resolve(FileSystemProvider.class.getName()),
        "App");
    String location = "local:" + directory + "/f";
    assertThatThrownBy(() -> STANDARD.status(location)).hasMessageContaining("'local'");
    Thread thread = Thread.currentThread();
    ClassLoader original = thread.getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()}, original)) {
      thread.setContextClassLoader(loader);
      assertThat(text(STANDARD, location)).isEqualTo("text");
      assertThat(Providers.find("local")).isSameAs(Providers.find("local"));
    } finally {
      thread.setContextClassLoader(original);
    }
  }

  private Store store(String kind, Map<String, byte[]> files) throws IOException {
    Path zip = directory.resolve("a 100%.zip");
    switch (kind) {
      case "memory" -> {
        Map<String, ByteBuffer> buffers = new HashMap<>();
        files.forEach((name, bytes) -> buffers.put(name, ByteBuffer.wrap(bytes)));
        return new Store(FileIO.of(buffers), FileIO.MEMORY_ROOT);
      }
      case "open zip" -> {
        return new Store(FileIO.of(keep(zip(zip, kind, files)).getPath("/")), FileIO.PATH_ROOT);
      }
      case "deflated", "stored" -> {
        zip(zip, kind, files).close();
        return new Store(STANDARD, "jar:file:" + zip + "!");
      }
      default -> {
        var style = kind.equals("windows") ? Configuration.windows() : Configuration.unix();
        Path root = fill(keep(Jimfs.newFileSystem("test", style)).getPath("data"), files);
        return kind.equals("uri")
            ? new Store(STANDARD, "jimfs://test" + root.toAbsolutePath())
            : new Store(FileIO.of(root), FileIO.PATH_ROOT);
      }
    }
  }

  private FileSystem keep(FileSystem system) {
    systems.add(system);
    return system;
  }

  private static FileSystem zip(Path file, String kind, Map<String, byte[]> files)
      throws IOException {
    var settings = Map.of("create", true, "noCompression", kind.equals("stored"));
    return fill(FileSystems.newFileSystem(file, settings).getPath("/"), files).getFileSystem();
  }

  private static Path fill(Path root, Map<String, byte[]> files) throws IOException {
    for (var file : files.entrySet()) {
      Path path = root.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.write(path, file.getValue());
    }
    return root;
  }

  private static byte[] random(int size) {
    var bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private static byte[] read(InputFile input, long offset, int length) throws IOException {
    var bytes = new ByteArrayOutputStream();
    input.read(List.of(new InputFile.Range(offset, length, Channels.newChannel(bytes))));
    return bytes.toByteArray();
  }

  private static String text(FileIO io, String location) throws IOException {
    FileStatus file = io.status(location).orElseThrow();
    try (InputFile input = io.open(file)) {
      return new String(read(input, 0, (int) file.size()), UTF_8);
    }
  }

  private static void write(FileIO io, String location, String text) throws IOException {
    OutputFile file = io.create(location);
    file.write(UTF_8.encode(text));
    file.finish();
  }

  private void awaitNoOpenFiles() throws Exception {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    while (!openFiles().isEmpty() && Instant.now().isBefore(deadline)) {
      Thread.sleep(50);
    }
    assertThat(openFiles()).isEmpty();
  }

  /** Returns this test's zips and any inflated entries that the process has open. */
  private List<String> openFiles() throws IOException {
    List<String> names = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          names.add(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException closedMeanwhile) {
          // It is not open.
        }
      }
    }
    names.removeIf(
        name -> !name.startsWith(directory + "/") && !name.contains("nativesource-entry"));
    return names;
  }
}
