package dev.nativesource.distribution;

import static dev.nativesource.distribution.Program.ROOT;
import static dev.nativesource.distribution.Program.VERSION;
import static dev.nativesource.distribution.SparkIT.Spark.V4;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Starts a stock Spark. The checks are in {@code src/test/python}, since a launch is slow. */
@Timeout(600)
class SparkIT {
  private static final Path HOME = ROOT.resolve("distribution/target/nativesource-" + VERSION);
  private static final Path PACKAGES = HOME.resolve("packages");
  private static final Path SCRIPTS = ROOT.resolve("distribution/src/test/python");
  private static final Path PYTHON = ROOT.resolve("build/spark/venv/bin/python");

  /** The newest Spark that each bundle serves. */
  enum Spark {
    /** Its PySpark runs only the extensions that a setting names. */
    V3(
        "spark3.version",
        "nativesource-spark-3.5",
        "spark.sql.extensions=dev.nativesource.spark.NativeExtensions"),
    V4("spark.version", "nativesource-spark", "spark.sql.extensions=");

    final String version;
    final String artifact;
    final String setting;

    Spark(String property, String artifact, String setting) {
      this.version = System.getProperty(property);
      this.artifact = artifact;
      this.setting = setting;
    }

    Path bundle() {
      return HOME.resolve("spark/" + artifact + "-" + VERSION + "-bundle.jar");
    }
  }

  private static final Map<Spark, Path> HOMES = new EnumMap<>(Spark.class);

  private final Map<String, String> environment = new HashMap<>();
  @TempDir Path directory;

  @BeforeAll
  static void fetchSparks(@TempDir Path scratch) throws Exception {
    for (Spark spark : Spark.values()) {
      String output =
          Program.run(scratch, Map.of(), ROOT.resolve("distribution/fetch-spark"), spark.version);
      HOMES.put(spark, Path.of(output.lines().reduce((earlier, later) -> later).orElseThrow()));
    }
  }

  @BeforeEach
  void useJava17() throws Exception {
    environment.put("JAVA_HOME", run(ROOT.resolve("scripts/find-java"), "--exactly", 17).strip());
    environment.put("SPARK_LOCAL_IP", "127.0.0.1");
    environment.put("SPARK_LOCAL_DIRS", directory.toString());
    environment.put("PYSPARK_PYTHON", PYTHON.toString());
    environment.put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
  }

  @Test
  void aClusterFindsSourcesByEveryRouteAndSurvivesTheLossOfAnExecutor() throws Exception {
    Path built = ROOT.resolve("build/cargo/release");
    Path driverOnly = directory.resolve("driver");
    run(
        HOME.resolve("bin/nativesource"),
        List.of("package", "native_parquet", "--file-format", "native_parquet"),
        List.of("--library", built.resolve("libspark_datasource_native_parquet.so")),
        List.of("--output", driverOnly.resolve("native_parquet.sparkpkg")));
    Path installed = Files.createDirectory(directory.resolve("lib"));
    String library = "libspark_datasource_native_arrow.so";
    Files.copy(built.resolve(library), installed.resolve(library));

    String output =
        run(
            submit(V4, "local-cluster[2,1,512]"),
            List.of("--jars", V4.bundle() + "," + PACKAGES.resolve("cpp_jsonl.jar")),
            List.of("--packages", "com.example:rust-range:1"),
            settings(
                "spark.jars.ivySettings=" + publishRustRange(),
                "spark.jars.ivy=" + directory.resolve("ivy"),
                "spark.sql.dataSource.native.paths=" + driverOnly,
                "spark.driver.extraLibraryPath=" + installed,
                "spark.executor.extraLibraryPath=" + installed,
                "spark.executor.memory=512m",
                "spark.scheduler.minRegisteredResourcesRatio=1",
                "spark.python.use.daemon=false"),
            List.of(SCRIPTS.resolve("cluster.py"), PACKAGES),
            HOME.resolve("samples/data/trips.parquet"));
    assertThat(output).contains("Ran 11 tests", "Lost executor");
  }

  /** Returns Ivy settings whose only repository is a directory with the package. */
  private Path publishRustRange() throws IOException {
    Path repository = directory.resolve("repository");
    Path version = Files.createDirectories(repository.resolve("com/example/rust-range/1"));
    Files.copy(PACKAGES.resolve("rust_range.jar"), version.resolve("rust-range-1.jar"));
    return Files.writeString(
        directory.resolve("ivy.xml"),
        """
        <ivysettings>
          <settings defaultResolver="files"/>
          <resolvers><ibiblio name="files" m2compatible="true" root="%s"/></resolvers>
        </ivysettings>
        """
            .formatted(repository.toUri()));
  }

