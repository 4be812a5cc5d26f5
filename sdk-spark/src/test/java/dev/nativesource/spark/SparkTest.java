package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.internal.wire.Messages;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.testlibrary.Ledger;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetOutputCommitter;
import org.apache.spark.SparkThrowable;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * One local Spark for all tests, in which a task may fail once. The sample sources and the C test
 * library are installed. Each test gets a session of its own.
 */
@Timeout(180)
abstract class SparkTest {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));
  static final Path RUST_SAMPLES = ROOT.resolve("build/cargo/release");
  static final Path CPP_SAMPLES = ROOT.resolve("build/cpp/lib");
  static final String ERROR = "NATIVE_DATA_SOURCE_ERROR";

  static final Column ID = Column.optional("id", ColumnType.LONG);

  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final SparkSession SHARED = start();

  @TempDir Path directory;
  SparkSession spark;

  private static SparkSession start() {
    System.setProperty(
        "java.library.path",
        String.join(
            File.pathSeparator,
            RUST_SAMPLES.toString(),
            CPP_SAMPLES.toString(),
            TestLibrary.file().getParent().toString()));
    Path scratch = Utils.createTempDir().toPath();
    SparkSession.Builder builder = SparkSession.builder();
    if (!Sparks.isAtLeast("4.0")) {
      builder.config("spark.sql.catalog.spark_catalog", NativeCatalog.class.getName());
    }
    return builder
        .master("local[2,2]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .config("spark.sql.dataSource.native.extractionDirectory", scratch.toString())
        // A class loader for each session would have Spark compile the same code for each test.
        .config("spark.sql.artifact.isolation.enabled", false)
        // With spark-hadoop-cloud on its class path, Spark would change its default committers.
        .config(
            "spark.sql.sources.commitProtocolClass",
            SQLHadoopMapReduceCommitProtocol.class.getName())
        .config("spark.sql.parquet.output.committer.class", ParquetOutputCommitter.class.getName())
        .config("spark.hadoop.fs.s3a.committer.name", "file")
        .getOrCreate();
  }

  @BeforeEach
  final void openSession() {
    spark = SHARED.newSession();
    SparkSession.setActiveSession(spark);
  }

  @AfterEach
  final void endAllWork() throws TimeoutException {
    for (var query : spark.streams().active()) {
      query.stop();
    }
    awaitTasks();
  }

  DataFrameReader reader(Script script) {
    return spark.read().format(TestLibrary.NAME).options(script.options());
  }

  static DataFrameWriter<Row> writer(Dataset<?> rows, Script script) {
    return rows.toDF().write().format(TestLibrary.NAME).options(script.options()).mode("append");
  }

  /** Returns a script that declares every capability. */
  static Script capable() {
    return new Script().option("capabilities", "1 2 3 4 5");
  }

  /** Returns a source that can do anything, and has the ids from 0 in each partition. */
  static Script ids(int count) {
    return capable().declares(ID).sends(RawArrays.struct(RawArrays.range(0, count).named("id")));
  }

  /** Returns a source of the batches that a sink kept. */
  static Script replay(Script sink) {
    Ledger ledger = sink.ledger();
    return new Script()
        .option("arrow_schema", ledger.texts("received_schema").get(0)).stream(
            ledger.texts("received").stream()
                .map(array -> "batch " + array)
                .toArray(String[]::new));
  }

  Dataset<Row> received(Script sink, StructType schema) {
    return reader(replay(sink)).schema(schema).load();
  }

  static List<Messages.OpenRequest> opens(Script script, String step) {
    return script.ledger().requests(step, Messages.OpenRequest.parser());
  }

  static List<Messages.CallRequest> calls(Script script, String step) {
    return script.ledger().requests(step, Messages.CallRequest.parser());
  }

  /** Returns the commits and aborts of tasks and writers, in order. */
  static List<String> endings(Script sink) {
    return sink.ledger().steps().stream()
        .filter(step -> step.matches("(commit|abort)(_data_writer)?"))
        .toList();
  }

  String managedLocation(String table) {
    return spark.conf().get("spark.sql.warehouse.dir") + "/" + table;
  }

  /** Returns the options that make any version of Spark's Parquet writer cut such row groups. */
  static Map<String, String> rowGroupsOf(int rows) {
    return Map.of(
        "parquet.block.size", "1",
        "parquet.page.size.row.check.min", String.valueOf(rows),
        "parquet.page.size.row.check.max", String.valueOf(rows));
  }

  static <T> T last(List<T> elements) {
    return elements.get(elements.size() - 1);
  }

  static List<Object> firstColumn(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.get(0)).toList();
  }

  /**
   * Checks that an action fails with a condition, however Spark wraps the exception, and waits for
   * its tasks.
   */
  static AbstractThrowableAssert<?, ? extends Throwable> assertCondition(
      String condition, ThrowingCallable action) {
    Throwable thrown = catchThrowable(action);
    assertThat(thrown).as("the failure").isNotNull();
    awaitTasks();
    NativeSparkException failure =
        causes(thrown).stream()
            .filter(NativeSparkException.class::isInstance)
            .map(NativeSparkException.class::cast)
            .findFirst()
            .orElseThrow(() -> new AssertionError("No native failure", thrown));
    assertThat(Sparks.condition(failure)).as(failure.getMessage()).isEqualTo(condition);
    return assertThat((Throwable) failure).hasMessageStartingWith("[" + condition + "]");
  }

  /** Returns the condition of a failed job. Spark 3.5 wraps the exception of its task. */
  static String conditionOfJob(Throwable thrown) {
    return Sparks.condition((SparkThrowable) Sparks.since("4.0", thrown, thrown.getCause()));
  }

  /** Returns a row as JSON, so that binaries and nested values compare by their contents. */
  static String json(Row row) {
    // Spark 3.5 has no JSON for a timestamp without a zone.
    Object[] values =
        IntStream.range(0, row.length())
            .mapToObj(row::get)
            .map(value -> value instanceof LocalDateTime time ? time.toString() : value)
            .toArray();
    return (Sparks.isAtLeast("4.0") ? row : new GenericRowWithSchema(values, row.schema())).json();
  }

  static List<Throwable> causes(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).toList();
  }

  /** Waits for the tasks that a failed job leaves behind, and then checks the library's ledger. */
  static void assertClean(Script script) {
    awaitTasks();
    // A thread that outlives its task keeps its reader open.
    await(() -> script.ledger().count("live_handles") == 0);
    script.ledger().assertClean();
  }

  /**
   * An action that fails or is cancelled returns while its other tasks still start, run or commit.
   * This asks the scheduler, because the status tracker hears of a task only some time later.
   */
  static void awaitTasks() {
    var scheduler = (TaskSchedulerImpl) SHARED.sparkContext().taskScheduler();
    await(() -> scheduler.runningTasksByExecutors().values().forall(tasks -> tasks.equals(0)));
  }

  /** Waits until the listeners have heard of all that has happened. */
  static void awaitListeners() throws TimeoutException {
    SHARED.sparkContext().listenerBus().waitUntilEmpty(PATIENCE.toMillis());
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as("time past the deadline").isNegative();
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }
}
