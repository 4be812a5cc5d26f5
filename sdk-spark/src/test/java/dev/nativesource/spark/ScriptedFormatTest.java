package dev.nativesource.spark;

import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.Commands.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.BytesValue;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a file format is told, and what Spark makes of its failures. */
class ScriptedFormatTest extends FileTest {
  /** The packaged copy of the library keeps ledgers of its own. */
  private static final Discovery PACKAGED = Discovery.standard().withPackages(List.of(PACKAGES));

  private static final CompletableFuture<Void> TASK_ENDED = new CompletableFuture<>();
  private static final CompletableFuture<List<Long>> FED_LATE = new CompletableFuture<>();
  private static final CompletableFuture<Void> QUERY_ENDED = new CompletableFuture<>();
  private static final List<Long> TRANSFORMED = new CopyOnWriteArrayList<>();

  private Path file;

  @BeforeEach
  void writeFile() throws IOException {
    file = Files.writeString(directory.resolve("rows.txt"), "The script has the rows");
  }

  static Extensions.FileFormat.Builder readable() {
    return Extensions.FileFormat.newBuilder().setReadable(true);
  }

  /** Returns a format whose readers follow another script. */
  static Script format(Extensions.FileFormat.Builder description, Script reads) {
    ByteString source =
        Messages.DataSource.newBuilder().putAllOptions(reads.options()).build().toByteString();
    var plan = Extensions.CallReplyCompanion.newBuilder();
    plan.getPlanFileReadsBuilder().setState(BytesValue.of(source).toByteString());
    return new Script()
        .in(PACKAGED)
        .on("unknown_call", reply(plan))
        .on(
            "open_source",
            reply(
                Extensions.OpenReplyCompanion.newBuilder()
                    .addExtensions(Extensions.Extension.EXTENSION_FILE_FORMAT)
                    .setFileFormat(description)));
  }

  private DataFrameReader read(Script format) {
    return spark.read().format(SCRIPTED).options(format.options()).schema("id BIGINT");
  }

  private Dataset<Row> lenient(Script reads) {
    return read(format(readable(), reads)).option("ignoreCorruptFiles", true).load(file.toString());
  }

  @Test
  void readsAWholeCopyOfARemoteFileForLackOfTheHostsFiles() throws IOException {
    spark.conf().set("spark.sql.files.maxPartitionBytes", 5);
    Script script = format(readable().setSplittable(true), ids(2));

    Dataset<Row> rows = read(script).options(remoteFileSystem()).load("viewfs://test/data");

    assertThat(ids(rows)).containsExactly(0L, 1L);
    assertThat(stagingFiles()).isEmpty();
  }

  @Test
  void aFileCountsOnceAsInputIfTheLibraryReportsNoBytes() throws Exception {
    Script script = format(readable(), ids(2));

    for (String location : List.of(file.toString(), "viewfs://test/data")) {
      Dataset<Row> rows = read(script).options(remoteFileSystem()).load(location);

      assertThat(SqlTabTest.tasksOf(spark, rows::collect))
          .extracting(task -> task.inputMetrics().bytesRead())
          .containsExactly(Files.size(file));
    }
  }

  @Test
  void getsNoSettingOfAFileSystemOnEitherRoute() {
    spark.conf().set("fs.s3a.session.token", "of-the-session");
    Script format =
        format(
            readable()
                .putSparkSettings("token", "fs.s3a.session.token")
                .putSparkSettings("fs.s3a.secret.key", "no.such.setting"),
            ids(2));
    Script table = ids(2).in(PACKAGED);
    Map<String, String> secrets =
        Map.of("fs.s3a.secret.key", "of-the-query", "spark.hadoop.fs.azure.key", "of-the-query");

    assertThat(ids(read(format).options(secrets).load(file.toString()))).hasSize(2);
    assertThat(ids(reader(table).options(secrets).load())).hasSize(2);

    for (Script script : List.of(format, table)) {
      assertThat(opens(script, "open_source"))
          .isNotEmpty()
          .noneMatch(request -> request.toByteString().toStringUtf8().contains("of-the-"));
    }
  }

