package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.schema.StoredAs;
import dev.nativesource.testlibrary.Oracle;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.value.RecordBatches;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded queries give the rows that plain Java finds, with each pushdown on and off. */
class RandomQueryTest extends BoundaryTest {
  private static final List<String> SWITCHES =
      List.of(
          "",
          "filters",
          "fields",
          "columns",
          "aggregates,top_n",
          "aggregates,top_n,fields,columns,limit");
  private static final BigDecimal HUGE = new BigDecimal("9".repeat(38));

  record Inner(Double ratio, String note) {}

  record Outer(Long amount, String label, Inner inner) {}

  record Row(
      long id,
      Byte tiny,
      Integer small,
      Long large,
      Float single,
      Double wide,
      @StoredAs("decimal(10,2)") BigDecimal price,
      @StoredAs("decimal(38,0)") BigDecimal huge,
      String text,
      @SuppressWarnings("ArrayRecordComponent") byte[] bytes,
      Boolean flag,
      LocalDate day,
      Instant time,
      UUID uuid,
      Outer outer,
      List<Inner> list,
      Map<String, Inner> map) {}

  private static final SourceSchema SCHEMA = RecordBatches.schemaOf(Row.class);
  private static final Oracle ORACLE = new Oracle(SCHEMA);
  private static final List<ColumnReference> NUMBERS =
      paths("id tiny small large single wide price huge outer.amount outer.inner.ratio");
  private static final List<ColumnReference> COMPARABLE =
      Stream.concat(
              NUMBERS.stream(),
              paths("text bytes flag day time uuid outer.label outer.inner.note").stream())
          .toList();

  @TempDir Path directory;
  private Random random;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  private static List<ColumnReference> paths(String dotted) {
    return Stream.of(dotted.split(" "))
        .map(it -> new ColumnReference(List.of(it.split("\\."))))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyPushdownGivesTheOraclesRows(int seed) throws IOException {
    random = new Random(seed);
    Path file = directory.resolve("table.arrow");
    // The first table is empty, and the second has more groups and first rows than a batch holds.
    List<Integer> sizes =
        seed == 0
            ? List.of()
            : seed == 1 ? List.of(3000, 3000, 3000) : some(5, () -> 1 + random.nextInt(60));
    var ids = new AtomicLong();
    List<List<Object>> table =
        ReferenceSource.write(
            file,
            Row.class,
            sizes.stream()
                .map(size -> Stream.generate(() -> row(ids.getAndIncrement())).limit(size).toList())
                .toList());
    List<String> switches = seed == 1 ? List.of("", "aggregates,top_n") : SWITCHES;
    List<NativeSource> sources =
        switches.stream().map(off -> ReferenceSource.open(file, "off", off)).toList();
    try {
      for (int query = 0; query < (seed == 1 ? 1 : 5); query++) {
        long least = seed == 1 ? 0 : pick(Long.MIN_VALUE, 0L, Long.MAX_VALUE);
        boolean filtered = seed != 1 && random.nextBoolean();
        ColumnReference amount = column("outer", "amount");
        List<List<Object>> rows =
            table.stream()
                .filter(
                    row ->
                        !filtered || (ORACLE.value(row, amount) instanceof Long it && it > least))
                .toList();
        List<Scan> scans =
            sources.stream()
                .map(source -> source.scan().parallelism(1 + random.nextInt(3)))
                .map(scan -> filtered ? scan.where(amount.greaterThan(least)) : scan)
                .toList();
        checkAggregates(
            scans, rows, seed == 1 ? paths("id text") : some(3, () -> pick(COMPARABLE)));
        checkTopN(scans, rows, seed == 1 ? 4200 : pick(0, 1, 2, 7, 30, 1000));
        checkFields(scans, rows);
      }
    } finally {
      sources.forEach(NativeSource::close);
    }
  }

  private void checkAggregates(
      List<Scan> scans, List<List<Object>> rows, List<ColumnReference> groupBy) {
    List<Aggregate> aggregates = new ArrayList<>(List.of(Aggregate.count()));
    aggregates.addAll(
        some(
            4, () -> Aggregate.of(pick(Aggregate.Kind.MIN, Aggregate.Kind.MAX), pick(COMPARABLE))));
    aggregates.addAll(some(3, () -> Aggregate.of(Aggregate.Kind.SUM, pick(NUMBERS))));
    aggregates.add(
        Aggregate.of(Aggregate.Kind.COUNT, pick(paths("text outer outer.inner.ratio list"))));
    var answer = ORACLE.aggregate(rows, groupBy, aggregates);
    Set<List<Object>> expected = new HashSet<>(answer.orElse(List.of()));
    for (Scan scan : scans) {
      Scan query = scan.aggregate(groupBy, aggregates);
      if (answer.isEmpty()) {
        assertFails(LIMIT_EXCEEDED, () -> rows(query), "sum(", "overflows");
      } else {
        List<List<Object>> found = rows(query);
        assertThat(found).as(query.toString()).hasSameSizeAs(expected);
        assertThat(found.stream().filter(row -> !expected.remove(row)).toList())
            .as("%s, expecting %.2000s", query, expected)
            .isEmpty();
        expected.addAll(found);
      }
    }
  }

  private void checkTopN(List<Scan> scans, List<List<Object>> rows, int limit) {
    List<SortKey> order =
        new ArrayList<>(
            some(
                4,
                () -> new SortKey(pick(COMPARABLE), random.nextBoolean(), random.nextBoolean())));
    order.add(new SortKey(column("id"), random.nextBoolean(), false));
    List<String> selected =
        random.nextBoolean() ? SCHEMA.names() : some(4, () -> pick(SCHEMA.names()));
    List<List<Object>> expected =
        rows.stream()
            .sorted(ORACLE.order(order))
            .limit(limit)
            .map(
                row ->
                    selected.stream().map(name -> row.get(SCHEMA.names().indexOf(name))).toList())
            .toList();
    for (Scan scan : scans) {
      Scan query = scan.select(selected).orderBy(order).limit(limit);
      assertThat(rows(query)).as(query.toString()).isEqualTo(expected);
      assertThat(query.count()).isEqualTo(expected.size());
    }
  }

  private void checkFields(List<Scan> scans, List<List<Object>> rows) {
    List<Column> whole = some(4, () -> pick(SCHEMA.columns().subList(13, 17)));
    var pruned = new SourceSchema(whole.stream().map(it -> it.withType(prune(it.type()))).toList());
    List<List<Object>> expected =
        rows.stream()
            .map(
                row ->
                    pruned.columns().stream().map(it -> prune(row, SCHEMA.columns(), it)).toList())
            .toList();
    for (Scan scan : scans) {
      assertThat(scan.select(pruned).schema()).isEqualTo(pruned);
      assertThat(rows(scan.parallelism(1).select(pruned)))
          .as(pruned.toString())
          .isEqualTo(expected);
    }
  }

  private ColumnType prune(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(
          struct.fields().stream()
              .filter(it -> random.nextInt(3) > 0)
              .map(it -> it.withType(prune(it.type())))
              .toList());
    }
    if (type instanceof ColumnType.Map map) {
      return new ColumnType.Map(map.key(), prune(map.value()), map.valueContainsNull());
    }
    return type instanceof ColumnType.Array array
        ? new ColumnType.Array(prune(array.element()), array.containsNull())
        : type;
  }

