package dev.nativesource.internal.check.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.scan.Aggregate;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TotalTest {
  private static Total sum(Object... terms) {
    var total = new Total(Aggregate.Kind.SUM);
    Stream.of(terms).forEach(total::addRow);
    return total;
  }

  @Test
  void floatingSumsMayRoundInAnyOrder() {
    assertThat(sum(1e17, 1.0, -1e17).agreesWith(sum(1e17, -1e17, 1.0))).isTrue();
    assertThat(sum(0.1, 0.2, 0.3).agreesWith(sum(0.3, 0.2, 0.1))).isTrue();
    assertThat(
            sum(Double.MAX_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE)
                .agreesWith(sum(Double.MAX_VALUE)))
        .isTrue();
  }

  @Test
  void roundingExplainsNoLostTermAndNoNarrowerType() {
    assertThat(sum(0.1, 0.2, 1e-9).agreesWith(sum(0.1, 0.2))).isFalse();
    assertThat(sum(0.1f, 0.2f).agreesWith(sum(0.1f + 0.2f))).isFalse();
    assertThat(sum(1.0, Double.NaN).agreesWith(sum(1.0))).isFalse();
    assertThat(sum(1.0, Double.POSITIVE_INFINITY).agreesWith(sum(Double.NaN))).isFalse();
    assertThat(sum().agreesWith(sum(0.0))).isFalse();
  }

  @Test
  void exactSumsNeverWrap() {
    assertThat(sum(Long.MAX_VALUE, 1L).agreesWith(sum(Long.MIN_VALUE))).isFalse();
    assertThat(sum(Long.MAX_VALUE, 1L).mayOverflow()).isFalse();
    var widest = new BigDecimal("9".repeat(38));
    assertThat(sum(widest, widest.negate()).mayOverflow()).isTrue();
  }
}
