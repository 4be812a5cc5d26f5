package dev.nativesource.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class NativeSourceExceptionTest {
  private final NativeSourceException failure =
      NativeSourceException.of(
          ErrorCode.SOURCE_FAILED, "db", "scan", "no /srv/(a)/key in /srv/(a) for pa$$", null);

  @Test
  void eachValueGivesWayToItsKey() {
    var options = Map.of("path", "/srv/(a)", "file", "/srv/(a)/key", "$1", "pa$$", "empty", "");
    assertThat(failure.redactedMessage(options))
        .isEqualTo("db could not scan: no <file> in <path> for <$1>");
  }

  @Test
  void withoutValuesTheMessageStays() {
    assertThat(failure.redactedMessage(Map.of("empty", ""))).isEqualTo(failure.getMessage());
  }
}
