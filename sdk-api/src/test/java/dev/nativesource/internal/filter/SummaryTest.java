package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static dev.nativesource.predicate.Predicates.not;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The summary of a large predicate keeps every row that the predicate keeps. */
class SummaryTest {
  /** UTF-16 orders the last two the other way round. */
  private static final int[] LETTERS = {'a', 'b', 0xE9, 0xFFFD, 0x1F600};

  private static final Predicate CLUSTERS =
      column("a")
          .in(LongStream.range(0, 2_000).map(i -> i + i / 1_000 * 1_000_000).boxed().toList());

  static Stream<Function<Random, Literal>> values() {
    return Stream.of(
        random -> literal(random.nextBoolean()),
        random -> literal(Long.MAX_VALUE - random.nextInt(500)),
        random -> literal(random.nextLong()),
        random -> literal(random.nextInt(-3, 4) * (random.nextBoolean() ? 0.1f : -0.1f)),
        random -> literal(random.nextInt(-3, 4) / 3.0 * Double.MAX_VALUE),
        random ->
            Literal.of(new ColumnType.Decimal(38, 2), BigDecimal.valueOf(random.nextInt(), 2)),
        random -> Literal.date(random.nextInt()),
        random -> Literal.of(ColumnType.parse("timestamp(9)"), random.nextLong()),
        random -> literal(LocalTime.ofSecondOfDay(random.nextInt(86_400))),
        random -> literal(new UUID((long) random.nextInt(4) << 62, random.nextLong())),
        random -> literal(new byte[] {(byte) random.nextInt(), (byte) random.nextInt()}),
        random -> {
          int[] text = random.ints(random.nextInt(6), 0, 5).map(i -> LETTERS[i]).toArray();
          return literal(new String(text, 0, text.length));
        });
  }

  @ParameterizedTest
  @MethodSource("values")
  void rangesCoverEveryCandidate(Function<Random, Literal> value) {
    var random = new Random(1);
    List<Literal> candidates = Stream.generate(() -> value.apply(random)).limit(1_500).toList();
    ColumnType type = candidates.get(0).type();
    List<Literal> withNull = new ArrayList<>(candidates);
    withNull.add(Literal.of(type, null));
    var schema = SourceSchema.of(Column.optional("a", type));
    Predicate summary = summary(column("a").in(withNull).bind(schema));
    assertThat(PredicateJson.isPushable(summary, schema)).isTrue();
    assertThat(candidates).allMatch(candidate -> keeps(summary, candidate));
  }

  @Test
  void rangesLeaveOutTheGapBetweenClusters() {
    assertThat(keeps(summary(CLUSTERS), literal(500_000L))).isFalse();
  }

  @Test
  void anAlternativeIsKeptOrTheWholeIsLeftOut() {
    Predicate other = column("a").equalTo(500_000L);
    assertThat(keeps(summary(CLUSTERS.or(other)), literal(500_000L))).isTrue();
    assertThat(summary(not(CLUSTERS).and(other))).isEqualTo(other);
    assertThat(LargePredicates.summarize(List.of(not(CLUSTERS), not(CLUSTERS).or(other), other)))
        .containsExactly(other);
  }

  private static Predicate summary(Predicate large) {
    Predicate summary = LargePredicates.summarize(List.of(large)).get(0);
    assertThat(PredicateJson.encode(summary)).hasSizeLessThan(10_000);
    return summary;
  }

  private static boolean keeps(Predicate predicate, Literal value) {
    return Boolean.TRUE.equals(NaiveEvaluator.evaluate(predicate, Map.of("a", value)).value());
  }
}
