package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Cached frames follow their files, as those of Spark's own Parquet do. */
class CacheTest extends FileTest {
  private static final Map<String, String> PARQUET = Map.of("source", "native_parquet");

  @AfterEach
  void forget() {
    spark.sql("DROP TABLE IF EXISTS t");
    spark.catalog().clearCache();
  }

  private Dataset<Row> cached(String format, Object path) {
    Dataset<Row> rows = spark.read().format(format).options(PARQUET).load(path.toString()).cache();
    rows.count();
    return rows;
  }

  private void write(String format, String mode, long id, Object path) {
    spark
        .range(id, id + 1, 1, 1)
        .write()
        .format(format)
        .options(PARQUET)
        .option("compression", "gzip")
        .mode(mode)
        .save(path.toString());
  }

  private void createCachedTable(Path location) {
    spark.sql(
        "CREATE TABLE t USING native OPTIONS (source 'native_parquet') LOCATION '%s'"
            .formatted(location));
    spark.sql("CACHE TABLE t");
  }

  /** A frame keeps the plan of its first action, so this makes another. */
  private static List<Object> idsOf(Dataset<Row> rows) {
    return firstColumn(rows.select("id"));
  }

  @Test
  void followsAWriteByAnyFormatWithOtherOptions() {
    Path data = directory.resolve("data");
    List<String> formats = List.of("native", OURS, SPARKS);
    write("parquet", "append", 0, data);
    List<Dataset<Row>> frames = formats.stream().map(format -> cached(format, data)).toList();

    long id = 0;
    for (String format : formats) {
      write(format, "overwrite", ++id, data);
      write(format, "append", ++id, data.toUri());
      for (Dataset<Row> frame : frames) {
        assertThat(idsOf(frame)).as(format).containsExactlyInAnyOrder(id - 1, id);
        assertThat(frame.storageLevel()).isNotEqualTo(StorageLevel.NONE());
      }
    }
  }

  @Test
  void staysUntilItsOwnPathOrAParentIsRefreshed() throws IOException {
    Path data = directory.resolve("data");
    Path other = directory.resolve("other.parquet");
    write("native", "append", 0, data);
    List<Dataset<Row>> frames =
        List.of(cached("native", data), cached("native", data + "/*.parquet"));
    write("native", "append", 1, other);
    Files.copy(other, data.resolve("copied.parquet"));

    spark.catalog().refreshByPath(other.toString());
    frames.forEach(frame -> assertThat(idsOf(frame)).containsExactly(0L));

    spark.catalog().refreshByPath(directory.toString());
    frames.forEach(frame -> assertThat(idsOf(frame)).containsExactlyInAnyOrder(0L, 1L));
  }

  @Test
  void keepsATableAndTheFramesOfItsLocationInStep() {
    write("native", "append", 0, directory);
    createCachedTable(directory);
    Dataset<Row> frame = cached("native", directory);

    spark.sql("INSERT INTO t SELECT id + 1 FROM t");
    assertThat(idsOf(frame)).containsExactlyInAnyOrder(0L, 1L);

    write("parquet", "overwrite", 2, directory);
    assertThat(idsOf(spark.table("t"))).containsExactly(2L);
    assertThat(spark.catalog().isCached("t")).isTrue();
    assertThatThrownBy(
            () -> spark.table("t").write().mode("overwrite").parquet(directory.toString()))
        .hasMessageContaining("UNSUPPORTED_OVERWRITE");
  }

  @Test
  void followsAWriteHoweverAViewWasCached() {
    write("native", "append", 0, directory);
    spark
        .read()
        .format("native")
        .options(PARQUET)
        .load(directory.toString())
        .createOrReplaceTempView("base");
    spark.sql("CACHE TABLE base");
    spark.sql("CACHE TABLE derived AS SELECT id + 10 AS id FROM base");
    assertThat(List.of("base", "derived")).allMatch(spark.catalog()::isCached);

    write("parquet", "overwrite", 1, directory);
    assertThat(idsOf(spark.table("base"))).containsExactly(1L);
    assertThat(idsOf(spark.table("derived"))).containsExactly(11L);
    spark.catalog().dropTempView("derived");
    spark.catalog().dropTempView("base");
    assertThat(spark.sharedState().cacheManager().isEmpty()).isTrue();
  }

  @Test
  void forgetsAFrameOfATableThatIsRefreshed() throws IOException {
    Path data = directory.resolve("data");
    Path other = directory.resolve("other.parquet");
    write("native", "append", 0, data);
    write("native", "append", 1, other);
    createCachedTable(data);
    Dataset<Row> frame = spark.table("t").where("id >= 0").cache();
    frame.count();

    Files.copy(other, data.resolve("copied.parquet"));
    assertThat(idsOf(frame)).containsExactly(0L);
    spark.sql("REFRESH TABLE t");
    assertThat(idsOf(frame)).containsExactlyInAnyOrder(0L, 1L);
  }

  @Test
  void failsTheFrameAndNotTheWriteThatTookItsFiles() {
    Path data = directory.resolve("data");
    write("native", "append", 0, data);
    Dataset<Row> frame = cached("native", data);

    write("parquet", "overwrite", 1, directory);

    assertCondition(ERROR, () -> idsOf(frame)).hasMessageContaining(data.toString());
  }

  /** Spark loads a cached table from the catalog again, and so does not plan the cache's own. */
  @Test
  void failsTheTableAndNotTheWriteThatTookItsFiles() {
    Path data = directory.resolve("data");
    write("native", "append", 0, data);
    createCachedTable(data);
    Dataset<Row> frame = spark.table("t").where("id >= 0").cache();

    write("parquet", "overwrite", 1, directory);
    assertCondition(ERROR, () -> idsOf(spark.table("t"))).hasMessageContaining(data.toString());

    write("native", "append", 2, data);
    assertThat(idsOf(spark.table("t"))).containsExactly(2L);
    assertThat(idsOf(frame)).containsExactly(2L);
    assertThat(spark.catalog().isCached("t")).isTrue();
  }

  @Test
  void failsAJoinAndNotAnInsertWhenTheJoinsOtherSideIsGone() throws IOException {
    Path data = directory.resolve("data");
    Path other = directory.resolve("other.parquet");
    write("native", "append", 0, data);
    write("native", "append", 1, other);
    createCachedTable(data);
    Dataset<Row> gone = spark.read().format("native").options(PARQUET).load(other.toString());
    Dataset<Row> join = spark.table("t").join(gone, "id").cache();
    FileUtils.forceDelete(other.toFile());

    spark.sql("INSERT INTO t VALUES (1)");

    assertThat(idsOf(spark.table("t"))).containsExactlyInAnyOrder(0L, 1L);
    assertCondition(ERROR, () -> idsOf(join)).hasMessageContaining(other.toString());
  }

  @Test
  void keepsTheCachesOwnTableOutOfAnalyzedPlans() {
    write("native", "append", 0, directory);
    createCachedTable(directory);

    LogicalPlan plan =
        spark
            .sql("WITH c AS (SELECT * FROM t) SELECT id FROM c WHERE id IN (SELECT id FROM t)")
            .queryExecution()
            .analyzed();
    List<Object> tables = new ArrayList<>();
    Stream.concat(Stream.of(plan), Sparks.list(plan.subqueriesAll()).stream())
        .flatMap(query -> Sparks.list(query.collectLeaves()).stream())
        .filter(DataSourceV2Relation.class::isInstance)
        .forEach(leaf -> tables.add(((DataSourceV2Relation) leaf).table()));
    assertThat(tables).hasSize(2).hasOnlyElementsOfType(NativeTable.class);
  }
}
