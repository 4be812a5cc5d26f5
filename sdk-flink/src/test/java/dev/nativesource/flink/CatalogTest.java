package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Samples.ids;
import static dev.nativesource.flink.Samples.jsonl;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.database.Database;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.testlibrary.ReferenceSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Catalogs, and the secrets of their tables. */
class CatalogTest {
  private static final String PASSWORD = "open-sesame-4711";

  public record Point(int x) {}

  public record Place(long id, Point at) {}

  public record Id(Long id) {}

  private final TableEnvironment tables = Cluster.tables(BATCH);

  @TempDir Path directory;

  private Catalog create(String source, Map<String, String> options) {
    tables.executeSql(
        "CREATE CATALOG c WITH ('type' = 'native', 'source' = '%s', 'source.directories' = '%s'%s)"
            .formatted(
                source,
                Samples.RUST,
                options.entrySet().stream()
                    .map(
                        it ->
                            ", '%s' = '%s'"
                                .formatted(it.getKey(), it.getValue().replace("'", "''")))
                    .collect(joining())));
    return tables.getCatalog("c").orElseThrow();
  }

  private Catalog places() throws IOException {
    for (String namespace : List.of("", "eu/north", "eu.north", "default")) {
      Path file = Files.createDirectories(directory.resolve(namespace)).resolve("Places.arrow");
      ReferenceSource.write(
          file,
          Place.class,
          List.of(List.of(new Place(namespace.length(), new Point(4)), new Place(-1, null))));
    }
    return create(ReferenceSource.NAME, Map.of("path", directory.toString(), "password", PASSWORD));
  }

  @Test
  void namespacesAreDatabases() throws Exception {
    Catalog catalog = places();
    assertThat(catalog.listDatabases())
        .contains("default", "eu.north", "\"eu.north\"", "\"default\"");
    tables.executeSql("USE CATALOG c");
    assertThat(query(tables, "SHOW TABLES")).containsExactly(Row.of("Places"));
    // The planner makes one scan of these two, and asks for its source again.
    assertThat(
            query(
                tables,
                "SELECT id FROM `eu.north`.Places UNION ALL SELECT p.`at`.x FROM `eu.north`.Places p"))
        .containsExactlyInAnyOrder(Row.of(8L), Row.of(-1L), Row.of(4L), Row.of((Object) null));
    assertThatThrownBy(() -> catalog.listTables("asia"))
        .isInstanceOf(DatabaseNotExistException.class);
    assertThatThrownBy(() -> catalog.getTable(new ObjectPath("default", "places")))
        .isInstanceOf(TableNotExistException.class);
  }

  @Test
  void changesAreRefused() throws Exception {
    places();
    tables.executeSql("USE CATALOG c");
    for (String sql :
        List.of(
            "CREATE DATABASE d",
            "CREATE TABLE t (id INT)",
            "DROP TABLE Places",
            "ALTER TABLE Places RENAME TO p",
            "INSERT INTO Places SELECT * FROM Places")) {
      assertThatThrownBy(() -> tables.executeSql(sql))
          .as(sql)
          .hasStackTraceContaining("Catalog c is read-only");
    }
  }

  @Test
  void noPlanOrDefinitionHasThePassword() throws Exception {
    Catalog catalog = places();
    String select = "SELECT * FROM c.`default`.Places";
    assertThat(catalog.getTable(new ObjectPath("default", "Places")).getOptions())
        .containsKey("path")
        .doesNotContainKey("password");
    assertThat(query(tables, "SHOW CREATE TABLE c.`default`.Places") + tables.explainSql(select))
        .contains("Places")
        .doesNotContain(PASSWORD);
  }

