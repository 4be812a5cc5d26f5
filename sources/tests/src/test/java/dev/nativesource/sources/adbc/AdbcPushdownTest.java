package dev.nativesource.sources.adbc;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.sources.adbc.EdgeTable.ROWS;
import static dev.nativesource.sources.adbc.EdgeTable.plain;
import static dev.nativesource.testlibrary.Oracle.compare;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.database.Database;
import dev.nativesource.metric.Metrics;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import dev.nativesource.sources.adbc.EdgeTable.Field;
import dev.nativesource.testlibrary.Oracle;
import dev.nativesource.testlibrary.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The database does the work, and gives the rows that plain Java finds in the whole table. */
class AdbcPushdownTest extends AdbcTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 16);

  /** SQL's three values are numbers here, so that AND is the least and OR the greatest. */
  private static final int FALSE = -1;

  private static final int UNKNOWN = 0;
  private static final int TRUE = 1;

  private record Condition(Predicate predicate, Function<List<Object>, Integer> truth) {
    List<List<Object>> keep(List<List<Object>> rows) {
      return rows.stream().filter(row -> truth.apply(row) == TRUE).toList();
    }
  }

  private final Random random = new Random(Integer.getInteger("seed", 16));
  private List<Field> fields;
  private Oracle oracle;

  private Database edges(String driver) {
    Database database = create(driver);
    EdgeTable.create(database, random);
    fields = EdgeTable.fields(driver);
    return database;
  }

  @EachDriver
  void randomQueriesGiveTheOraclesRows(String driver) {
    Database database = edges(driver);
    List<List<Object>> edges = rows(database, "table", "edges");
    assertThat(edges).hasSize(ROWS);

    for (int round = 0; round < ROUNDS; round++) {
      boolean empty = round % 8 == 7;
      String table = empty ? "empty" : "edges";
      List<String> options =
          new ArrayList<>(
              round % 4 == 1
                  ? List.of("query", "select * from " + table)
                  : List.of("table", table));
      if (round % 3 == 1) {
        options.addAll(List.of("partitionColumn", pick(List.of("id", "small", "large"))));
        options.addAll(List.of("partitions", "" + (1 + random.nextInt(4))));
      }
      try (NativeSource source = database.open(options.toArray(String[]::new))) {
        oracle = new Oracle(source.schema());
        checkQueries(source.scan().parallelism(1 + random.nextInt(2)), empty ? List.of() : edges);
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError("Round " + round + " with " + options, failure);
      }
    }
  }

  private void checkQueries(Scan whole, List<List<Object>> table) {
    Condition first = condition(2);
    assertThat(rows(whole.where(first.predicate)))
        .as("%s", first.predicate)
        .containsExactlyInAnyOrderElementsOf(first.keep(table));

    Condition second = condition(1);
    boolean filtered = random.nextBoolean();
    Scan scan = filtered ? whole.where(second.predicate) : whole;
    List<List<Object>> rows = filtered ? second.keep(table) : table;
    checkAggregates(scan, rows);
    checkTopN(scan, rows);
    checkRuntimeFilter(scan, rows);
    int limit = pick(List.of(0, 1, 30, 1000));
    assertThat(rows(scan.limit(limit)))
        .as("%s", scan.limit(limit))
        .hasSize(Math.min(limit, rows.size()))
        .doesNotHaveDuplicates()
        .isSubsetOf(rows);
  }

  /** One aggregate that the database is not given would keep all of them back, so they are few. */
  private void checkAggregates(Scan scan, List<List<Object>> rows) {
    List<ColumnReference> groupBy = some(3, this::anyColumn).stream().distinct().toList();
    Field field = pick(fields);
    Aggregate.Kind kind = pick(List.of(Aggregate.Kind.values()));
    if (field.values().getFirst() instanceof Number && random.nextBoolean()) {
      kind = Aggregate.Kind.SUM;
    } else if (kind == Aggregate.Kind.SUM) {
      kind = Aggregate.Kind.MAX;
    }
    checkAggregates(scan, rows, groupBy, Aggregate.of(kind, column(field.name())));
  }

  private void checkAggregates(
      Scan scan, List<List<Object>> rows, List<ColumnReference> groupBy, Aggregate aggregate) {
    List<Aggregate> aggregates = List.of(Aggregate.count(), aggregate);
    Scan query = scan.aggregate(groupBy, aggregates);
    Optional<List<List<Object>>> expected = oracle.aggregate(rows, groupBy, aggregates);
    if (expected.isEmpty()) {
      assertFails(() -> rows(query)).as("%s", query).hasMessageContaining("overflows");
    } else {
      assertThat(rows(query)).as("%s", query).containsExactlyInAnyOrderElementsOf(expected.get());
    }
  }

  private void checkTopN(Scan scan, List<List<Object>> rows) {
    checkTopN(scan, rows, some(3, this::anyColumn), pick(List.of(1, 7, 60, 1000)));
  }

  private void checkTopN(
      Scan scan, List<List<Object>> rows, List<ColumnReference> keys, int limit) {
    List<SortKey> order =
        Stream.concat(keys.stream().distinct(), Stream.of(column("id")))
            .map(key -> new SortKey(key, random.nextBoolean(), random.nextBoolean()))
            .toList();
    Scan query = scan.orderBy(order).limit(limit);
    assertThat(rows(query))
        .as("%s", query)
        .isEqualTo(rows.stream().sorted(oracle.order(order)).limit(limit).toList());
  }

  private void checkRuntimeFilter(Scan scan, List<List<Object>> rows) {
    Field field = field(pick(List.of("small", "large", "words", "blind")));
    List<Object> keys = some(4, () -> pick(field.values()));
    ColumnReference column = column(field.name());
    RuntimeFilter filter =
        field.values().getFirst() instanceof String
            ? RuntimeFilter.keys(
                column, keys.stream().map(it -> ((String) it).getBytes(UTF_8)).toList())
            : RuntimeFilter.keys(column, keys.stream().mapToLong(it -> (Long) plain(it)).toArray());
    Condition other = condition(0);
    List<List<Object>> wanted =
        other.keep(rows).stream().filter(row -> in(column, keys).apply(row) == TRUE).toList();

    assertThat(hinted(scan, ReadOptions.defaults(), filter, RuntimeFilter.of(other.predicate)))
        .as("%s with %s in %s, and %s", scan, column, keys, other.predicate)
        .doesNotHaveDuplicates()
        .isSubsetOf(rows)
        .containsAll(wanted);
  }

  private List<List<Object>> hinted(Scan scan, ReadOptions options, RuntimeFilter... filters) {
    ReadOptions hinted = options.withRuntimeFilters(List.of(filters));
    return scan.partitions().stream()
        .flatMap(partition -> Rows.drain(partition.open(allocator, hinted)).stream())
        .toList();
  }

  /** Chance alone would miss most pairs of a column and a use. */
  @EachDriver
  void everyColumnIsComparedGroupedAndSorted(String driver) {
    try (NativeSource source = edges(driver).open("table", "edges")) {
      oracle = new Oracle(source.schema());
      Scan scan = source.scan();
      List<List<Object>> rows = rows(scan);
      for (Field field : fields) {
        ColumnReference column = column(field.name());
        for (int form : List.of(0, 3 + random.nextInt(4), 7, 9 + random.nextInt(3))) {
          Condition condition = comparison(field, form);
          assertThat(rows(scan.where(condition.predicate)))
              .as("%s", condition.predicate)
              .containsExactlyInAnyOrderElementsOf(condition.keep(rows));
        }
        checkAggregates(scan, rows, List.of(column), Aggregate.max("id"));
        checkAggregates(scan, rows, List.of(column("small")), Aggregate.min(field.name()));
        checkAggregates(scan, rows, List.of(), Aggregate.max(field.name()));
        if (field.values().getFirst() instanceof Number) {
          checkAggregates(scan, rows, List.of(), Aggregate.sum(field.name()));
          checkAggregates(
              scan, rows, List.of(column("words"), column("small")), Aggregate.sum(field.name()));
        }
        checkTopN(scan, rows, List.of(column), ROWS / 2);
      }
    }
  }

  @EachDriver
  void theDatabaseSendsOnlyWhatIsNeeded(String driver) {
    try (NativeSource source =
        edges(driver).open("table", "edges", "partitionColumn", "id", "partitions", "2")) {
      Scan scan = source.scan();
      Scan blind = scan.where(column("blind").equalTo("a"));
      RuntimeFilter keys = RuntimeFilter.keys(column("id"), new long[] {3, 150, 5000});

      assertThat(fetched(scan)).isEqualTo(ROWS);
      assertThat(fetched(scan.where(column("id").between(95, 104)))).isEqualTo(10);
      assertThat(fetched(blind)).isEqualTo(rows(blind).size());
      assertThat(fetched(scan.limit(3))).isBetween(3L, 6L);
      assertThat(fetched(blind.aggregate(Aggregate.count(), Aggregate.sum("small")))).isEqualTo(2);
      assertThat(fetched(scan.groupBy("small").aggregate(Aggregate.max("words")))).isEqualTo(10);
      assertThat(fetched(scan.orderBy(SortKey.descending("blind")).limit(4))).isEqualTo(8);
      assertThat(fetched(options -> hinted(scan, options, keys))).isEqualTo(2);
    }
  }

  /** The list has more values than any of the databases has parameters. */
  @EachDriver
  void aLongListOfValuesIsStillAFilter(String driver) {
    long[] ids = LongStream.range(ROWS - 5, 70_000).toArray();
    try (NativeSource source = edges(driver).open("table", "edges")) {
      Scan scan = source.scan().select("id");
      List<List<Object>> last = rows(scan.where(column("id").greaterThanOrEqualTo(ids[0])));

      assertThat(rows(scan.where(column("id").in(LongStream.of(ids).boxed().toList()))))
          .hasSize(5)
          .hasSameElementsAs(last);
      assertThat(hinted(scan, ReadOptions.defaults(), RuntimeFilter.keys(column("id"), ids)))
          .containsAll(last);
    }
  }

  private long fetched(Scan scan) {
    return fetched(options -> rows(scan.withOptions(options)));
  }

  private static long fetched(Function<ReadOptions, List<List<Object>>> read) {
    var metrics = new Metrics();
    assertThat(read.apply(ReadOptions.defaults().withMetrics(metrics))).isNotEmpty();
    return metrics.totals().get("rows_fetched");
  }

  private Condition condition(int depth) {
    if (depth == 0 || random.nextInt(4) == 0) {
      return comparison(pick(fields), random.nextInt(12));
    }
    Condition a = condition(depth - 1);
    Condition b = condition(depth - 1);
    return switch (random.nextInt(3)) {
      case 0 -> new Condition(Predicates.not(a.predicate), row -> -a.truth.apply(row));
      case 1 ->
          new Condition(
              a.predicate.and(b.predicate),
              row -> Math.min(a.truth.apply(row), b.truth.apply(row)));
      default ->
          new Condition(
              a.predicate.or(b.predicate), row -> Math.max(a.truth.apply(row), b.truth.apply(row)));
    };
  }

  private Condition comparison(Field field, int form) {
    ColumnReference column = column(field.name());
    Object value = literal(field);
    Function<IntPredicate, Function<List<Object>, Integer>> sign =
        test -> truth(column, it -> test.test(compare(it, plain(value))));
    if (form >= 9 && value instanceof String part) {
      return switch (form) {
        case 9 ->
            new Condition(
                column.startsWith(part), truth(column, it -> ((String) it).startsWith(part)));
        case 10 ->
            new Condition(column.endsWith(part), truth(column, it -> ((String) it).endsWith(part)));
        default ->
            new Condition(column.contains(part), truth(column, it -> ((String) it).contains(part)));
      };
    }
    return switch (form) {
      case 0 -> new Condition(column.equalTo(value), sign.apply(it -> it == 0));
      case 1 -> new Condition(column.notEqualTo(value), sign.apply(it -> it != 0));
      case 2, 9 ->
          new Condition(
              column.nullSafeEqualTo(value),
              sign.apply(it -> it == 0).andThen(it -> it == TRUE ? TRUE : FALSE));
      case 3 -> new Condition(column.lessThan(value), sign.apply(it -> it < 0));
      case 4 -> new Condition(column.lessThanOrEqualTo(value), sign.apply(it -> it <= 0));
      case 5 -> new Condition(column.greaterThan(value), sign.apply(it -> it > 0));
      case 6 -> new Condition(column.greaterThanOrEqualTo(value), sign.apply(it -> it >= 0));
      case 7, 10 -> {
        List<Object> list = new ArrayList<>(List.of(value));
        list.addAll(some(3, () -> random.nextInt(4) == 0 ? null : literal(field)));
        yield new Condition(column.in(list), in(column, list));
      }
      default ->
          new Condition(column.isNull(), row -> oracle.value(row, column) == null ? TRUE : FALSE);
    };
  }

  /** Some are values that the database cannot hold. */
  private Object literal(Field field) {
    Object value = pick(field.values());
    if (random.nextInt(8) > 0) {
      return value;
    }
    return value instanceof String ? "a\0" : value instanceof Double ? Double.NaN : value;
  }

  private Function<List<Object>, Integer> in(ColumnReference column, List<Object> list) {
    List<Object> values = list.stream().filter(Objects::nonNull).map(EdgeTable::plain).toList();
    return truth(column, it -> values.stream().anyMatch(value -> compare(it, value) == 0))
        .andThen(it -> it == FALSE && values.size() < list.size() ? UNKNOWN : it);
  }

  private Function<List<Object>, Integer> truth(
      ColumnReference column, java.util.function.Predicate<Object> test) {
    return row -> {
      Object value = oracle.value(row, column);
      return value == null ? UNKNOWN : test.test(value) ? TRUE : FALSE;
    };
  }

  private Field field(String name) {
    return fields.stream().filter(it -> it.name().equals(name)).findAny().orElseThrow();
  }

  private ColumnReference anyColumn() {
    return column(pick(fields).name());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> List<T> some(int bound, Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(bound)).toList();
  }
}
