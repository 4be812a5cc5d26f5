package dev.nativesource.sources;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Seeded queries have the same answers with each pushdown on and off, whoever wrote the files. */
@ExtendWith(Spark.class)
class ParquetPushdownTest {
  private static final int ROWS = 5000;
  private static final int QUERIES = 60;
  private static final List<ColumnReference> COLUMNS =
      List.of(
          column("id"),
          column("n"),
          column("x"),
          column("text"),
          column("price"),
          column("flag"),
          column("s", "a"),
          column("writer"));

  /** Valid in Spark and in DuckDB, given the expression for a struct. */
  private static final String SELECT =
      """
      SELECT id, CASE WHEN id % 7 = 0 OR id % 5000 > 4000 THEN NULL ELSE id * 7919 % 10007 END AS n,
        CAST(CASE WHEN id % 1999 = 0 THEN 'NaN' WHEN id % 1500 = 1 THEN '-0.0' WHEN id % 11 = 0 THEN NULL
          ELSE CAST(id % 3000 AS STRING) END AS DOUBLE) AS x,
        CASE WHEN id % 13 = 0 THEN NULL ELSE concat(repeat('é', CAST(id % 3 * 40 AS INT)), id % 997) END AS text,
        CAST(id % 900 - 450 AS DECIMAL(20, 2)) AS price, id % 5000 > 2500 AS flag,
        CASE WHEN id % 5 = 0 THEN NULL ELSE STRUCT END AS s
      """;

  @TempDir static Path table;

  private final Random random = new Random(16);

  @BeforeAll
  static void write() throws IOException, SQLException {
    var spark = Spark.session(Map.of());
    String select = SELECT.replace("STRUCT", "named_struct('a', id % 777, 'b', -id)");
    var rows = spark.sql(select + " FROM range(0, 5000, 1, 2)");
    rows.write()
        .option("parquet.block.size", 20_000)
        .option("parquet.page.row.count.limit", 200)
        .option("parquet.enable.dictionary", false)
        .option("parquet.bloom.filter.enabled#n", true)
        .option("parquet.bloom.filter.expected.ndv#n", ROWS)
        .parquet(table.resolve("writer=spark").toString());
    rows.limit(0).write().parquet(table.resolve("writer=none").toString());

    Path file = Files.createDirectory(table.resolve("writer=duckdb")).resolve("f.parquet");
    String copy =
        "COPY (%s FROM range(5000, 10000) t(id)) TO '%s' (ROW_GROUP_SIZE 2048)"
            .formatted(SELECT.replace("STRUCT", "{a: id % 777, b: -id}"), file);
    try (var connection = DriverManager.getConnection("jdbc:duckdb:");
        var statement = connection.createStatement()) {
      statement.execute(copy);
    }
  }

  @Test
  void aggregates() throws IOException {
    for (int query = 0; query < QUERIES; query++) {
      List<ColumnReference> groups = random.nextBoolean() ? List.of(column("writer")) : List.of();
      var kind = pick(List.of(Aggregate.Kind.COUNT, Aggregate.Kind.MIN, Aggregate.Kind.MAX));
      var aggregates = List.of(Aggregate.count(), Aggregate.of(kind, pick(COLUMNS)));
      Predicate filter = filter();
      var answers =
          onAndOff(
              scan -> scan.where(filter).aggregate(groups, aggregates),
              reader -> reader.pushAggregates(groups, aggregates));
      assertThat(answers.get(0))
          .as("%s by %s where %s", aggregates, groups, filter)
          .containsExactlyInAnyOrderElementsOf(answers.get(1));
    }
  }

  @Test
  void orders() throws IOException {
    for (int query = 0; query < QUERIES; query++) {
      var key =
          new SortKey(
              pick(COLUMNS.subList(1, COLUMNS.size())), random.nextBoolean(), random.nextBoolean());
      var id = new SortKey(column("id"), random.nextBoolean(), false);
      List<SortKey> order = random.nextInt(4) == 0 ? List.of(id) : List.of(key, id);
      int limit = pick(List.of(1, 10, 300, 3000));
      Predicate filter = filter();
      var answers =
          onAndOff(
              scan -> scan.where(filter).orderBy(order).limit(limit).select("id", "text"),
              reader -> reader.pushTopN(order, limit));
      assertThat(answers.get(0))
          .as("%s of %s where %s", limit, order, filter)
          .isEqualTo(answers.get(1));
    }
  }

  @Test
  void lookupsAndKeySets() throws IOException {
    try (var source = open(false)) {
      Scan scan = source.scan().select("id", "n");
      var all = Samples.rows(scan);
      for (int query = 0; query < QUERIES; query++) {
        long[] keys = random.longs(pick(List.of(1, 3, 2000)), 0, 10_007).toArray();
        Set<Object> wanted = Arrays.stream(keys).boxed().collect(Collectors.toSet());
        int at = random.nextInt(2);
        var expected = all.stream().filter(row -> wanted.contains(row.get(at))).toList();
        assertThat(Samples.rows(scan.where(COLUMNS.get(at).in(wanted)))).isEqualTo(expected);

        var hints = List.of(RuntimeFilter.keys(COLUMNS.get(at), keys));
        var hinted = new ArrayList<List<Object>>();
        for (var partition : scan.partitions()) {
          hinted.addAll(Samples.rows(partition, ReadOptions.defaults().withRuntimeFilters(hints)));
        }
        assertThat(hinted).hasSizeLessThan(all.size());
        assertThat(hinted.stream().filter(row -> wanted.contains(row.get(at))).toList())
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void aFilterReadsAFieldThatIsLeftOut() throws IOException {
    try (var source = open(false)) {
      Scan scan = source.scan().where(column("s", "a").equalTo(7L));
      var expected =
          Samples.rows(scan.select("id")).stream()
              .map(row -> List.<Object>of(List.of(-(Long) row.getFirst())))
              .toList();
      assertThat(Samples.rows(scan.selectFields(column("s", "b"))))
          .isNotEmpty()
          .isEqualTo(expected);
    }
  }

  private Predicate filter() {
    long id = random.nextLong(2 * ROWS);
    return pick(
        List.of(
            column("id").isNotNull(),
            column("id").isNotNull(),
            column("id").lessThan(0L),
            column("id").greaterThan(id),
            column("n").lessThan(id),
            column("n").isNull(),
            column("x").greaterThan(id / 3.0),
            column("writer").equalTo("spark")));
  }

  /** Under ignoreCorruptFiles the library declines, and the host does the work. */
  private List<List<List<Object>>> onAndOff(
      Function<Scan, Scan> query, Function<Reader, Boolean> offer) throws IOException {
    List<List<List<Object>>> answers = new ArrayList<>();
    for (boolean isOff : List.of(false, true)) {
      try (var source = open(isOff);
          Reader reader = source.scan().reader()) {
        assertThat(offer.apply(reader)).isEqualTo(!isOff);
        answers.add(Samples.rows(query.apply(source.scan())));
      }
    }
    return answers;
  }

  private NativeSource open(boolean ignoreCorruptFiles) {
    return NativeSource.open(
        "native_parquet",
        Map.of(
            "path", table.toString(),
            "partitionBytes", pick(List.of("1", "50000", "50000000")),
            "ignoreCorruptFiles", String.valueOf(ignoreCorruptFiles)),
        Samples.DISCOVERY);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
