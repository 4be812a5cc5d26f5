package dev.nativesource.boundary;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.Script;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pre-built batches that the import benchmark reads. */
class ShapesTest extends BoundaryTest {
  private List<List<Object>> lastRows(String shape) {
    Script script = script().option("shape", shape).option("batches", 2).option("partitions", 2);
    return rows(open(script).scan().where(column("c0").equalTo(8191)));
  }

  @ParameterizedTest
  @CsvSource({"int64x16, 16", "int64x200, 200"})
  void integers(String shape, int columns) {
    assertThat(lastRows(shape)).hasSize(4).containsOnly(idRange(8191, 8191 + columns));
  }

  @Test
  void mixed() {
    assertThat(lastRows("mixed16").get(0))
        .hasSize(16)
        .startsWith(8191L, 8192L, 8193.0, "value-8194", new BigDecimal("81.95"), 8196L);
  }
}
