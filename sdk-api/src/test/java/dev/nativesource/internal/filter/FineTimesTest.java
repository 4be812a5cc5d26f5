package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Times compare as their counts of nanoseconds do, although columns hold microseconds. */
class FineTimesTest {
  private static final List<LongFunction<Object>> KINDS =
      List.of(
          Instant.EPOCH::plusNanos,
          LocalDateTime.ofEpochSecond(0, 0, ZoneOffset.UTC)::plusNanos,
          Duration::ofNanos);

  private static final long[] OPERANDS = {-1001, -1000, -1, 0, 1, 999, 1000, 1500};

  @ParameterizedTest
  @EnumSource(names = ".*(EQUAL|THAN)|IN", mode = EnumSource.Mode.MATCH_ALL)
  void noTimeIsRounded(Operator operator) {
    for (LongFunction<Object> kind : KINDS) {
      for (Long row : Arrays.asList(-2000L, -1000L, 0L, 1000L, 2000L, null)) {
        for (long operand : OPERANDS) {
          check(operator, kind, row, column("a"), operand);
          check(operator, kind, row, operand, column("a"));
          for (long other : OPERANDS) {
            check(operator, kind, row, operand, other);
            check(Operator.IN, kind, row, column("a"), operand, other);
          }
        }
      }
    }
  }

  @Test
  void aStringIsNotRoundedEither() {
    var schema = SourceSchema.of(Column.optional("a", ColumnType.TIMESTAMP));
    assertThat(column("a").greaterThanOrEqualTo("1970-01-01T00:00:00.0000015Z").bind(schema))
        .isEqualTo(column("a").greaterThan(Literal.timestamp(1)));
  }

  /** An operand is the column or a number of nanoseconds. */
  private static void check(
      Operator operator, LongFunction<Object> kind, Long row, Object... operands) {
    List<Expression> times = new ArrayList<>();
    List<Expression> numbers = new ArrayList<>();
    for (Object operand : operands) {
      times.add(operand instanceof Long count ? literal(kind.apply(count)) : (Expression) operand);
      numbers.add(operand instanceof Long count ? literal(count) : (Expression) operand);
    }
    Predicate sent = PredicateJson.decode(PredicateJson.encode(Predicate.of(operator, times)));
    assertThat(
            NaiveEvaluator.evaluate(
                sent, Map.of("a", literal(row == null ? null : kind.apply(row)))))
        .as("%s for %s", Predicate.of(operator, numbers), row)
        .isEqualTo(
            NaiveEvaluator.evaluate(Predicate.of(operator, numbers), Map.of("a", literal(row))));
  }
}
