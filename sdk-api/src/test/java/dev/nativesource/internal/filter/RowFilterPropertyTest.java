package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
          new ColumnType.Decimal(38, 37));
  private static final List<ColumnType> NUMBERS =
      Stream.concat(EXACT.stream(), Stream.of(ColumnType.FLOAT, ColumnType.DOUBLE)).toList();
  private static final List<ColumnType> BOOLEANS = List.of(ColumnType.BOOLEAN);
  private static final List<List<ColumnType>> TEXTS =
      List.of(List.of(ColumnType.STRING), List.of(ColumnType.BINARY));
  private static final List<List<ColumnType>> FAMILIES =
      List.of(
          EXACT,
          NUMBERS,
          NUMBERS,
          BOOLEANS,
          TEXTS.get(0),
          TEXTS.get(1),
          List.of(ColumnType.DATE, ColumnType.TIMESTAMP_NTZ),
          List.of(ColumnType.TIMESTAMP));
  private static final List<BigDecimal> EDGES =
      Stream.of(
              """
              0 1 0.1 0.5 0.005 10 10.000000000000000001 127 128 32768 16777217 2147483647
              2147483648 9007199254740992 9007199254740993 9223372036854775807 9223372036854775808
              18446744073709551617 86400000000 99999999999999999999999999999999999999"""
                  .split("\\s+"))
          .map(BigDecimal::new)
          .flatMap(number -> Stream.of(number, number.negate()))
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
      for (int i = 0; i < 1000; i++) {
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
      } else {
        children.add(Literal.of(type, value(type)));
      }
    }
    return Predicate.of(operator, children);
  }

  private Object value(ColumnType type) {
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
      case INTEGER, DATE -> edge.intValue();
      case LONG, TIMESTAMP, TIMESTAMP_NTZ -> edge.longValue();
      case FLOAT -> (float) floating;
      case DOUBLE -> floating;
      case STRING -> text.get();
      case BINARY -> text.get().getBytes(UTF_8);
      default -> {
        var decimal = (ColumnType.Decimal) type;
        BigDecimal scaled = edge.setScale(decimal.scale(), RoundingMode.DOWN);
        yield scaled.precision() <= decimal.precision() ? scaled : value(type);
      }
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
