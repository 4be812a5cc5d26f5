package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** How a name becomes a library, and when it must not. */
class NamesTest extends SparkTest {
  private static final String PATHS = "spark.sql.dataSource.native.paths";
  private static final String ENABLED = "spark.sql.dataSource.native.enabled";
  private static final String NOT_FOUND = "NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND";

  private static Path pack(Path file, Path library, String... names) throws IOException {
    new PackageWriter(List.of(names)).add(PackageWriter.currentPlatform(), library).write(file);
    return file;
  }

  private void offer(String... names) throws IOException {
    pack(directory.resolve(names[0] + ".sparkpkg"), TestLibrary.file(), names);
    spark.conf().set(PATHS, directory.toString());
  }

  private Dataset<Row> load(String format) {
    return spark.read().format(format).options(ids(2).options()).load();
  }

  private Dataset<Row> loadNative(String source) {
    return spark.read().format("native").option("source", source).options(ids(2).options()).load();
  }

  @Test
  void findsAnInstalledLibraryInAnyCaseAndForm() {
    assertThat(load("Test_Library").count()).isEqualTo(2);
    assertThat(
            spark
                .read()
                .format("native")
                .option("SOURCE", "rust_range")
                .option("end", 3)
                .load()
                .count())
        .isEqualTo(3);
  }

  @Test
  void keepsAPackageToTheSessionThatNamesIt() throws IOException {
    offer("private_source");
    assertThat(firstColumn(load("private_source"))).containsExactly(0L, 1L);
    spark.range(1).write().format("private_source").options(ids(0).options()).mode("append").save();

    spark = spark.newSession();
    if (!Sparks.isAtLeast("4.0")) {
      // Spark 3.5 does not tell a source which session loads it.
      SparkSession.setActiveSession(spark);
    }

    assertCondition(NOT_FOUND, () -> load("private_source")).hasMessageContaining("private_source");
  }

  @Test
  void findsAPackageJarThatSqlAdded() throws IOException {
    // Spark keeps the jar for good, so it must outlive this test.
    Path jar = Utils.createTempDir().toPath().resolve("added.jar");
    spark.sql("ADD JAR '" + pack(jar, TestLibrary.file(), "added_source") + "'");

    assertThat(firstColumn(load("added_source"))).containsExactly(0L, 1L);
  }

  @Test
  void neverHidesOneOfSparksSources() throws IOException {
    offer("json", "avro", "kafka", "native");
    Path file = Files.writeString(directory.resolve("rows.txt"), "{\"id\":7}");

    assertThat(firstColumn(spark.read().format("json").load(file.toString()))).containsExactly(7L);
    assertThatThrownBy(() -> load("avro")).hasMessageContaining("external data source module");
    assertThatThrownBy(() -> load("kafka")).hasMessageContaining("Kafka Integration Guide");
    assertThat(firstColumn(loadNative("json"))).containsExactly(0L, 1L);
    assertThat(firstColumn(loadNative("native"))).containsExactly(0L, 1L);
  }

  @Test
  void reportsANameThatNothingProvides() {
    assertThatThrownBy(() -> load("no_such_source")).hasMessageContaining("DATA_SOURCE_NOT_FOUND");
    assertCondition(NOT_FOUND, () -> loadNative("no_such_source"))
        .hasMessageContainingAll("no_such_source", "rust_range");
    assertCondition(NOT_FOUND, () -> load("native")).hasMessageContaining("the option source");
  }

  @Test
  void takesNoLibraryFileFromAnOption() {
    assertCondition(NOT_FOUND, () -> loadNative(TestLibrary.file().toString()))
        .hasMessageContaining("only letters, digits and underscores");
  }

  @Test
  void reportsConflictsAndDamageByTheirConditions() throws IOException {
    offer("contested");
    offer("other", "contested");
    pack(directory.resolve("partial.sparkpkg"), TestLibrary.file("-DNO_STREAM"), "no_stream");
    Files.writeString(directory.resolve("damaged.sparkpkg"), "not a zip");

    assertCondition("NATIVE_DATA_SOURCE_PACKAGE_CONFLICT", () -> load("contested"))
        .hasMessageContainingAll("contested.sparkpkg", "other.sparkpkg");
    assertCondition("INVALID_NATIVE_DATA_SOURCE_LIBRARY", () -> load("no_stream"))
        .hasMessageContaining("no_stream");
    assertCondition("INVALID_NATIVE_DATA_SOURCE_PACKAGE", () -> loadNative("damaged"))
        .hasMessageContaining("damaged.sparkpkg");
    assertThat(load("other").count()).isEqualTo(2);
  }

  @Test
  void loadsNothingWhenDisabledWhateverASessionSets() throws IOException {
    offer("forbidden");
    Script script = ids(1);
    SparkConf process = SparkEnv.get().conf();
    process.set(ENABLED, "false");
    try {
      spark.sql("SET " + ENABLED + " = true");
      List<ThrowingCallable> routes =
          List.of(
              reader(script)::load,
              () -> load("forbidden"),
              () -> loadNative("forbidden"),
              writer(spark.range(1), script)::save,
              spark.readStream().format(TestLibrary.NAME).options(script.options())::load,
              () -> spark.sql("CREATE TABLE disabled (id BIGINT) USING rust_range"),
              () -> spark.sql("CREATE TEMPORARY VIEW v USING rust_range OPTIONS (end '1')"));

      routes.forEach(
          route -> assertCondition(ERROR, route).hasMessageContaining(ENABLED + " is false"));
      assertThat(script.ledger().steps()).isEmpty();
    } finally {
      process.remove(ENABLED);
    }
  }

  @Test
  void loadsNothingWhenOnlyTheSessionAsksForIsolation() {
    String isolated = "spark.sql.dataSource.native.isolation.enabled";
    Script script = ids(1);
    spark.sql("SET " + isolated + " = true");
    try {
      List<ThrowingCallable> routes =
          List.of(reader(script)::load, writer(spark.range(1), script)::save);

      routes.forEach(
          route -> assertCondition(ERROR, route).hasMessageContainingAll(isolated, "at start-up"));
      assertThat(script.ledger().steps()).isEmpty();
    } finally {
      spark.conf().unset(isolated);
    }
  }
}
