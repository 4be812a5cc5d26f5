package dev.nativesource.distribution;

import static dev.nativesource.distribution.Program.ROOT;
import static dev.nativesource.distribution.Program.VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Starts a stock Spark. The checks are in {@code src/test/python}, since a launch is slow. */
@Timeout(600)
class SparkIT {
  private static final Path HOME = ROOT.resolve("distribution/target/nativesource-" + VERSION);
  private static final Path BUNDLE =
      HOME.resolve("spark/nativesource-spark-" + VERSION + "-bundle.jar");
  private static final Path PACKAGES = HOME.resolve("packages");
  private static final Path SCRIPTS = ROOT.resolve("distribution/src/test/python");
  private static final Path PYTHON = ROOT.resolve("build/spark/venv/bin/python");
  private static final String OLD_SPARK = "4.0.5";

  private final Map<String, String> environment = new HashMap<>();
  @TempDir Path directory;
  private Path sparkHome;

  @BeforeEach
  void findSpark() throws Exception {
    String script = "import importlib.util as u; print(u.find_spec('pyspark').origin)";
    sparkHome = Path.of(run(PYTHON, "-c", script).strip()).getParent();
    environment.put("SPARK_HOME", sparkHome.toString());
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
            submit("local-cluster[2,1,512]"),
            List.of("--jars", BUNDLE + "," + PACKAGES.resolve("cpp_jsonl.jar")),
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
            submit("local[1]"),
            List.of("--jars", BUNDLE),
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

  private void useOldJava() throws Exception {
    environment.put("JAVA_HOME", run(ROOT.resolve("scripts/find-java"), "--exactly", 17).strip());
  }

  @Test
  void anOldJavaRunsSourcesInWorkersAndSurvivesTheirCrashes() throws Exception {
    useOldJava();
    Path installed = Files.createDirectory(directory.resolve("lib"));
    run(
        List.of("sh", "-c", "cc -shared -fPIC -pthread -I\"$0\" \"$1\"/*.c -o \"$2\""),
        ROOT.resolve("include"),
        ROOT.resolve("testkit/test_library"),
        installed.resolve(System.mapLibraryName("spark_datasource_test_library")));
    String output =
        run(
            submit("local-cluster[1,1,512]"),
            List.of("--jars", BUNDLE + "," + PACKAGES.resolve("rust_range.jar")),
            settings(
                "spark.sql.dataSource.native.isolation.enabled=true",
                "spark.sql.dataSource.native.isolation.graceTime=20s",
                "spark.driver.extraLibraryPath=" + installed,
                "spark.executor.memory=512m"),
            SCRIPTS.resolve("isolated.py"));
    assertThat(output).contains("Ran 5 tests");
  }

  @Test
  void anOldJavaRunsSourcesInProcess() throws Exception {
    useOldJava();
    String jars = BUNDLE + "," + PACKAGES.resolve("rust_range.jar");
    assertThat(run(submit("local[1]"), "--jars", jars, SCRIPTS.resolve("old_java.py")))
        .contains("Ran 1 test");
  }

  @Test
  void anOldSparkFailsNativeQueriesAlone() throws Exception {
    useOldJava();
    Path old = ROOT.resolve("build/spark/" + OLD_SPARK);
    sparkHome = old.resolve("pyspark");
    if (!Files.exists(sparkHome)) {
      run(
          PYTHON,
          List.of("-m", "pip", "install", "--no-deps", "--no-compile"),
          List.of("--target", old, "pyspark==" + OLD_SPARK));
    }
    environment.put("SPARK_HOME", sparkHome.toString());
    String jars =
        BUNDLE
            + ","
            + PACKAGES.resolve("rust_range.jar")
            + ","
            + PACKAGES.resolve("native_parquet.jar");
    String output =
        run(
            submit("local[1]"),
            List.of("--jars", jars),
            settings("spark.sql.dataSource.native.paths=" + PACKAGES.resolve("cpp_jsonl.jar")),
            SCRIPTS.resolve("old_spark.py"));
    assertThat(output).contains("Ran 2 tests").doesNotContain("Failed to load session extension");
  }

  @Test
  void aBundleThatIsAddedLateRefusesWhatNeedsItsRules() throws Exception {
    String output = run(submit("local[1]"), SCRIPTS.resolve("late_bundle.py"), BUNDLE, PACKAGES);
    assertThat(output).contains("Ran 2 tests");
  }

  @Test
  void theBundleHasNothingThatSparkHas() throws IOException {
    // JNA cannot be relocated, because its native part names its classes.
    String ours = "(META-INF/versions/22/)?dev/nativesource/.*|com/sun/jna/.*";
    assertThat(contents(BUNDLE))
        .allMatch(name -> name.matches(ours))
        .contains("dev/nativesource/internal/protobuf/CodedInputStream.class");
    try (Stream<Path> jars = Files.list(sparkHome.resolve("jars"))) {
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

  private List<String> submit(String master) {
    return Stream.concat(
            Stream.of(sparkHome.resolve("bin/spark-submit").toString(), "--master", master),
            settings(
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
