package dev.nativesource.distribution;

import static dev.nativesource.distribution.Jars.entries;
import static dev.nativesource.distribution.Program.ROOT;
import static dev.nativesource.distribution.Program.VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the archive and the Maven artifacts from outside the checkout. */
class ArchiveIT {
  @TempDir static Path directory;
  private static Path home;

  @BeforeAll
  static void unpack() throws Exception {
    String name = "nativesource-" + VERSION;
    run("tar", "xf", ROOT.resolve("distribution/target/" + name + ".tar.gz"));
    home = directory.resolve("my tools");
    run("mv", name, home);
  }

  @Test
  void theCommandReadsTheSamplePackages() throws Exception {
    assertThat(nativesource("list"))
        .contains(
            "cpp_jsonl",
            "cpp_range",
            "native_adbc",
            "native_arrow",
            "native_parquet",
            "native_protobuf",
            "rust_range");
    assertThat(nativesource("read", "cpp_range", "-o", "end=2", "--format", "jsonl").lines())
        .containsExactly("{\"id\":0}", "{\"id\":1}");
    assertThat(entries(home.resolve("packages/cpp_range.jar")))
        .anyMatch(name -> name.contains("/libarrow.so"));
  }

  @Test
  void theCommandsJarNeedsNoFlagOnJava17() throws Exception {
    String java = run(home.resolve("bin/find-java"), "--exactly", 17).strip() + "/bin/java";
    assertThat(
            run(
                    java,
                    "-Dnativesource.samplePackages=" + home.resolve("packages"),
                    "-jar",
                    home.resolve("cli/nativesource-cli.jar"),
                    List.of("read", "rust_range", "-o", "end=2", "--format", "jsonl"))
                .lines())
        .containsExactly("{\"id\":0}", "{\"id\":1}");
  }

  @Test
  void hasTheConnectors() throws IOException {
    assertThat(entries(home.resolve("flink/nativesource-flink-" + VERSION + "-bundle.jar")))
        .contains("META-INF/services/org.apache.flink.table.factories.Factory");
    assumeTrue(Integer.getInteger("maven.java.version") >= 25, "Trino needs Maven on Java 25");
    assertThat(entries(home.resolve("trino/nativesource/nativesource-trino.jar")))
        .contains("META-INF/services/io.trino.spi.Plugin");
  }

  @Test
  void theModulesResolveAndExportOnlyTheApi() {
    Path[] jars =
        Stream.of(home.resolve("cli/lib").toFile().listFiles())
            // Arrow's allocator shares a package with Netty.
            .filter(jar -> !jar.getName().contains("netty"))
            .map(File::toPath)
            .toArray(Path[]::new);
    Configuration resolved =
        ModuleLayer.boot()
            .configuration()
            .resolve(ModuleFinder.of(jars), ModuleFinder.of(), Set.of("dev.nativesource.check"));
    assertThat(
            resolved.modules().stream()
                .filter(module -> module.name().startsWith("dev.nativesource"))
                .flatMap(module -> module.reference().descriptor().exports().stream())
                .filter(exports -> !exports.isQualified())
                .map(exports -> exports.source().replace("dev.nativesource", "")))
        .containsExactlyInAnyOrder(
            "",
            ".check",
            ".discovery",
            ".error",
            ".file",
            ".io",
            ".metric",
            ".predicate",
            ".scan",
            ".schema",
            ".secret",
            ".stream",
            ".value",
            ".write");
  }

  @Test
  void eachJarHasTheLicencesOfWhatItHolds() throws Exception {
    for (String jar :
        List.of(
            "cli/lib/nativesource-wire-%s.jar",
            "spark/nativesource-spark-%s-bundle.jar",
            "spark/nativesource-spark-3.5-%s-bundle.jar",
            "flink/nativesource-flink-%s-bundle.jar")) {
      try (var files = FileSystems.newFileSystem(home.resolve(jar.formatted(VERSION)))) {
        assertThat(Files.readString(files.getPath("META-INF/licenses/protobuf/LICENSE")))
            .contains("Google Inc.", "Redistributions in binary form");
      }
    }
    assertThat(entries(home.resolve("packages/native_parquet.jar")))
        .anyMatch(name -> name.matches("META-INF/licenses/native_parquet/parquet-.*/LICENSE.*"))
        .anyMatch(name -> name.matches(".*/zstd-sys-.*/zstd/LICENSE"));
    assertThat(entries(home.resolve("packages/rust_range.jar")))
        .anyMatch(name -> name.matches("META-INF/licenses/rust_range/arrow-.*/LICENSE.*"))
        .noneMatch(name -> name.contains("/parquet-"));
  }

