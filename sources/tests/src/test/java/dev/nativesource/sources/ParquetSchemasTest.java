package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose columns are not those of the schema, read as a file format and by Spark. */
@ExtendWith(Spark.class)
class ParquetSchemasTest {
  private final SparkSession exact = Spark.session(Map.of("spark.sql.caseSensitive", "true"));

  @TempDir Path directory;
  private int written;

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void filesMayDifferInOrderCaseAndPresence(String caseSensitive) throws IOException {
    Path[] files = {
      file("SELECT 1 AS a, 'x' AS b, named_struct('p', 1, 'q', 2.5) AS s"),
      file("SELECT named_struct('r', 'z', 'q', 12.5, 'P', 3) AS s, 'y' AS B, 2 AS a"),
      file("SELECT true AS c")
    };
    SparkSession merging =
        Spark.session(
            Map.of(
                "spark.sql.caseSensitive", caseSensitive, "spark.sql.parquet.mergeSchema", "true"));
    Dataset<Row> expected = merging.read().parquet(names(files));
    ParquetFormat format = ParquetFormat.of(merging);
    Spark.assertSameTypes(format.schema(files), expected);
    assertThat(format.rows(files)).containsExactlyInAnyOrderElementsOf(Spark.rows(expected));

    Spark.assertSameTypes(
        format.with("mergeSchema", "false").schema(files[2], files[0]),
        merging.read().option("mergeSchema", false).parquet(names(files[2], files[0])));
  }

  @Test
  void namesThatDifferOnlyByCaseNeedCaseSensitivity() throws IOException {
    Path file = file("SELECT 1 AS a, 2 AS A");
    StructType wanted = StructType.fromDDL("A INT");
    assertReadsAsSpark(exact, wanted, file);
    assertBothRefuse(
        Spark.session(Map.of()), wanted, file, "duplicate field", "the name is ambiguous");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s STRUCT<b: STRING>",
        "s STRUCT<missing: INT, inner: STRUCT<y: BIGINT>>",
        "s STRUCT<missing: INT>, other STRUCT<missing: INT>",
        "s STRUCT<inner: STRUCT<missing: ARRAY<INT>>>",
        "list ARRAY<STRUCT<missing: INT>>, pairs MAP<BIGINT, STRUCT<missing: INT>>",
        "list ARRAY<STRUCT<y: BIGINT>>, pairs MAP<BIGINT, STRUCT<y: BIGINT>>"
      })
  void prunedStructsAreNullOnlyWhereTheyAreInTheFile(String columns) throws IOException {
    Path file =
        file(
            """
            SELECT IF(id % 3 = 0, NULL, named_struct('a', array(id), 'b', 'b' || id, 'inner', point)) AS s,
              IF(id % 4 = 0, NULL, array(point, NULL)) AS list, map(id, point) AS pairs
            FROM (SELECT id, IF(id % 2 = 0, NULL, named_struct('x', NULLIF(id, 5), 'y', -id)) AS point FROM range(0, 12, 1, 1))
            """);
    assertReadsAsSpark(exact, StructType.fromDDL(columns), file);
  }

  @Test
  void fieldIdsAreMatchedOnRequest() throws IOException {
    StructType stored = withIds("a", 1, "b", 2);
    StructType wanted = withIds("b", 1, "a", 3);
    Row row = RowFactory.create(1, 2, List.of(RowFactory.create(3, 4)));
    Path file = file(exact.createDataFrame(List.of(row), stored));
    SparkSession byId = Spark.session(Map.of("spark.sql.parquet.fieldId.read.enabled", "true"));
    assertReadsAsSpark(exact, wanted, file);
    assertReadsAsSpark(byId, wanted, file);
    assertThat(Spark.rows(byId.read().schema(wanted).parquet(file.toString())).toString())
        .isEqualTo("[[1, null, [[3, null]]]]");

    Path without = file("SELECT 1 AS a, 2 AS b");
    assertBothRefuse(byId, wanted, without, "expects field Ids", "the file has none");
    byId.conf().set("spark.sql.parquet.fieldId.read.ignoreMissing", true);
    assertReadsAsSpark(byId, wanted, without);
  }

  /** Two integers, and a list of structs of the same two. */
  private static StructType withIds(String first, int firstId, String second, int secondId) {
    StructType pair =
        new StructType()
            .add(
                first,
                DataTypes.IntegerType,
                true,
                Metadata.fromJson("{\"parquet.field.id\":" + firstId + "}"))
            .add(
                second,
                DataTypes.IntegerType,
                true,
                Metadata.fromJson("{\"parquet.field.id\":" + secondId + "}"));
    return pair.add("list", DataTypes.createArrayType(pair));
  }

  private void assertReadsAsSpark(SparkSession session, StructType schema, Path file)
      throws IOException {
    assertThat(ParquetFormat.of(session).with(schema).rows(convert(schema), file))
        .isEqualTo(Spark.rows(session.read().schema(schema).parquet(file.toString())));
  }

  private void assertBothRefuse(
      SparkSession session, StructType schema, Path file, String sparks, String ours) {
    assertThatThrownBy(() -> session.read().schema(schema).parquet(file.toString()).collect())
        .hasStackTraceContaining(sparks);
    assertThatThrownBy(() -> ParquetFormat.of(session).with(schema).rows(convert(schema), file))
        .hasMessageContaining(ours);
  }

  private SourceSchema convert(StructType schema) throws IOException {
    return ParquetFormat.of(exact).schema(file(exact.createDataFrame(List.<Row>of(), schema)));
  }

  private Path file(String query) throws IOException {
    return file(exact.sql(query));
  }

  private Path file(Dataset<Row> frame) throws IOException {
    return Spark.write(frame, directory.resolve("file" + written++));
  }

  private static String[] names(Path... files) {
    return Arrays.stream(files).map(Path::toString).toArray(String[]::new);
  }
}
