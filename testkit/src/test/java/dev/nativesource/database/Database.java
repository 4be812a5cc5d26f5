package dev.nativesource.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.NativeSource;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A real database for {@code native_adbc} to read. The first one installs the drivers. */
public record Database(String driver, String uri) {
  private static final Path ROOT =
      Path.of(System.getProperty("repository.root", ".")).toAbsolutePath();

  public static final String SOURCE = "native_adbc";
  public static final Path LIBRARY =
      ROOT.resolve("build/cargo/release/" + System.mapLibraryName("spark_datasource_" + SOURCE));
  public static final Path INSTALLED = ROOT.resolve("build/databases");

  /** Has {@code adbc_driver_manager}. */
  public static final Path PYTHON = INSTALLED.resolve("venv/bin/python");

  public static final String USERNAME = "tester";

  /** Has characters that a URI or a connection string must escape. */
  public static final String PASSWORD = "c0rrect h@rse/'&%41\\";

  /** Gives PostgreSQL the collation {@code blind}, which ignores case and accents. */
  public static final String CREATE_BLIND =
      "create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)";

  private static final String EXECUTE =
      """
      import sys
      from adbc_driver_manager import AdbcConnection, AdbcDatabase, AdbcStatement
      with AdbcDatabase(driver=sys.argv[1], uri=sys.argv[2]) as database, AdbcConnection(database) as connection:
          for sql in sys.stdin.buffer.read().decode().split("\\0"):
              with AdbcStatement(connection) as statement:
                  statement.set_sql_query(sql)
                  statement.execute_update()
      """;

  private static final AtomicInteger CREATED = new AtomicInteger();

  static {
    run("", ROOT.resolve("scripts/fetch-databases").toString());
  }

  /** The first {@link #execute} creates the file. */
  public static Database sqlite(Path file) {
    return new Database("sqlite", file.toString());
  }

  /** The first {@link #execute} creates the file. */
  public static Database duckdb(Path file) {
    return new Database("duckdb", file.toString());
  }

  /** Creates an empty database in this JVM's server, which the first call starts. */
  public static Database postgresql() {
    String name = "test" + CREATED.incrementAndGet();
    new Database("postgresql", PostgresServer.uri("postgres")).query("create database " + name);
    return new Database("postgresql", PostgresServer.uri(name));
  }

  /** Creates a database with the table {@code shop.sales}, whose cities compare without case. */
  public static Database postgresqlShop() {
    return postgresql()
        .execute(
            "create schema shop",
            CREATE_BLIND,
            "create table shop.sales (id bigint, city text collate blind, price numeric(10,2))",
            """
            insert into shop.sales values
            (1, 'Oslo', 1.25), (2, 'oslo', 2.5), (3, 'Rome', 3), (4, 'Oslo', 4), (5, null, null)
            """);
  }

  /** Runs statements in another process. */
  public Database execute(String... statements) {
    String manifest = INSTALLED.resolve("drivers/" + driver + ".toml").toString();
    run(String.join("\0", statements), PYTHON.toString(), "-c", EXECUTE, manifest, uri);
    return this;
  }

  /** Returns PostgreSQL's answer, with a line for each row and "|" between values. */
  public List<String> query(String sql) {
    String psql = INSTALLED.resolve("postgresql/bin/psql").toString();
    return run(sql, psql, "-XAtq", "--set=ON_ERROR_STOP=1", uri).lines().toList();
  }

  /** Returns the source's options, with more of them as keys and values in turn. */
  public Map<String, String> options(String... more) {
    var options = new HashMap<>(Map.of("driver", driver, "uri", uri));
    if (driver.equals("postgresql")) {
      options.putAll(Map.of("username", USERNAME, "password", PASSWORD));
    }
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    return options;
  }

  public NativeSource open(String... more) {
    return NativeSource.open(SOURCE, options(more), TestLibrary.discovery(LIBRARY));
  }

  @Override
  public String toString() {
    return driver;
  }

  /** Returns the output of a command, whose PostgreSQL clients are logged in. */
  public static String run(String input, String... command) {
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().putAll(Map.of("PGUSER", USERNAME, "PGPASSWORD", PASSWORD));
    try {
      Process process = builder.start();
      try (OutputStream stream = process.getOutputStream()) {
        stream.write(input.getBytes(UTF_8));
      }
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
