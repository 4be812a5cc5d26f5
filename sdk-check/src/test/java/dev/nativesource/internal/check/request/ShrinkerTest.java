package dev.nativesource.internal.check.request;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.not;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ShrinkerTest {
  private static final Request LARGE =
      new Request(
          List.of(column("a").isNull(), not(column("b").in(1, 2, 3).or(column("c").lessThan(5)))),
          List.of("a", "b", "c"),
          100,
          null);

  private static Request shrink(int attempts, Function<Request, Boolean> fails) {
    return Shrinker.shrink(
        LARGE, LARGE, attempts, request -> Optional.of(request).filter(fails::apply));
  }

  @Test
  void keepsOnlyWhatTheFailureNeeds() {
    assertThat(shrink(100, request -> request.toString().contains("2")))
        .hasToString("SELECT * WHERE b IN (2)");
  }

  @Test
  void findsTheLeastLimitAndTheFewestColumns() {
    Request smallest =
        shrink(
            200,
            request ->
                request.limit() != null
                    && request.limit() >= 7
                    && request.columns() != null
                    && request.columns().contains("b"));

    assertThat(smallest).hasToString("SELECT b LIMIT 7");
  }

  @Test
  void stopsAfterItsAttempts() {
    assertThat(shrink(1, request -> true)).isEqualTo(LARGE.limit(null));
  }
}
