package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The types beyond the basic ones, with Spark's own Parquet as the oracle. */
class ExtendedTypesTest extends FileTest {
  private static final String NANOSECONDS = "spark.sql.timestampNanosTypes.enabled";
  private static final String SHREDDING = "spark.sql.variant.writeShredding.enabled";
  private static final String POINT = "X'0101000000000000000000F03F0000000000000040'";

  @BeforeEach
  void enableTypes() {
    spark.conf().set("spark.sql.timeType.enabled", true);
    spark.conf().set(SHREDDING, false);
  }

  private void write(Dataset<Row> rows, String route, String name) {
    rows.write().format(route).options(options(route)).mode("append").save(path(name));
  }

  /** Reads what Spark wrote, and has Spark read what we write from rows and from batches. */
  private void assertLikeSparks(String route, String shown, String... values) {
    Dataset<Row> rows = spark.range(0, 5, 1, 1).toDF();
    String[] texts = new String[values.length];
    for (int i = 0; i < values.length; i++) {
      String value = "if(id = 2, NULL, %s)".formatted(values[i]);
      rows =
          rows.selectExpr(
              "*",
              "%s AS c%d".formatted(value, i),
              "array(named_struct('f', %s), NULL) AS nested%d".formatted(value, i));
      texts[i] = "array(%s, %s)".formatted(shown, shown).formatted("c" + i, "nested" + i + "[0].f");
    }
    write(rows, SPARKS, "sparks");
    Dataset<Row> expected = route(SPARKS).load(path("sparks"));
    Dataset<Row> ours = route(route).load(path("sparks"));
    write(rows, route, "from_rows");
    write(ours, route, "from_ours");
    write(expected, route, "from_sparks");

    assertThat(ours.schema()).isEqualTo(expected.schema());
    assertSameRows(ours.selectExpr(texts), expected.selectExpr(texts));
    for (String copy : List.of("from_rows", "from_ours", "from_sparks")) {
      Dataset<Row> written = route(SPARKS).load(path(copy));
      // Spark's reader leaves metadata of its own on a variant, and any copy keeps that.
      assertThat(written.schema().sql()).as(copy).isEqualTo(expected.schema().sql());
      assertSameRows(written.selectExpr(texts), expected.selectExpr(texts));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.0", feature = "variants")
  void variants(String route) {
    assertLikeSparks(
        route, "string(%s)", "parse_json(concat('{\"n\":', id, ',\"list\":[null,\"é\"]}'))");

    Dataset<Row> rows = route(route).load(path("sparks"));
    assertThat(ids(rows.where("variant_get(c0, '$.n', 'int') = 1"))).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.1", feature = "times")
  void times(String route) {
    assertLikeSparks(
        route,
        "string(%s)",
        "make_time(23, int(id), 59.999999)",
        "CAST(make_time(0, 0, id * 0.125) AS TIME(3))");

    Dataset<Row> rows = route(route).load(path("sparks"));
    Dataset<Row> late = rows.where("c0 > TIME'23:03:59.999998'");
    assertThat(ids(late)).containsExactly(3L, 4L);
    assertThat(plan(late).contains("Filter (")).isEqualTo(route.equals(OURS));
    assertThat(ids(rows.where("c1 = CAST('00:00:00.125' AS TIME(3))"))).containsExactly(1L);
    assertThat(ids(rows.where("c0 IS NULL"))).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.2", feature = "geometries in Parquet")
  void geometriesAndGeographies(String route) {
    assertLikeSparks(
        route,
        "transform(array(%s), it -> concat(st_srid(it), hex(st_asbinary(it))))",
        "st_geomfromwkb(" + POINT + ")",
        "st_geomfromwkb(" + POINT + ", 3857)",
        "st_geomfromwkb(" + POINT + ", 4326)",
        "st_geogfromwkb(" + POINT + ")");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.3", feature = "nanosecond timestamps")
  void nanosecondsWhereSparkHasThem(String route) {
    spark.conf().set(NANOSECONDS, true);
    assertLikeSparks(
        route,
        "string(%s)",
        "CAST(concat('1969-12-31 23:59:59.99999999', id) AS TIMESTAMP_NTZ(9))",
        "CAST(concat('2026-03-01 08:00:00.00000000', id) AS TIMESTAMP_LTZ(9))",
        "CAST(concat('08:00:00.00000000', id) AS TIME(9))");

    Dataset<Row> rows = route(route).load(path("sparks"));
    assertThat(ids(rows.where("c0 = CAST('1969-12-31 23:59:59.999999993' AS TIMESTAMP_NTZ(9))")))
        .containsExactly(3L);
    assertThat(ids(rows.where("c1 < CAST('2026-03-01 08:00:00.000000002' AS TIMESTAMP_LTZ(9))")))
        .containsExactly(0L, 1L);
    assertThat(ids(rows.where("c2 = CAST('08:00:00.000000004' AS TIME(9))"))).containsExactly(4L);
    Dataset<Row> far = spark.sql("SELECT CAST('2263-01-01' AS TIMESTAMP_NTZ(9)) AS far");
    assertCondition(ERROR, () -> write(far, route, "far"))
        .hasMessageContainingAll("column far", "2262");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void otherTypesTakeTheirBasicFormAndNoValueIsRounded(String route) throws IOException {
    Path file = directory.resolve("foreign.parquet");
    writeForeignFile(
        file,
        """
        optional int64 whole (TIMESTAMP(NANOS, false));
        optional int64 finer (TIMESTAMP(NANOS, false));
        optional fixed_len_byte_array(16) u (UUID);
        """,
        Map.of(),
        row ->
            row.append("whole", 2_000L)
                .append("finer", 2_001L)
                .append("u", Binary.fromString("0123456789abcdef")));
    Dataset<Row> rows = route(route).load(file.toString());

    assertThat(rows.schema().simpleString())
        .isEqualTo("struct<whole:timestamp_ntz,finer:timestamp_ntz,u:binary>");
    assertThat(rows.selectExpr("string(whole)", "string(u)").first().mkString("|"))
        .isEqualTo("1970-01-01 00:00:00.000002|0123456789abcdef");
    assertCondition(ERROR, rows.select("finer")::collect).hasMessageContaining("finer");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.1", feature = "times")
  void aTimeKeepsItsDigitsAndEndsBeforeMidnight(String route) throws IOException {
    Path file = directory.resolve("foreign.parquet");
    writeForeignFile(
        file,
        """
        optional int32 millis (TIME(MILLIS, false));
        optional int64 midnight (TIME(MICROS, false));
        """,
        Map.of(),
        row -> row.append("millis", 1_500).append("midnight", 86_400_000_000L));
    Dataset<Row> rows = route(route).load(file.toString());

    assertThat(rows.schema().simpleString()).isEqualTo("struct<millis:time(3),midnight:time(6)>");
    assertThat(firstColumn(rows.selectExpr("string(millis)"))).containsExactly("00:00:01.5");
    assertCondition(ERROR, rows.select("midnight")::collect)
        .hasMessageContainingAll("column midnight", "before 24:00");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.0", feature = "variants")
  void shreddedVariantsArePutTogether(String route) {
    spark.conf().set("spark.sql.variant.allowReadingShredded", true);
    spark.conf().set(SHREDDING, true);
    Dataset<Row> rows =
        spark
            .sql(
                """
                SELECT posexplode(array(
                  parse_json('{"a":1,"A":"é","b":[1,null,"x",{"c":2}],"d":1.50,"rest":{"":[]}}'),
                  parse_json('{"a":"misfit","b":{},"d":12345678901234567890.123}'),
                  parse_json('{"a":null,"b":[]}'), parse_json('{}'), parse_json('null'), NULL,
                  parse_json('[1,[2],null,3000000000]'), parse_json('7'), parse_json('-0.25'),
                  to_variant_object(named_struct(
                    't', TIMESTAMP'1969-12-31 23:59:59.999999', 'n', TIMESTAMP_NTZ'2026-03-01 08:00:00',
                    'day', DATE'1500-01-01', 'f', 1.5F, 'g', 1e300, 'bin', X'00FF', 'yes', true,
                    'wide', 12345678901234567890.5, 'mid', 1234567890.25)))) AS (id, v)
                """)
            .selectExpr("id", "v", "if(id = 1, NULL, struct(v)) AS s");
    // Each file is shredded in its own way, and the first as Spark sees fit.
    for (String shredding :
        List.of(
            "",
            "a int, A string, b array<bigint>, d decimal(5,2)",
            "t timestamp, n timestamp_ntz, day date, f float, g double, bin binary, yes boolean,"
                + " wide decimal(38,1), mid decimal(18,2), a variant",
            "array<tinyint>",
            "decimal(9,2)")) {
      spark.conf().set("spark.sql.variant.forceShreddingSchemaForTest", shredding);
      write(rows, SPARKS, "shredded");
    }
    String[] shown =
        Stream.of("v", "s.v")
            .map("concat(id, to_json(%1$s), schema_of_variant(%1$s))"::formatted)
            .toArray(String[]::new);
    Dataset<Row> expected = route(SPARKS).load(path("shredded"));
    Dataset<Row> ours = route(route).load(path("shredded"));

    assertThat(ours.schema()).isEqualTo(expected.schema());
    assertSameRows(ours.selectExpr(shown), expected.selectExpr(shown));
    assertThat(ours.where("v IS NULL").count()).isEqualTo(5);
    assertThat(ours.where("try_variant_get(v, '$.a', 'int') = 1").count()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  @SinceSpark(version = "4.1", feature = "a writer that shreds variants by itself")
  void aShreddedVariantWhoseKeysSparkWouldMissIsRefused(String route) {
    spark.conf().set(SHREDDING, true);
    String entries = "transform(sequence(0, 39), n -> (concat(if(n < 20, '😀', 'Ａ'), n), n))";
    write(
        spark.sql("SELECT to_variant_object(map_from_entries(" + entries + ")) AS v"),
        SPARKS,
        "keys");

    assertCondition(ERROR, route(route).load(path("keys"))::collect)
        .hasMessageContainingAll("column 'v'", "UTF-16");
  }
}
