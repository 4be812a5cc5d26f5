package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest extends SparkTest {
  @Test
  void countsWithoutColumns() {
    Script source = ids(5).option("partitions", 3).option("prune", true);

    assertThat(reader(source).load().count()).isEqualTo(15);
    assertThat(calls(source, "prune_columns"))
        .singleElement()
        .satisfies(call -> assertThat(call.getPruneColumns().getColumnsList()).isEmpty());
    assertClean(source);
  }

  @Test
  void readsASourceWithoutPartitions() {
    assertThat(reader(ids(5).option("partitions", 0)).load().count()).isZero();
  }

  @Test
  void givesAUserSchemaToTheLibraryInPlaceOfItsOwn() {
    Script source = new Script().sends(struct(ints(1, 2).named("n")));

    assertThat(firstColumn(reader(source).schema("n BIGINT").load())).containsExactly(1L, 2L);
    assertThat(calls(source, "infer_schema")).isEmpty();
    var field = opens(source, "open_reader").get(0).getBatchReader().getSchema().getFields(0);
    assertThat(field.getName()).isEqualTo("n");
    assertThat(field.getDataType().hasLong()).isTrue();
    assertCondition(ERROR, reader(source)::load).hasMessageContaining("schema");
  }

  @Test
  void keepsStructsWholeAfterSparkClosesABatch() {
    Script source =
        new Script()
            .sends(
                struct(struct(ints(1).named("a"), strings("x").named("b")).named("s")),
                struct(struct(ints().named("a"), strings().named("b")).named("s")),
                struct(struct(ints(2).named("a"), strings("y").named("b")).named("s")));

    assertThat(firstColumn(reader(source).schema("s STRUCT<a: INT, b: STRING>").load()))
        .containsExactly(RowFactory.create(1, "x"), RowFactory.create(2, "y"));
    assertClean(source);
  }

  @Test
  void tellsTheLibraryItsOptionsItsTaskAndSparksVersion() {
    Script source = ids(1).option("partitions", 2);

    reader(source)
        .option("camelCase", "Value")
        .option("provider", "x")
        .option("owner", "y")
        .load()
        .collect();

    var open = opens(source, "open_reader").get(0);
    assertThat(open.getSparkVersion()).isEqualTo(spark.version());
    assertThat(open.getBatchReader().getDataSource().getOptionsMap())
        .containsAllEntriesOf(Map.of("camelcase", "Value", "provider", "x", "owner", "y"));
    assertThat(source.ledger().requests("open_partition", Messages.TaskContext.parser()))
        .extracting(Messages.TaskContext::getPartitionId)
        .containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void closesEverythingWhenAQueryStopsEarlyOrIsOnlyExplained() {
    Script source = new Script().option("shape", "mixed16").option("batches", 1000);

    reader(source).load().queryExecution().simpleString();
    source.ledger().assertClean();

    assertThat(reader(source).load().where("c0 > 5").limit(1).collectAsList()).hasSize(1);
    source.ledger().assertClean();
    assertThat(source.ledger().count("batches_sent")).isLessThan(3);
  }

  @Test
  void failsRatherThanReturnAShortResult() {
    String batch = Commands.batch(longs(1).named("id"));
    Script source = ids(1).stream(batch, batch, Commands.fail("the disk is gone"));

    assertCondition(ERROR, reader(source).load()::collect)
        .hasMessageContainingAll("test_library", "the disk is gone");
    assertClean(source);
  }

  @Test
  void loadsSeveralPaths() {
    String[] paths = new String[3];
    for (int i = 0; i < paths.length; i++) {
      paths[i] = directory.resolve("a \"b\", " + i).toString();
      spark.range(i, i + 1, 1, 1).write().parquet(paths[i]);
    }

    assertThat(firstColumn(spark.read().format("native_parquet").load(paths[0], paths[2])))
        .containsExactlyInAnyOrder(0L, 2L);
  }

  @Test
  void findsCachedRowsByTheirSourceAndOptions() {
    Script source = ids(3);
    Dataset<Row> cached = reader(source).option("key", "1").load().cache();
    try {
      assertThat(cached.count()).isEqualTo(3);
      assertThat(firstColumn(reader(source).option("KEY", "1").load().where("id > 0")))
          .containsExactly(1L, 2L);
      assertThat(source.ledger().details("read")).hasSize(1);

      reader(source).option("key", "2").load().collect();
      assertThat(source.ledger().details("read")).hasSize(2);
    } finally {
      cached.unpersist();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "on.write"})
  void showsAKilledTaskToTheLibrary(String step) throws Exception {
    Script script = ids(1).option(step, "await_interrupt");
    var job =
        new FutureTask<Throwable>(
            () -> {
              // The thread is not interrupted, so only Spark's own flag can tell.
              spark.sparkContext().setJobGroup(step, step, false);
              return catchThrowable(writer(reader(script).load(), script)::save);
            });
    new Thread(job).start();
    await(() -> job.isDone() || script.ledger().count("waiting_calls") == 1);

    spark.sparkContext().cancelJobGroup(step);

    assertThat(job.get()).hasMessageContaining("cancelled");
    assertClean(script);
    assertThat(script.ledger().count("interrupts_seen")).isEqualTo(1);
    assertThat(endings(script)).containsExactlyInAnyOrder("abort_data_writer", "abort");
  }
}
