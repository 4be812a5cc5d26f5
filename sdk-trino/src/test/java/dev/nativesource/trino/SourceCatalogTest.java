package dev.nativesource.trino;

import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_CATALOG;
import static dev.nativesource.internal.wire.Extensions.Extension.EXTENSION_SECRETS;
import static dev.nativesource.testlibrary.Commands.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.FoundTable;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages.OpenReply;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.catalog.TableId;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.testing.TestingConnectorContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tables that a source lists, beside one that the properties define. */
class SourceCatalogTest {
  record Origin(String file) {}

  @TempDir static Path directory;
  private static String catalog;

  @BeforeAll
  static void write() throws IOException {
    for (String name :
        List.of(
            "top",
            "t",
            "Sales/Orders",
            "Sales/Twin",
            "sales/twin",
            "sales/returns",
            "Sales/EU/Orders",
            "information_schema/hidden")) {
      Path file = directory.resolve(name + ".arrow");
      Files.createDirectories(file.getParent());
      ReferenceSource.write(file, Origin.class, List.of(List.of(new Origin(name))));
    }
    Files.writeString(directory.resolve("sales/broken.arrow"), "no table");
    catalog = catalogOf(directory);
  }

  private static String catalogOf(Path root) {
    Map<String, String> properties = Reference.properties(directory.resolve("Sales/Twin.arrow"));
    properties.put("source", ReferenceSource.NAME);
    properties.put("option.path", root.toString());
    properties.put("option.password", "hunter2");
    return Trino.catalog(properties);
  }

  private static List<Object> read(String table) {
    return Trino.column("SELECT file FROM " + catalog + "." + table);
  }

  @Test
  void namespacesAreSchemas() {
    assertThat(Trino.column("SHOW SCHEMAS FROM " + catalog))
        .containsExactly("default", "information_schema", "sales", "sales.eu");
    assertThat(Trino.column("SHOW TABLES FROM " + catalog + ".sales"))
        .containsExactly("broken", "orders", "returns", "twin");
    assertThat(read("default.top")).containsExactly("top");
    assertThat(read("sales.orders")).containsExactly("Sales/Orders");
    assertThat(read("sales.returns")).containsExactly("sales/returns");
    assertThat(read("\"sales.eu\".orders")).containsExactly("Sales/EU/Orders");
    assertThat(Trino.column("SELECT max(file) FROM " + catalog + ".sales.orders"))
        .containsExactly("Sales/Orders");
    Trino.assertFails("SELECT * FROM " + catalog + ".sales.\"../top\"")
        .hasMessageContaining("does not exist");
  }

  @Test
  void aNameOfSeveralTablesIsRefused() {
    Trino.assertFails("SELECT * FROM " + catalog + ".sales.\"Twin\"")
        .hasMessageContainingAll("Table sales.twin could be", "[Sales, Twin]", "[sales, twin]");
  }

  @Test
  void aTableOfThePropertiesHidesTheSources() {
    assertThat(Trino.column("SHOW TABLES FROM " + catalog + ".default"))
        .containsExactly("t", "top");
    assertThat(read("default.t")).containsExactly("Sales/Twin");
  }

  @Test
  void aTableThatCannotBeOpenedHidesNoOther() {
    String columns = "SELECT table_name FROM " + catalog + ".information_schema.columns WHERE ";
    assertThat(Trino.column(columns + "table_schema = 'sales'"))
        .containsExactlyInAnyOrder("orders", "returns");
    assertThat(Trino.column(columns + "table_name IN ('broken', 'twin', 'top')"))
        .containsExactly("top");
    Trino.assertFails("SELECT * FROM " + catalog + ".sales.broken")
        .hasMessageStartingWith("Table sales.broken: reference could not");
  }

  @Test
  void aSourceThatListsNothingSaysSoAndLeavesTheDefinedTables() {
    String broken = catalogOf(directory.resolve("top.arrow"));
    Trino.assertFails("SHOW SCHEMAS FROM " + broken)
        .hasMessageContaining("The catalog's source: reference");
    assertThat(Trino.column("SELECT file FROM " + broken + ".default.t")).hasSize(1);
  }

  @Test
  void aWorkerAsksForTheSecretsThatASourceAddsToATable() {
    var declared =
        OpenReplyCompanion.newBuilder()
            .addAllExtensions(List.of(EXTENSION_CATALOG, EXTENSION_SECRETS))
            .addSecretOptions("token");
    var found = FoundTable.newBuilder().setFound(true).putOptions("token", "of the table");
    Script script =
        new Script()
            .on("open_source", reply(OpenReply.newBuilder().addCapabilitiesValue(1), declared))
            .on("unknown_call", reply(CallReplyCompanion.newBuilder().setFindTable(found)));
    Map<String, String> properties = Trino.properties("unused", Map.of(), Optional.empty());
    properties.put("source", TestLibrary.NAME);
    script.options().forEach((key, value) -> properties.put("option." + key, value));
    var user = ConnectorIdentity.ofUser("user");

    try (var node = new Catalog(properties, new TestingConnectorContext())) {
      var listed = new TableId(new SchemaTableName("default", "u"), List.of("u"), false);
      TableId planned = node.definition(listed, user).id();
      assertThat(node.forPartitions(planned, user).discovery().secrets().reveal())
          .containsEntry("token", "of the table");
    }
  }
}
