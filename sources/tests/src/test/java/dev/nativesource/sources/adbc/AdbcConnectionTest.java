package dev.nativesource.sources.adbc;

import static dev.nativesource.database.Database.PASSWORD;
import static dev.nativesource.testlibrary.Rows.listOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.database.Database;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.CancelledException;
import dev.nativesource.error.SourceException;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.testlibrary.Rows;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a connection to PostgreSQL, and of its password. */
class AdbcConnectionTest extends AdbcTest {
  private static final String OTHERS =
      " from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";

  /** The start of the password, which no escaping changes. */
  private static final String TELLTALE = PASSWORD.substring(0, 7);

  private final Database database =
      Database.postgresql()
          .execute(
              "create view one as select 1 as n",
              "create view endless as select generate_series(1, 1e15::bigint) as n",
              "create view silent as select 1 as n from pg_sleep(600)",
              """
              create view stalling as select n, repeat('x', 100) as filler from generate_series(1, 1000) n
              union all select 0, '' from pg_sleep(600)
              """);

  @Test
  void aConnectionThatDropsBetweenBatchesIsAnError() throws IOException {
    try (NativeSource source = database.open("table", "endless");
        ArrowReader reader = source.scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      database.query("select pg_terminate_backend(pid)" + OTHERS);

      assertThatThrownBy(
              () -> {
                while (reader.loadNextBatch()) {}
              })
          .isInstanceOf(SourceException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"silent", "stalling"})
  void aConnectionThatDropsDuringAWaitIsAnError(String table) throws InterruptedException {
    FutureTask<?> read = startReading(table, new Cancellation());
    database.query("select pg_terminate_backend(pid)" + OTHERS);

    assertThatThrownBy(read::get).cause().isInstanceOf(SourceException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"silent", "stalling"})
  void aCancelledTaskCancelsItsStatement(String table) throws InterruptedException {
    var cancellation = new Cancellation();
    FutureTask<?> read = startReading(table, cancellation);
    cancellation.cancel();

    assertThatThrownBy(read::get).cause().isInstanceOf(CancelledException.class);
    awaitSessions("true", 0);
  }

  @Test
  void aReaderThatClosesEarlyEndsItsStatement() throws Exception {
    try (NativeSource source = database.open("table", "endless");
        ArrowReader reader = source.scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
    }
    awaitSessions("true", 0);
  }

  /** Returns once the server sleeps in the statement. */
  private FutureTask<?> startReading(String table, Cancellation cancellation)
      throws InterruptedException {
    var read =
        new FutureTask<>(
            () -> {
              try (NativeSource source = database.open("table", table)) {
                return rows(
                    source
                        .scan()
                        .withOptions(ReadOptions.defaults().withCancellation(cancellation)));
              }
            });
    Thread.ofPlatform().daemon().start(read);
    awaitSessions("wait_event = 'PgSleep'", 1);
    return read;
  }

  /** The test's timeout ends a wait that is vain. */
  private void awaitSessions(String condition, int count) throws InterruptedException {
    while (database.query("select pid" + OTHERS + " and " + condition).size() != count) {
      Thread.sleep(20);
    }
  }

  @Test
  void aRestoredPartitionHasNoPasswordUntilItIsGivenOne() {
    try (NativeSource source = database.open("table", "one")) {
      Partition planned = source.scan().partitions().getFirst();
      Partition restored = Partition.fromBytes(planned.toBytes());
      Discovery discovery = Discovery.ofLibrary(Database.LIBRARY);
      ReadOptions without = ReadOptions.defaults().withDiscovery(discovery);
      ReadOptions with = without.withDiscovery(discovery.withSecrets(database.options()));

      assertThat(List.of(source, source.scan(), planned, new String(planned.toBytes(), ISO_8859_1)))
          .asString()
          .doesNotContain(TELLTALE);
      assertFails(() -> Rows.drain(restored.open(allocator, without)))
          .hasMessageContaining("password");
      assertThat(Rows.drain(restored.open(allocator, with))).containsExactly(listOf(1));
    }
  }

  @Test
  void aPasswordInTheUriIsNotStored() {
    String encoded = URLEncoder.encode(PASSWORD, UTF_8).replace("+", "%20");
    for (String uri :
        List.of(
            database.uri().replace("//", "//" + Database.USERNAME + ":" + encoded + "@"),
            database.uri() + "?password=" + encoded)) {
      var seen = new StringWriter();
      try (NativeSource source = database.open("table", "one", "uri", uri)) {
        seen.write(new String(source.scan().partitions().getFirst().toBytes(), ISO_8859_1));
      } catch (SourceException refusal) {
        assertThat(refusal).hasMessageContaining("password");
        refusal.printStackTrace(new PrintWriter(seen));
      }
      assertThat(seen.toString()).doesNotContain(TELLTALE);
    }
  }

  @Test
  void noLogOrMessageHasThePassword() {
    var seen = new StringWriter();
    var appender = WriterAppender.newBuilder().setName("seen").setTarget(seen).build();
    appender.start();
    var logger = new LoggerConfig("dev.nativesource", Level.ALL, false);
    logger.addAppender(appender, null, null);
    LoggerContext logs = LoggerContext.getContext(false);
    logs.getConfiguration().addLogger(logger.getName(), logger);
    logs.updateLoggers();
    try {
      assertThat(rows(database, "table", "one")).hasSize(1);
      for (List<String> wrong :
          List.of(
              List.of("password", PASSWORD + "!"),
              List.of("username", "stranger"),
              List.of("uri", database.uri() + "_absent"),
              List.of("uri", database.uri() + "?%zz"),
              List.of("uri", database.uri().replace("//", "//user:" + TELLTALE + "%off@")),
              List.of("uri", database.uri() + "?password=" + TELLTALE + "%off"),
              List.of("uri", "host=127.0.0.1 password=first " + TELLTALE),
              List.of("table", PASSWORD))) {
        catchThrowable(() -> rows(database, "table", "one", wrong.get(0), wrong.get(1)))
            .printStackTrace(new PrintWriter(seen));
      }
    } finally {
      logs.getConfiguration().removeLogger(logger.getName());
      logs.updateLoggers();
    }
    assertThat(seen.toString()).contains("password authentication failed").doesNotContain(TELLTALE);
  }
}
