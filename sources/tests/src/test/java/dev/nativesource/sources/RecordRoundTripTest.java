package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.scan.RowCursor;
import dev.nativesource.schema.StoredAs;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.WriteOptions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records go through real sinks and sources unchanged, and mean the same to DuckDB. */
class RecordRoundTripTest {
  @TempDir Path directory;

  private record Stop(int number, String name, List<Double> waits) {}

  private record Pair<A, B>(A first, B second) {}

  private record Everything(
      boolean flag,
      byte tiny,
      short small,
      int number,
      long big,
      float single,
      double real,
      Boolean maybe,
      Integer boxed,
      Optional<Long> optional,
      String text,
      DayOfWeek day,
      UUID key,
      BigInteger whole,
      BigDecimal usual,
      @StoredAs("decimal(9,2)") BigDecimal price,
      @StoredAs("decimal(70,3)") BigDecimal vast,
      LocalDate date,
      LocalTime time,
      Instant instant,
      @StoredAs("timestamp(9)") Instant fine,
      LocalDateTime local,
      Duration duration,
      Stop stop,
      List<Stop> stops,
      List<List<String>> table,
      Map<String, Stop> byName,
      Pair<Long, List<UUID>> pair) {}

  /** Makes values that favour the edges of their types, and repeat. */
  private record Generator(Random random) {
    Everything everything() {
      return new Everything(
          random.nextBoolean(),
          (byte) number(),
          (short) number(),
          (int) number(),
          number(),
          Float.intBitsToFloat(random.nextInt()),
          Double.longBitsToDouble(number()),
          orNull(random::nextBoolean),
          orNull(random::nextInt),
          Optional.ofNullable(orNull(this::number)),
          orNull(this::text),
          orNull(() -> DayOfWeek.of(1 + random.nextInt(7))),
          orNull(this::key),
          orNull(() -> whole(126)),
          orNull(() -> new BigDecimal(whole(126), 18)),
          orNull(() -> new BigDecimal(whole(29), 2)),
          orNull(() -> new BigDecimal(whole(230), 3)),
          orNull(() -> LocalDate.ofEpochDay(number() >> 32)),
          orNull(() -> LocalTime.ofNanoOfDay(1000 * random.nextLong(86_400_000_000L))),
          orNull(this::instant),
          orNull(() -> Instant.EPOCH.plusNanos(number())),
          orNull(() -> LocalDateTime.ofInstant(instant(), ZoneOffset.UTC)),
          orNull(() -> Duration.of(number(), ChronoUnit.MICROS)),
          orNull(this::stop),
          list(this::stop),
          list(() -> list(this::text)),
          orNull(this::stops),
          orNull(() -> new Pair<>(orNull(this::number), list(this::key))));
    }

    long number() {
      return switch (random.nextInt(20)) {
        case 0 -> Long.MIN_VALUE;
        case 1 -> Long.MAX_VALUE;
        default -> random.nextLong() >> random.nextInt(64);
      };
    }

    BigInteger whole(int bits) {
      var value = new BigInteger(random.nextInt(bits + 1), random);
      return random.nextBoolean() ? value : value.negate();
    }

    Instant instant() {
      return Instant.EPOCH.plus(number(), ChronoUnit.MICROS);
    }

    UUID key() {
      return new UUID(number(), number());
    }

    String text() {
      int[] letters = {0, '?', 'a', 'b', 0xE9, 0xFFFD, 0x1F600};
      int size = random.nextInt(1 << random.nextInt(random.nextInt(50) == 0 ? 11 : 5));
      return new String(
          random.ints(size, 0, letters.length).map(i -> letters[i]).toArray(), 0, size);
    }

    Stop stop() {
      return new Stop(random.nextInt(), orNull(this::text), list(random::nextDouble));
    }

    Map<String, Stop> stops() {
      Map<String, Stop> stops = new HashMap<>();
      IntStream.range(0, random.nextInt(3)).forEach(i -> stops.put(text(), orNull(this::stop)));
      return stops;
    }

    <T> List<T> list(Supplier<T> element) {
      return orNull(() -> Stream.generate(() -> orNull(element)).limit(random.nextInt(4)).toList());
    }

    <T> T orNull(Supplier<T> value) {
      return random.nextInt(5) == 0 ? null : value.get();
    }
  }

  private <T extends Record> List<T> roundTrip(String name, Class<T> type, List<T> records) {
    try (var sink = Samples.open(name, directory)) {
      assertThat(sink.write(type, records, WriteMode.APPEND)).isEqualTo(records.size());
    }
    return read(name, directory, type);
  }

