package dev.nativesource.boundary;

import static dev.nativesource.testlibrary.TestLibrary.NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Package jars after a build tool has merged or unpacked them. */
@Tag(TestLibrary.IN_PROCESS)
class ClassPathPackageTest {
  private static final String ROOT_MANIFEST = "spark-native-datasource.json";
  private static final String PLATFORM = PackageWriter.currentPlatform();
  private static final Map<String, String> OPTIONS = Map.of("shape", "mixed16");

  @TempDir Path directory;

  private final List<URLClassLoader> loaders = new ArrayList<>();
  private Path ours;
  private Path other;

  @BeforeEach
  void pack() throws IOException {
    // The second name makes the package unlike any that this JVM has loaded.
    ours = pack("ours.jar", NAME, "z" + UUID.randomUUID());
    other = pack("other.jar", "Other");
  }

  @AfterEach
  void closeLoaders() throws IOException {
    for (URLClassLoader loader : loaders) {
      loader.close();
    }
  }

  @Test
  void twoPackagesShareOnlyTheEntriesAtFixedPlaces() throws IOException {
    Set<String> shared = entries(ours).keySet();
    shared.retainAll(entries(other).keySet());
    assertThat(shared).containsExactlyInAnyOrder(ROOT_MANIFEST, "META-INF/MANIFEST.MF");
  }

  @Test
  void aMergedJarHasBothSourcesWhicheverManifestWins() throws IOException {
    for (Path application : List.of(merge(ours, other), merge(other, ours))) {
      Discovery discovery = on(application);
      assertOpens(discovery);
      assertThat(discovery.require("OTHER").name()).isEqualTo("Other");
      assertThat(discovery.list()).extracting(SourceLibrary::name).containsOnlyOnce(NAME, "Other");
      assertThat(discovery.brokenPackages()).isEmpty();
      assertThat(entries(discovery.require(NAME).file())).hasSize(2).containsKey(ROOT_MANIFEST);
    }
  }

  @Test
  void aDirectoryHasBothSources() throws IOException {
    Path classes = directory.resolve("my classes");
    for (var entry : entries(merge(other, ours)).entrySet()) {
      Path file = classes.resolve(entry.getKey());
      Files.createDirectories(file.getParent());
      Files.write(file, entry.getValue());
    }
    assertOpens(on(classes));
    assertThat(on(classes).list()).extracting(SourceLibrary::name).contains(NAME, "Other");
  }

  @Test
  void aPackageKeepsItsIdentityInEveryApplication() throws IOException {
    Discovery everywhere = on(merge(ours), merge(other, ours), ours).withPackages(List.of(ours));
    assertThat(everywhere.findAll(NAME)).hasSize(1);
    assertThat(on(ours).require(NAME).file()).isEqualTo(ours);
    assertThat(on(merge(ours)).require(NAME).sha256()).isEqualTo(on(ours).require(NAME).sha256());
  }

  @Test
  void aConflictNamesTheApplication() throws IOException {
    Path application = merge(other, ours);
    Path rival = pack("rival.jar", NAME);
    assertThatThrownBy(() -> on(application, rival).find(NAME))
        .hasMessageContaining("different packages have that name: " + List.of(application, rival));
  }

  @Test
  void aPartitionRunsInARebuiltApplicationThatRepairsItsCopy() throws IOException {
    Path stored = directory.resolve("partition");
    try (var source = NativeSource.open(NAME, OPTIONS, on(ours))) {
      Files.write(stored, source.scan().limit(3).partitions().get(0).toBytes());
    }
    Path application = merge(other, ours);
    Files.delete(ours);
    Path copy = on(application).require(NAME).file();
    byte[] bytes = Files.readAllBytes(copy);
    bytes[bytes.length / 2]++;
    Files.write(copy, bytes);

    List<String> classPath = new ArrayList<>(ChildJvm.classPath());
    classPath.add(application.toString());
    assertThat(
            new ChildJvm()
                .withClassPath(classPath)
                .withFlag("-Dnativesource.extractionDirectory=" + directory.resolve("extracted"))
                .run(List.of("partition", stored.toString())))
        .matches("[1-9]\\d* rows");
    assertThat(Files.readAllBytes(copy)).isNotEqualTo(bytes);
  }

