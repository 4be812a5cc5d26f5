package dev.nativesource.trino;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import io.trino.server.PluginClassLoader;
import io.trino.spi.QueryId;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
  private static final String SECRET = "correct-horse-battery-staple";

  @TempDir Path directory;

  @Test
  void theConnectorComesFromThePluginDirectory() {
    Class<?> connector = Trino.server().getConnector(Trino.catalog(Map.of())).getClass();
    assertThat(connector.getClassLoader()).isInstanceOf(PluginClassLoader.class);
    assertThat(connector.getProtectionDomain().getCodeSource().getLocation().getPath())
        .contains("/target/plugin/nativesource/");
  }

  @Test
  void aSourceCanComeFromAPackage() throws IOException {
    new PackageWriter(List.of("packaged"))
        .add(PackageWriter.currentPlatform(), TestLibrary.file())
        .write(directory.resolve("one.sparkpkg"));
    String catalog =
        Trino.catalog(
            Map.of(
                "packages", directory.toString(),
                "table.t.source", "packaged",
                "table.t.option.shape", "string1"));
    assertThat(Trino.column("SELECT count(c0) FROM " + catalog + ".default.t"))
        .containsExactly(8192L);
  }

  @Test
  void aBrokenTableLeavesTheOthersUsable() {
    String catalog =
        Trino.catalog(
            Map.of(
                "library-directories",
                Trino.SAMPLES.require("rust_range").file().getParent().toString(),
                "table.ids.source",
                "rust_range",
                "table.ids.option.end",
                "3",
                "table.lost.source",
                "no_such_source"));

    assertThat(Trino.column("SHOW TABLES FROM " + catalog + ".default"))
        .containsExactly("ids", "lost");
    assertThat(
            Trino.rows(
                "SELECT table_name, column_name, is_nullable FROM %s.information_schema.columns WHERE table_schema = 'default'"
                    .formatted(catalog)))
        .containsExactly(List.of("ids", "id", "NO"));
    Trino.assertFails("SELECT * FROM " + catalog + ".default.lost")
        .hasMessageStartingWith("Table lost: no_such_source could not be found");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table.t.path      | x              | Unknown property table.t.path
          table.T.source    | x              | Table T needs a name in lower case
          table.u.option.a  | x              | Table u needs the property table.u.source
          option.path       | x              | The properties option.KEY need the property source
          dynamic-filtering.wait-timeout | -1s | Invalid dynamic-filtering.wait-timeout
          table.t.columns   | id bigint,     | Invalid table.t.columns
          table.t.columns   | a row(b json)  | column a.b has the type json
          table.t.columns   | noon time(12)  | column noon has the type time(12)
          table.t.columns   | at timestamp   | column at has the type timestamp(3)
          table.t.columns   | s varchar(5)   | column s has the type varchar(5)
          """)
  void aBadPropertyIsNamed(String key, String value, String message) {
    assertThatThrownBy(() -> Trino.catalog(Map.of("table.t.source", "x", key, value)))
        .hasMessageContaining(message);
  }

  @Test
  void aSourceWithoutASchemaAsksForColumns() {
    String table = Trino.table("cpp_jsonl", Map.of("path", directory.toString()), Optional.empty());
    Trino.assertFails("INSERT INTO " + table + " VALUES 1")
        .hasMessage(
            "cpp_jsonl infers no columns, so the catalog needs the property table.t.columns");
  }

  @Test
  void sqlNamesNoLibraryAndNoPath() throws SQLException {
    Path other = directory.resolve("other.parquet");
    TestFiles.writeParquet(other, "SELECT 1 AS id");
    Script script = new Script().declares(Column.optional("id", ColumnType.LONG));
    String table = Trino.table(script);
    String catalog = table.substring(0, table.indexOf('.'));

    for (String name :
        List.of(
            "default.\"" + other + "\"",
            "native_parquet.\"" + other + "\"",
            "default.rust_range",
            "other.t")) {
      Trino.assertFails("SELECT * FROM " + catalog + "." + name)
          .hasMessageContaining("does not exist");
    }
    Trino.assertFails(
            "CREATE TABLE %s.default.u (id int) WITH (path = '%s')".formatted(catalog, other))
        .hasMessageContaining("table property 'path' does not exist");
    Trino.assertFails("CREATE TABLE %s.default.u AS SELECT 1 AS id".formatted(catalog))
        .hasMessageContaining("does not support creating tables");
    Trino.assertFails("SET SESSION %s.path = '%s'".formatted(catalog, other))
        .hasMessageContaining("does not exist");
    assertThat(script.ledger().steps()).isEmpty();

    var connector = Trino.server().getConnector(catalog);
    assertThat(connector.getTableFunctions()).isEmpty();
    assertThat(connector.getProcedures()).isEmpty();
  }

  @Test
  void usersNeverSeeAnOptionsValue() throws Exception {
    Path file = directory.resolve(SECRET + ".parquet");
    TestFiles.writeParquet(file, "SELECT 1 AS id");
    String source = Trino.parquetTable(file);
    String sink = Trino.jsonlTable(directory.resolve(SECRET), "id integer");
    String insert = "INSERT INTO " + sink + " SELECT * FROM " + source + " WHERE id > 0";

    QueryId query =
        Trino.RUNNER.executeWithPlan(Trino.RUNNER.getDefaultSession(), insert).queryId();

    assertThat(queryJson(query))
        .contains("NativeTableHandle", "NativeInsertHandle")
        .doesNotContain(spellings());
    assertThat(Trino.explain(insert)).contains("t columns=[id]").doesNotContain(spellings());
    assertThat(Trino.explain("ANALYZE VERBOSE " + insert)).doesNotContain(spellings());
    assertThat(Trino.column("SHOW CREATE TABLE " + sink).toString()).doesNotContain(spellings());
    Trino.assertFails("SELECT * FROM " + Trino.parquetTable(directory.resolve(SECRET + ".lost")))
        .hasMessageContaining("<path>")
        .satisfies(
            failure ->
                assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain(SECRET));
  }

  record Id(long id) {}

  /** A task of {@code reference} fails unless it gets the password that its planner had. */
  @Test
  void aSecretReachesTasksFromThePropertiesAlone() throws Exception {
    Path file = directory.resolve("ids.arrow");
    ReferenceSource.write(file, Id.class, List.of(List.of(new Id(1), new Id(2))));
    Map<String, String> properties = Reference.properties(file, "password", SECRET);
    properties.putAll(
        Map.of(
            "source",
            ReferenceSource.NAME,
            "option.path",
            directory.toString(),
            "option.Password",
            SECRET));
    String catalog = Trino.catalog(properties);

    for (String table : List.of("t", "ids")) {
      String query =
          "SELECT id FROM %1$s UNION ALL SELECT sum(id) FROM %1$s"
              .formatted(catalog + ".default." + table);
      var result = Trino.RUNNER.executeWithPlan(Trino.RUNNER.getDefaultSession(), query);
      assertThat(result.result().getOnlyColumnAsSet()).containsExactlyInAnyOrder(1L, 2L, 3L);
      assertThat(queryJson(result.queryId())).contains("groupBy").doesNotContain(spellings());
      assertThat(Trino.explain("ANALYZE VERBOSE " + query)).doesNotContain(spellings());
      assertThat(Trino.splits(catalog, table))
          .singleElement()
          .extracting(Trino::toJson, InstanceOfAssertFactories.STRING)
          .contains("bytes")
          .doesNotContain(spellings());
    }
    assertThat(Trino.rows("SELECT * FROM system.metadata.catalogs").toString())
        .doesNotContain(spellings());
  }

  @Test
  void aSecretIsInNoLog() throws IOException {
    Path tables = Files.createDirectory(directory.resolve(SECRET));
    Path file = tables.resolve("ids.arrow");
    ReferenceSource.write(file, Id.class, List.of(List.of(new Id(1), new Id(2))));
    Map<String, String> properties = Reference.properties(file, "password", SECRET);
    properties.put("source", ReferenceSource.NAME);
    properties.put("option.path", tables.toString());
    properties.put("option.password", SECRET);
    properties.put("table.lost.source", ReferenceSource.NAME);
    properties.put("table.lost.option.path", tables.resolve("lost.arrow").toString());
    properties.put("table.lost.option.password", SECRET);

    String log =
        Trino.logOf(
            () -> {
              String catalog = Trino.catalog(properties);
              Trino.rows(
                  "SELECT id FROM %1$s.t UNION ALL SELECT sum(id) FROM %1$s.ids"
                      .formatted(catalog + ".default"));
              Trino.rows("SELECT * FROM " + catalog + ".information_schema.columns");
              Trino.assertFails("SELECT * FROM " + catalog + ".default.lost");
            });

    assertThat(log)
        .contains("Cannot list the columns of default.lost", "is QUEUED")
        .doesNotContain(spellings());
  }

  /** Returns the secret as text, and as it would stand in base64 at each alignment. */
  private static List<String> spellings() {
    return Stream.concat(
            Stream.of(SECRET),
            IntStream.range(0, 3)
                .mapToObj(start -> SECRET.substring(start, start + 21).getBytes(UTF_8))
                .map(Base64.getEncoder()::encodeToString))
        .toList();
  }

  private static String queryJson(QueryId query) throws IOException, InterruptedException {
    try (var client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
      var request =
          HttpRequest.newBuilder(Trino.server().resolve("/v1/query/" + query))
              .header("X-Trino-User", "user")
              .build();
      JsonNode json =
          new ObjectMapper()
              .readTree(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
      // Trino itself lists the properties of dynamic catalogs, which those of tests are.
      json.findParents("activeCatalogs")
          .forEach(fragment -> ((ObjectNode) fragment).remove("activeCatalogs"));
      return json.toString();
    }
  }
}
