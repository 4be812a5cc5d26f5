package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Directories for which Spark's own reader gives the wrong rows or types. */
class FileListingTest extends FileTest {
  private void touch(String name) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "{}");
  }

  private static void assertRefused(String kind, ThrowingCallable read) {
    assertCondition(ERROR, read).hasMessageContainingAll(kind, "ignoreTableLog");
  }

  /**
   * Spark 3.5 lists a format's paths before any rule sees them, and itself fails on some layouts.
   */
  private static void assertRefusedUnlisted(String kind, ThrowingCallable read) {
    if (Sparks.isAtLeast("4.0")) {
      assertRefused(kind, read);
    } else {
      assertThatThrownBy(read)
          .satisfies(
              failure ->
                  assertThat(ExceptionUtils.getRootCause(failure))
                      .hasMessageMatching(
                          "(?s).*("
                              + kind
                              + ".*ignoreTableLog|Conflicting|UNABLE_TO_INFER_SCHEMA).*"));
    }
  }

  private DataStreamReader stream(String schema) {
    return spark.readStream().format(OURS).schema(schema);
  }

  /** Runs a stream from where it last stopped, and returns all that it has ever given. */
  private Dataset<Row> drain(Dataset<Row> stream, String output) throws Exception {
    stream
        .writeStream()
        .option("checkpointLocation", path(output + "_checkpoint"))
        .trigger(Trigger.AvailableNow())
        .start(path(output))
        .awaitTermination();
    return spark.read().parquet(path(output));
  }

  @ParameterizedTest
  @CsvSource({
    "Delta, _delta_log/0.json, ''",
    "Hudi, .hoodie/hoodie.properties, ''",
    "Iceberg, metadata/v1.metadata.json, /data"
  })
  void refusesATableWithALogHoweverItIsNamed(String kind, String log, String data)
      throws IOException {
    String files = path("lake/t" + data);
    Path file = writeFile("lake/t" + data + "/p=1/a.parquet", "1L AS id");
    touch("lake/t/" + log);
    Path link = Files.createSymbolicLink(directory.resolve("link"), file.getParent());

    for (String route : List.of(OURS, V2)) {
      for (String path :
          List.of(path("lake/t"), files + "/p=1", files + "/*/*.parquet", link.toString())) {
        ThrowingCallable read = () -> route(route).load(path).collect();
        if (route.equals(OURS) && !path.startsWith(files)) {
          assertRefusedUnlisted(kind, read);
        } else {
          assertRefused(kind, read);
        }
      }
      assertRefused(
          kind, () -> route(route).load(files + "/*/*.parquet", files + "/*/a*").collect());
      assertRefused(
          kind, () -> route(route).schema("id BIGINT").load(files + "/p=1", files).collect());
      assertThat(ids(route(route).load(file.toString()))).containsExactly(1L);
      assertThat(ids(route(route).option("ignoreTableLog", true).load(files))).containsExactly(1L);
    }
    assertRefusedUnlisted(
        kind, () -> spark.sql("SELECT * FROM %s.`%s`".formatted(OURS, path("lake/t"))));
    assertRefused(
        kind, () -> spark.sql("CREATE TABLE logged USING %s LOCATION '%s'".formatted(OURS, files)));
    assertRefused(kind, () -> stream("id BIGINT").load(files));
    assertRefused(
        kind, () -> ours().options(remoteFileSystem()).load("viewfs://test/data/lake/t" + data));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void refusesADirectoryThatHoldsSuchATable(String route) throws IOException {
    writeFile("tenants/name=a/a.parquet", "1L AS id");
    writeFile("tenants/name=b/a.parquet", "2L AS id");
    touch("tenants/name=b/_delta_log/0.json");
    writeFile("plain/a.parquet", "3L AS id");
    writeFile("plain/metadata/a.parquet", "4L AS id");

    assertRefused("Delta", () -> route(route).load(path("tenants")).collect());
    assertThat(ids(route(route).load(path("plain")))).containsExactly(3L);
    touch("plain/metadata/v1.metadata.json");
    assertRefused("Iceberg", () -> route(route).load(path("plain")).collect());
  }

  @Test
  void namesTheKindWhereSparkFindsNothingButSuchTables() throws IOException {
    for (String file : List.of("flat/db/a/a", "flat/db/b/a", "keyed/a/p=1/a", "keyed/b/q=1/a")) {
      writeFile(file + ".parquet", "1L AS id");
    }
    for (String table : List.of("flat/db/a", "flat/db/b", "keyed/a", "keyed/b")) {
      touch(table + "/_delta_log/0.json");
    }
    touch("flat/_SUCCESS");

    for (String lake : List.of(path("flat"), path("keyed"), path("fl*"))) {
      assertRefused("Delta", () -> route(V2).load(lake).collect());
      assertRefusedUnlisted("Delta", () -> ours().load(lake).collect());
      assertRefusedUnlisted(
          "Delta", () -> spark.sql("SELECT * FROM %s.`%s`".formatted(OURS, lake)));
    }
    assertRefusedUnlisted("Delta", () -> ours().load(path("flat"), path("keyed")));
  }

  @Test
  void refusesATableOrAStreamWhoseDirectoryGetsALogLater() throws IOException {
    writeFile("t/p=1/a.parquet", "1L AS id");
    spark.sql("CREATE TABLE later USING %s LOCATION '%s'".formatted(OURS, path("t")));
    spark.sql("MSCK REPAIR TABLE later");
    Dataset<Row> stream = stream("id BIGINT").load(path("t"));
    touch("t/_delta_log/0.json");

    assertRefused("Delta", spark.table("later")::collect);
    assertRefused("Delta", spark.table("later").where("p = 1")::collect);
    assertRefused("Delta", () -> drain(stream, "out"));
    spark.sql("DROP TABLE later");
  }

  @Test
  void readsAStreamsOutputByItsLogOrNotAtAll() throws Exception {
    writeFile("in/a.parquet", "1L AS id", "'007' AS p");
    stream("id BIGINT, p STRING")
        .load(path("in"))
        .writeStream()
        .partitionBy("p")
        .option("checkpointLocation", path("checkpoint"))
        .trigger(Trigger.AvailableNow())
        .start(path("out"))
        .awaitTermination();
    writeFile("out/p=007/uncommitted.parquet", "1L AS id");
    String kind = "streaming query";

    assertThat(texts(ours().load(path("out")))).containsExactly("{\"id\":1,\"p\":\"007\"}");
    assertThat(ids(drain(stream("id BIGINT").load(path("out")), "again"))).containsExactly(1L);
    assertRefused(kind, () -> route(V2).load(path("out")).collect());
    assertRefused(kind, () -> stream("id BIGINT").load(path("out/*")));
    for (String route : List.of(OURS, V2)) {
      assertRefused(kind, () -> route(route).load(path("out/p=007")).collect());
      assertRefused(kind, () -> route(route).load(path("out/*/*.parquet")).collect());
      assertRefused(kind, () -> route(route).load(path("out"), path("out")).collect());
    }
  }

  @Test
  void aStreamStartsOnADirectoryThatHoldsOnlyAStreamsOutput() throws Exception {
    touch("in/out/_spark_metadata/0");

    Dataset<Row> stream = stream("id BIGINT").load(path("in"));
    writeFile("in/b.parquet", "2L AS id");
    assertThat(ids(drain(stream, "other"))).containsExactly(2L);
  }

  @Test
  void writesNoFileThatATablesLogWouldLack() throws IOException {
    writeFile("t/p=1/a.parquet", "1L AS id");
    touch("t/_delta_log/0.json");
    var write = spark.range(2, 3).write().format(OURS);

    assertRefused("Delta", () -> write.mode("append").save(path("t")));
    assertRefused("Delta", () -> write.mode("overwrite").save(path("t/p=1")));
    assertThat(dataFiles(path("t"))).containsExactly(directory.resolve("t/p=1/a.parquet"));
    write.mode("overwrite").save(path("t"));
    assertThat(ids(ours().load(path("t")))).containsExactly(2L);
  }

  private String writePostcodes() throws IOException {
    writeFile("postcodes/zip=02134/month=01/a.parquet", "1L AS id");
    writeFile("postcodes/zip=10001/month=12/a.parquet", "2L AS id");
    return path("postcodes");
  }

  private static void assertPostcodes(Dataset<Row> rows) {
    assertThat(texts(rows))
        .containsExactly(
            "{\"id\":1,\"zip\":\"02134\",\"month\":1}",
            "{\"id\":2,\"zip\":\"10001\",\"month\":12}");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aDirectoryValueIsANumberOnlyIfItPrintsBack(String route) throws IOException {
    String path = writePostcodes();
    writeFile(
        "kinds/a=1.5/b=1.50/c=1e3/d=-0/e=+1/f=1d/g=-7/h=1.0E10/i=1.0E-5/a.parquet", "1 AS id");

    assertPostcodes(route(route).load(path));
    assertThat(ids(route(route).load(path).where("zip = '02134'"))).containsExactly(1L);
    assertThat(firstColumn(route(route).schema("id BIGINT, zip INT").load(path).select("zip")))
        .containsExactlyInAnyOrder(2134, 10001);
    assertThat(route(route).load(path("kinds")).head().toString())
        .isEqualTo("[1,1.5,1.50,1e3,-0,+1,1d,-7,1.0E10,1.0E-5]");
    assertThat(route(route).load(path("kinds")).select("a", "g", "i").schema().catalogString())
        .isEqualTo("struct<a:double,g:int,i:double>");
  }

  @Test
  void postcodesStayTextInSqlInTablesAndBesideAPartialSchema() throws IOException {
    String path = writePostcodes();
    spark.sql("CREATE TEMP VIEW viewed USING %s OPTIONS (path '%s')".formatted(OURS, path));
    spark.sql("CREATE TABLE inferred USING %s LOCATION '%s'".formatted(OURS, path));
    spark.sql("MSCK REPAIR TABLE inferred");
    spark.sql("CREATE TABLE partial (id BIGINT) USING %s LOCATION '%s'".formatted(OURS, path));

    assertPostcodes(ours().schema("id BIGINT").load(path));
    assertPostcodes(spark.sql("SELECT id, zip, month FROM %s.`%s`".formatted(OURS, path)));
    for (String table : List.of("viewed", "inferred", "partial")) {
      assertPostcodes(spark.table(table));
    }
  }

  @Test
  void aStreamKeepsPostcodesAndStopsAtALaterValueThatItWouldChange() throws Exception {
    Dataset<Row> stream = stream("id BIGINT").load(writePostcodes());

    assertPostcodes(drain(stream, "out"));
    writeFile("postcodes/zip=10001/month=007/a.parquet", "3L AS id");
    assertCondition(ERROR, () -> drain(stream, "out")).hasMessageContainingAll("month", "schema");
    Dataset<Row> typed = stream("id BIGINT, month INT").load(path("postcodes"));
    assertThat(ids(drain(typed, "out").where("month = 7"))).containsExactly(3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aFilesOwnTypeWins(String route) throws IOException {
    writeFile(
        "t/code=7/price=1.5/a.parquet",
        "'7' AS code",
        "1L AS id",
        "CAST(1.5 AS DECIMAL(9, 2)) AS price");
    Dataset<Row> rows = route(route).load(path("t"));

    assertThat(rows.schema().catalogString())
        .isEqualTo("struct<code:string,id:bigint,price:decimal(9,2)>");
    assertThat(rows.head().toString()).isEqualTo("[7,1,1.50]");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aDirectoryValueThatTheFilesTypeCannotHoldIsAnError(String route) throws IOException {
    spark.conf().set("spark.sql.ansi.enabled", false);
    writeFile("days/day=latest/a.parquet", "1L AS id", "DATE'2024-01-01' AS day");
    writeFile("bytes/n=300/a.parquet", "1L AS id", "44Y AS n");

    assertCondition(ERROR, () -> route(route).load(path("days")).collect())
        .hasMessageContaining("day=latest");
    assertCondition(ERROR, () -> route(route).load(path("bytes")).collect())
        .hasMessageContaining("n=300");
  }

  @Test
  void aKeyThatAFileContradictsIsTheDirectorysAsInSparkOrAnError() throws IOException {
    writeFile("t/code=new/a.parquet", "1L AS id", "'old' AS code");

    for (String route : List.of(SPARKS, OURS)) {
      assertThat(texts(route(route).load(path("t")).where("code = 'new'")))
          .containsExactly("{\"id\":1,\"code\":\"new\"}");
    }
    assertCondition(ERROR, () -> route(V2).load(path("t")).collect())
        .hasMessageContainingAll("a.parquet", "code");
  }

  @Test
  void aFilesOwnTypeWinsInATable() throws IOException {
    writeFile("t/code=7/a.parquet", "1L AS id", "'7' AS code");
    spark.sql("CREATE TABLE shared_key USING %s LOCATION '%s'".formatted(OURS, path("t")));

    assertThat(firstColumn(spark.table("shared_key").select("code"))).containsExactly("7");
    spark.sql("INSERT INTO shared_key VALUES (2, '008')");
    assertThat(firstColumn(spark.table("shared_key").select("code")))
        .containsExactlyInAnyOrder("7", "008");
    assertThatThrownBy(() -> ours().schema("id BIGINT, code BOOLEAN").load(path("t")))
        .hasMessageContaining("code");
  }
}
