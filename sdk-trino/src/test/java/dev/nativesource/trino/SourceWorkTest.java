package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.testlibrary.ReferenceSource;
import io.trino.Session;
import io.trino.spi.HostAddress;
import io.trino.spi.SplitWeight;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counts the rows that leave the library. */
class SourceWorkTest {
  record Sale(long id, int shop, String city) {}

  private static final int ROWS = 1000;
  private static final Pattern SENT = Pattern.compile("'rows_sent' = LongCount\\{total=(\\d+)");

  @TempDir static Path directory;
  private static Path file;

  @BeforeAll
  static void write() throws IOException {
    file = directory.resolve("sales.arrow");
    ReferenceSource.write(file, Sale.class, List.of(sales(0, 500), sales(500, ROWS)));
  }

  private static List<Sale> sales(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> new Sale(i, i % 10, "city" + i % 4)).toList();
  }

  private static long rowsSent(String query, String table) {
    String plan = Trino.explain("ANALYZE VERBOSE " + query.formatted(table));
    return SENT.matcher(plan).results().mapToLong(it -> Long.parseLong(it.group(1))).sum();
  }

  @Test
  void anAggregateGetsARowForEachGroupOfAPartition() {
    String query = "SELECT city, count(*), sum(shop) FROM %s GROUP BY city";
    assertThat(rowsSent(query, Reference.table(file))).isEqualTo(8);
    assertThat(rowsSent(query, Reference.table(file, "off", "aggregates"))).isEqualTo(ROWS);

    Map<String, String> properties = Reference.properties(file);
    properties.put("aggregation-pushdown.enabled", "false");
    assertThat(rowsSent(query, Trino.catalog(properties) + ".default.t")).isEqualTo(ROWS);
  }

  @Test
  void aColumnAndItsCastAreAggregatedSideBySide() {
    String query =
        """
        SELECT shop, CAST(shop AS bigint), max(shop), max(CAST(shop AS bigint)), count(*)
        FROM %s WHERE shop = 3 OR shop = 4 GROUP BY 1, 2"""
            .formatted(Reference.table(file));
    assertThat(Trino.explain(query)).contains("groupBy=[shop");
    assertThat(Trino.rows(query))
        .containsExactlyInAnyOrder(List.of(3L, 3L, 3L, 3L, 100L), List.of(4L, 4L, 4L, 4L, 100L));
  }

  @Test
  void anAggregateThatTheLibraryDeclinesKeepsItsSplits() {
    String table = Reference.table(file, "off", "filters");
    assertThat(Trino.explain("SELECT count(*) FROM " + table + " WHERE shop = 1"))
        .contains("Aggregate[")
        .doesNotContain("groupBy=");
  }

  @Test
  void anIsolatedLibraryAggregatesToo() {
    Map<String, String> properties = Reference.properties(file, "password", "hunter2");
    properties.put("isolated", "true");
    assertThat(rowsSent("SELECT max(id) FROM %s", Trino.catalog(properties) + ".default.t"))
        .isEqualTo(2);
  }

  @Test
  void aTableWithoutPartitionsCountsZero() throws IOException {
    Path empty = directory.resolve("empty.arrow");
    ReferenceSource.write(empty, Sale.class, List.of());
    String query = "SELECT count(*), sum(shop) IS NULL FROM " + Reference.table(empty);
    assertThat(Trino.explain(query)).contains("groupBy=[]");
    assertThat(Trino.rows(query)).containsExactly(List.of(0L, true));
  }

  @Test
  void theGroupsCountAgainstTheQuerysMemory() throws IOException {
    Path many = directory.resolve("many.arrow");
    ReferenceSource.write(many, Sale.class, List.of(sales(0, 50_000)));
    Session small = Trino.session("query_max_memory_per_node", "1MB");
    String query = "SELECT id, sum(shop) FROM " + Reference.table(many) + " GROUP BY id";
    assertThatThrownBy(() -> Trino.rows(small, query))
        .hasMessageContaining("exceeded per-node memory limit of 1MB")
        .hasStackTraceContaining("onPreAllocation");
  }

  @Test
  void aTopNGetsTheFirstRowsOfEachPartition() {
    String query = "SELECT city FROM %s ORDER BY id DESC LIMIT 3";
    assertThat(rowsSent(query, Reference.table(file))).isEqualTo(6);
    assertThat(rowsSent(query, Reference.table(file, "off", "top_n"))).isEqualTo(ROWS);
  }

  /** Trino cannot work out the keys while it plans. */
  private static String join(String column, String keys) {
    return "SELECT id FROM %s JOIN (SELECT * FROM UNNEST(shuffle(ARRAY[KEYS]))) b (key) ON COLUMN = key"
        .replace("COLUMN", column)
        .replace("KEYS", keys);
  }

  @Test
  void aJoinsKeysReachTheLibrary() {
    String table = Reference.table(file);
    assertThat(rowsSent(join("id", "BIGINT '3', 700, 5000"), table)).isEqualTo(2);
    assertThat(rowsSent(join("shop", "BIGINT '3', 5000000000"), table)).isEqualTo(100);
    assertThat(rowsSent(join("city", "VARCHAR 'city1', 'rome'"), table)).isEqualTo(250);
  }

  @Test
  void aJoinSkipsPartitionsByTheirKeys() {
    String keyed = Reference.table(file, "keys", "shop", "off", "runtime_filters");
    assertThat(rowsSent(join("shop", "3, 7"), keyed)).isEqualTo(200);
    String plain = Reference.table(file, "keys", "shop", "off", "runtime_filters,attributes");
    assertThat(rowsSent(join("shop", "3, 7"), plain)).isEqualTo(ROWS);
  }

  @Test
  void splitsHaveTheirPartitionsHostsAndWeights() {
    String catalog = Trino.catalog(Reference.properties(file, "hosts", "127.0.0.1,bad:port"));

    assertThat(Trino.splits(catalog, "t"))
        .hasSize(2)
        .allSatisfy(
            split -> {
              assertThat(split.getAddresses()).containsExactly(HostAddress.fromString("127.0.0.1"));
              assertThat(split.getSplitWeight()).isEqualTo(SplitWeight.fromProportion(0.05));
            });
    assertThat(Trino.column("SELECT id FROM " + catalog + ".default.t")).hasSize(ROWS);
  }
}
