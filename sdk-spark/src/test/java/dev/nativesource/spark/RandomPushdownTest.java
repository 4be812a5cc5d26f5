package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Seeded queries give the same rows, or the same error, with a pushdown and without. */
class RandomPushdownTest extends ReferenceTest {
  private static final int ROUNDS = Integer.getInteger("seeds", 1);

  /** Compiling each query would take longer than running it. */
  @BeforeEach
  void interpret() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
  }

  private static String where(Random random) {
    return pick(
        random, "", "", "", " WHERE k = 1", " WHERE d > 1", " WHERE p.x = 5", " WHERE id < 0");
  }

  private static String some(Random random, int most, String... choices) {
    return Stream.generate(() -> pick(random, choices))
        .limit(1 + random.nextInt(most))
        .distinct()
        .collect(Collectors.joining(", "));
  }

  /** Has every query on the view t push something, and compares it with one that pushes nothing. */
  private void compare(int queries, String pushed, Function<Random, String> query)
      throws IOException {
    for (int seed = 0; seed < queries * ROUNDS; seed++) {
      var random = new Random(seed * 7919L);
      Path file = write("t" + seed, random, seed % 8 == 7 ? 0 : 1 + random.nextInt(2), 12);
      String[] layout = pick(random, new String[] {"order", "d"}, new String[] {"keys", "k"});
      String sql = query.apply(random);
      spark.conf().set("spark.sql.ansi.enabled", random.nextBoolean());

      view("t", file, "off", NOTHING);
      List<String> expected = outcome(spark.sql(sql));
      view("t", file, layout);
      Dataset<Row> actual = spark.sql(sql);

      assertThat(outcome(actual)).as("seed %d: %s", seed, sql).isEqualTo(expected);
      assertThat(plan(actual)).as("seed %d: %s", seed, sql).containsPattern(pushed);
    }
  }

  private static List<String> outcome(Dataset<Row> query) {
    try {
      return sorted(query);
    } catch (Exception failure) {
      awaitTasks();
      assertThat(last(causes(failure))).isInstanceOf(ArithmeticException.class);
      return List.of(Sparks.condition((SparkThrowable) last(causes(failure))));
    }
  }

  @Test
  void aggregates() throws IOException {
    compare(
        24,
        "PushedAggregates",
        random -> {
          String functions =
              some(
                  random,
                  4,
                  "count(*)",
                  "count(s)",
                  "count(p.x)",
                  "min(s)",
                  "max(s)",
                  "min(d)",
                  "max(d)",
                  "max(day)",
                  "min(price)",
                  "max(p.label)",
                  "sum(k)",
                  "sum(big)",
                  "try_sum(big)",
                  "sum(d)",
                  "sum(price)",
                  "sum(total)",
                  "avg(d)",
                  "avg(small)",
                  "avg(total)");
          String groups =
              random.nextBoolean() ? "" : some(random, 2, "k", "s", "d", "p.x", "price");
          return groups.isEmpty()
              ? "SELECT " + functions + " FROM t" + where(random)
              : "SELECT %s, %s FROM t%s GROUP BY %1$s".formatted(groups, functions, where(random));
        });
  }

  @Test
  void topN() throws IOException {
    compare(
        10,
        "PushedTopN",
        random -> {
          List<String> keys = new ArrayList<>();
          for (String column : some(random, 2, "s", "d", "total", "day", "p.x").split(", ", -1)) {
            keys.add(
                column + pick(random, "", " DESC") + pick(random, " NULLS FIRST", " NULLS LAST"));
          }
          return "SELECT id, p.label FROM t%s ORDER BY %s, id LIMIT %d%s"
              .formatted(
                  where(random),
                  String.join(", ", keys),
                  2 + random.nextInt(5),
                  pick(random, "", " OFFSET 2"));
        });
  }

  @Test
  void nestedFields() throws IOException {
    compare(
        8,
        "ReadSchema: .*(p|path):(array<)?struct<(x:int|label:string)>",
        random ->
            "SELECT id, %s FROM t%s"
                .formatted(
                    pick(random, "p.x", "path.label", "p.x, path.x"),
                    pick(random, "", " WHERE p IS NOT NULL", " WHERE p.label = 'up'")));
  }

  @Test
  void runtimeFilters() throws IOException {
    view("other", write("other", new Random(1), 1, 12));
    compare(
        8,
        "dynamicpruning",
        random ->
            "SELECT /*+ BROADCAST(o) */ t.id, o.id FROM t JOIN other o ON t.%s = o.%1$s WHERE o.id %% 5 = %d"
                .formatted(
                    pick(random, "k", "s", "price", "total", "day", "big"), random.nextInt(6)));
  }
}