  @Test
  void getsItsOwnOptionsAndTheSettingsThatItDeclares() {
    Script script =
        format(
            readable()
                .putSparkSettings("timeZone", "spark.sql.session.timeZone")
                .putSparkSettings("strict", "spark.sql.caseSensitive")
                .putSparkSettings("buffer", "io.file.buffer.size")
                .putSparkSettings("unset", "no.such.setting")
                .putSparkSettings("undefined", "spark.sql.files.maxPartitionNum")
                .putSparkSettings("columns", "spark.sql.schema"),
            ids(2));

    Dataset<Row> rows =
        read(script)
            .option("own.option", "1")
            .option("TIMEZONE", "Asia/Tokyo")
            .option("io.file.buffer.size", "8192")
            .option("pathGlobFilter", "*.txt")
            .option("ignoreTableLog", true)
            .load(file.toString());

    assertThat(firstColumn(rows)).containsExactly(0L, 1L);
    Map<String, String> told =
        new HashMap<>(last(opens(script, "open_source")).getDataSource().getOptionsMap());
    told.keySet().removeAll(script.options().keySet());
    assertThat(told)
        .isEqualTo(
            Map.of(
                "own.option", "1",
                "timezone", "Asia/Tokyo",
                "strict", "false",
                "buffer", "8192",
                "columns", StructType.fromDDL("id BIGINT").json()));
  }

  @Test
  void sparkSkipsNoFileForALibrarysError() {
    assertCondition(ERROR, lenient(ids(2).stream("fail 5 " + text("not UTF-8")))::collect)
        .hasMessageContaining("not UTF-8");
    Script wrongColumn = new Script().sends(RawArrays.struct(RawArrays.range(0, 2).named("other")));
    assertCondition(ERROR, lenient(wrongColumn)::collect).hasMessageContaining("other");
  }

  @Test
  void aValueThatARowCannotHoldIsNoCorruptFile() {
    BigInteger oneNanosecond = BigInteger.ONE.shiftLeft(64);
    var intervals = RawArrays.fixed("tin", 16, List.of(BigInteger.ZERO, oneNanosecond));
    Script reads = new Script().sends(RawArrays.struct(intervals.named("wait")));
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    Dataset<Row> rows =
        read(format(readable(), reads))
            .schema(new StructType().add("wait", DataTypes.CalendarIntervalType))
            .option("ignoreCorruptFiles", true)
            .load(file.toString());

    assertCondition(ERROR, rows::collect).hasMessageContainingAll("wait", "nanoseconds");
  }

  @Test
  void aLibraryThatATaskCannotLoadIsNoCorruptFile() {
    var planned = lenient(ids(2)).queryExecution().toRdd();
    String enabled = "spark.sql.dataSource.native.enabled";
    SparkEnv.get().conf().set(enabled, "false");
    try {
      assertCondition(ERROR, planned::count).hasMessageContaining(enabled);
    } finally {
      SparkEnv.get().conf().remove(enabled);
    }
  }

  @Test
  void aLostWorkerIsNoCorruptFile() {
    String isolated = "spark.sql.dataSource.native.isolation.enabled";
    SparkEnv.get().conf().set(isolated, "true");
    try {
      assertCondition(ERROR, lenient(ids(2).stream("exit 3"))::collect)
          .hasMessageContaining("worker");
    } finally {
      SparkEnv.get().conf().remove(isolated);
    }
  }

  @Test
  void aCancelledReadStopsAndOpensNoMoreFiles() throws Exception {
    Files.writeString(directory.resolve("more.txt"), "more");
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    Script reads = ids(2).in(PACKAGED).stream("await_interrupt", "fail 4 " + text("interrupted"));
    Dataset<Row> rows =
        read(format(readable(), reads))
            .option("ignoreCorruptFiles", true)
            .load(directory.toString());
    var canceller =
        new Thread(
            () -> {
              await(() -> reads.ledger().steps().contains("read"));
              spark.sparkContext().cancelAllJobs();
            });
    canceller.start();

    assertThatThrownBy(rows::collect).hasMessageContaining("cancelled");
    canceller.join();
    assertClean(reads);
    assertThat(opens(reads, "open_partition")).hasSize(1);
  }

  @Test
  void aLimitReleasesTheFile() {
    Script reads = ids(5).in(PACKAGED);

    assertThat(lenient(reads).head().getLong(0)).isZero();
    assertThat(opens(reads, "open_partition")).hasSize(1);
    assertClean(reads);
  }

  @Test
  void aBatchLastsAsLongAsAThreadThatOutlivesItsTask() throws Exception {
    Files.writeString(directory.resolve("more.txt"), "more");
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    Script reads = ids(5).in(PACKAGED);
    Dataset<Row> rows = read(format(readable(), reads)).load(directory.toString());

    rows.queryExecution().toRdd().toJavaRDD().foreachPartition(ScriptedFormatTest::feedLate);
    try {
      assertThat(reads.ledger().count("live_handles")).isPositive();
    } finally {
      TASK_ENDED.complete(null);
    }

    assertThat(FED_LATE.get()).containsExactly(1L, 2L, 3L, 4L);
    assertClean(reads);
    assertThat(opens(reads, "open_partition")).hasSize(1);
  }

