package dev.nativesource.boundary;

import static dev.nativesource.testlibrary.TestLibrary.NAME;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Partition;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.testlibrary.Threads;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(TestLibrary.IN_PROCESS)
class PackageTest {
  private static final String PLATFORM = PackageWriter.currentPlatform();
  private static final String MANIFEST =
      "{\"abiVersion\": 1,\n\"dataSources\": [\"%s\"],\n\"libraries\": {\"%s\": \"a.so\"}}"
          .formatted(NAME, PLATFORM);
  private static final Map<String, String> OPTIONS = Map.of("shape", "mixed16");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"a.sparkpkg", "a.jar"})
  void eitherKindIsReadFromAFileOrADirectory(String name) throws IOException {
    Path file = pack(name);
    Files.writeString(directory.resolve("._" + name), "what macOS leaves");
    assertReads(in(file));
    assertReads(in(directory));
    assertThat(in(directory).brokenPackages()).isEmpty();
    assertThat(in(file).require("TEST_Library").name()).isEqualTo(NAME);
  }

  @Test
  void aManifestSaysWhichSourcesAreFileFormats() throws IOException {
    String marked = MANIFEST.replace("}}", "}, \"fileFormats\": [\"TEST_Library\"]}");

    assertThat(in(pack("a.jar")).require(NAME).isFileFormat()).isFalse();
    assertThat(in(zip(marked.getBytes(UTF_8), "a.so", library())).require(NAME).isFileFormat())
        .isTrue();
  }

  @Test
  void aJarIsFoundOnTheClassPath() throws IOException {
    try (var loader = new URLClassLoader(new URL[] {pack("a b+c.jar").toUri().toURL()})) {
      assertReads(in().withClassLoaders(List.of(loader)));
    }
  }

  @Test
  void aNewPackageRemovesTheFilesOfThoseLongUnused() throws IOException {
    assertReads(in(pack("old.jar")));
    Path old = extractedDirectories().get(0);
    assertReads(in(pack("recent.jar")));
    Files.setLastModifiedTime(old, FileTime.from(Instant.now().minus(Duration.ofDays(31))));
    assertReads(in(pack("new.jar")));
    assertThat(extractedDirectories()).hasSize(2).doesNotContain(old);
  }

  private List<Path> extractedDirectories() throws IOException {
    try (Stream<Path> files = Files.walk(directory.resolve("extracted"))) {
      return files.filter(Files::isRegularFile).map(Path::getParent).toList();
    }
  }

  @Test
  void theSameFilesGiveTheSameBytes() throws IOException {
    Path copy = Files.copy(TestLibrary.file(), directory.resolve(TestLibrary.FILE_NAME));
    Files.setLastModifiedTime(copy, FileTime.fromMillis(0));
    Path first = directory.resolve("first.jar");
    Path second = directory.resolve("second.jar");
    new PackageWriter(List.of("a", "b")).add(PLATFORM, TestLibrary.file()).write(first);
    new PackageWriter(List.of("b", "a")).add(PLATFORM, copy).write(second);
    assertThat(first).hasSameBinaryContentAs(second);
  }

  @Test
  void aPackageComesBeforeALibraryUnlessItIsBroken() throws IOException {
    List<Path> installed = List.of(TestLibrary.file().getParent());
    Path file = pack("a.sparkpkg");
    assertThat(in(file).withDirectories(installed).require(NAME).file()).isEqualTo(file);

    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 1000));
    assertThat(in(file).withDirectories(installed).require(NAME).file())
        .isEqualTo(TestLibrary.file());
    assertRefused(in(file), ErrorCode.INVALID_PACKAGE, "not a whole zip file");
  }

  @Test
  void onlyDifferentPackagesConflict() throws IOException {
    Files.copy(pack("a.sparkpkg"), directory.resolve("same.sparkpkg"));
    assertReads(in(directory));
    pack("other.jar");
    assertRefused(in(directory), ErrorCode.PACKAGE_CONFLICT, "other.jar");
    assertThat(in(directory).findAll(NAME)).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          : 1,             | : 2,                  | expected abiVersion to be 1 but found 2
          : 1,             | : 1, "abiVersion": 1, | Duplicate field
          dataSources      | sources               | expected dataSources to be a list of names but found nothing
          test_library     | 'test_library '       | a name without spaces
          }}               | }, "fileFormats": "x"}   | fileFormats to be a list of names
          }}               | }, "fileFormats": ["x"]} | a name from dataSources in fileFormats but found "x"
          a.so             | b.so                  | lacks the entry b.so
          }}               | },}                   | is not JSON at line 3
          """)
  void aWrongManifestIsExplained(String from, String to, String message) throws IOException {
    Path file = zip(MANIFEST.replace(from, to).getBytes(UTF_8), "a.so", library());
    assertRefused(in(file), ErrorCode.INVALID_PACKAGE, message);
  }

  @Test
  void aManifestMayBeSavedAsEditorsDo() throws IOException {
    String edited = MANIFEST.replace("\n", "\r\n").replace("}}", "}, \"note\": []}\r\n");
    assertReads(in(zip(("\uFEFF" + edited).getBytes(UTF_8), "a.so", library())));
    assertReads(in(zip(edited.getBytes(UTF_16), "a.so", library())));
  }

  @Test
  void anotherPlatformIsNamed() throws IOException {
    Path file =
        zip(MANIFEST.replace(PLATFORM, "windows-aarch64").getBytes(UTF_8), "a.so", library());
    assertRefused(in(file), ErrorCode.LIBRARY_NOT_FOUND, "only for [windows-aarch64]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../x", "a/../../x", "/x"})
  void anEntryMayNotLeaveThePackage(String entry) throws IOException {
    Path file = zip(MANIFEST.replace("a.so", entry).getBytes(UTF_8), entry, library());
    assertRefused(in(file), ErrorCode.INVALID_PACKAGE, entry + " points outside the package");
  }

  @Test
  void aBombIsRefusedWhateverSizeItStates() throws IOException {
    Path honest = zip(MANIFEST.getBytes(UTF_8), "a.so", new byte[20 << 20]);
    assertRefused(in(honest), ErrorCode.INVALID_PACKAGE, "would expand to 20971520 bytes");

    var bytes = ByteBuffer.wrap(Files.readAllBytes(honest)).order(ByteOrder.LITTLE_ENDIAN);
    int lastDirectoryEntry = bytes.limit() - 22 - 46 - "a.so".length();
    bytes.putInt(lastDirectoryEntry + 24, 1000);
    Path lying = Files.write(directory.resolve("lying.sparkpkg"), bytes.array());
    assertRefused(in(lying), ErrorCode.INVALID_PACKAGE, "does not have its stated size");
    assertThat(extracted()).isEmpty();
  }

  @Test
  void aPaddedLibraryIsNoBomb() throws IOException {
    assertReads(in(zip(MANIFEST.getBytes(UTF_8), "a.so", Arrays.copyOf(library(), 12 << 20))));
  }

  @Test
  void aCarriedLibraryIsFoundBesideTheSourceAndNeverMistakenForAnother() throws IOException {
    Path source = Files.writeString(directory.resolve("carried.c"), "int carried;");
    Path carried = directory.resolve("libcarried.so.1");
    TestLibrary.compile(carried, List.of(source.toString(), "-Wl,-soname,libcarried.so.1"));
    Path library = directory.resolve("libmain.so");
    TestLibrary.compileWith(
        library, List.of("-Wl,--no-as-needed,-rpath,$ORIGIN", carried.toString()));
    Path file = directory.resolve("a.sparkpkg");
    PackageWriter writer = new PackageWriter(List.of(NAME)).add(PLATFORM, library);

    writer.write(file);
    assertRefused(in(file), ErrorCode.INVALID_LIBRARY, "libcarried.so.1");
    writer.add(PLATFORM, carried).write(file);
    assertReads(in(file));

    Path same = directory.resolve("same.jar");
    writer.write(same);
    assertReads(in(same));
    Files.writeString(source, "int carried = 2;");
    TestLibrary.compile(carried, List.of(source.toString(), "-Wl,-soname,libcarried.so.1"));
    Path other = directory.resolve("other.jar");
    writer.write(other);
    assertRefused(in(other), ErrorCode.PACKAGE_CONFLICT, "carries libcarried.so.1, but another");
  }

  @Test
  void theDirectoryIsPrivate() throws IOException {
    assertReads(in(pack("a.sparkpkg")));
    Path root = extracted().get(0).getParent().getParent();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(root)))
        .isEqualTo("rwx------");

    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertRefused(in(pack("b.sparkpkg")), ErrorCode.INVALID_LIBRARY, "not a directory that only");
  }

  @Test
  void racingJvmsRestoreAPartitionFromTheSamePackageOnly() throws Exception {
    Path file = pack("a.sparkpkg");
    Path stored = directory.resolve("partition");
    try (var source = NativeSource.open(NAME, OPTIONS, in(file))) {
      Partition partition = source.scan().limit(3).partitions().get(0);
      Files.write(stored, partition.toBytes());
    }
    Path shared = directory.resolve("shared");
    Callable<String> child =
        () ->
            new ChildJvm()
                .withFlag("-Dnativesource.extractionDirectory=" + shared)
                .run(List.of("partition", stored.toString()));
    try (var pool = Threads.fixed(2)) {
      for (var result : pool.invokeAll(List.of(child, child))) {
        assertThat(result.get()).matches("[1-9]\\d* rows");
      }
    }
    Path library = files(shared).get(0);
    assertThat(files(shared)).hasSize(1);

    Files.writeString(library, "damaged");
    assertThat(child.call()).endsWith(" rows");
    assertThat(library).hasSameBinaryContentAs(TestLibrary.file());

    pack("a.sparkpkg");
    assertThat(child.call()).startsWith("INVALID_PACKAGE").contains("not the build that planned");
  }

  /** A second name makes the package unlike any that this JVM has loaded. */
  private Path pack(String name) throws IOException {
    Path file = directory.resolve(name);
    new PackageWriter(List.of(NAME, UUID.randomUUID().toString()))
        .add(PLATFORM, TestLibrary.file())
        .write(file);
    return file;
  }

  private Path zip(byte[] manifest, String entry, byte[] contents) throws IOException {
    Path file = Files.createTempFile(directory, "made", ".sparkpkg");
    try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
      zip.putNextEntry(new ZipEntry("spark-native-datasource.json"));
      zip.write(manifest);
      zip.putNextEntry(new ZipEntry(entry));
      zip.write(contents);
    }
    return file;
  }

  private static byte[] library() throws IOException {
    return Files.readAllBytes(TestLibrary.file());
  }

  private Discovery in(Path... packages) {
    return Discovery.standard()
        .withPackages(List.of(packages))
        .withExtractionDirectory(directory.resolve("extracted"));
  }

  private List<Path> extracted() throws IOException {
    return files(directory.resolve("extracted"));
  }

  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static void assertReads(Discovery discovery) throws IOException {
    try (var source = NativeSource.open(NAME, OPTIONS, discovery);
        var allocator = new RootAllocator();
        var reader = source.scan().limit(3).read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.getVectorSchemaRoot().getRowCount()).isEqualTo(3);
    }
  }

  private static void assertRefused(Discovery discovery, ErrorCode code, String message) {
    assertThatThrownBy(() -> NativeSource.open(NAME, OPTIONS, discovery))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            NativeSourceException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
