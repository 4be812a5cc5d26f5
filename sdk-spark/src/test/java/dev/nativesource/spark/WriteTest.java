package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.internal.wire.Messages;
import dev.nativesource.spark.row.BatchLimits;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteTest extends SparkTest {
  private Dataset<Row> range(int rows, int partitions) {
    return spark.range(0, rows, 1, partitions).toDF();
  }

  private static List<Integer> batchSizes(Script sink) {
    return sink.ledger().texts("received").stream()
        .map(array -> Integer.parseInt(array.substring(0, array.indexOf(' '))))
        .toList();
  }

  /** Names each task as PARTITION/ATTEMPT, or as a dash if it is unfinished. */
  private static List<String> tasks(List<Messages.TaskMessage> messages) {
    return messages.stream()
        .map(task -> task.getCommitted() ? task.getMessage().toStringUtf8() : "-")
        .toList();
  }

  @Test
  void appendsAndOverwritesFiles() {
    String path = directory.resolve("out").toString();

    range(3, 2).write().format("cpp_jsonl").mode("append").save(path);
    range(2, 1).write().format("cpp_jsonl").mode("append").save(path);
    assertThat(firstColumn(spark.read().schema("id BIGINT").json(path)))
        .containsExactlyInAnyOrder(0L, 1L, 2L, 0L, 1L);

    range(1, 1).write().format("cpp_jsonl").mode("overwrite").save(path);
    assertThat(firstColumn(spark.read().schema("id BIGINT").json(path))).containsExactly(0L);
  }

  @Test
  void commitsOneMessageForEachPartitionEvenIfItIsEmpty() {
    Script sink = capable();

    writer(range(1, 3), sink).mode("overwrite").save();

    var writer = opens(sink, "open_writer").get(0).getWriter();
    assertThat(writer.getMode()).isEqualTo(Messages.WriteMode.WRITE_MODE_TRUNCATE);
    assertThat(writer.getQueryId()).isEmpty();
    var commit = calls(sink, "commit").get(0).getCommit();
    assertThat(commit.getEpochId()).isEqualTo(-1);
    assertThat(tasks(commit.getMessagesList())).containsExactly("0/0", "1/0", "2/0");
    sink.ledger().assertClean();
  }

  @Test
  void cutsOneStreamByRows() {
    spark.conf().set("spark.sql.execution.arrow.maxRecordsPerBatch", 4);
    Script sink = capable();

    writer(range(10, 1), sink).save();

    assertThat(batchSizes(sink)).containsExactly(4, 4, 2);
    // Spark 3.5 hands a writer one row at a time, so each batch is a stream of its own.
    assertThat(sink.ledger().steps())
        .filteredOn("write"::equals)
        .hasSize(Sparks.since("4.0", 1, 3));
  }

  @Test
  void cutsByBytesAlsoInsideNestedValues() {
    spark.conf().set("spark.sql.execution.arrow.maxBytesPerBatch", "2500");
    Script sink = capable();

    writer(range(7, 1).selectExpr("array(struct(repeat(string(id), 1000))) AS a"), sink).save();

    assertThat(batchSizes(sink)).containsExactly(3, 3, 1);
  }

  @Test
  void keepsTheOrderAndTheNullsOfWideRowsOfAnySize() {
    String[] values = {"id", "int(id)", "string(id)", "repeat('é', if(id % 50 = 7, 3000, id % 9))"};
    String[] columns = new String[70];
    Arrays.setAll(
        columns,
        i ->
            "if(hash(id, %d) %% 5 = 0, NULL, %s) AS c%1$d"
                .formatted(i, values[i < 66 ? i % 3 : i % 4]));
    Dataset<Row> rows = range(400, 1).selectExpr(columns);
    Script sink = capable();

    writer(rows, sink).save();

    assertThat(received(sink, rows.schema()).collectAsList()).isEqualTo(rows.collectAsList());
  }

  @Test
  void cutsBelowArrowsLimitWhateverTheSettings() {
    assertThat(new BatchLimits(0, 0).bytes()).isBetween(1L, 1L << 30);
    assertThat(new BatchLimits(-1, Integer.MAX_VALUE).bytes()).isBetween(1L, 1L << 30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CAST(X'FF' AS STRING)", "map('k', array(CAST(X'C3' AS STRING)))"})
  void refusesAStringThatIsNotUtf8(String value) {
    Script sink = capable();

    assertCondition(ERROR, writer(range(1, 1).selectExpr(value + " AS broken"), sink)::save)
        .hasMessageContainingAll("broken", "UTF-8");
    assertClean(sink);
    assertThat(sink.ledger().count("batches_received")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"pull -1", "try_pull -1"})
  void failsWithTheQuerysOwnExceptionAndAborts(String pull) {
    spark.conf().set("spark.sql.ansi.enabled", true);
    spark.conf().set("spark.sql.execution.arrow.maxRecordsPerBatch", 1);
    Script sink = capable().on("write", pull);

    assertThatThrownBy(writer(range(2, 1).selectExpr("1 / (1 - id) AS q"), sink)::save)
        .extracting(SparkTest::conditionOfJob)
        .isEqualTo("DIVIDE_BY_ZERO");
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort_data_writer", "abort");
    assertClean(sink);
  }

  @Test
  void abortsWhenTheLibraryFailsOnTheFirstBatch() {
    Script sink = capable().on("write", "pull 1", Commands.fail("no space"));
    Dataset<Row> endless = spark.range(0, Long.MAX_VALUE, 1, 1).toDF();

    assertCondition(ERROR, writer(endless, sink)::save).hasMessageContaining("no space");
    assertThat(endings(sink)).containsExactly("abort_data_writer", "abort_data_writer", "abort");
    assertClean(sink);
  }

  @Test
  void abortsATaskWhoseCommitFailed() {
    Script sink = capable().on("commit_data_writer", Commands.fail("cannot flush"));

    assertCondition(ERROR, writer(range(1, 1), sink)::save).hasMessageContaining("cannot flush");
    assertThat(endings(sink))
        .startsWith("commit_data_writer", "abort_data_writer")
        .endsWith("abort")
        .doesNotContain("commit");
    assertThat(tasks(calls(sink, "abort").get(0).getAbort().getMessagesList()))
        .containsExactly("-");
    assertClean(sink);
  }

  @Test
  void abortsAJobWhoseCommitFailed() {
    Script sink = capable().on("commit", Commands.fail("cannot publish"));

    assertCondition(ERROR, writer(range(2, 2), sink)::save).hasMessageContaining("cannot publish");
    assertThat(endings(sink))
        .containsExactly("commit_data_writer", "commit_data_writer", "commit", "abort");
    assertThat(tasks(calls(sink, "abort").get(0).getAbort().getMessagesList()))
        .containsExactly("0/0", "1/0");
    assertClean(sink);
  }

  @Test
  void keepsOnlyTheLastAttemptOfARetriedTask() {
    spark.conf().set("spark.sql.execution.arrow.maxRecordsPerBatch", 1);
    MapFunction<Long, Long> failOnce =
        id -> {
          if (id == 5 && TaskContext.get().attemptNumber() == 0) {
            throw new IOException("a passing fault");
          }
          return id;
        };
    Dataset<Long> rows = spark.range(0, 6, 1, 2).map(failOnce, Encoders.LONG());
    Script sink = capable();
    String path = directory.resolve("out").toString();

    writer(rows, sink).save();
    rows.write().format("cpp_jsonl").mode("append").save(path);

    assertThat(tasks(calls(sink, "commit").get(0).getCommit().getMessagesList()))
        .containsExactly("0/0", "1/1");
    assertThat(endings(sink)).containsOnlyOnce("abort_data_writer");
    assertClean(sink);
    assertThat(firstColumn(spark.read().schema("value BIGINT").json(path)))
        .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void opensNoWriterBeforeTheShufflesHaveSucceeded(boolean adaptive) {
    spark.conf().set("spark.sql.ansi.enabled", true);
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    Script script = ids(3);
    Dataset<Row> failing = range(2, 1).selectExpr("1 / (1 - id) AS q").repartition(2);

    assertThatThrownBy(writer(failing, script)::save).hasMessageContaining("DIVIDE_BY_ZERO");
    assertThat(script.ledger().steps()).doesNotContain("open_writer", "open_data_writer");

    writer(reader(script).load().repartition(2), script).save();
    assertThat(script.ledger().steps())
        .containsOnlyOnce("read")
        .containsSubsequence("read", "open_writer", "commit");
    assertThat(script.ledger().count("rows_received")).isEqualTo(3);
    assertClean(script);
  }
}
