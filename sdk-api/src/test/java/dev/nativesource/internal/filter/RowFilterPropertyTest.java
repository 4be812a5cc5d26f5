package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.binding.Domain;
import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random predicates over values near the edges of each type, against {@link NaiveEvaluator}. */
class RowFilterPropertyTest {
  private static final List<ColumnType> EXACT =
      List.of(
          ColumnType.BYTE,
          ColumnType.SHORT,
          ColumnType.INTEGER,
          ColumnType.LONG,
          new ColumnType.Decimal(5, 2),
          new ColumnType.Decimal(18, 2),
          new ColumnType.Decimal(38, 0),
          new ColumnType.Decimal(38, 18),
          new ColumnType.Decimal(38, 37),
          ColumnType.parse("decimal(76,0)"),
          ColumnType.parse("decimal(50,2)"),
          ColumnType.parse("extension<'count', int>"));
  private static final List<ColumnType> NUMBERS =
      Stream.concat(EXACT.stream(), types("float16", "float", "double").stream()).toList();
  private static final List<ColumnType> BOOLEANS = types("boolean", "extension<'flag', boolean>");
  private static final List<List<ColumnType>> TEXTS =
      List.of(types("string", "json"), types("binary", "binary(3)", "binary(16)", "uuid"));
  private static final List<List<ColumnType>> FAMILIES =
      List.of(
          EXACT,
          NUMBERS,
          NUMBERS,
          BOOLEANS,
          TEXTS.get(0),
          TEXTS.get(1),
          types(
              "date", "timestamp_ntz(0)", "timestamp_ntz(3)", "timestamp_ntz", "timestamp_ntz(9)"),
          types(
              "timestamp(0)",
              "timestamp(3)",
              "timestamp",
              "timestamp(9)",
              "timestamp(9, 'Asia/Tokyo')",
              "extension<'moment', timestamp(3)>"),
          types("time(0)", "time(3)", "time(6)", "time(9)"),
          types("duration(0)", "duration(3)", "interval day to second", "duration(9)"));
  private static final List<BigDecimal> EDGES =
      Stream.of(
              """
              0 1 0.1 0.5 0.005 10 10.000000000000000001 127 128 32768 16777217 2147483647
              2147483648 9007199254740992 9007199254740993 9223372036854775807 9223372036854775808
              18446744073709551617 86400000000 99999999999999999999999999999999999999
              100000000000000000000000000000000000000 100000000000000000000000000000000000001
              100000000000000000000000000000000000000.5 1e75"""
                  .split("\\s+"))
          .map(BigDecimal::new)
          .flatMap(number -> Stream.of(number, number.negate()))
          .toList();

  /** In nanoseconds: whole units, and the ends of the range of each. */
  private static final List<BigInteger> MOMENTS =
      LongStream.of(1, 1000, 1_000_000, 1_000_000_000, 86_400_000_000_000L)
          .mapToObj(BigInteger::valueOf)
          .flatMap(
              unit ->
                  LongStream.of(
                          0,
                          1,
                          -1,
                          Integer.MAX_VALUE,
                          Integer.MIN_VALUE,
                          Long.MAX_VALUE,
                          Long.MIN_VALUE)
                      .mapToObj(count -> unit.multiply(BigInteger.valueOf(count))))
          .toList();

