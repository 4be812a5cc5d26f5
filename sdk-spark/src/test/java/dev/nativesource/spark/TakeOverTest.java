package dev.nativesource.spark;

import static dev.nativesource.spark.ScriptedFormatTest.format;
import static dev.nativesource.spark.ScriptedFormatTest.readable;
import static dev.nativesource.testlibrary.Commands.send;
import static dev.nativesource.testlibrary.Commands.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Spark's reader makes of a file that its stand-in fails on. */
class TakeOverTest extends ReplacingTest {
  private void assertFailsAsSpark(Supplier<Dataset<Row>> query) {
    Throwable expected = catchThrowable(() -> texts(query.get()));
    Throwable actual = replaced(() -> catchThrowable(() -> texts(query.get())));

    assertThat(replaced(() -> plan(query.get()))).contains(REPLACED);
    assertThat(conditions(actual)).isEqualTo(conditions(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.sql.parquet.columnarReaderBatchSize=1000",
        "spark.sql.parquet.enableVectorizedReader=false",
        "spark.sql.codegen.maxFields=2"
      })
  void goesOnFromTheRowWhereTheLibraryStopped(String setting) {
    spark
        .range(0, 20_000, 1, 1)
        .selectExpr(
            "id",
            "int(id % 10) AS digit",
            // Spark wraps what does not fit the type that it is asked for.
            "if(id = 19003, 300, 1) AS tiny",
            "if(id % 7 = 0, NULL, named_struct('a', array(id), 'm', map(string(id), id))) AS s",
            "1 AS part")
        .write()
        .partitionBy("part")
        .option("parquet.page.row.count.limit", 500)
        .option("parquet.enable.dictionary", false)
        .parquet(path("late"));
    spark.sql("SET " + setting);
    String schema =
        "id BIGINT, digit INT, tiny TINYINT, s STRUCT<a: ARRAY<BIGINT>, m: MAP<STRING, BIGINT>>";

    for (String filter : List.of("true", "digit = 3", "id > 2700")) {
      assertAsSpark(() -> spark.read().schema(schema).parquet(path("late")).where(filter));

      assertThat(takeRanges()).isEqualTo(new Ranges(1, 1));
      assertThat(takeMetric("rows given by the library")).as("the library's share").isPositive();
    }
  }

  @Test
  void takesOnlyTheFilesThatNeedIt() throws IOException {
    writeFile("mixed/a.parquet", "'sound' AS name");
    writeFile("mixed/b.parquet", "X'61FF' AS name");

    assertAsSpark(
        () -> spark.read().schema("name STRING").parquet(path("mixed")).selectExpr("hex(name)"));

    assertThat(takeRanges()).isEqualTo(new Ranges(2, 1));
  }

  @Test
  void givesSparksErrors() throws IOException {
    String sound = writeFile("sound.parquet", "'a' AS id").toString();
    assertFailsAsSpark(() -> spark.read().schema("id BIGINT").parquet(sound));

    String damaged = Files.writeString(directory.resolve("bad"), "This is no Parquet").toString();
    assertFailsAsSpark(() -> spark.read().schema("id BIGINT").parquet(damaged));
  }

  @Test
  void skipsAMissingFileOnlyIfAsked() throws IOException {
    writeFile("table/a.parquet", "1L AS id");
    Path gone = writeFile("table/b.parquet", "2L AS id");
    Dataset<Row> strict = spark.read().parquet(path("table"));
    Dataset<Row> lenient = spark.read().option("ignoreMissingFiles", true).parquet(path("table"));
    Files.delete(gone);

    assertAsSpark(() -> lenient.select("id"));
    assertThat(takeRanges()).isEqualTo(new Ranges(2, 1));
    assertFailsAsSpark(() -> strict.select("id").coalesce(1));
  }

  @Test
  void readsAFileThatGrewAfterItWasListed() throws IOException {
    Path file = writeFile("table/a.parquet", "1L AS id");
    Dataset<Row> listed = spark.read().parquet(path("table"));
    Files.write(file, Files.readAllBytes(writeFile("wider.parquet", "2L AS id", "3 AS more")));

    assertAsSpark(() -> listed.selectExpr("count(*)"));
  }

  /** Returns a CSV file of the ids from 100, for which the C library gives what a script says. */
  private Dataset<Row> csv(Script reads) throws IOException {
    Script format =
        format(
            readable()
                .putSparkSettings("spark", "spark.sql.dataSource.native.standIn")
                .putSparkSettings("format", "spark.sql.dataSource.native.standInFor"),
            reads);
    Path file = Files.writeString(directory.resolve("ids.csv"), "100\n101\n102\n103\n");
    spark.conf().set(REPLACE, "csv=" + SCRIPTED);
    return spark.read().options(format.options()).schema("id BIGINT").csv(file.toString());
  }

  private static Script failingAfterTwoRows() {
    return ids(2).stream(
        send(RawArrays.struct(RawArrays.range(0, 2).named("id"))), "fail 5 " + text("odd row"));
  }

  @Test
  void worksForAnyFormat() throws IOException {
    assertThat(ids(csv(ids(3)))).containsExactly(0L, 1L, 2L);
    assertThat(ids(csv(failingAfterTwoRows()))).containsExactly(0L, 1L, 102L, 103L);
  }

  @Test
  void failsIfALibraryWithHintsDoesNotSayWhereItWas() throws IOException {
    Dataset<Row> filtered = csv(failingAfterTwoRows()).where("id > 0");

    assertCondition(ERROR, filtered::collect).hasMessageContaining("odd row");
  }
}
