package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.testlibrary.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.execution.QueryExecutionException;
import org.apache.spark.util.Utils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures have the classes and conditions that Spark's own Parquet gives. */
class ConditionsTest extends FileTest {
  private static Throwable failure(ThrowingCallable action) {
    Throwable thrown = catchThrowable(action);
    assertThat(thrown).as("the failure").isNotNull();
    awaitTasks();
    return thrown;
  }

  private static String condition(Throwable thrown) {
    return Sparks.condition((SparkThrowable) thrown);
  }

  private static boolean hasFailedReadFile() {
    return Sparks.isAtLeast("4.0");
  }

  private static void assertSame(ThrowingCallable ours, ThrowingCallable sparks, String condition) {
    Throwable expected = failure(sparks);
    Throwable actual = failure(ours);
    assertThat(actual).isExactlyInstanceOf(expected.getClass());
    assertThat(condition(actual)).isEqualTo(condition(expected)).isEqualTo(condition);
    assertThat(((SparkThrowable) actual).getMessageParameters().get("path"))
        .isEqualTo(((SparkThrowable) expected).getMessageParameters().get("path"));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aPathThatDoesNotExist(String route) throws IOException {
    String present = writeFile("present.parquet", "id").toString();
    for (String missing : new String[] {path("none"), path("*.none")}) {
      ThrowingCallable sparks = () -> spark.read().parquet(missing);
      assertSame(() -> route(route).load(missing), sparks, "PATH_NOT_FOUND");
      assertSame(() -> route(route).load(present, missing), sparks, "PATH_NOT_FOUND");
      assertSame(
          () -> route(route).schema("id BIGINT").load(missing).count(), sparks, "PATH_NOT_FOUND");
    }
    assertThat(
            condition(
                failure(
                    () ->
                        route(route).options(remoteFileSystem()).load("viewfs://test/data/none"))))
        .isEqualTo("PATH_NOT_FOUND");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aDirectoryWithoutData(String route) throws IOException {
    Files.createDirectories(directory.resolve("empty/day=1"));
    Files.createFile(directory.resolve("empty/_SUCCESS"));

    assertSame(
        () -> route(route).load(path("empty")),
        () -> spark.read().parquet(path("empty")),
        "UNABLE_TO_INFER_SCHEMA");
  }

  @Test
  void aSourceWithoutASchema() {
    Throwable thrown = failure(() -> reader(capable()).load());

    assertThat(thrown).isInstanceOf(AnalysisException.class);
    assertThat(condition(thrown)).isEqualTo("UNABLE_TO_INFER_SCHEMA");
  }

  @Test
  void otherFailuresKeepTheirNativeCondition() throws IOException {
    String file = writeFile("t.parquet", "id").toString();
    Throwable badOption = failure(() -> route(V2).option("mergeSchema", "perhaps").load(file));
    Throwable notFiles =
        failure(() -> reader(ids(1).on("infer_schema", Commands.fail("503"))).load("/api/trips"));

    assertThat(badOption)
        .isInstanceOf(QueryExecutionException.class)
        .hasMessageContaining("mergeSchema");
    assertThat(notFiles).isInstanceOf(QueryExecutionException.class).hasMessageContaining("503");
    assertThat(condition(notFiles)).isEqualTo(condition(badOption)).isEqualTo(ERROR);
  }

  @Test
  void aSecretPathIsNotShown() {
    Throwable thrown = failure(() -> route(V2).load(path("secret-4711")));

    assertThat(Utils.exceptionString(thrown)).contains("<path>").doesNotContain("4711");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aDamagedFile(String route) throws IOException {
    Path file = Files.writeString(directory.resolve("text.parquet"), "not a Parquet file");

    Throwable inferring = failure(() -> route(route).load(file.toString()));
    Throwable reading =
        failure(() -> route(route).schema("id BIGINT").load(file.toString()).collect());

    assertThat(inferring).isInstanceOf(QueryExecutionException.class);
    assertThat(inferring).hasMessageContaining("cannot read " + file);
    assertThat(reading).hasMessageContaining(file.toString());
    if (hasFailedReadFile()) {
      assertThat(condition(inferring))
          .isEqualTo(condition(reading))
          .isEqualTo("FAILED_READ_FILE.NO_HINT");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aFileThatHasGone(String route) throws IOException {
    Path file = writeFile("t/a.parquet", "id");
    var plan = route(route).load(path("t")).queryExecution().toRdd();
    assertThat(plan.getNumPartitions()).isEqualTo(1);
    Files.delete(file);

    Throwable thrown = failure(plan::count);

    assertThat(thrown).hasMessageContaining(file.toString());
    if (hasFailedReadFile()) {
      assertThat(condition(thrown)).isEqualTo("FAILED_READ_FILE.FILE_NOT_EXIST");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aTypeMismatchNamesTheColumnAndBothTypes(String route) throws IOException {
    String file =
        writeFile("t.parquet", "1.5D AS fare", "array(named_struct('it\\'s', 1.5D)) AS stops")
            .toString();
    String[][] cases = {
      {"fare BIGINT", "[fare]"}, {"stops ARRAY<STRUCT<`it's`: BIGINT>>", "[stops, it's]"}
    };
    for (String[] wrong : cases) {
      Throwable thrown = failure(() -> route(route).schema(wrong[0]).load(file).collect());

      if (hasFailedReadFile()) {
        assertThat(condition(thrown))
            .isEqualTo("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH");
        assertThat(((SparkThrowable) thrown).getMessageParameters())
            .containsEntry("column", wrong[1])
            .containsEntry("expectedType", "bigint")
            .containsEntry("actualType", "DOUBLE");
      }
      if (hasFailedReadFile() || route.equals(OURS)) {
        assertThat(thrown).hasMessageContainingAll(file, wrong[1], "bigint", "DOUBLE");
      } else {
        assertThat(thrown)
            .hasMessageContainingAll(file, wrong[0].split(" ", -1)[0], "Int64", "DOUBLE");
      }
    }
  }

  @Test
  void aTypeMismatchIsNotSkippedAsDamage() throws IOException {
    String file = writeFile("t.parquet", "1.5D AS fare").toString();

    assertCondition(
            ERROR,
            ours().option("ignoreCorruptFiles", true).schema("fare BIGINT").load(file)::collect)
        .hasMessageContainingAll("fare", "Int64", "DOUBLE");
  }

  @Test
  void aTypeThatTheSinkLacks() {
    spark.conf().set("spark.sql.legacy.allowNegativeScaleOfDecimal", true);
    var rows = spark.range(1).selectExpr("id", "1E2BD AS hundreds");

    Throwable thrown = failure(writer(rows, capable())::save);

    assertThat(thrown).isInstanceOf(AnalysisException.class).hasMessageContaining("`hundreds`");
    assertThat(condition(thrown)).isEqualTo("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aColumnThatSparkCannotRead(String route) throws IOException {
    Path file = directory.resolve("wide.parquet");
    writeForeignFile(file, "optional binary wide (DECIMAL(40,0));", Map.of(), row -> row);

    Throwable thrown = failure(() -> route(route).load(file.toString()).collect());

    assertThat(thrown)
        .isInstanceOf(AnalysisException.class)
        .hasMessageContainingAll("`wide`", "40", "Select only the other columns");
    assertThat(condition(thrown)).isEqualTo("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE");
  }
}