  private static <T extends Record> List<T> read(String name, Path path, Class<T> type) {
    try (var source = Samples.open(name, path);
        Stream<T> records = source.scan().records(type)) {
      return records.toList();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "native_parquet, 1, 20000",
    "native_parquet, 2, 1",
    "native_arrow, 3, 8193",
    "native_arrow, 4, 70"
  })
  void randomRecordsComeBackEqual(String name, long seed, int count) {
    List<Everything> written =
        Stream.generate(new Generator(new Random(seed))::everything).limit(count).toList();
    List<Everything> read = roundTrip(name, Everything.class, written);
    assertThat(read).hasSize(count);
    try (var source = Samples.open(name, directory);
        RowCursor rows = source.scan().rows()) {
      for (int i = 0; i < count; i++) {
        Everything row = written.get(i);
        assertThat(read.get(i)).isEqualTo(row);
        assertThat(rows.next()).isTrue();
        assertThat(
                Arrays.asList(
                    rows.getBoolean("flag"),
                    rows.getFloat("single"),
                    rows.getString("text"),
                    rows.getUuid("key"),
                    rows.getDecimal("price"),
                    rows.getDate("date"),
                    rows.getTime("time"),
                    rows.getInstant("fine"),
                    rows.getDateTime("local"),
                    rows.getDuration("duration"),
                    rows.getList("stops", Stop.class),
                    rows.getMap("by_name", String.class, Stop.class)))
            .isEqualTo(
                Arrays.asList(
                    row.flag,
                    row.single,
                    row.text,
                    row.key,
                    row.price,
                    row.date,
                    row.time,
                    row.fine,
                    row.local,
                    row.duration,
                    row.stops,
                    row.byName));
      }
      assertThat(rows.next()).isFalse();
    }
  }

  @Test
  @SuppressWarnings("ArrayRecordComponent")
  void arraysComeBackEqual() {
    record Sample(byte[] bytes, float[] embedding, long[] ids, String[] words) {}
    List<Sample> samples =
        List.of(
            new Sample(new byte[] {-1}, new float[] {1.5f}, new long[] {1, 2}, new String[1]),
            new Sample(new byte[0], null, new long[0], new String[] {"a"}));
    assertThat(roundTrip("native_parquet", Sample.class, samples))
        .usingRecursiveComparison()
        .isEqualTo(samples);
  }

  @Test
  void duckDbMeansTheSameByEachValue() throws SQLException {
    record Order(
        UUID key,
        @StoredAs("decimal(5,2)") BigDecimal price,
        LocalDate day,
        LocalTime clock,
        Instant paidAt,
        LocalDateTime local,
        Map<String, List<Integer>> counts) {}
    var order =
        new Order(
            UUID.fromString("123e4567-e89b-12d3-a456-426614174000"),
            new BigDecimal("-1.50"),
            LocalDate.parse("1969-07-20"),
            LocalTime.parse("20:17:40.000001"),
            Instant.parse("1969-12-31T23:59:59.999999Z"),
            LocalDateTime.parse("2026-03-01T08:00"),
            Map.of("a", List.of(1, 2)));
    String row =
        """
        SELECT '123e4567-e89b-12d3-a456-426614174000'::UUID AS key, -1.50 AS price,
          DATE '1969-07-20' AS day, TIME '20:17:40.000001' AS clock,
          TIMESTAMPTZ '1969-12-31 23:59:59.999999+00' AS paid_at,
          TIMESTAMP '2026-03-01 08:00:00' AS local, MAP {'a': [1, 2]} AS counts
        """;
    roundTrip("native_parquet", Order.class, List.of(order));
    try (var connection = DriverManager.getConnection("jdbc:duckdb:");
        var statement = connection.createStatement()) {
      String both = "FROM '%s/*.parquet' INTERSECT %s".formatted(directory, row);
      assertThat(statement.executeQuery(both).next()).isTrue();
      Path theirs = directory.resolve("theirs.parquet");
      statement.execute("COPY (%s) TO '%s'".formatted(row, theirs));
      assertThat(read("native_parquet", theirs, Order.class)).containsExactly(order);
    }
  }

  @Test
  void recordsGoToPartitionsOnSeveralThreads() {
    record Visit(int id, DayOfWeek day) {}
    List<Visit> visits =
        IntStream.range(0, 30_000).mapToObj(i -> new Visit(i, DayOfWeek.of(1 + i % 7))).toList();
    try (var sink = Samples.open("native_parquet", directory)) {
      WriteOptions options = WriteOptions.defaults().withParallelism(2).withPartitionBy("day");
      sink.write(Visit.class, visits.stream(), WriteMode.APPEND, options);
    }
    assertThat(directory.resolve("day=MONDAY")).isNotEmptyDirectory();
    assertThat(
            read("native_parquet", directory, Visit.class).stream()
                .sorted((a, b) -> Integer.compare(a.id, b.id))
                .toList())
        .isEqualTo(visits);
  }

  @Test
  void aRecordThatDoesNotFitWritesNothing() {
    record Event(Instant at) {}
    List<Event> first = List.of(new Event(Instant.EPOCH));
    roundTrip("native_parquet", Event.class, first);
    Stream<Event> events =
        IntStream.range(0, 20_001).mapToObj(i -> new Event(Instant.ofEpochSecond(i, i / 20_000)));
    try (var sink = Samples.open("native_parquet", directory)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> sink.write(Event.class, events, WriteMode.APPEND))
          .withMessageContaining("Event.at");
    }
    assertThat(read("native_parquet", directory, Event.class)).isEqualTo(first);
  }
}