  @Test
  void noSavepointHasThePasswordAndARestoredJobSuppliesIt() throws Exception {
    Path file = directory.resolve("ids.arrow");
    Path out = directory.resolve("out");
    ReferenceSource.write(
        file,
        Id.class,
        LongStream.range(0, 4)
            .mapToObj(p -> LongStream.range(p * 10, p * 10 + 10).mapToObj(Id::new).toList())
            .toList());
    var source =
        NativeFlinkSource.of(
            Samples.table(
                ReferenceSource.NAME, Map.of("path", file.toString(), "PassWord", PASSWORD)));
    String savepoint;
    try (var job = new SteeredJob(source, jsonl(out), SteeredJob.CHECKPOINTS)) {
      job.emit(3, 3);
      savepoint = job.savepoint(directory.resolve("savepoints"));
    }
    var stored = new StringBuilder();
    try (Stream<Path> files = Files.walk(directory.resolve("savepoints"))) {
      for (Path part : files.filter(Files::isRegularFile).toList()) {
        stored.append(Files.readString(part, ISO_8859_1));
      }
    }
    assertThat(stored).contains("ids.arrow").doesNotContain(PASSWORD);
    try (var job = new SteeredJob(source, jsonl(out), SteeredJob.restoring(savepoint, 2))) {
      job.finish();
    }
    assertThat(ids(out)).isEqualTo(LongStream.range(0, 40).boxed().toList());
  }

  @Test
  void aRestoredJobUsesAChangedPassword() throws Exception {
    Database database =
        Database.postgresql()
            .execute(
                "create role rotating login password 'first-password'",
                "create table ids as select generate_series(0, 9)::bigint as id",
                "grant select on ids to rotating");
    Function<String, NativeFlinkSource> ids =
        password ->
            NativeFlinkSource.of(
                Samples.table(
                    Database.SOURCE,
                    database.options(
                        "table", "ids", "username", "rotating", "password", password)));
    Path out = directory.resolve("out");
    Map<String, String> alone = new HashMap<>(SteeredJob.CHECKPOINTS);
    alone.put("parallelism.default", "1");
    String savepoint;
    try (var job = new SteeredJob(ids.apply("first-password"), jsonl(out), alone)) {
      job.emit(3);
      savepoint = job.savepoint(directory.resolve("savepoints"));
    }
    database.execute("alter role rotating password 'second-password'");
    try (var job =
        new SteeredJob(
            ids.apply("second-password"), jsonl(out), SteeredJob.restoring(savepoint, 1))) {
      job.finish();
    }
    assertThat(ids(out)).isEqualTo(LongStream.range(0, 10).boxed().toList());
  }

  @Test
  void postgresqlWithCaseBlindColumns() throws Exception {
    Database database =
        Database.postgresql()
            .execute(
                "create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
                "create table people (name text collate blind, city text, age int, stay interval)",
                "insert into people values ('ann', 'a', 1), ('ANN', 'B', 2), ('Bob', 'a', 4), (null, 'A', null)");
    Catalog catalog =
        create(
            Database.SOURCE,
            database.options("scan.filter-pushdown", "true", "scan.aggregate-pushdown", "true"));
    assertThat(catalog.getTable(new ObjectPath("public", "people")).getComment())
        .contains("Column stay");
    assertThat(query(tables, "SELECT name, SUM(age) FROM c.public.people GROUP BY name"))
        .containsExactlyInAnyOrder(
            Row.of("ann", 1), Row.of("ANN", 2), Row.of("Bob", 4), Row.of(null, null));
    assertThat(query(tables, "SELECT age FROM c.public.people WHERE name = 'ann'"))
        .containsExactly(Row.of(1));
    assertThat(query(tables, "SELECT MIN(city), MAX(city), SUM(age) FROM c.public.people"))
        .containsExactly(Row.of("A", "a", 7));
    assertThat(tables.explainSql("SELECT SUM(age) FROM c.public.people")).contains("aggregates=[");
    // A query that changes an option of the library's gets no secret, and the URI is one.
    assertThatThrownBy(
            () ->
                query(
                    tables, "SELECT age FROM c.public.people /*+ OPTIONS('username' = 'other') */"))
        .hasStackTraceContaining("the option 'uri' is required");
  }
}
