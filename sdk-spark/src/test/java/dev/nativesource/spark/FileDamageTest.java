package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that is damaged, misdescribed or changing gives its real rows, or an error. */
class FileDamageTest extends FileTest {
  /** Returns a file of Spark's with the ids 100, 200 and 300, and its checksum file beside it. */
  private Path writePlain(boolean pageChecksums) throws IOException {
    spark
        .range(100, 400, 100, 1)
        .write()
        .option("compression", "none")
        .option("parquet.enable.dictionary", false)
        .option("parquet.page.write-checksum.enabled", pageChecksums)
        .parquet(path("t"));
    return dataFiles(path("t")).get(0);
  }

  private static Path checksumsOf(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".crc");
  }

  /** Makes 1048776 of 200. */
  private static void flipBit(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    byte[] value = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(200).array();
    var latin = StandardCharsets.ISO_8859_1;
    bytes[new String(bytes, latin).indexOf(new String(value, latin)) + 2] ^= 0x10;
    Files.write(file, bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void verifiesPageChecksums(String route) throws IOException {
    Path file = writePlain(true);
    Files.delete(checksumsOf(file));
    flipBit(file);

    assertCondition(ERROR, () -> route(route).load(path("t")).collect())
        .hasMessageContainingAll(file.getFileName().toString(), "id", "checksum");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void verifiesHadoopsChecksumsWherePagesHaveNone(String route) throws IOException {
    Path file = writePlain(false);
    assertThat(ids(route(route).load(path("t")))).containsExactly(100L, 200L, 300L);
    flipBit(file);

    assertCondition(ERROR, () -> route(route).load(path("t")).collect())
        .hasMessageContainingAll(file.getFileName().toString(), "checksum");
  }

  @Test
  void verifiesWhatItFetchesFromAnotherFileSystem() throws IOException {
    Path file = writePlain(false);
    flipBit(file);
    Dataset<Row> rows =
        ours().options(remoteFileSystem()).schema("id BIGINT").load("viewfs://test/data/t");

    assertThatThrownBy(rows::collect)
        .hasMessageContaining(file.getFileName().toString())
        .hasStackTraceContaining("ChecksumException");
    awaitTasks();
    assertThat(stagingFiles()).isEmpty();
  }

  @Test
  void noWriteLeavesChecksumsOfOtherBytes() throws IOException {
    String file = writePlain(false).toString();

    for (String path : List.of(file, path("t"))) {
      spark.range(7, 8).write().format(V2).options(options(V2)).mode("overwrite").save(path);
      assertThat(ids(spark.read().parquet(path("t")))).containsExactly(7L);
    }
    spark.range(8, 9).write().format(OURS).mode("append").save(path("t"));
    var remote = spark.range(9, 10).write().format(OURS).options(remoteFileSystem());
    remote.mode("append").save("viewfs://test/data/t");
    for (String route : List.of(SPARKS, OURS, V2)) {
      assertThat(ids(route(route).load(path("t")))).containsExactly(7L, 8L, 9L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void givesTheRealColumnsWhateverSparksSchemaInTheFooterSays(String route) throws IOException {
    String stale = StructType.fromDDL("id BIGINT, amount BIGINT").json();
    writeForeignFile(
        directory.resolve("a.parquet"),
        "optional int64 id; optional int64 total;",
        Map.of("org.apache.spark.sql.parquet.row.metadata", stale),
        row -> row.append("id", 1L).append("total", 5L));

    assertThat(texts(route(route).load(path("a.parquet"))))
        .containsExactly("{\"id\":1,\"total\":5}");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void refusesADecimalBeyondItsPrecision(String route) throws IOException {
    writeForeignFile(
        directory.resolve("a.parquet"),
        "optional int64 price (DECIMAL(4, 2));",
        Map.of(),
        row -> row.append("price", (1L << 32) + 5));

    assertCondition(ERROR, () -> route(route).load(path("a.parquet")).collect())
        .hasMessageContainingAll("a.parquet", "price");
  }

  /** Returns a file of several batches and row groups, whose size is the same for each first id. */
  private Path writeVersion(String name, long first) throws IOException {
    spark
        .range(first, first + 20_000, 1, 1)
        .write()
        .option("compression", "none")
        .option("parquet.enable.dictionary", false)
        .option("parquet.page.write-checksum.enabled", false)
        .options(rowGroupsOf(5000))
        .parquet(path(name));
    Path file = dataFiles(path(name)).get(0);
    Files.delete(checksumsOf(file));
    return file;
  }

  private static AbstractThrowableAssert<?, ?> assertChanged(Path file, Runnable read) {
    return assertCondition(ERROR, read::run)
        .hasMessageContainingAll(file.getFileName().toString(), "changed");
  }

  @Test
  void aFileThatChangesAfterItWasListedIsNoCorruptFile() throws IOException {
    Path file = writePlain(false);
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
    spark.conf().set("spark.sql.files.ignoreMissingFiles", true);
    spark.sql("CREATE TABLE changing USING %s LOCATION '%s'".formatted(OURS, path("t")));
    assertThat(spark.table("changing").count()).isEqualTo(3);
    Dataset<Row> remote = ours().options(remoteFileSystem()).load("viewfs://test/data/t");
    Files.delete(checksumsOf(file));
    Files.move(writeVersion("new", 0), file, StandardCopyOption.REPLACE_EXISTING);

    assertChanged(file, spark.table("changing")::collect).hasMessageContaining("REFRESH");
    assertChanged(file, remote::collect).hasMessageContaining("REFRESH");
    spark.sql("REFRESH TABLE changing");
    assertThat(spark.table("changing").count()).isEqualTo(20_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void allRangesOfAFileAreOfOneVersion(String route) throws IOException {
    Path file = writeVersion("t", 0);
    Path other = writeVersion("new", 100_000);
    Files.setLastModifiedTime(other, Files.getLastModifiedTime(file));
    assertThat(other).hasSize(Files.size(file));
    spark.conf().set("spark.sql.files.maxPartitionBytes", 50_000);
    JavaRDD<Row> ranges =
        route(route)
            .option("partitionBytes", 50_000)
            .option("ignoreCorruptFiles", true)
            .load(path("t"))
            .javaRDD();

    assertThat(ranges.collectPartitions(new int[] {0})[0]).hasSizeBetween(1, 15_000);
    Files.move(other, file, StandardCopyOption.REPLACE_EXISTING);
    assertChanged(file, () -> ranges.collectPartitions(new int[] {1}));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aFileThatIsRewrittenUnderItsReaderIsAnError(String route) throws IOException {
    Path file = writeVersion("t", 0);
    String target = file.toString();
    byte[] other = Files.readAllBytes(writeVersion("new", 100_000));
    JavaRDD<Row> rows = route(route).option("ignoreCorruptFiles", true).load(target).javaRDD();

    assertChanged(
        file,
        () ->
            rows.foreachPartition(
                range -> {
                  assertThat(range.hasNext()).isTrue();
                  Files.write(Path.of(target), other);
                  // The task's second attempt may come within one tick of the file system's clock.
                  var time = FileTime.fromMillis(TaskContext.get().attemptNumber());
                  Files.setLastModifiedTime(Path.of(target), time);
                  range.forEachRemaining(row -> {});
                }));
  }
}