  @Test
  void aLibraryThatABuildToolChangedOrDroppedIsRefused() throws IOException {
    Map<String, byte[]> entries = entries(ours);
    String library =
        "META-INF/nativesource/%s/%s/%s".formatted(NAME, PLATFORM, TestLibrary.FILE_NAME);
    entries.get(library)[1000]++;
    Path changed = zip(entries);
    for (Path jar : List.of(changed, merge(changed))) {
      assertThatThrownBy(() -> assertOpens(on(jar)))
          .hasMessageContaining(library + " is not the one that was packaged");
    }
    entries.remove(library);
    assertThatThrownBy(() -> assertOpens(on(merge(zip(entries)))))
        .hasMessageContaining("lacks the entry " + library);
  }

  @Test
  void aPackageWithoutDigestsIsReadBesideOneWithThem() throws IOException {
    Path application = merge(pack("plain.sparkpkg", NAME, "z" + UUID.randomUUID()), other);
    assertOpens(on(application));
    assertThat(on(application).find("other")).isPresent();
  }

  /** Like Spring Boot's nested jars, one on a server is only a URL that gives the jar's bytes. */
  @Test
  void aPackageWithoutDigestsKeepsItsIdentityInAJarThatIsNoFile() throws IOException {
    Path plain = pack("plain.sparkpkg", NAME, "z" + UUID.randomUUID());
    byte[] bytes = Files.readAllBytes(plain);
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, bytes.length);
          exchange.getResponseBody().write(bytes);
          exchange.close();
        });
    server.start();
    try {
      Discovery discovery =
          on(URI.create("http://localhost:" + server.getAddress().getPort() + "/a.jar").toURL());
      assertThat(discovery.require(NAME).file()).isNotEqualTo(plain).hasBinaryContent(bytes);
      assertThat(discovery.withPackages(List.of(plain)).list())
          .filteredOn(source -> source.name().equals(NAME))
          .hasSize(1);
      assertOpens(discovery);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void everyNameGivesAModule() throws IOException {
    Path[] jars = {
      pack("native_parquet.jar", "native_parquet"), pack("1.jar", "1-a"), pack("b.jar", "native")
    };
    assertThat(ModuleFinder.of(jars).findAll())
        .extracting(module -> module.descriptor().name())
        .containsExactlyInAnyOrder(
            "dev.nativesource.source.native_parquet",
            "dev.nativesource.source._1_a",
            "dev.nativesource.source._native");
  }

  private Path pack(String fileName, String... names) throws IOException {
    Path file = directory.resolve(fileName);
    new PackageWriter(List.of(names)).add(PLATFORM, TestLibrary.file()).write(file);
    return file;
  }

  /** The first of two entries with a name wins, and there are none for directories. */
  private Path merge(Path... jars) throws IOException {
    Map<String, byte[]> merged = new LinkedHashMap<>();
    merged.put("application/" + UUID.randomUUID(), new byte[1]);
    for (Path jar : jars) {
      entries(jar).forEach(merged::putIfAbsent);
    }
    return zip(merged);
  }

  private Path zip(Map<String, byte[]> entries) throws IOException {
    Path file = Files.createTempFile(directory, "an application", ".jar");
    try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (var entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    return file;
  }

  private static Map<String, byte[]> entries(Path jar) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (var zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        entries.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    return entries;
  }

  private Discovery on(Path... classPath) throws IOException {
    URL[] urls = new URL[classPath.length];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = classPath[i].toUri().toURL();
    }
    return on(urls);
  }

  private Discovery on(URL... urls) {
    var loader = new URLClassLoader(urls, null);
    loaders.add(loader);
    return Discovery.standard()
        .withClassLoaders(List.of(loader))
        .withExtractionDirectory(directory.resolve("extracted"));
  }

  private static void assertOpens(Discovery discovery) {
    try (var source = NativeSource.open(NAME, OPTIONS, discovery)) {
      assertThat(source.scan().partitions()).isNotEmpty();
    }
  }
}
