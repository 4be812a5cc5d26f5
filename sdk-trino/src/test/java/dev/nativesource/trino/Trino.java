package dev.nativesource.trino;

import static io.trino.testing.TestingSession.testSessionBuilder;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.inject.Key;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import io.trino.Session;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;
import io.trino.testing.StandaloneQueryRunner;
import io.trino.testing.TestingConnectorSession;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.assertj.core.api.AbstractThrowableAssert;

/** The server that the tests share. It ends with the JVM. */
final class Trino {
  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  private static final List<Path> LIBRARIES =
      List.of(
          ROOT.resolve("build/cargo/release"),
          ROOT.resolve("build/cpp/lib"),
          TestLibrary.file().getParent());
  private static final AtomicInteger CATALOGS = new AtomicInteger();
  private static final Session SESSION = testSessionBuilder().build();
  static final Discovery SAMPLES = Discovery.standard().withDirectories(LIBRARIES);
  static final StandaloneQueryRunner RUNNER = Nodes.coordinator();

  private Trino() {}

  static TestingTrinoServer server() {
    return RUNNER.getCoordinator();
  }

  static Session session(String property, String value) {
    return Session.builder(SESSION).setSystemProperty(property, value).build();
  }

  /** Creates a catalog of exactly these properties, and returns its name. */
  static String catalog(Map<String, String> properties) {
    String name = "catalog" + CATALOGS.incrementAndGet();
    RUNNER.createCatalog(name, "nativesource", properties);
    return name;
  }

  /** Creates a catalog with the one table {@code t}, and returns that table's full name. */
  static String table(String source, Map<String, String> options, Optional<String> columns) {
    return catalog(properties(source, options, columns)) + ".default.t";
  }

  static Map<String, String> properties(
      String source, Map<String, String> options, Optional<String> columns) {
    Map<String, String> properties = new HashMap<>();
    properties.put(
        "library-directories", LIBRARIES.stream().map(Path::toString).collect(joining(", ")));
    properties.put("table.t.source", source);
    options.forEach((key, value) -> properties.put("table.t.option." + key, value));
    columns.ifPresent(list -> properties.put("table.t.columns", list));
    return properties;
  }

  static String table(Script script) {
    return table(TestLibrary.NAME, script.options(), Optional.empty());
  }

  static String parquetTable(Path path) {
    return table("native_parquet", Map.of("path", path.toString()), Optional.empty());
  }

  static String jsonlTable(Path directory, String columns) {
    return table("cpp_jsonl", Map.of("path", directory.toString()), Optional.of(columns));
  }

  /** Opens a source in plain Java. */
  static NativeSource open(String source, Path path) {
    return NativeSource.open(source, Map.of("path", path.toString()), SAMPLES);
  }

  static List<List<Object>> rows(String sql) {
    return rows(SESSION, sql);
  }

  static List<List<Object>> rows(Session session, String sql) {
    return RUNNER.execute(session, sql).getMaterializedRows().stream()
        .map(MaterializedRow::getFields)
        .map(Values::fromTrino)
        .toList();
  }

  static List<Object> column(String sql) {
    return rows(sql).stream().map(List::getFirst).toList();
  }

  static String explain(String sql) {
    return (String) column("EXPLAIN " + sql).getFirst();
  }

  /** Returns the splits of a whole table in the schema {@code default}. */
  static List<ConnectorSplit> splits(String catalog, String name) {
    var connector = server().getConnector(catalog);
    var session = TestingConnectorSession.SESSION;
    var transaction = connector.beginTransaction(IsolationLevel.READ_COMMITTED, true, true);
    var table =
        connector
            .getMetadata(session, transaction)
            .getTableHandle(
                session, new SchemaTableName("default", name), Optional.empty(), Optional.empty());
    List<ConnectorSplit> splits =
        connector
            .getSplitManager()
            .getSplits(transaction, session, table, Set.of(), Constraint.alwaysTrue())
            .getNextBatch(Integer.MAX_VALUE, DynamicFilterSnapshot.EMPTY)
            .join();
    connector.commit(transaction);
    return splits;
  }

  /** Returns a split as it travels to a worker. */
  static String toJson(ConnectorSplit split) {
    return server().getInstance(Key.get(JsonMapper.class)).valueToTree(split).toString();
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertFails(String sql) {
    return assertThatThrownBy(() -> rows(sql)).isInstanceOf(QueryFailedException.class);
  }

  /** Returns what the server logs during an action at the debug level, with stack traces. */
  static String logOf(Runnable action) {
    Logger root = Logger.getLogger("");
    Level level = root.getLevel();
    List<Handler> consoles = List.of(root.getHandlers());
    var text = new ByteArrayOutputStream();
    var recorder = new StreamHandler(text, new SimpleFormatter());
    recorder.setLevel(Level.ALL);
    consoles.forEach(root::removeHandler);
    root.addHandler(recorder);
    root.setLevel(Level.FINE);
    try {
      action.run();
    } finally {
      root.setLevel(level);
      root.removeHandler(recorder);
      consoles.forEach(root::addHandler);
      recorder.close();
    }
    return text.toString(UTF_8);
  }

  /** Cancels the running query that has this text. */
  static void cancel(String sql) {
    server().getDispatchManager().getQueries().stream()
        .filter(query -> query.getQuery().equals(sql))
        .forEach(query -> server().getDispatchManager().cancelQuery(query.getQueryId()));
  }

  /** Waits for a check to pass. Trino answers a query before it has cleaned up after it. */
  static void eventually(Runnable check) {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError e) {
        if (Instant.now().isAfter(deadline)) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
  }

  static void assertNothingLeft(Script script) {
    eventually(() -> script.ledger().assertClean());
  }
}
