package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.testlibrary.ReferenceSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A source's tables as a catalog of Spark's. */
class SourceCatalogTest extends SparkTest {
  public record Item(long id, String name) {}

  @BeforeEach
  void writeTables() throws IOException {
    table("top", 1);
    table("Sales/Orders", 2);
    table("Sales/eu/a.b`c", 3);
    table("twins/ab", 4);
    table("twins/AB", 5);
    spark.conf().set("spark.sql.catalog.db", SourceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.db.source", ReferenceSource.NAME);
    spark.conf().set("spark.sql.catalog.db.path", directory.toString());
  }

  private void table(String name, long id) throws IOException {
    Path file = directory.resolve(name + ".arrow");
    Files.createDirectories(file.getParent());
    ReferenceSource.write(file, Item.class, List.of(List.of(new Item(id, name))));
  }

  private List<Object> sql(String statement) {
    return firstColumn(spark.sql(statement));
  }

  private void assertFails(String statement, String... parts) {
    assertThatThrownBy(() -> sql(statement), statement).hasMessageContainingAll(parts);
  }

  @Test
  void listsDescribesAndReads() {
    assertThat(sql("SHOW NAMESPACES IN db")).containsExactlyInAnyOrder("Sales", "twins");
    assertThat(sql("SHOW NAMESPACES IN db.Sales")).containsExactly("Sales.eu");
    assertThat(spark.sql("SHOW TABLES IN db.Sales").collectAsList())
        .map(Row::toString)
        .containsExactly("[Sales,Orders,false]");
    assertThat(sql("DESCRIBE db.top")).containsExactly("id", "name");
    assertThat(sql("SELECT id FROM db.top UNION ALL SELECT id FROM db.Sales.eu.`a.b``c`"))
        .containsExactly(1L, 3L);
    assertThat(spark.table("db.Sales.Orders").queryExecution().simpleString())
        .contains("BatchScan db.Sales.Orders");

    sql("USE db.Sales");
    assertThat(sql("SELECT id FROM Orders")).containsExactly(2L);
  }

  @Test
  void namesFollowSparksRuleOfCase() {
    assertThat(sql("SELECT id FROM db.SALES.orders")).containsExactly(2L);
    assertThat(sql("SHOW TABLES IN db.sales")).hasSize(1);
    assertThat(sql("SELECT id FROM db.twins.ab UNION ALL SELECT id FROM db.twins.AB"))
        .containsExactly(4L, 5L);
    assertFails("SELECT id FROM db.twins.Ab", "could be any of");

    spark.conf().set("spark.sql.caseSensitive", true);
    assertFails("SELECT id FROM db.Sales.orders", "TABLE_OR_VIEW_NOT_FOUND");
  }

  @Test
  void whatIsMissingHasSparksCondition() {
    assertFails("SELECT * FROM db.Sales.none", "TABLE_OR_VIEW_NOT_FOUND");
    assertFails("SELECT * FROM db.none.Orders", "TABLE_OR_VIEW_NOT_FOUND");
    assertFails("SHOW TABLES IN db.none", "SCHEMA_NOT_FOUND");
    assertFails("USE db.none", "SCHEMA_NOT_FOUND");
    assertThat(spark.catalog().tableExists("db.Sales.none")).isFalse();
  }

  @Test
  void refusesEveryChange() {
    for (String statement :
        List.of(
            "CREATE TABLE db.more (id INT)",
            "CREATE TABLE db.more AS SELECT 1 AS id",
            "REPLACE TABLE db.top (id INT)",
            "ALTER TABLE db.top ADD COLUMN more INT",
            "ALTER TABLE db.top RENAME TO other",
            "DROP TABLE db.top",
            "DROP TABLE db.top PURGE",
            "CREATE NAMESPACE db.more",
            "ALTER NAMESPACE db.Sales SET PROPERTIES (a = 'b')",
            "DROP NAMESPACE db.Sales CASCADE")) {
      assertFails(statement, "UNSUPPORTED_FEATURE.CATALOG_OPERATION", "read-only");
    }
    assertFails("INSERT INTO db.top VALUES (1, 'a')", "does not support append");
  }

  @Test
  void saysWhatItsSettingsLack() {
    spark.conf().set("spark.sql.catalog.db.off", "catalog");
    spark.conf().set("spark.sql.catalog.bare", SourceCatalog.class.getName());

    assertFails("SHOW TABLES IN db", "CATALOG");
    assertFails("SHOW TABLES IN bare", "spark.sql.catalog.bare.source");
  }
}
