package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SparkVersionTest {
  @Test
  void supportsSpark4FromItsThirdRelease() {
    assertThat(List.of("4.2.0", "4.3.0-SNAPSHOT", "4.10.1")).allMatch(SparkVersion::isSupported);
    assertThat(List.of("3.5.8", "4.0.5", "4.1.2", "5.2.0", "14.2.0"))
        .noneMatch(SparkVersion::isSupported);
  }
}
