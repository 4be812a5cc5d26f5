package dev.nativesource.boundary;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.ChildMain;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What only another process can show: its flags, its search path, its exit, and a restored plan.
 */
@Tag(TestLibrary.IN_PROCESS)
class OtherJvmTest extends BoundaryTest {
  private static final String ONE_BATCH = "8192 rows";

  @TempDir Path directory;

  private static String readShape(ChildJvm jvm, String... options) throws IOException {
    var arguments = new ArrayList<>(List.of("library", TestLibrary.file().toString()));
    arguments.addAll(List.of(options));
    return jvm.run(arguments);
  }

  @Test
  void theJvmExitsWhileALibrarysThreadStillLogs() throws IOException {
    assertThat(readShape(new ChildJvm(), "on.read", "log_forever sleep 20")).isEqualTo(ONE_BATCH);
  }

  @Test
  void aClosedNioPackageIsNamedWithItsFlag() throws IOException {
    assertThat(readShape(new ChildJvm().withoutFlag("--add-opens")))
        .startsWith("JVM_MISCONFIGURED")
        .contains("--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  @Test
  void deniedNativeAccessIsNamedWithItsFlag() throws IOException {
    assumeTrue(Runtime.version().feature() >= 24, "older JDKs cannot deny it");
    assertThat(readShape(new ChildJvm().withFlag("--illegal-native-access=deny")))
        .startsWith("JVM_MISCONFIGURED")
        .contains("--enable-native-access=ALL-UNNAMED");
  }

  @Test
  void deniedUnsafeIsNamedWithItsFlag() throws IOException {
    assumeTrue(Runtime.version().feature() >= 23, "older JDKs cannot deny it");
    assertThat(readShape(new ChildJvm().withFlag("--sun-misc-unsafe-memory-access=deny")))
        .startsWith("JVM_MISCONFIGURED")
        .contains("--sun-misc-unsafe-memory-access=allow");
  }

  /** Like a service that starts its server first. */
  public static final class NettyFirst {
    private NettyFirst() {}

    public static void main(String[] arguments) throws Exception {
      Class.forName("io.netty.buffer.PooledByteBufAllocator");
      ChildMain.main(arguments);
    }
  }

  @Test
  void aNettyThatLoadedFirstWorksOrIsNamedWithItsCure() throws IOException {
    List<String> arguments = List.of("library", TestLibrary.file().toString());
    String cure = "-Dio.netty.noUnsafe=false";
    assertThat(new ChildJvm().run(NettyFirst.class, arguments))
        .matches(Runtime.version().feature() < 25 ? ONE_BATCH : "JVM_MISCONFIGURED.*" + cure);
    assertThat(new ChildJvm().withFlag(cure).run(NettyFirst.class, arguments)).isEqualTo(ONE_BATCH);
  }

  @Test
  void theUsersChoiceForNettyStands() throws IOException {
    assertThat(readShape(new ChildJvm().withFlag("-Dio.netty.noUnsafe=true")))
        .startsWith("JVM_MISCONFIGURED")
        .contains("-Dio.netty.noUnsafe=false");
  }

  @ParameterizedTest
  @CsvSource({"sdk-ffm/target/, nativesource-ffm", "arrow-memory-netty, arrow-memory-netty"})
  void aMissingJarIsNamed(String entry, String artifact) throws IOException {
    assertThat(readShape(new ChildJvm().withoutOnClassPath(entry)))
        .startsWith("JVM_MISCONFIGURED")
        .contains(artifact);
  }

  @Test
  void onlyAJavaWithoutFfmNeedsJna() throws IOException {
    assertThat(readShape(new ChildJvm().withoutOnClassPath("/jna/")))
        .matches(
            Runtime.version().feature() >= 22
                ? ONE_BATCH
                : "JVM_MISCONFIGURED.*net.java.dev.jna:jna is not on the class path");
  }

  @Test
  @EnabledForJreRange(max = JRE.JAVA_21)
  void aDirectoryThatJnaCannotUseIsNamed() throws IOException {
    Path file = Files.createFile(directory.resolve("file"));
    assertThat(readShape(new ChildJvm().withFlag("-Djna.tmpdir=" + file)))
        .startsWith("JVM_MISCONFIGURED")
        .contains("-Djna.tmpdir");
  }

  @Test
  void installedLibrariesComeFromAbsoluteDirectoriesInOrder() throws IOException {
    Files.createDirectories(directory.resolve("good/lib"));
    Files.createDirectories(directory.resolve("bad/lib"));
    Files.copy(TestLibrary.file(), directory.resolve("good/lib/" + TestLibrary.FILE_NAME));
    Files.createFile(directory.resolve("bad/lib/" + TestLibrary.FILE_NAME));

    ChildJvm byLibraryPath =
        new ChildJvm()
            .in(directory)
            .withFlag("-Djava.library.path=" + searchPath("bad/lib", directory + "/good/lib"))
            .withPath(directory + "/bad/bin");
    assertThat(byLibraryPath.run(List.of("installed", TestLibrary.NAME))).isEqualTo(ONE_BATCH);
    ChildJvm byPath =
        new ChildJvm()
            .in(directory)
            .withPath(searchPath("bad/bin", directory + "/bad/sbin", directory + "/good/bin"));
    assertThat(byPath.run(List.of("installed", TestLibrary.NAME))).isEqualTo(ONE_BATCH);
  }

  private static String searchPath(String... entries) {
    return String.join(File.pathSeparator, entries);
  }

  @Test
  void aPartitionRunsElsewhereOnlyWithTheSameBuild() throws IOException {
    // Only this test loads this build, so the partition names this copy of it.
    Path build = TestLibrary.file("-DBUILD_TAG=2");
    Path planner = Files.copy(build, directory.resolve(TestLibrary.FILE_NAME));
    Path stored = directory.resolve("partition");
    Map<String, String> options = ids().stream(idBatch(0, 10)).options();
    try (var source = NativeSource.open(TestLibrary.NAME, options, Discovery.ofLibrary(planner))) {
      Scan scan = source.scan().where(column("id").lessThan(3));
      Files.write(stored, scan.partitions().get(0).toBytes());
    }
    List<String> read = List.of("partition", stored.toString());
    assertThat(new ChildJvm().run(read)).isEqualTo("3 rows");

    Files.delete(planner);
    assertThat(new ChildJvm().run(read))
        .startsWith("LIBRARY_NOT_FOUND")
        .contains(TestLibrary.FILE_NAME);

    Files.copy(TestLibrary.file(), planner);
    assertThat(new ChildJvm().run(read)).startsWith("INVALID_LIBRARY").contains("SHA-256");
    assertThat(new ChildJvm().withFlag("-Djava.library.path=" + build.getParent()).run(read))
        .isEqualTo("3 rows");
  }
}
