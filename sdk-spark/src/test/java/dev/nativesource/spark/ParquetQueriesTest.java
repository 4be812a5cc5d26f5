package dev.nativesource.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded random queries, against Spark's own Parquet reader. {@code -Dqueries=N} runs more. */
class ParquetQueriesTest extends SparkTest {
  private static final int QUERIES = Integer.getInteger("queries", 60);
  private static final int ROWS = 600;

  /** A column, and the values that its rows and the queries draw from, roughly in order. */
  private record Field(String name, String type, List<String> values) {
    Field(String name, String type, String values) {
      this(name, type, List.of(values.split("\\|", -1)));
    }

    String literal(int index) {
      return "CAST('" + values.get(index) + "' AS " + type + ")";
    }

    /** Neighbouring rows have close values, so that statistics can rule row groups out. */
    String generator() {
      String all = IntStream.range(0, values.size()).mapToObj(this::literal).collect(joining(", "));
      String noise = "pmod(hash(id, '" + name + "'), %d)";
      return "if(%s = 0, NULL, array(%s)[int(pmod(id DIV 60 + %s, %d))])"
          .formatted(noise.formatted(7), all, noise.formatted(2), values.size());
    }
  }

  private static final List<Field> FIELDS =
      List.of(
          new Field("b", "BOOLEAN", "false|true"),
          new Field("y", "TINYINT", "-128|-1|0|1|127"),
          new Field("i", "INT", "-2147483648|-5|0|3|4|2147483647"),
          new Field("l", "BIGINT", "-9223372036854775808|-1|0|4294967296|9223372036854775807"),
          new Field("f", "FLOAT", "-Infinity|-0.0|0.0|0.1|1.5|NaN"),
          new Field("d", "DOUBLE", "-1e300|-0.0|0.0|0.1|5.5|Infinity|NaN"),
          new Field("n", "DECIMAL(9,2)", "-9999999.99|-0.01|0|1.5|100"),
          new Field("w", "DECIMAL(30,5)", "-1e24|-1|0|0.00001|1e24"),
          new Field("s", "STRING", "|A|a|ab|abc and more than a view holds|é|～|😀"),
          new Field("x", "BINARY", "|a|ab|é"),
          new Field("day", "DATE", "1900-01-01|1969-12-31|1970-01-01|2025-06-02"),
          new Field(
              "t", "TIMESTAMP", "1901-01-01|1969-12-31 23:59:59.999999|1970-01-01|2025-06-02"),
          new Field("z", "TIMESTAMP_NTZ", "1969-12-31 23:59:59|1970-01-01|2025-03-09 02:30:00"),
          new Field("r.a", "INT", "1|2|3|4"),
          new Field("p", "INT", "0|1|2"));

  private static final List<String> OUTPUTS =
      Stream.concat(FIELDS.stream().map(Field::name), Stream.of("r", "items", "pairs")).toList();

  private static <T> T any(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String predicate(Random random, int depth) {
    if (depth > 0 && random.nextBoolean()) {
      String left = predicate(random, depth - 1);
      return random.nextInt(4) == 0
          ? "NOT (" + left + ")"
          : "(" + left + any(random, List.of(" AND ", " OR ")) + predicate(random, depth - 1) + ")";
    }
    Field field = any(random, FIELDS);
    String value = field.literal(random.nextInt(field.values.size()));
    String other = random.nextInt(4) == 0 ? "NULL" : field.literal(0);
    return switch (random.nextInt(8)) {
      case 0 -> field.name + any(random, List.of(" IS NULL", " IS NOT NULL"));
      case 1 -> field.name + " IN (" + value + ", " + other + ")";
      case 2 -> "s LIKE " + any(random, List.of("'a%'", "'%b'", "'%more%'", "'é%'"));
      default ->
          field.name
              + any(random, List.of(" = ", " <> ", " <=> ", " < ", " <= ", " > ", " >= "))
              + value;
    };
  }

  private static String query(Random random) {
    String where = " FROM TABLE_NAME WHERE " + predicate(random, 2);
    String columns = "id, " + any(random, OUTPUTS) + ", " + any(random, OUTPUTS);
    return switch (random.nextInt(6)) {
      case 0 -> "SELECT count(*)" + where;
      case 1 -> "SELECT " + columns + where + " ORDER BY id LIMIT 7 OFFSET 3";
      case 2 -> "SELECT b, min(s), max(w), count(d)" + where + " GROUP BY b";
      default -> "SELECT " + columns + where;
    };
  }

  private String writeFiles() {
    spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    String path = directory.resolve("table").toString();
    String[] columns =
        Stream.concat(
                Stream.of("id"),
                FIELDS.stream().map(field -> field.generator() + " AS `" + field.name + "`"))
            .toArray(String[]::new);
    spark
        .range(0, ROWS, 1, 1)
        .selectExpr(columns)
        .selectExpr(
            "*",
            "if(id % 11 = 0, NULL, struct(`r.a` AS a, s)) AS r",
            "if(id % 13 = 0, NULL, slice(array(i, NULL, y), 1, int(id % 4))) AS items",
            "map(id % 3, s) AS pairs")
        .drop("r.a")
        .write()
        .options(rowGroupsOf(40))
        .partitionBy("p")
        .parquet(path);
    return path;
  }

  private List<String> run(String query, String table) {
    return spark.sql(query.replace("TABLE_NAME", table)).collectAsList().stream()
        .map(SparkTest::json)
        .sorted()
        .toList();
  }

  @Test
  void returnsWhatSparksReaderReturns() {
    spark.conf().set("spark.sql.session.timeZone", "America/Los_Angeles");
    // Compiling each query would take most of the time, and other tests cover generated code.
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    spark.conf().set("spark.sql.adaptive.enabled", false);
    String path = writeFiles();
    // Parquet's own filters order NaN and -0.0 unlike Spark, and would lose rows.
    spark.conf().set("spark.sql.parquet.filterPushdown", false);
    spark.read().parquet(path).createOrReplaceTempView("theirs");
    spark.read().format("native_parquet").load(path).createOrReplaceTempView("ours");
    assertThat(spark.table("ours").schema().sql()).isEqualTo(spark.table("theirs").schema().sql());
    String everything = "SELECT * FROM TABLE_NAME";
    assertThat(run(everything, "ours")).hasSize(ROWS).isEqualTo(run(everything, "theirs"));

    var random = new Random(4);
    for (int i = 0; i < QUERIES; i++) {
      String query = query(random);
      assertThat(run(query, "ours")).as(query).isEqualTo(run(query, "theirs"));
    }
  }
}
