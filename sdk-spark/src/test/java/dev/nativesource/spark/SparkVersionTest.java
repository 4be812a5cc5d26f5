package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SparkVersionTest {
  private static final List<String> THREE = List.of("3.5.0", "3.5.6-amzn-1", "3.5.10");
  private static final List<String> FOUR = List.of("4.0.0", "4.1.2", "4.3.0-SNAPSHOT", "4.10.1");

  @Test
  void aBundleSupportsItsOwnLine() {
    assertThat(Sparks.since("4.0", FOUR, THREE)).allMatch(SparkVersion::isSupported);
    assertThat(Sparks.since("4.0", THREE, FOUR)).noneMatch(SparkVersion::isSupported);
    assertThat(List.of("3.4.4", "3.50.1", "5.2.0", "14.2.0")).noneMatch(SparkVersion::isSupported);
  }

  @Test
  void namesTheBundleThatFits() {
    assertThat(SparkVersion.remedy("4.0.1", "2.13.16")).contains("nativesource-spark ");
    assertThat(SparkVersion.remedy("3.5.6", "2.12.18")).contains("nativesource-spark-3.5 ");
    assertThat(SparkVersion.remedy("3.5.6", "2.13.8")).contains("3.5 with Scala 2.12");
  }
}