  /** Acts like the thread that feeds a script, when the script stops after one row. */
  private static void feedLate(Iterator<InternalRow> rows) throws Exception {
    TaskContext task = TaskContext.get();
    var firstRow = new CompletableFuture<InternalRow>();
    new Thread(
            () -> {
              TaskContext$.MODULE$.setTaskContext(task);
              firstRow.complete(rows.hasNext() ? rows.next() : null);
              TASK_ENDED.join();
              List<Long> rest = new ArrayList<>();
              rows.forEachRemaining(row -> rest.add(row.getLong(0)));
              FED_LATE.complete(rest);
            })
        .start();
    firstRow.get(60, TimeUnit.SECONDS);
  }

  @Test
  void theFirstBatchLastsAsLongAsTheThreadThatFeedsAScript() {
    Script reads = ids(5).in(PACKAGED);
    read(format(readable(), reads)).load(file.toString()).createOrReplaceTempView("ids");
    spark
        .udf()
        .register("line", (UDF1<Long, String>) ScriptedFormatTest::line, DataTypes.StringType);

    try {
      spark.sql("SELECT TRANSFORM(line(id)) USING 'cat' AS (text) FROM ids LIMIT 1").collect();
      assertThat(reads.ledger().count("live_batches")).isPositive();
    } finally {
      QUERY_ENDED.complete(null);
    }

    assertClean(reads);
    assertThat(TRANSFORMED).containsExactly(0L, 1L, 2L, 3L, 4L);
  }

  /** Spark needs two lines for a row. The last is more than the pipes hold when nobody reads. */
  private static String line(long id) {
    TRANSFORMED.add(id);
    if (id == 2) {
      QUERY_ENDED.join();
    }
    return "x".repeat(id == 2 || id == 3 ? 1 : 4 << 20);
  }

  @Test
  void aFormatThatOnlyReadsRefusesToWriteAndDeletesNothing() {
    var write =
        spark.range(1).write().format(SCRIPTED).options(format(readable(), ids(0)).options());

    assertCondition(ERROR, () -> write.mode("append").save(directory.toString()))
        .hasMessageContaining("FILE_WRITE");
    assertCondition(ERROR, () -> write.mode("overwrite").save(directory.toString()))
        .hasMessageContaining("FILE_WRITE");
    assertThat(directory.toFile().list()).containsExactly("rows.txt");
  }

  @Test
  @SinceSpark(version = "4.1", feature = "a plan for saveAsTable before it drops the table")
  void aFormatThatOnlyReadsDropsNoTable() {
    var write =
        spark.range(1).write().format(SCRIPTED).options(format(readable(), ids(0)).options());
    spark.range(3).write().saveAsTable("precious");

    assertCondition(ERROR, () -> write.mode("overwrite").saveAsTable("precious"))
        .hasMessageContaining("FILE_WRITE");
    assertThat(spark.table("precious").count()).isEqualTo(3);
  }

  @Test
  void aFormatThatOnlyWritesRefusesToReadBeforeAnyTask() {
    Script script = format(Extensions.FileFormat.newBuilder().setWritable(true), ids(0));

    assertCondition(
            ERROR,
            () -> spark.read().format(SCRIPTED).options(script.options()).load(file.toString()))
        .hasMessageContaining("FILE_READ");
    assertCondition(ERROR, read(script).load(file.toString()).queryExecution()::toRdd)
        .hasMessageContaining("FILE_READ");
  }

  @Test
  void aJarHasAFileFormatsClassAndStillServesTheGeneralForm() throws IOException {
    // Spark keeps the jar for good, so it must outlive this test.
    Path jar = Utils.createTempDir().toPath().resolve("formats.jar");
    new PackageWriter(List.of("jar_format", "jar_table"))
        .addFileFormat("jar_format")
        .add(PackageWriter.currentPlatform(), TestLibrary.file())
        .write(jar);
    spark.sql("ADD JAR '" + jar + "'");
    DataFrameReader tables = spark.read().options(ids(2).options());

    assertThat(plan(read(format(readable(), ids(2))).format("jar_format").load(file.toString())))
        .contains("FileScan jar_format");
    assertThat(plan(tables.format("jar_table").load())).contains("BatchScan");
    assertThat(plan(tables.format("native").option("source", "jar_format").load()))
        .contains("BatchScan");
  }
}