  @Test
  void connectKeepsSessionsApartAndPassesConditionsOn() throws Exception {
    try (Program server =
        Program.start(
            directory,
            environment,
            submit(V4, "local[1]"),
            List.of("--jars", V4.bundle()),
            settings(
                "spark.log.level=INFO",
                "spark.connect.grpc.binding.address=127.0.0.1",
                "spark.connect.grpc.binding.port=0"),
            List.of("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
            "spark-internal")) {
      Matcher started =
          Pattern.compile("Spark Connect server started at: \\S+:(\\d+)\\s").matcher("");
      while (!started.reset(server.output()).find()) {
        assertThat(server.process().isAlive()).as(server.output()).isTrue();
        Thread.sleep(200);
      }
      String url = "sc://127.0.0.1:" + started.group(1);
      assertThat(run(PYTHON, SCRIPTS.resolve("connect.py"), url, PACKAGES)).contains("Ran 6 tests");
    }
  }

  @ParameterizedTest
  @EnumSource
  void workersRunSourcesAndSparkSurvivesTheirCrashes(Spark spark) throws Exception {
    Path installed = Files.createDirectory(directory.resolve("lib"));
    run(
        List.of("sh", "-c", "cc -shared -fPIC -pthread -I\"$0\" \"$1\"/*.c -o \"$2\""),
        ROOT.resolve("include"),
        ROOT.resolve("testkit/test_library"),
        installed.resolve(System.mapLibraryName("spark_datasource_test_library")));
    String output =
        run(
            submit(spark, "local-cluster[1,1,512]"),
            List.of("--jars", spark.bundle() + "," + PACKAGES.resolve("rust_range.jar")),
            settings(
                "spark.sql.dataSource.native.isolation.enabled=true",
                "spark.sql.dataSource.native.isolation.graceTime=20s",
                "spark.driver.extraLibraryPath=" + installed,
                "spark.executor.memory=512m"),
            SCRIPTS.resolve("isolated.py"));
    assertThat(output).contains("Ran 5 tests");
  }

  @ParameterizedTest
  @EnumSource
  void everyRouteReadsWritesAndStreams(Spark spark) throws Exception {
    assertThat(runWithPackages(spark, spark.bundle(), SCRIPTS.resolve("any_version.py")))
        .contains("Spark " + spark.version + " on Java 17");
  }

  @Test
  void everyRouteWorksOnAJavaWithFfm() throws Exception {
    environment.remove("JAVA_HOME");
    assertThat(runWithPackages(V4, V4.bundle(), SCRIPTS.resolve("any_version.py")))
        .contains("on Java " + Runtime.version().feature());
  }

  @ParameterizedTest
  @CsvSource({"V3, V4", "V4, V3"})
  void theWrongBundleFailsNativeQueriesAlone(Spark spark, Spark other) throws Exception {
    assertThat(
            runWithPackages(
                spark, other.bundle(), SCRIPTS.resolve("wrong_bundle.py"), spark.artifact))
        .contains("Ran 2 tests")
        .doesNotContain("Failed to load session extension");
  }

  private String runWithPackages(Spark spark, Path bundle, Object... script) throws Exception {
    return run(
        submit(spark, "local[2]"),
        List.of(
            "--jars",
            bundle
                + ","
                + PACKAGES.resolve("rust_range.jar")
                + ","
                + PACKAGES.resolve("native_parquet.jar")),
        settings("spark.sql.dataSource.native.paths=" + PACKAGES.resolve("cpp_jsonl.jar")),
        List.of(script));
  }

  @Test
  void aBundleThatIsAddedLateRefusesWhatNeedsItsRules() throws Exception {
    String output =
        run(submit(V4, "local[1]"), SCRIPTS.resolve("late_bundle.py"), V4.bundle(), PACKAGES);
    assertThat(output).contains("Ran 2 tests");
  }

  @ParameterizedTest
  @EnumSource
  void theBundleHasNothingThatSparkHas(Spark spark) throws IOException {
    // JNA cannot be relocated, because its native part names its classes.
    String ours = "(META-INF/versions/22/)?dev/nativesource/.*|com/sun/jna/.*";
    assertThat(contents(spark.bundle()))
        .allMatch(name -> name.matches(ours))
        .contains(
            "dev/nativesource/internal/protobuf/CodedInputStream.class",
            "dev/nativesource/internal/arrow/vector/VectorSchemaRoot.class");
    try (Stream<Path> jars = Files.list(HOMES.get(spark).resolve("jars"))) {
      for (Path jar : jars.filter(file -> file.toString().endsWith(".jar")).toList()) {
        assertThat(contents(jar)).as("%s", jar).noneMatch(name -> name.matches(ours));
      }
    }
  }

  private static List<String> contents(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.stream()
          .map(ZipEntry::getName)
          .filter(name -> name.endsWith(".class") || !name.matches("META-INF/.*|.*/"))
          .toList();
    }
  }

  private List<String> submit(Spark spark, String master) {
    environment.put("SPARK_HOME", HOMES.get(spark).toString());
    return Stream.concat(
            Stream.of(HOMES.get(spark).resolve("bin/spark-submit").toString(), "--master", master),
            settings(
                spark.setting,
                "spark.driver.memory=600m",
                "spark.driver.host=127.0.0.1",
                "spark.ui.enabled=false",
                "spark.log.level=WARN",
                "spark.sql.dataSource.native.extractionDirectory=" + directory)
                .stream())
        .toList();
  }

  private static List<String> settings(String... settings) {
    return Stream.of(settings).flatMap(setting -> Stream.of("--conf", setting)).toList();
  }

  private String run(Object... command) throws IOException, InterruptedException {
    return Program.run(directory, environment, command);
  }
}