  private Random random;

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 63, 64, 65, 128, 200})
  void agreesWithRowByRowEvaluation(int rowCount) {
    random = new Random(rowCount);
    List<Map<String, Literal>> rows =
        Stream.<Map<String, Literal>>generate(HashMap::new).limit(rowCount).toList();
    try (Table table = new Table()) {
      for (ColumnType type : FAMILIES.stream().flatMap(List::stream).distinct().toList()) {
        for (String name : List.of(type + " nullable", type + " full")) {
          for (Map<String, Literal> row : rows) {
            boolean isNull = name.endsWith("nullable") && random.nextInt(4) == 0;
            row.put(name, Literal.of(type, isNull ? null : value(type)));
          }
          table.add(name, type, rows.stream().map(row -> row.get(name).value()).toArray());
        }
      }
      for (int i = 0; i < 1500; i++) {
        Predicate predicate = predicate(random.nextInt(3));
        int[] expected =
            IntStream.range(0, rowCount)
                .filter(r -> NaiveEvaluator.evaluate(predicate, rows.get(r)).equals(literal(true)))
                .toArray();
        assertThat(table.select(predicate)).as(predicate::toString).isEqualTo(expected);
        Predicate bound = predicate.bind(table.schema());
        assertThat(bound.bind(table.schema())).isEqualTo(bound);
        assertThat(PredicateJson.decode(PredicateJson.encode(predicate))).isEqualTo(predicate);
      }
    }
  }

  private Predicate predicate(int depth) {
    Operator operator = pick(List.of(Operator.values()));
    List<ColumnType> family =
        switch (operator) {
          case AND, OR, NOT -> BOOLEANS;
          case STARTS_WITH, ENDS_WITH, CONTAINS -> pick(TEXTS);
          default -> pick(FAMILIES);
        };
    int count =
        switch (operator) {
          case NOT, IS_NULL, IS_NOT_NULL -> 1;
          case IN -> 1 + random.nextInt(5);
          default -> 2;
        };
    List<Expression> children = new ArrayList<>();
    while (children.size() < count) {
      ColumnType type = pick(family);
      if (family.equals(BOOLEANS) && depth > 0) {
        children.add(predicate(depth - 1));
      } else if (random.nextInt(4) < (children.isEmpty() ? 3 : 1)) {
        children.add(column(type + pick(List.of(" nullable", " full"))));
      } else if (random.nextInt(12) == 0) {
        children.add(Literal.of(pick(List.of(type, ColumnType.NULL)), null));
      } else if (random.nextInt(3) == 0 && NaiveEvaluator.nanosecondsIn(type) > 1) {
        children.add(javaTime(type));
      } else {
        children.add(Literal.of(type, value(type)));
      }
    }
    return Predicate.of(operator, children);
  }

  private BigInteger moment() {
    return pick(MOMENTS).add(BigInteger.valueOf(pick(List.of(0, 0, 0, 1, -1))));
  }

  /** Returns a time to the nanosecond, which a column of the type may be unable to hold. */
  private Literal javaTime(ColumnType type) {
    BigDecimal seconds = new BigDecimal(moment(), 9);
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    if (whole.abs().doubleValue() > 3e16) {
      return javaTime(type);
    }
    var time =
        Duration.ofSeconds(
            whole.longValueExact(), seconds.subtract(whole).unscaledValue().intValue());
    Instant instant = Instant.EPOCH.plus(time);
    return literal(
        switch (Domain.of(type)) {
          case INSTANT -> instant;
          case LOCAL_TIME -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
          case TIME_OF_DAY -> LocalTime.ofInstant(instant, ZoneOffset.UTC);
          default -> time;
        });
  }

  private Object count(ColumnType type) {
    long unit = NaiveEvaluator.nanosecondsIn(type);
    BigInteger count = moment().divide(BigInteger.valueOf(unit));
    if (type.equals(ColumnType.DATE)) {
      return count.intValue();
    }
    return type.arrowType() instanceof ArrowType.Time
        ? Math.floorMod(count.longValue(), 86_400_000_000_000L / unit)
        : count.longValue();
  }

  private Object value(ColumnType type) {
    if (type.equals(ColumnType.UUID)) {
      List<Long> halves = List.of(0L, 1L, -1L, Long.MIN_VALUE, 0x6161_6161_6161_6162L);
      return new UUID(pick(halves), pick(halves));
    }
    if (type instanceof ColumnType.Extension extension) {
      return value(extension.storage());
    }
    if (Domain.of(type).isTime()) {
      return count(type);
    }
    if (type.arrowType() instanceof ArrowType.FixedSizeBinary fixed) {
      return Arrays.copyOf((byte[]) value(ColumnType.BINARY), fixed.getByteWidth());
    }
    if (type.toString().equals("float16")) {
      return Float16.toFloat(Float16.toFloat16((Float) value(ColumnType.FLOAT)));
    }
    BigDecimal edge = pick(EDGES);
    double floating =
        random.nextInt(5) > 0
            ? edge.doubleValue()
            : pick(List.of(-0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY));
    Supplier<String> text =
        () ->
            String.join(
                "",
                Stream.generate(() -> pick(List.of("a", "b", "\0", "é", "😀", "aaaaaaab")))
                    .limit(random.nextInt(5))
                    .toList());
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case BYTE -> edge.byteValue();
      case SHORT -> edge.shortValue();
      case INTEGER -> edge.intValue();
      case LONG -> edge.longValue();
      case FLOAT -> (float) floating;
      case DOUBLE -> floating;
      case STRING -> text.get();
      case BINARY -> text.get().getBytes(UTF_8);
      default -> {
        var decimal = (ArrowType.Decimal) type.arrowType();
        BigDecimal scaled = edge.setScale(decimal.getScale(), RoundingMode.DOWN);
        yield scaled.precision() <= decimal.getPrecision() ? scaled : value(type);
      }
    };
  }

  private static List<ColumnType> types(String... names) {
    return Stream.of(names).map(ColumnType::parse).toList();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
