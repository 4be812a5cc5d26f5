package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkVersionTest {
  private static final List<String> SPARK_3_5 = List.of("3.5.0", "3.5.10", "3.5.5-amzn-0");
  private static final List<String> SPARK_4 = List.of("4.0.0", "4.3.0-SNAPSHOT", "4.10.1");

  @Test
  void eachBundleSupportsItsOwnSparks() {
    assertThat(Sparks.since("4.0", SPARK_4, SPARK_3_5)).allMatch(SparkVersion::isSupported);
    assertThat(Sparks.since("4.0", SPARK_3_5, SPARK_4)).noneMatch(SparkVersion::isSupported);
    assertThat(List.of("3.4.4", "3.50.0", "5.2.0", "14.2.0")).noneMatch(SparkVersion::isSupported);
  }

  @ParameterizedTest
  @CsvSource({
    "4.1.4, 2.13.17, nativesource-spark in its place",
    "3.5.10, 2.12.18, nativesource-spark-3.5 in its place",
    "3.5.10, 2.13.8, There are bundles for",
    "3.4.4, 2.12.17, There are bundles for"
  })
  void namesTheBundleToUse(String spark, String scala, String remedy) {
    assertThat(SparkVersion.remedy(spark, scala)).contains(remedy);
  }
}
