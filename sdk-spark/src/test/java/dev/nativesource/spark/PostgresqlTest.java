package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.database.Database;
import dev.nativesource.spark.metric.SparkMetric;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** A real database as a catalog, through {@code native_adbc}. */
class PostgresqlTest extends ReferenceTest {
  @Test
  void theDatabaseDoesTheWorkBySparksRules() {
    Database.postgresqlShop()
        .options("source", Database.SOURCE)
        .forEach((key, value) -> spark.conf().set("spark.sql.catalog.db." + key, value));
    spark.conf().set("spark.sql.catalog.db", SourceCatalog.class.getName());

    assertThat(firstColumn(spark.sql("SHOW NAMESPACES IN db"))).contains("shop");
    check("SELECT id, price FROM db.shop.sales WHERE city = 'oslo'", "[2,2.50]");
    check(
        "SELECT city, count(*), sum(price) FROM db.shop.sales GROUP BY city",
        "[Oslo,2,5.25]",
        "[null,1,null]",
        "[oslo,1,2.50]",
        "[Rome,1,3.00]");
    check("SELECT id FROM db.shop.sales ORDER BY city DESC LIMIT 1", "[2]");
  }

  @Test
  void aTableWithALocationMayDeclareSomeOfTheColumns() {
    var options = Database.postgresqlShop().options("namespace", "shop", "table", "sales");
    Dataset<Row> prices =
        spark
            .read()
            .format(Database.SOURCE)
            .schema("price decimal(10,2)")
            .options(options)
            .load(directory.toString());
    assertThat(sorted(prices.where("price = 2.5"))).containsExactly("[2.50]");
  }

  private void check(String sql, String... rows) {
    Dataset<Row> query = spark.sql(sql);
    assertThat(sorted(query)).containsExactlyInAnyOrder(rows);
    assertThat(scans(query).get(0).metrics().apply(SparkMetric.key("rows_fetched")).value())
        .as(sql)
        .isEqualTo(rows.length);
    assertThat(List.of(query.queryExecution().toString(), plan(query)))
        .noneMatch(plan -> plan.contains(Database.PASSWORD));
  }
}
