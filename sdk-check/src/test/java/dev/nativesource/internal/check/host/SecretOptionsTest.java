package dev.nativesource.internal.check.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SecretOptionsTest {
  private final SecretOptions secrets =
      new SecretOptions(
          Map.of("path", "/data/trips", "user", "somebody", "password", "open sesame"),
          Map.of("password", "open sesame again"));

  @Test
  void anyLongOptionButThePathIsHiddenUntilTheNamesAreKnown() {
    String text = "somebody, /data/trips, open sesame, open sesame again";
    assertThat(secrets.redact(text))
        .isEqualTo("<user>, /data/trips, <password>, <scratch password>");

    secrets.learn(Set.of("password"));
    assertThat(secrets.redact(text))
        .isEqualTo("somebody, /data/trips, <password>, <scratch password>");
  }

  @Test
  void aValueIsFoundAmongBytesThatAreNoText() {
    secrets.learn(Set.of("password"));
    byte[] message = "?open sesame".getBytes(UTF_8);
    message[0] = (byte) 0xE2;

    assertThatThrownBy(() -> secrets.requireAbsent("its commit message", message))
        .hasMessage("the value of the secret option password is in its commit message");
  }
}