  /** Returns what a pruned field has of a struct's value. */
  private static Object prune(List<?> struct, List<Column> fields, Column wanted) {
    int position = new SourceSchema(fields).names().indexOf(wanted.name());
    List<Column> children = fields.get(position).children();
    if (!(struct.get(position) instanceof List<?> parts)) {
      return struct.get(position);
    }
    return wanted.type() instanceof ColumnType.Struct
        ? wanted.children().stream().map(it -> prune(parts, children, it)).toList()
        : parts.stream()
            .map(it -> prune(Collections.singletonList(it), children, wanted.children().get(0)))
            .toList();
  }

  private Row row(long id) {
    Double single = number();
    return new Row(
        id,
        orNull(pick(Byte.MIN_VALUE, (byte) 0, Byte.MAX_VALUE)),
        orNull(pick(Integer.MIN_VALUE, -1, 3, Integer.MAX_VALUE)),
        integer(),
        single == null ? null : single.floatValue(),
        number(),
        orNull(BigDecimal.valueOf(pick(-9_999_999_999L, -1L, 0L, 250L), 2)),
        orNull(
            pick(
                HUGE,
                HUGE.negate(),
                BigDecimal.ONE,
                BigDecimal.valueOf(-256),
                new BigDecimal("18446744073709551616"))),
        text(),
        orNull(
            HexFormat.of()
                .parseHex(
                    pick(
                        "", "00", "7f", "80", "ff00", "000102030405060708", "0001020304050607ff"))),
        orNull(random.nextBoolean()),
        orNull(LocalDate.ofEpochDay(random.nextInt(5) - 2)),
        orNull(Instant.ofEpochSecond(random.nextInt(5) - 2)),
        orNull(new UUID(pick(-1L, 0L, 1L), pick(-1L, 1L))),
        orNull(new Outer(integer(), text(), inner())),
        orNull(some(3, this::inner)),
        orNull(random.nextBoolean() ? Map.of() : Collections.singletonMap("key", inner())));
  }

  private Inner inner() {
    return orNull(new Inner(number(), text()));
  }

  private Long integer() {
    return orNull(
        random.nextInt(8) == 0 ? pick(Long.MIN_VALUE, Long.MAX_VALUE) : random.nextInt(5) - 2L);
  }

  /** Their sums are exact, so the order of adding does not matter. */
  private Double number() {
    return orNull(
        random.nextInt(12) == 0
            ? pick(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)
            : pick(-0.0, 0.0, -1.5, 0.25, 1024.0));
  }

  private String text() {
    return orNull(
        pick(
            "",
            "a",
            "A",
            "a\0",
            "é",
            "\uFFFD",
            "😀",
            "a common prefix",
            "a common prefix, and more"));
  }

  private <T> T orNull(T value) {
    return random.nextInt(5) == 0 ? null : value;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> List<T> some(int bound, Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(bound)).toList();
  }
}
