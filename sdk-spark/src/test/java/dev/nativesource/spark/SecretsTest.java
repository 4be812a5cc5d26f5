package dev.nativesource.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.JsonProtocol;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tasks get a secret whose name Spark would not hide, and nothing shows or stores it. */
class SecretsTest extends FileTest {
  private static final String PIN = "seven-7-sept";
  private static final String PATHS = "spark.sql.dataSource.native.paths";

  public record Item(long id) {}

  private final List<SparkListenerEvent> events = new CopyOnWriteArrayList<>();
  private final SparkListener listener =
      new SparkListener() {
        @Override
        public void onOtherEvent(SparkListenerEvent event) {
          events.add(event);
        }
      };

  @BeforeEach
  void listen() {
    spark.sparkContext().addSparkListener(listener);
    // The packaged copy of the library, which is the file format, keeps ledgers of its own.
    spark.conf().unset(PATHS);
  }

  @AfterEach
  void stopListening() {
    spark.sparkContext().removeSparkListener(listener);
  }

  private static Extensions.OpenReplyCompanion.Builder pin() {
    return Extensions.OpenReplyCompanion.newBuilder()
        .addExtensions(Extensions.Extension.EXTENSION_SECRETS)
        .addSecretOptions("pin");
  }

  private static Script secretive() {
    var capable = Messages.OpenReply.newBuilder().addAllCapabilitiesValue(List.of(1, 2, 3, 4, 5));
    return ids(2).option("PIN", PIN).on("open_source", Commands.reply(capable, pin()));
  }

  private void assertNoEventHasIt() throws Exception {
    awaitListeners();
    assertThat(events)
        .isNotEmpty()
        .allSatisfy(it -> assertThat(JsonProtocol.sparkEventToJsonString(it)).doesNotContain(PIN));
  }

  @Test
  void aReadAndAWrite() throws Exception {
    Script source = secretive();
    Script sink = secretive();
    Dataset<Row> rows = reader(source).load();

    writer(rows, sink).save();

    assertThat(source.ledger().texts("task_secret")).containsExactly(PIN);
    assertThat(sink.ledger().texts("task_secret")).containsExactly(PIN);
    assertNoEventHasIt();
  }

  @Test
  void aStreamAndItsCheckpoint() throws Exception {
    Script source = secretive();
    Script sink = secretive();
    Path checkpoint = directory.resolve("checkpoint");
    Dataset<Row> rows =
        spark.readStream().format(TestLibrary.NAME).options(source.options()).load();

    rows.writeStream()
        .format(TestLibrary.NAME)
        .options(sink.options())
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", checkpoint.toString())
        .start()
        .awaitTermination();

    assertThat(source.ledger().texts("task_secret")).containsOnly(PIN);
    assertThat(sink.ledger().texts("task_secret")).containsOnly(PIN);
    assertThat(rows.queryExecution().analyzed().toString()).doesNotContain(PIN);
    try (Stream<Path> files = Files.walk(checkpoint)) {
      assertThat(files.filter(Files::isRegularFile))
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain(PIN));
    }
    assertNoEventHasIt();
  }

  @Test
  void aFileFormat() throws Exception {
    spark.conf().set(PATHS, PACKAGES.toString());
    Script reads = ids(2);
    Script format =
        ScriptedFormatTest.format(ScriptedFormatTest.readable(), reads)
            .option("pin", PIN)
            .on(
                "open_source",
                Commands.reply(
                    pin()
                        .addExtensions(Extensions.Extension.EXTENSION_FILE_FORMAT)
                        .setFileFormat(ScriptedFormatTest.readable())));
    String file = Files.writeString(directory.resolve("rows.txt"), "rows").toString();

    assertThat(
            ids(
                spark
                    .read()
                    .format(SCRIPTED)
                    .options(format.options())
                    .schema("id BIGINT")
                    .load(file)))
        .containsExactly(0L, 1L);
    assertNoEventHasIt();
  }

  @Test
  void theDescriptionsOfATable() {
    spark.catalog().createTable("guarded", TestLibrary.NAME, secretive().options());
    spark = spark.newSession();
    try {
      for (String command :
          List.of("SHOW CREATE TABLE", "DESCRIBE EXTENDED", "SHOW TBLPROPERTIES")) {
        assertThat(spark.sql(command + " guarded").collectAsList().toString())
            .contains("(redacted)")
            .doesNotContain(PIN);
      }
    } finally {
      spark.sql("DROP TABLE guarded");
    }
  }

  @Test
  void aCatalogAndItsPartitions() throws IOException {
    ReferenceSource.write(directory.resolve("t.arrow"), Item.class, List.of(List.of(new Item(7))));
    spark.conf().set("spark.sql.catalog.db", SourceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.db.source", ReferenceSource.NAME);
    spark.conf().set("spark.sql.catalog.db.path", directory.toString());
    spark.conf().set("spark.sql.catalog.db.password", PIN);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Dataset<Row> rows = spark.table("db.t");

    assertThat(firstColumn(rows)).containsExactly(7L);
    var scan = ReferenceTest.scans(rows).get(0);
    assertThat(new String(SerializationUtils.serialize(scan.inputPartitions().head()), ISO_8859_1))
        .doesNotContain(PIN);
    assertThat(scan.readerFactory().toString()).doesNotContain(PIN);
    assertThat(spark.sql("SHOW CREATE TABLE db.t").first().getString(0)).doesNotContain(PIN);
  }

  @Test
  void theSettingOfACatalog() {
    Script source = secretive();
    spark.conf().set("spark.sql.catalog.safe", SourceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.safe.source", TestLibrary.NAME);
    source
        .options()
        .forEach((key, value) -> spark.conf().set("spark.sql.catalog.safe." + key, value));

    assertCondition(ERROR, () -> spark.sql("SHOW TABLES IN safe")).hasMessageContaining("CATALOG");

    assertThat(spark.sql("SET").collectAsList().toString()).doesNotContain(PIN);
    var setting = new scala.Tuple2<>("spark.sql.catalog.safe.PIN", PIN);
    assertThat(Utils.redact(SparkEnv.get().conf(), Scala.seq(List.of(setting))).toString())
        .doesNotContain(PIN);
  }
}