  @Test
  void eachPackageIsAModule() {
    assertThat(ModuleFinder.of(home.resolve("packages")).findAll())
        .extracting(module -> module.descriptor().name())
        .hasSize(7)
        .allMatch(name -> name.startsWith("dev.nativesource.source."));
  }

  @Test
  void theCommandCopiesBetweenPackages() throws Exception {
    nativesource(
        "copy", "rust_range", "-o", "end=1", "--to", "cpp_jsonl", "--to-option", "path=out");
    assertThat(run("sh", "-c", "cat out/part-*").lines()).containsExactly("{\"id\":0}");
  }

  @Test
  void anAuthorHasTheSdks() throws Exception {
    assertThat(home.resolve("include").toFile().list())
        .contains("spark_datasource.h", "spark_datasource.proto", "nativesource");
    assertThat(home.resolve("LICENSE")).hasSameTextualContentAs(ROOT.resolve("LICENSE"));

    nativesource("new", "cpp", "in_cpp");
    assertThat(directory.resolve("in_cpp/CMakeLists.txt")).content().contains(home + "/include/");
    assertThat(home.resolve("include/nativesource/cmake/NativeSource.cmake")).exists();

    // Building would compile Arrow again. Resolving shows that the SDK's manifest stands alone.
    nativesource("new", "rust", "in_rust");
    // These are the versions that the build has downloaded.
    run("cp", ROOT.resolve("Cargo.lock"), "in_rust");
    assertThat(run("cargo", "tree", "--offline", "--depth=1", "--manifest-path=in_rust/Cargo.toml"))
        .contains(home + "/sdk-rust");
  }

  @Test
  void aNewMavenProjectReadsFromAPackageJar() throws Exception {
    var project = new Project(directory.resolve("consumer"));
    project.maven(
        "install:install-file",
        "-Dfile=" + home.resolve("packages/rust_range.jar"),
        "-DgroupId=com.example",
        "-DartifactId=rust-range",
        "-Dversion=1",
        "-Dpackaging=jar");
    project
        .dependOn("dev.nativesource", "nativesource-ffm", VERSION)
        .dependOn("com.example", "rust-range", "1")
        .main(
            """
            import dev.nativesource.NativeSource;
            record Row(long id) {}
            try (var source = NativeSource.open("rust_range", Map.of("start", "5", "end", "8"));
                var rows = source.scan().records(Row.class)) {
              System.out.println("ids: " + rows.map(Row::id).sorted().toList());
            }
            """)
        .build();
    assertThat(project.runMain(System.getProperty("java.home") + "/bin/java"))
        .contains("ids: [5, 6, 7]");
  }

  @Test
  void thePlainSparkJarKeepsItsDependencies() {
    String pom =
        "dev/nativesource/nativesource-spark/%1$s/nativesource-spark-%1$s.pom".formatted(VERSION);
    assertThat(Project.REPOSITORY.resolve(pom)).content().contains("nativesource-api");
  }

  @Test
  void theApiHasSourcesAndJavadocOfItsPublicPackages() throws IOException {
    String api = "sdk-api/target/nativesource-api-" + VERSION;
    assertThat(entries(ROOT.resolve(api + "-sources.jar")))
        .contains("dev/nativesource/NativeSource.java");
    assertThat(entries(ROOT.resolve(api + "-javadoc.jar")))
        .contains("dev/nativesource/NativeSource.html")
        .noneMatch(name -> name.contains("/internal/"));
  }

  private static String nativesource(String... arguments) throws Exception {
    return run(home.resolve("bin/nativesource"), List.of(arguments));
  }

  private static String run(Object... command) throws IOException, InterruptedException {
    return Program.run(directory, Map.of(), command);
  }
}
