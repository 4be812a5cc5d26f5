package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.database.Database;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A real database as a catalog, through {@code native_adbc}. */
class PostgresqlTest {
  @Test
  void theDatabaseDoesTheWorkByTrinosRules() {
    var properties = new HashMap<>(Map.of("source", Database.SOURCE));
    properties.put("library-directories", Database.LIBRARY.getParent().toString());
    Database.postgresqlShop().options().forEach((key, it) -> properties.put("option." + key, it));
    String catalog = Trino.catalog(properties);
    String sales = catalog + ".shop.sales";

    assertThat(Trino.column("SHOW TABLES FROM " + catalog + ".shop")).containsExactly("sales");
    check("SELECT id, price FROM " + sales + " WHERE city = 'oslo'", "[2, 2.50]");
    check(
        "SELECT city, count(*), max(price) FROM " + sales + " GROUP BY city",
        "[Oslo, 2, 4.00]",
        "[null, 1, null]",
        "[oslo, 1, 2.50]",
        "[Rome, 1, 3.00]");
    check("SELECT id FROM " + sales + " ORDER BY city DESC LIMIT 1", "[2]");
  }

  private static void check(String sql, String... rows) {
    assertThat(Trino.rows(sql)).map(Object::toString).containsExactlyInAnyOrder(rows);
    assertThat(Trino.explain("ANALYZE VERBOSE " + sql))
        .contains("'rows_fetched' = LongCount{total=" + rows.length + "}")
        .doesNotContain(Database.PASSWORD);
  }
}
