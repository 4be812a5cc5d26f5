package dev.nativesource.predicate;

import static dev.nativesource.predicate.Predicates.and;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static dev.nativesource.predicate.Predicates.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class PredicateTest {
  private static final ColumnReference A = column("a");
  private static final SourceSchema SCHEMA =
      SourceSchema.of(Column.optional("a", ColumnType.INTEGER));

  @Test
  void readsAsSql() {
    assertThat(
            and(
                column("s", "b").greaterThan(10.0).or(A.isNull()),
                not(A.in(1, null)),
                A.startsWith(new byte[] {-1}),
                A.lessThan(LocalDate.of(2024, 1, 31))))
        .hasToString(
            "(s.b > 10.0 OR a IS NULL) AND NOT (a IN (1, NULL)) AND STARTS_WITH(a, X'FF')"
                + " AND a < DATE '2024-01-31'");
    assertThat(Literal.timestamp(-1)).hasToString("TIMESTAMP '1969-12-31T23:59:59.999999Z'");
    assertThat(literal(Instant.EPOCH.minusNanos(1)))
        .hasToString("TIMESTAMP '1969-12-31T23:59:59.999999999Z'");
    assertThat(literal(LocalTime.of(8, 30))).hasToString("TIME '08:30:00'");
    assertThat(literal(Duration.ofNanos(-1))).hasToString("INTERVAL '-0.000000001' SECOND");
    assertThat(literal(new UUID(0, 1))).hasToString("UUID '00000000-0000-0000-0000-000000000001'");
    assertThat(Literal.of(ColumnType.parse("timestamp(0)"), Long.MIN_VALUE))
        .hasToString("timestamp(0)('-9223372036854775808')");
  }

  @Test
  void textStaysText() {
    assertThat(column("a.b`", "null").equalTo("\\' OR 1\u001b[2J"))
        .hasToString("`a.b```.`null` = '\\\\\\' OR 1\\u001b[2J'");
  }

  @Test
  void isAValue() {
    byte[] bytes = {1};
    Predicate predicate = A.equalTo(bytes);
    bytes[0] = 2;
    assertThat(predicate)
        .isEqualTo(A.equalTo(new byte[] {1}))
        .hasSameHashCodeAs(A.equalTo(new byte[] {1}))
        .isNotEqualTo(A.equalTo(bytes));
    assertThat(A.equalTo(1)).isNotEqualTo(A.equalTo(1L));
    assertThat(A.equalTo("Aa")).isNotEqualTo(A.equalTo("BB"));
  }

  @Test
  void listsConjunctsAndColumnsInOrder() {
    Predicate either = column("z", "x").isNull().or(A.isNull());
    Predicate predicate = either.and(and(column("flag"), A.equalTo(column("b"))));
    assertThat(predicate.conjuncts())
        .containsExactly(either, column("flag").equalTo(true), A.equalTo(column("b")));
    assertThat(predicate.columns()).containsExactly("z", "a", "flag", "b");
  }

  @Test
  void mapsJavaValues() {
    assertThat(literal(new BigDecimal("1E+3")).type()).hasToString("decimal(4,0)");
    assertThat(literal(new BigDecimal("0.0010")).type()).hasToString("decimal(4,4)");
    assertThat(literal(Instant.EPOCH.minusNanos(1)))
        .returns(-1L, Literal::value)
        .returns(999, Literal::extraNanoseconds);
    assertThat(literal(Instant.EPOCH.plus(Long.MIN_VALUE, ChronoUnit.MICROS)))
        .isEqualTo(Literal.timestamp(Long.MIN_VALUE));
    assertThat(literal(Instant.MAX))
        .returns(ColumnType.parse("timestamp(0)"), Literal::type)
        .returns(Instant.MAX.getEpochSecond(), Literal::value)
        .returns(999_999_999, Literal::extraNanoseconds);
  }

  @Test
  void refusesWhatNoTypeHolds() {
    assertRefused(new BigDecimal("1e999999999"), "more than the 76 digits");
    assertRefused(LocalDate.MAX, "outside the range");
    assertRefused(Period.ofDays(1), "use a Duration");
    assertRefused("\uD83D", "unpaired surrogate");
    assertRefused(new int[0], "int[] cannot be a literal");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Literal.of(ColumnType.LONG, 1))
        .withMessage("A literal of type bigint needs a Long but found a java.lang.Integer");
  }

  @Test
  void aLongChainNeedsNoDeepStack() {
    Predicate chain = grow(50_000, p -> p.and(A.isNull()));
    assertThat(chain.equals(grow(50_000, p -> p.and(A.isNull())))).isTrue();
    assertThat(chain.toString()).endsWith("a IS NULL AND a IS NULL");
    assertThat(chain.columns()).containsExactly("a");
    Predicate bound = chain.bind(SCHEMA);
    assertThat(bound.conjuncts()).hasSize(50_001).isEqualTo(chain.conjuncts());
    assertThat(bound.bind(SCHEMA).equals(bound)).isTrue();
  }

  @Test
  void hasLimits() {
    Predicate deepest = grow(Predicate.MAX_DEPTH - 2, Predicates::not).bind(SCHEMA);
    assertThat(PredicateJson.decode(PredicateJson.encode(deepest))).isEqualTo(deepest);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> not(deepest))
        .withMessage("A predicate may be nested at most 60 levels deep");
    Predicate deepOnceBalanced = grow(20, p -> not(p.or(A.isNull()).or(A.isNull())));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> deepOnceBalanced.bind(SCHEMA))
        .withMessage("A predicate may be nested at most 60 levels deep");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> grow(50, p -> p.and(p)))
        .withMessageContaining("at most 10000000 nodes");
  }

  private static Predicate grow(int steps, UnaryOperator<Predicate> step) {
    Predicate predicate = A.isNotNull();
    for (int i = 0; i < steps; i++) {
      predicate = step.apply(predicate);
    }
    return predicate;
  }

  private static void assertRefused(Object value, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> literal(value))
        .withMessageContaining(message);
  }
}
